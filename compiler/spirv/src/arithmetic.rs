//! Arithmetic and comparisons, a lane at a time.

use gantry_ir::{self as ir, Binary, Builder, Cast, Compare, Flags, Unary};
use spirv::{Decoration, FPFastMathMode, Op};

use crate::binary::Operands;
use crate::library::Sign::{Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

/// The remainder with the sign of the divisor.
const FLOORED_REMAINDER: &str =
    "copysign(fmod(a0, a1) + (fmod(a0, a1) != 0 && signbit(a0) != signbit(a1) ? a1 : 0), a1)";

/// What an instruction does to each lane.
#[derive(Clone, Copy)]
enum Rule {
    One(fn(&mut Builder<'_>, ir::Value) -> ir::Value),
    Two(fn(&mut Builder<'_>, ir::Value, ir::Value) -> ir::Value),
    Binary(Binary),
    Shift(Binary),
    Compare(Compare),
    /// With the operands swapped.
    Reversed(Compare),
    /// The opposite of a comparison, and whether its operands are swapped.
    Not(Compare, bool),
    Library(&'static str),
}

fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::IAdd => Rule::Binary(Binary::Add),
        Op::ISub => Rule::Binary(Binary::Sub),
        Op::IMul => Rule::Binary(Binary::Mul),
        Op::UDiv => Rule::Binary(Binary::DivU),
        Op::SDiv => Rule::Binary(Binary::DivS),
        Op::UMod => Rule::Binary(Binary::RemU),
        Op::SRem => Rule::Binary(Binary::RemS),
        Op::SMod => Rule::Two(floored_remainder),
        Op::FAdd => Rule::Binary(Binary::FAdd),
        Op::FSub => Rule::Binary(Binary::FSub),
        Op::FMul | Op::VectorTimesScalar => Rule::Binary(Binary::FMul),
        Op::FDiv => Rule::Binary(Binary::FDiv),
        Op::FRem => Rule::Library("fmod(a0, a1)"),
        Op::FMod => Rule::Library(FLOORED_REMAINDER),
        Op::BitwiseAnd | Op::LogicalAnd => Rule::Binary(Binary::And),
        Op::BitwiseOr | Op::LogicalOr => Rule::Binary(Binary::Or),
        Op::BitwiseXor | Op::LogicalNotEqual => Rule::Binary(Binary::Xor),
        Op::LogicalEqual => Rule::Two(|builder, x, y| {
            let differ = builder.binary(Binary::Xor, x, y);
            builder.not(differ)
        }),
        Op::ShiftLeftLogical => Rule::Shift(Binary::Shl),
        Op::ShiftRightLogical => Rule::Shift(Binary::ShrU),
        Op::ShiftRightArithmetic => Rule::Shift(Binary::ShrS),
        Op::Not | Op::LogicalNot => Rule::One(|builder, x| builder.not(x)),
        Op::FNegate => Rule::One(|builder, x| builder.unary(Unary::FNeg, x)),
        Op::SNegate => Rule::One(|builder, x| {
            let zero = builder.int(builder.ty(x), 0);
            builder.binary(Binary::Sub, zero, x)
        }),
        Op::BitCount => Rule::Library("popcount(a0)"),
        Op::BitReverse => Rule::Library("bit_reverse(a0)"),
        Op::BitFieldInsert => Rule::Library("bitfield_insert(a0, a1, (uint)a2, (uint)a3)"),
        Op::BitFieldSExtract => Rule::Library("bitfield_extract_signed(a0, (uint)a1, (uint)a2)"),
        Op::BitFieldUExtract => Rule::Library("bitfield_extract_unsigned(a0, (uint)a1, (uint)a2)"),
        Op::IEqual | Op::PtrEqual => Rule::Compare(Compare::Eq),
        Op::INotEqual | Op::PtrNotEqual => Rule::Compare(Compare::Ne),
        Op::ULessThan => Rule::Compare(Compare::LtU),
        Op::SLessThan => Rule::Compare(Compare::LtS),
        Op::ULessThanEqual => Rule::Compare(Compare::LeU),
        Op::SLessThanEqual => Rule::Compare(Compare::LeS),
        Op::UGreaterThan => Rule::Reversed(Compare::LtU),
        Op::SGreaterThan => Rule::Reversed(Compare::LtS),
        Op::UGreaterThanEqual => Rule::Reversed(Compare::LeU),
        Op::SGreaterThanEqual => Rule::Reversed(Compare::LeS),
        Op::FOrdEqual => Rule::Compare(Compare::FEq),
        Op::FUnordNotEqual => Rule::Compare(Compare::FNe),
        Op::FOrdLessThan => Rule::Compare(Compare::FLt),
        Op::FOrdLessThanEqual => Rule::Compare(Compare::FLe),
        Op::FOrdGreaterThan => Rule::Reversed(Compare::FLt),
        Op::FOrdGreaterThanEqual => Rule::Reversed(Compare::FLe),
        Op::FUnordLessThan => Rule::Not(Compare::FLe, true),
        Op::FUnordLessThanEqual => Rule::Not(Compare::FLt, true),
        Op::FUnordGreaterThan => Rule::Not(Compare::FLe, false),
        Op::FUnordGreaterThanEqual => Rule::Not(Compare::FLt, false),
        Op::Unordered => Rule::Compare(Compare::FUnordered),
        Op::Ordered => Rule::Not(Compare::FUnordered, false),
        Op::FOrdNotEqual | Op::LessOrGreater => Rule::Library("islessgreater(a0, a1)"),
        Op::FUnordEqual => Rule::Library("!islessgreater(a0, a1)"),
        Op::IsNan => Rule::Library("isnan(a0)"),
        Op::IsInf => Rule::Library("isinf(a0)"),
        Op::IsFinite => Rule::Library("isfinite(a0)"),
        Op::IsNormal => Rule::Library("isnormal(a0)"),
        Op::SignBitSet => Rule::Library("signbit(a0)"),
        _ => return None,
    })
}

fn floored_remainder(builder: &mut Builder<'_>, x: ir::Value, y: ir::Value) -> ir::Value {
    let remainder = builder.binary(Binary::RemS, x, y);
    let signs = builder.binary(Binary::Xor, remainder, y);
    let differ = builder.compare_imm(Compare::LtS, signs, 0);
    let is_inexact = builder.compare_imm(Compare::Ne, remainder, 0);
    let is_wrong = builder.binary(Binary::And, differ, is_inexact);
    let moved = builder.binary(Binary::Add, remainder, y);
    builder.select(is_wrong, moved, remainder)
}

fn apply(builder: &mut Builder<'_>, rule: Rule, lanes: &[ir::Value]) -> Result<ir::Value> {
    Ok(match (rule, lanes) {
        (Rule::One(emit), &[x]) => emit(builder, x),
        (Rule::Two(emit), &[x, y]) => emit(builder, x, y),
        (Rule::Binary(op), &[x, y]) => builder.binary(op, x, y),
        (Rule::Shift(op), &[x, count]) => {
            let count = builder.resize(builder.ty(x), false, count);
            builder.binary(op, x, count)
        }
        (Rule::Compare(op), &[x, y]) | (Rule::Reversed(op), &[y, x]) => builder.compare(op, x, y),
        (Rule::Not(op, false), &[x, y]) | (Rule::Not(op, true), &[y, x]) => {
            let opposite = builder.compare(op, x, y);
            builder.not(opposite)
        }
        _ => bail!("the number of operands is wrong"),
    })
}

impl Reader<'_> {
    pub fn arithmetic(&mut self, head: Head, operands: Operands<'_>) -> Result<Option<Leaves>> {
        let Some(rule) = rule(head.op) else { return self.across_lanes(head, operands) };
        let args = self.values(operands.0)?;
        if let Rule::Library(expression) = rule {
            return self.builtin_each_lane(head.ty, expression, &args, Unsigned).map(Some);
        }
        let (flags, mut leaves) = (self.flags(head), Leaves::new());
        for lane in 0..self.lane_count(head.ty)? {
            let operands = self.lane_of(&args, lane)?;
            let lanes: Leaves =
                operands.iter().map(|it| self.computable(it.ty, it.leaves[0])).collect();
            let result = apply(&mut self.builder(), rule, &lanes)?;
            self.func[result].flags = flags;
            leaves.push(self.storable(head.ty, result));
        }
        Ok(Some(leaves))
    }

    /// Whether a type is `half`, or a vector of them.
    pub fn is_half(&self, ty: Id) -> bool {
        self.lane(ty).and_then(|lane| self.ty(lane)).is_ok_and(|it| matches!(it.kind, Kind::Half))
    }

    /// A lane of `ty` as instructions take it. Halves are computed in `float`, which gives the
    /// correctly rounded result.
    pub fn computable(&mut self, ty: Id, lane: ir::Value) -> ir::Value {
        if self.is_half(ty) {
            self.builder().cast(Cast::FromHalf, ir::Type::F32, lane)
        } else {
            lane
        }
    }

    pub fn storable(&mut self, ty: Id, lane: ir::Value) -> ir::Value {
        if self.is_half(ty) { self.builder().cast(Cast::ToHalf, ir::Type::I16, lane) } else { lane }
    }

    pub fn lane_count(&self, ty: Id) -> Result<usize> {
        self.lane_type(ty)?;
        Ok(self.ty(ty)?.leaves as usize)
    }

    /// One lane of each operand. A scalar is the same in every lane.
    pub fn lane_of(&self, args: &[Value], lane: usize) -> Result<Vec<Value>> {
        let pick = |arg: &Value| {
            let index = if self.lane_count(arg.ty)? == 1 { 0 } else { lane };
            let leaf = arg.leaves.get(index).ok_or("an operand has too few components")?;
            Ok(Value { ty: self.lane(arg.ty)?, leaves: vec![*leaf] })
        };
        args.iter().map(pick).collect()
    }

    fn flags(&self, Head { op, id, .. }: Head) -> Flags {
        let mut flags = Flags::empty();
        match op {
            Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::ShiftLeftLogical => {
                let has = |decoration| self.binary.is_decorated(id, decoration);
                flags.set(Flags::NO_SIGNED_WRAP, has(Decoration::NoSignedWrap));
                flags.set(Flags::NO_UNSIGNED_WRAP, has(Decoration::NoUnsignedWrap));
            }
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar => {
                let mode = self.binary.decoration(id, Decoration::FPFastMathMode);
                let mode = mode.and_then(|mut mode| mode.optional()).unwrap_or(0);
                let is_fast = FPFastMathMode::from_bits_retain(mode).contains(FPFastMathMode::FAST);
                flags.set(Flags::RELAXED, is_fast || self.config.unsafe_math);
            }
            _ => {}
        }
        flags
    }

    /// The instructions whose result has other lanes than their operands.
    fn across_lanes(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let (low, high) = match head.op {
            Op::Any | Op::All => {
                let op = if head.op == Op::Any { Binary::Or } else { Binary::And };
                let lanes = self.operand(&mut operands)?.leaves.into_iter();
                let all = lanes.reduce(|x, y| self.builder().binary(op, x, y));
                return Ok(Some(Leaves::from_iter(all)));
            }
            Op::Dot => {
                let args = self.values(operands.0)?;
                let expression = match args.first().map(|arg| arg.leaves.len()) {
                    Some(8) => "dot(a0.lo, a1.lo) + dot(a0.hi, a1.hi)",
                    Some(16) => {
                        "dot(a0.lo.lo, a1.lo.lo) + dot(a0.lo.hi, a1.lo.hi) \
                         + dot(a0.hi.lo, a1.hi.lo) + dot(a0.hi.hi, a1.hi.hi)"
                    }
                    _ => "dot(a0, a1)",
                };
                return self.builtin(head.ty, expression, &args, Unsigned).map(Some);
            }
            Op::UDot | Op::UDotAccSat => {
                return self.integer_dot("uu_uint", head, operands).map(Some);
            }
            Op::SDot | Op::SDotAccSat => {
                return self.integer_dot("ss_int", head, operands).map(Some);
            }
            Op::SUDot | Op::SUDotAccSat => {
                return self.integer_dot("su_int", head, operands).map(Some);
            }
            Op::ReadClockKHR => {
                let expression =
                    format!("as_{}(clock_read_device())", self.spelling(head.ty, Unsigned)?);
                return self.builtin(head.ty, &expression, &[], Unsigned).map(Some);
            }
            Op::IAddCarry => (Binary::Add, ("add_sat(a0, a1) - a0 != a1", Unsigned)),
            Op::ISubBorrow => (Binary::Sub, ("a0 < a1", Unsigned)),
            Op::UMulExtended => (Binary::Mul, ("mul_hi(a0, a1)", Unsigned)),
            Op::SMulExtended => (Binary::Mul, ("mul_hi(a0, a1)", Signed)),
            _ => return Ok(None),
        };
        let args = [self.operand(&mut operands)?, self.operand(&mut operands)?];
        let pairs = args[0].leaves.iter().zip(&args[1].leaves);
        let mut leaves: Leaves = pairs.map(|(&x, &y)| self.builder().binary(low, x, y)).collect();
        leaves.extend(self.builtin_each_lane(args[0].ty, high.0, &args, high.1)?);
        Ok(Some(leaves))
    }

    /// A dot product of four bytes, in a vector or packed in a word. The result may have any width.
    fn integer_dot(
        &mut self,
        form: &str,
        head: Head,
        mut operands: Operands<'_>,
    ) -> Result<Leaves> {
        let sign = if matches!(head.op, Op::UDot | Op::UDotAccSat) { Unsigned } else { Signed };
        let mut args = self.values(&operands.words::<2>()?)?;
        let mut expression = format!("dot_4x8packed_{form}(as_uint(a0), as_uint(a1))");
        if matches!(head.op, Op::UDotAccSat | Op::SDotAccSat | Op::SUDotAccSat) {
            args.push(self.operand(&mut operands)?);
            expression = format!("add_sat(a2, ({}){expression})", self.spelling(head.ty, sign)?);
        }
        self.builtin(head.ty, &expression, &args, sign)
    }
}
