//! Rules for comparing integers.

use gantry_ir::{Binary, Cast, Compare, Scalar, Type, Value};

use super::{Folder, Stage};
use crate::scalar::known::split_addend;
use crate::scalar::orders::Orders;

impl Folder<'_> {
    /// The outcome of a comparison, if ranges or the branches on the way here decide it.
    pub(super) fn outcome(&self, op: Compare, x: Value, y: Value) -> Option<bool> {
        let ty = self.ty(x);
        Orders::of(op)?;
        let possible = if x == y {
            Orders::EQUAL
        } else {
            Orders::between(ty, self.known(x), self.known(y)) & self.paths.orders(x, y)
        };
        possible.decide(op)
    }

    pub(super) fn rewrite_compare(&mut self, op: Compare, x: Value, y: Value) -> Option<Value> {
        if matches!(op, Compare::Eq | Compare::Ne)
            && let Some((x, y)) = self.simpler_equality(x, y)
        {
            return Some(self.compare(op, x, y));
        }
        self.make_strict(op, x, y).or_else(|| self.narrow_compare(op, x, y))
    }

    /// Two simpler values that are equal exactly when these are.
    fn simpler_equality(&mut self, x: Value, y: Value) -> Option<(Value, Value)> {
        let [(x_base, x_offset), (y_base, y_offset)] =
            [x, y].map(|side| split_addend(self.func, side));
        if x_base == y_base {
            return Some((self.like(x, x_offset as u64), self.like(x, y_offset as u64)));
        }
        let constant = self.func.as_const(y).filter(|_| self.is_used_once(x))?;
        if x_offset != 0 {
            return Some((x_base, self.like(x, constant.wrapping_sub(x_offset as u64))));
        }
        let difference = self.as_binary(Binary::Sub, x).or_else(|| self.as_binary(Binary::Xor, x));
        difference.filter(|_| constant == 0)
    }

    /// Turns `x <= c` into `x < c + 1`, and `0 < x` into `x != 0`. The constant is not the type's
    /// last, or the comparison would have been decided.
    fn make_strict(&mut self, op: Compare, x: Value, y: Value) -> Option<Value> {
        let strict = match op {
            Compare::LeS => Compare::LtS,
            Compare::LeU => Compare::LtU,
            Compare::LtU if self.is(x, 0) => return Some(self.compare(Compare::Ne, y, x)),
            _ => return None,
        };
        let (x, y) = match (self.func.as_const(x), self.func.as_const(y)) {
            (Some(bits), _) => (self.like(x, bits.wrapping_sub(1)), y),
            (_, Some(bits)) => (x, self.like(y, bits.wrapping_add(1))),
            _ => return None,
        };
        Some(self.compare(strict, x, y))
    }

    /// Compares 64-bit values that fit in 32 bits as 32-bit values.
    fn narrow_compare(&mut self, op: Compare, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        if ty.scalar != Scalar::I64 || (self.stage == Stage::Packets && !ty.is_packet()) {
            return None;
        }
        let both = self.known(x).or(self.known(y));
        let op = match op {
            _ if both.fits(Type::I32, true) => op,
            _ if !both.fits(Type::I32, false) => return None,
            Compare::LtS => Compare::LtU,
            Compare::LeS => Compare::LeU,
            _ => op,
        };
        let (x, y) = (self.cast(Cast::Trunc, Type::I32, x), self.cast(Cast::Trunc, Type::I32, y));
        Some(self.compare(op, x, y))
    }

    /// The comparison that holds exactly when `condition` does not.
    pub(super) fn inverse_compare(&self, condition: Value) -> Option<(Compare, Value, Value)> {
        let (op, x, y) = self.as_compare(condition)?;
        Some(match op {
            Compare::Eq => (Compare::Ne, x, y),
            Compare::Ne => (Compare::Eq, x, y),
            Compare::FEq => (Compare::FNe, x, y),
            Compare::FNe => (Compare::FEq, x, y),
            Compare::LtS => (Compare::LeS, y, x),
            Compare::LeS => (Compare::LtS, y, x),
            Compare::LtU => (Compare::LeU, y, x),
            Compare::LeU => (Compare::LtU, y, x),
            _ => return None,
        })
    }

    /// Whether each bit of `a` is the opposite of that bit of `b`.
    pub(super) fn are_complements(&self, a: Value, b: Value) -> bool {
        if self.as_not(a) == Some(b) || self.as_not(b) == Some(a) {
            return true;
        }
        let (Some(inverse), Some(own)) = (self.inverse_compare(a), self.as_compare(b)) else {
            return false;
        };
        let follows = |high: Value, low: Value| {
            let (high, low) = (self.known(high).single(), self.known(low).single());
            high.zip(low).is_some_and(|(high, low)| high == low.wrapping_add(1))
        };
        let is_strict_form = match (inverse.0, own.0) {
            (Compare::LeS, Compare::LtS) | (Compare::LeU, Compare::LtU) => {
                (inverse.1 == own.1 && follows(own.2, inverse.2))
                    || (inverse.2 == own.2 && follows(inverse.1, own.1))
            }
            _ => false,
        };
        inverse == own || is_strict_form
    }
}
