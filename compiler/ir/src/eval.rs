//! What the arithmetic operations compute, for one lane. Values are zero-extended bits.

use std::sync::LazyLock;
use std::time::Instant;

use half::f16;

use crate::{Binary, Cast, Compare, Op, PartOp, Scalar, Type, Unary};

/// The result of a lane-wise operation of type `ty` whose first operand has type `operand`, or
/// `None` if `op` is not lane-wise arithmetic.
pub fn eval(op: Op, ty: Type, operand: Type, args: &[u64]) -> Option<u64> {
    let bits = match (op, args) {
        (Op::Unary(op), &[x]) => unary(op, ty, x),
        (Op::Binary(op), &[x, y]) => binary(op, ty, x, y),
        (Op::Compare(op), &[x, y]) => compare(op, operand, x, y).into(),
        (Op::Cast(op), &[x]) => cast(op, ty, operand, x),
        (Op::Fma, &[x, y, z]) if ty.scalar == Scalar::F32 => {
            single(x).mul_add(single(y), single(z)).to_bits().into()
        }
        (Op::Fma, &[x, y, z]) => float(ty, x).mul_add(float(ty, y), float(ty, z)).to_bits(),
        (Op::Parts(op, part), &[x, y]) => {
            let part = Type::of(part);
            let at = |shift: u32| {
                on_parts(op, part, x >> shift & part.ones(), y >> shift & part.ones()) << shift
            };
            (0..32).step_by(part.bits() as usize).map(at).sum()
        }
        (Op::Select, &[condition, x, y]) => [y, x][condition as usize],
        (Op::PtrAdd, &[address, bytes]) => address.wrapping_add(bytes),
        (Op::PtrNear, &[address, bytes]) => address.wrapping_add_signed(Type::I32.signed(bytes)),
        _ => return None,
    };
    Some(bits & ty.ones())
}

impl Binary {
    /// The bits of the `ty` that leaves the other operand as it is. For `FAdd` it is +0.
    pub fn identity(self, ty: Type) -> Option<u64> {
        Some(match self {
            Self::Add | Self::Or | Self::Xor | Self::MaxU | Self::FAdd => 0,
            Self::Mul => 1,
            Self::And | Self::MinU => ty.ones(),
            Self::MinS => ty.ones() >> 1,
            Self::MaxS => ty.ones() ^ ty.ones() >> 1,
            Self::FMul => float_bits(ty, 1.0),
            Self::FMin => float_bits(ty, f64::INFINITY),
            Self::FMax => float_bits(ty, f64::NEG_INFINITY),
            _ => return None,
        })
    }
}

/// The nanoseconds since the process first asked. Generated code calls it as [`Op::CallHost`].
pub extern "C" fn clock(_: u64, _: u64, _: u64) -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

