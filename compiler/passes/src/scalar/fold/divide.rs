//! Rules for integer division. By a constant, it becomes a multiplication by a fixed-point
//! reciprocal (Granlund and Montgomery, PLDI 1994), but only once the vectoriser has seen it.

use gantry_ir::{Binary, Cast, Scalar, Type, Value};

use super::{Folder, Stage};

impl Folder<'_> {
    pub(super) fn rewrite_division(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let (dividend, divisor) = (self.known(x), self.known(y));
        let signed = matches!(op, Binary::DivS | Binary::RemS);
        let remainder = matches!(op, Binary::RemS | Binary::RemU);
        if divisor.is_natural() && divisor.max <= 1 {
            return Some(if remainder { self.like(x, 0) } else { x });
        }
        if signed && dividend.is_natural() && divisor.is_natural() {
            return Some(self.binary(if remainder { Binary::RemU } else { Binary::DivU }, x, y));
        }
        if op == Binary::RemU && dividend.unsigned(ty).1 < divisor.unsigned(ty).0 {
            return Some(x);
        }
        if !signed && let Some(count) = self.logarithm(y) {
            if !remainder {
                return Some(self.binary(Binary::ShrU, x, count));
            }
            let mask = self.binary_imm(Binary::Add, y, u64::MAX);
            return Some(self.binary(Binary::And, x, mask));
        }
        // The least `int` over -1 fits only in the wide type.
        let may_overflow = signed && dividend.min == i32::MIN.into() && !divisor.is_natural();
        if ty.scalar == Scalar::I64 && dividend.or(divisor).fits(Type::I32, signed) && !may_overflow
        {
            let [x, y] = [x, y].map(|operand| self.cast(Cast::Trunc, Type::I32, operand));
            let narrow = self.binary(op, x, y);
            return Some(self.cast(if signed { Cast::Sext } else { Cast::Zext }, ty, narrow));
        }

        let constant = self.func.as_const(y).filter(|_| self.stage == Stage::Packets)?;
        let quotient = if signed {
            self.signed_quotient(x, ty.signed(constant))
        } else {
            self.unsigned_quotient(x, constant)
        };
        if !remainder {
            return Some(quotient);
        }
        let product = self.binary(Binary::Mul, quotient, y);
        Some(self.binary(Binary::Sub, x, product))
    }

    /// The shift count that divides by `divisor`, if it is a power of two.
    fn logarithm(&mut self, divisor: Value) -> Option<Value> {
        if let Some(bits) = self.func.as_const(divisor).filter(|bits| bits.is_power_of_two()) {
            return Some(self.like(divisor, bits.trailing_zeros().into()));
        }
        let (one, count) = self.as_binary(Binary::Shl, divisor)?;
        self.is(one, 1).then_some(count)
    }

    /// Divides by a constant that is no power of two.
    fn unsigned_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let ty = self.ty(x);
        let limit = self.known(x).unsigned(ty).1;
        if let Some((factor, shift)) = reciprocal(ty.bits(), divisor, limit) {
            let high = self.binary_imm(Binary::MulHiU, x, factor);
            return self.binary_imm(Binary::ShrU, high, shift.into());
        }
        // The factor needs one bit more than a lane has. Adding `x` supplies it, and halving the
        // difference first keeps that sum from overflowing.
        let shift = divisor.ilog2();
        let excess = (2u128 << shift) - u128::from(divisor);
        let factor = (excess << ty.bits()) / u128::from(divisor) + 1;
        let high = self.binary_imm(Binary::MulHiU, x, factor as u64);
        let rest = self.binary(Binary::Sub, x, high);
        let half = self.binary_imm(Binary::ShrU, rest, 1);
        let sum = self.binary(Binary::Add, half, high);
        self.binary_imm(Binary::ShrU, sum, shift.into())
    }

    fn signed_quotient(&mut self, x: Value, divisor: i64) -> Value {
        let (ty, magnitude) = (self.ty(x), divisor.unsigned_abs());
        let top = u64::from(ty.bits() - 1);
        let sign = self.binary_imm(Binary::ShrS, x, top);
        let quotient = match reciprocal(ty.bits(), magnitude, 1 << top) {
            Some((factor, shift)) if !magnitude.is_power_of_two() => {
                let mut high = self.binary_imm(Binary::MulHiS, x, factor);
                if ty.signed(factor) < 0 {
                    high = self.binary(Binary::Add, high, x);
                }
                let floor = self.binary_imm(Binary::ShrS, high, shift.into());
                self.binary(Binary::Sub, floor, sign)
            }
            _ => {
                let bias = self.binary_imm(Binary::And, sign, magnitude - 1);
                let biased = self.binary(Binary::Add, x, bias);
                self.binary_imm(Binary::ShrS, biased, magnitude.trailing_zeros().into())
            }
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }
}

/// A factor of `bits` bits and the least shift for which `(x * factor) >> (bits + shift)` is
/// `x / divisor` for all `x` up to `limit`. There is one whenever `limit` is at most half the range.
pub fn reciprocal(bits: u32, divisor: u64, limit: u64) -> Option<(u64, u32)> {
    (0..=divisor.ilog2()).find_map(|shift| {
        let scale = 1u128 << (bits + shift);
        let factor = scale.div_ceil(divisor.into());
        let error = factor * u128::from(divisor) - scale;
        (factor >> bits == 0 && error * u128::from(limit) < scale).then_some((factor as u64, shift))
    })
}
