//! The instructions for one operation on the parts of words.

use gantry_ir::Binary::*;
use gantry_ir::{Binary, Builder, Op, PartOp, Type, Value};

use crate::scalar::known::low_bits;

/// What is done to the parts of words. A condition is a part of all ones or all zeros.
#[derive(Clone, Copy)]
pub enum Step {
    Plain(PartOp),
    Logic(Binary),
    Left(u32),
    /// By this count, and whether with the sign.
    Right(u32, bool),
    /// By a reciprocal and a shift.
    Divide(u64, u32),
    Abs,
    /// Or, if false, not equal.
    Equal(bool),
    Less {
        signed: bool,
        is_strict: bool,
    },
    Select,
    Same,
    SignOfByte,
    /// A condition as 0 or 1.
    Bit,
}

impl Step {
    pub fn emit(self, b: &mut Builder, width: u32, args: &[Value]) -> Value {
        let (x, y, ty) = (args[0], args[args.len().min(2) - 1], b.ty(args[0]));
        let each = |b: &mut Builder, part: u64| {
            b.func.constant(ty, (part & low_bits(width)) * (low_bits(32) / low_bits(width)))
        };
        let parts = |b: &mut Builder, op, x, y| {
            b.push(Op::Parts(op, Type::int(width / 8).scalar), ty, &[x, y])
        };
        let with = |b: &mut Builder, op, x, part| {
            let constant = each(b, part);
            b.binary(op, x, constant)
        };
        // Extends each part from the sign that it has in this bit.
        let extend = |b: &mut Builder, x, bit: u32| {
            let (flipped, sign) = (with(b, Xor, x, 1 << bit), each(b, 1 << bit));
            parts(b, PartOp::Sub, flipped, sign)
        };
        match self {
            Self::Plain(op) => parts(b, op, x, y),
            Self::Logic(op) => b.binary(op, x, y),
            Self::Left(1) => parts(b, PartOp::Add, x, x),
            Self::Left(count) => {
                let moved = b.binary_imm(Shl, x, count.into());
                with(b, And, moved, u64::MAX << count)
            }
            Self::Right(count, signed) => {
                let moved = b.binary_imm(ShrU, x, count.into());
                let rest = with(b, And, moved, low_bits(width - count));
                if signed { extend(b, rest, width - 1 - count) } else { rest }
            }
            Self::Divide(factor, shift) => {
                let factor = each(b, factor);
                let high = parts(b, PartOp::MulHiU, x, factor);
                Self::Right(shift, false).emit(b, width, &[high])
            }
            Self::Abs => {
                let zero = each(b, 0);
                let negated = parts(b, PartOp::Sub, zero, x);
                parts(b, PartOp::MaxS, x, negated)
            }
            Self::Equal(holds) => {
                let equal = parts(b, PartOp::Eq, x, y);
                if holds { equal } else { b.not(equal) }
            }
            Self::Less { signed, is_strict } => {
                let sign = u64::from(!signed) << (width - 1);
                let [x, y] = [x, y].map(|side| with(b, Xor, side, sign));
                if is_strict {
                    return parts(b, PartOp::LtS, x, y);
                }
                let greater = parts(b, PartOp::LtS, y, x);
                b.not(greater)
            }
            Self::Select => {
                let (yes, otherwise) = (b.binary(And, y, x), b.not(x));
                let no = b.binary(And, args[2], otherwise);
                b.binary(Or, yes, no)
            }
            Self::Same => x,
            Self::SignOfByte => extend(b, x, 7),
            Self::Bit => with(b, And, x, 1),
        }
    }
}