fn on_parts(op: PartOp, ty: Type, x: u64, y: u64) -> u64 {
    let op = match op {
        PartOp::Eq => return u64::from(x == y) * ty.ones(),
        PartOp::LtS => return u64::from(compare(Compare::LtS, ty, x, y)) * ty.ones(),
        PartOp::Add => Binary::Add,
        PartOp::Sub => Binary::Sub,
        PartOp::Mul => Binary::Mul,
        PartOp::MulHiU => Binary::MulHiU,
        PartOp::MinS => Binary::MinS,
        PartOp::MinU => Binary::MinU,
        PartOp::MaxS => Binary::MaxS,
        PartOp::MaxU => Binary::MaxU,
    };
    binary(op, ty, x, y) & ty.ones()
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// The value of a float of either size.
pub fn float(ty: Type, bits: u64) -> f64 {
    if ty.scalar == Scalar::F32 { single(bits).into() } else { f64::from_bits(bits) }
}

/// The bits of the nearest float of type `ty`.
///
/// A double holds over twice a float's digits, so rounding a sum, product, quotient or root first
/// to double and then to float is the same as rounding it once.
pub fn float_bits(ty: Type, value: f64) -> u64 {
    if ty.scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn unary(op: Unary, ty: Type, x: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    let apply = |function: fn(f64) -> f64| float_bits(ty, function(float(ty, x)));
    match op {
        Unary::Abs => ty.signed(x).unsigned_abs(),
        Unary::Clz => (x.leading_zeros() - (64 - ty.bits())).into(),
        Unary::Ctz => x.trailing_zeros().min(ty.bits()).into(),
        Unary::Popcount => x.count_ones().into(),
        Unary::FNeg => x ^ sign,
        Unary::FAbs => x & !sign,
        Unary::FSqrt => apply(f64::sqrt),
        Unary::FFloor => apply(f64::floor),
        Unary::FCeil => apply(f64::ceil),
        Unary::FTrunc => apply(f64::trunc),
        Unary::FRint => apply(f64::round_ties_even),
    }
}

fn binary(op: Binary, ty: Type, x: u64, y: u64) -> u64 {
    let (bits, signed_x, signed_y) = (ty.bits(), ty.signed(x), ty.signed(y));
    let count = y as u32 & (bits - 1);
    let signed_divisor = if y == 0 { 1 } else { signed_y };
    let pick = |op| if compare(op, ty, x, y) { x } else { y };
    match op {
        Binary::Add => x.wrapping_add(y),
        Binary::Sub => x.wrapping_sub(y),
        Binary::Mul => x.wrapping_mul(y),
        Binary::MulHiS => ((i128::from(signed_x) * i128::from(signed_y)) >> bits) as u64,
        Binary::MulHiU => ((u128::from(x) * u128::from(y)) >> bits) as u64,
        Binary::DotUU => dot_product([false, false], x, y),
        Binary::DotSS => dot_product([true, true], x, y),
        Binary::DotUS => dot_product([false, true], x, y),
        Binary::DivS => signed_x.wrapping_div(signed_divisor) as u64,
        Binary::DivU => x / y.max(1),
        Binary::RemS => signed_x.wrapping_rem(signed_divisor) as u64,
        Binary::RemU => x % y.max(1),
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Shl => x << count,
        Binary::ShrS => (signed_x >> count) as u64,
        Binary::ShrU => x >> count,
        Binary::Rotl => x << count | x >> ((bits - count) & (bits - 1)),
        Binary::MinS => signed_x.min(signed_y) as u64,
        Binary::MinU => x.min(y),
        Binary::MaxS => signed_x.max(signed_y) as u64,
        Binary::MaxU => x.max(y),
        Binary::FAdd => float_bits(ty, float(ty, x) + float(ty, y)),
        Binary::FSub => float_bits(ty, float(ty, x) - float(ty, y)),
        Binary::FMul => float_bits(ty, float(ty, x) * float(ty, y)),
        Binary::FDiv => float_bits(ty, float(ty, x) / float(ty, y)),
        Binary::FMin => pick(Compare::FLt),
        Binary::FMax if compare(Compare::FLt, ty, y, x) => x,
        Binary::FMax => y,
    }
}

fn dot_product(signed: [bool; 2], x: u64, y: u64) -> u64 {
    let low_byte =
        |bits: u64, signed| if signed { Type::I8.signed(bits) } else { bits as i64 & 0xff };
    let product = |shift: &u32| low_byte(x >> shift, signed[0]) * low_byte(y >> shift, signed[1]);
    [0, 8, 16, 24].iter().map(product).sum::<i64>() as u64
}

fn compare(op: Compare, ty: Type, x: u64, y: u64) -> bool {
    match op {
        Compare::Eq => x == y,
        Compare::Ne => x != y,
        Compare::LtS => ty.signed(x) < ty.signed(y),
        Compare::LeS => ty.signed(x) <= ty.signed(y),
        Compare::LtU => x < y,
        Compare::LeU => x <= y,
        Compare::FEq => float(ty, x) == float(ty, y),
        Compare::FNe => float(ty, x) != float(ty, y),
        Compare::FLt => float(ty, x) < float(ty, y),
        Compare::FLe => float(ty, x) <= float(ty, y),
        Compare::FUnordered => float(ty, x).is_nan() || float(ty, y).is_nan(),
    }
}

fn cast(op: Cast, to: Type, from: Type, x: u64) -> u64 {
    let to_single = to.scalar == Scalar::F32;
    // The whole part of a float, if it is in `low..high`.
    let whole = |low: i128, high: i128| {
        let value = float(from, x);
        Some(value as i128).filter(|whole| !value.is_nan() && (low..high).contains(whole))
    };
    let half_range = 1i128 << (to.bits() - 1);
    match op {
        Cast::Sext => from.signed(x) as u64,
        Cast::Zext | Cast::Trunc | Cast::Bitcast => x,
        Cast::SToF if to_single => (from.signed(x) as f32).to_bits().into(),
        Cast::SToF => (from.signed(x) as f64).to_bits(),
        Cast::UToF if to_single => (x as f32).to_bits().into(),
        Cast::UToF => (x as f64).to_bits(),
        Cast::FToS => whole(-half_range, half_range).unwrap_or(half_range) as u64,
        Cast::FToU => whole(0, 2 * half_range).unwrap_or(-1) as u64,
        Cast::FConvert => float_bits(to, float(from, x)),
        Cast::FromHalf => f16::from_bits(x as u16).to_f32().to_bits().into(),
        Cast::ToHalf => f16::from_f32(single(x)).to_bits().into(),
    }
}
