//! What is known about the bits of a value: which are zero, and the range of the signed integer
//! that they spell. For a packet it holds in every lane.
//!
//! Nothing here relies on a no-wrap flag, so it is true even of a program that overflows.

use cranelift_entity::SecondaryMap;
use gantry_ir::{Binary, Cast, Flags, Function, Inst, Op, Type, Unary, Value};

use crate::graph::value_table;

/// What is known of the values of a function.
#[derive(Default)]
pub struct Ranges(SecondaryMap<Value, Option<Known>>);

impl Ranges {
    pub fn new(func: &Function) -> Self {
        Self(value_table(func, None))
    }

    pub fn set(&mut self, value: Value, known: Known) {
        self.0[value] = Some(known);
    }

    /// What has been set for `value`.
    pub fn visited(&self, value: Value) -> Option<Known> {
        self.0[value]
    }

    pub fn get(&self, func: &Function, value: Value) -> Known {
        self.0[value].unwrap_or_else(|| {
            let Inst { op, ty, .. } = func[value];
            match op {
                Op::Const(bits) => Known::exactly(ty, bits),
                Op::Lanes(list) => {
                    let lanes = func[list].iter().map(|&bits| Known::exactly(ty, bits));
                    lanes.reduce(Known::or).unwrap_or(Known::any(ty))
                }
                _ => Known::any(ty),
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    /// The bits that may be set.
    pub bits: u64,
    pub min: i64,
    pub max: i64,
}

/// A mask of the `count` lowest bits.
pub fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

/// `bits`, with every bit below its highest set too.
pub fn smear(bits: u64) -> u64 {
    low_bits(64 - bits.leading_zeros())
}

/// How many low bits of an integer, or of an address's offset in its object, are plainly zero.
pub fn zero_bits(func: &Function, value: Value) -> u32 {
    fn search(func: &Function, value: Value, depth: u32) -> u32 {
        let inst = &func[value];
        let of = |index: usize| search(func, inst.args[index], depth - 1);
        match inst.op {
            Op::Const(bits) => bits.trailing_zeros(),
            _ if depth == 0 => 0,
            Op::Binary(Binary::Shl) => {
                of(0) + func.as_const(inst.args[1]).map_or(0, |count| count as u32 % 32)
            }
            Op::Binary(Binary::Mul) => of(0) + of(1),
            Op::Binary(Binary::Add | Binary::Sub) => of(0).min(of(1)),
            Op::Cast(Cast::Sext | Cast::Zext | Cast::Trunc) => of(0),
            Op::PtrAdd if matches!(func[inst.args[0]].op, Op::Arg(_) | Op::GlobalAddr(_)) => of(1),
            Op::PtrAdd => of(0).min(of(1)),
            _ => 0,
        }
    }
    search(func, value, 7)
}

/// `value` as another plus a constant, which may be zero.
pub fn split_addend(func: &Function, value: Value) -> (Value, i64) {
    match (func[value].op, &func[value].args[..]) {
        (Op::Binary(Binary::Add) | Op::PtrAdd, &[x, y]) => {
            func.as_signed(y).map_or((value, 0), |y| (x, y))
        }
        _ => (value, 0),
    }
}

impl Known {
    pub fn any(ty: Type) -> Self {
        let max = (ty.ones() >> 1) as i64;
        Self { bits: ty.ones(), min: !max, max }
    }

    pub fn exactly(ty: Type, bits: u64) -> Self {
        Self { bits, min: ty.signed(bits), max: ty.signed(bits) }
    }

    /// A signed range, or anything if that does not fit the type.
    pub fn between(ty: Type, min: impl Into<i128>, max: impl Into<i128>) -> Self {
        let (any, min, max) = (Self::any(ty), min.into(), max.into());
        if min < any.min.into() || max > any.max.into() {
            return any;
        }
        let bits = if min >= 0 { smear(max as u64) } else { any.bits };
        Self { bits, min: min as i64, max: max as i64 }
    }

    /// The same, where only `bits` may be set.
    pub fn masked(mut self, ty: Type, bits: u64) -> Self {
        self.bits &= bits;
        if ty.signed(self.bits) >= 0 {
            self.min = self.min.max(0);
            self.max = self.max.min(self.bits as i64).max(self.min);
        }
        self
    }

    /// The same, within a range. Code that contradicts what is known never runs, and learns nothing.
    pub fn within(self, min: i64, max: i64) -> Self {
        let (min, max) = (self.min.max(min), self.max.min(max));
        if min > max {
            return self;
        }
        let bits = if min >= 0 { self.bits & smear(max as u64) } else { self.bits };
        Self { bits, min, max }
    }

    /// What is known of a value that is one or the other.
    pub fn or(self, other: Self) -> Self {
        Self {
            bits: self.bits | other.bits,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn single(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min as u64)
    }

    pub fn is_natural(self) -> bool {
        self.min >= 0
    }

    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros()
    }

    /// The least and the greatest value when read as unsigned.
    pub fn unsigned(self, ty: Type) -> (u64, u64) {
        if (self.min < 0) == (self.max < 0) {
            (self.min as u64 & ty.ones(), self.max as u64 & ty.ones())
        } else {
            (0, self.bits)
        }
    }

    /// Whether truncating to `narrow` and extending again gives the value back.
    pub fn fits(self, narrow: Type, signed: bool) -> bool {
        if signed {
            let any = Self::any(narrow);
            any.min <= self.min && self.max <= any.max
        } else {
            self.is_natural() && self.max as u64 <= narrow.ones()
        }
    }

    fn magnitude(self) -> i128 {
        self.min.unsigned_abs().max(self.max.unsigned_abs()).into()
    }

    pub fn unary(op: Unary, ty: Type, x: Self) -> Self {
        match op {
            Unary::Abs => Self::between(ty, 0, x.magnitude()),
            Unary::Clz | Unary::Ctz | Unary::Popcount => Self::between(ty, 0, ty.bits()),
            Unary::FAbs => Self::any(ty).masked(ty, ty.ones() >> 1),
            _ => Self::any(ty),
        }
    }

    pub fn cast(op: Cast, ty: Type, from: Type, x: Self) -> Self {
        match op {
            Cast::Bitcast => x,
            Cast::Sext => Self { bits: from.signed(x.bits) as u64 & ty.ones(), ..x },
            Cast::Zext => {
                let (min, max) = x.unsigned(from);
                Self::between(ty, min, max).masked(ty, x.bits)
            }
            Cast::Trunc => Self::between(ty, x.min, x.max).masked(ty, x.bits),
            _ => Self::any(ty),
        }
    }

    /// The result, and the no-wrap flags that the operands prove.
    pub fn binary(op: Binary, ty: Type, x: Self, y: Self) -> (Self, Flags) {
        let Some((min, max, zeros)) = Self::unbounded(op, ty, x, y) else {
            return (Self::never_wrapping(op, ty, x, y), Flags::empty());
        };
        let any = Self::any(ty);
        let mut flags = Flags::empty();
        flags.set(Flags::NO_SIGNED_WRAP, min >= any.min.into() && max <= any.max.into());
        let natural = x.is_natural() && y.is_natural();
        flags.set(Flags::NO_UNSIGNED_WRAP, natural && min >= 0 && max <= ty.ones().into());
        let bits = match (op, y.single()) {
            (Binary::Shl, Some(count)) => x.bits << (count as u32 & (ty.bits() - 1)),
            (Binary::Add, _) if x.bits & y.bits == 0 => x.bits | y.bits,
            _ => !low_bits(zeros),
        };
        (Self::between(ty, min, max).masked(ty, bits), flags)
    }

    /// For an operation that can wrap: the range before wrapping, and the trailing zeros.
    fn unbounded(op: Binary, ty: Type, x: Self, y: Self) -> Option<(i128, i128, u32)> {
        let (x_min, x_max) = (i128::from(x.min), i128::from(x.max));
        let (y_min, y_max) = (i128::from(y.min), i128::from(y.max));
        let product = |low: i128, high: i128, zeros: u32| {
            let (a, b, c, d) = (x_min * low, x_min * high, x_max * low, x_max * high);
            (a.min(b).min(c).min(d), a.max(b).max(c).max(d), x.trailing_zeros() + zeros)
        };
        let zeros = (x.bits | y.bits).trailing_zeros();
        Some(match op {
            Binary::Add => (x_min + y_min, x_max + y_max, zeros),
            Binary::Sub => (x_min - y_max, x_max - y_min, zeros),
            Binary::Mul => product(y_min, y_max, y.trailing_zeros()),
            Binary::Shl => {
                let (least, most) = y.shift_counts(ty);
                product(1 << least, 1 << most, least)
            }
            _ => return None,
        })
    }

    fn shift_counts(self, ty: Type) -> (u32, u32) {
        let top = ty.bits() - 1;
        if self.is_natural() && self.max <= top.into() {
            (self.min as u32, self.max as u32)
        } else {
            (0, top)
        }
    }

    fn never_wrapping(op: Binary, ty: Type, x: Self, y: Self) -> Self {
        let any = Self::any(ty);
        let ((x_low, x_high), (y_low, y_high)) = (x.unsigned(ty), y.unsigned(ty));
        match op {
            Binary::And => Self::between(ty, 0, x_high.min(y_high)).masked(ty, x.bits & y.bits),
            Binary::Or if x.max < 0 || y.max < 0 => Self::between(ty, any.min, -1),
            Binary::Or => {
                Self::between(ty, x_low.max(y_low), x.bits | y.bits).masked(ty, x.bits | y.bits)
            }
            Binary::Xor => any.masked(ty, x.bits | y.bits),
            Binary::ShrU => {
                let (least, most) = y.shift_counts(ty);
                let bits = if least == most { x.bits >> least } else { any.bits };
                Self::between(ty, x_low >> most, x_high >> least).masked(ty, bits)
            }
            Binary::ShrS => {
                let (least, most) = y.shift_counts(ty);
                let min = (x.min >> least).min(x.min >> most);
                Self::between(ty, min, (x.max >> least).max(x.max >> most))
            }
            Binary::DivU => Self::between(ty, x_low / y_high.max(1), x_high / y_low.max(1)),
            Binary::RemU => Self::between(ty, 0, x_high.min(y_high.max(1) - 1)),
            Binary::DivS if y.is_natural() => {
                Self::between(ty, x.min.min(0) / y.min.max(1), x.max.max(0) / y.min.max(1))
            }
            Binary::RemS => {
                let most = y.magnitude().max(1) - 1;
                Self::between(ty, (-most).max(x.min.min(0).into()), most.min(x.max.max(0).into()))
            }
            Binary::MulHiU => Self::between(
                ty,
                0,
                ((u128::from(x_high) * u128::from(y_high)) >> ty.bits()) as u64,
            ),
            Binary::MinS => x.or(y).within(i64::MIN, x.max.min(y.max)),
            Binary::MaxS => x.or(y).within(x.min.max(y.min), i64::MAX),
            Binary::MinU => {
                Self::between(ty, x_low.min(y_low), x_high.min(y_high)).masked(ty, x.bits | y.bits)
            }
            Binary::MaxU => Self::between(ty, x_low.max(y_low), x_high.max(y_high)),
            _ => any,
        }
    }
}
