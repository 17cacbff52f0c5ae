//! Rules for comparing integers.

use bitflags::bitflags;
use gantry_ir::{Binary, Cast, Compare, Op, Scalar, Type, Value};

use super::{Folder, Stage};
use crate::scalar::known::Known;

bitflags! {
    /// A set of the five ways in which one integer can stand to another. Names give the signed
    /// order first, and then the unsigned one.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Orders: u8 {
        const EQUAL = 1;
        const LESS_BELOW = 2;
        const LESS_ABOVE = 4;
        const GREATER_BELOW = 8;
        const GREATER_ABOVE = 16;
    }
}

impl Orders {
    const LESS: Self = Self::LESS_BELOW.union(Self::LESS_ABOVE);
    const GREATER: Self = Self::GREATER_BELOW.union(Self::GREATER_ABOVE);
    const BELOW: Self = Self::LESS_BELOW.union(Self::GREATER_BELOW);
    const ABOVE: Self = Self::LESS_ABOVE.union(Self::GREATER_ABOVE);

    /// The orders for which a comparison of integers holds.
    pub fn of(op: Compare) -> Option<Self> {
        Some(match op {
            Compare::Eq => Self::EQUAL,
            Compare::Ne => !Self::EQUAL,
            Compare::LtS => Self::LESS,
            Compare::LeS => !Self::GREATER,
            Compare::LtU => Self::BELOW,
            Compare::LeU => !Self::ABOVE,
            _ => return None,
        })
    }

    /// The same orders, as the other integer sees them.
    pub fn swapped(self) -> Self {
        let unequal = (self.bits() >> 1).reverse_bits() >> 3;
        Self::from_bits_truncate(unequal) | (self & Self::EQUAL)
    }

    /// The orders that two ranges allow.
    fn between(ty: Type, x: Known, y: Known) -> Self {
        let ((x_low, x_high), (y_low, y_high)) = (x.unsigned(ty), y.unsigned(ty));
        let unless =
            |impossible: bool, orders: Self| if impossible { !orders } else { Self::all() };
        let disjoint = x.max < y.min || y.max < x.min || x_low > y.bits || y_low > x.bits;
        let stray_bits = |x: Known, y: Known| y.single().is_some() && y.bits & !x.bits != 0;
        unless(disjoint || stray_bits(x, y) || stray_bits(y, x), Self::EQUAL)
            & unless(x.min >= y.max, Self::LESS)
            & unless(x.max <= y.min, Self::GREATER)
            & unless(x_low >= y_high, Self::BELOW)
            & unless(x_high <= y_low, Self::ABOVE)
            & unless(x.is_natural() || y.max < 0, Self::LESS_ABOVE)
            & unless(y.is_natural() || x.max < 0, Self::GREATER_BELOW)
    }

    /// What is known of `x`, given that it stands to `y` in one of these orders.
    pub fn constrain(self, ty: Type, mut x: Known, y: Known) -> Known {
        let orders = self & Self::between(ty, x, y);
        let gap = i64::from(!orders.contains(Self::EQUAL));
        if !orders.intersects(Self::GREATER) {
            x = x.within(i64::MIN, y.max.saturating_sub(gap));
        }
        if !orders.intersects(Self::LESS) {
            x = x.within(y.min.saturating_add(gap), i64::MAX);
        }
        if !orders.intersects(Self::ABOVE) && y.is_natural() {
            x = x.within(0, i64::MAX);
        }
        x
    }
}

impl Folder<'_> {
    /// The outcome of a comparison, if ranges or the branches on the way here decide it.
    pub(super) fn outcome(&self, op: Compare, x: Value, y: Value) -> Option<bool> {
        let ty = self.ty(x);
        let wanted = Orders::of(op)?;
        let possible = if x == y {
            Orders::EQUAL
        } else {
            Orders::between(ty, self.known(x), self.known(y)) & self.paths.orders(x, y)
        };
        if wanted.contains(possible) {
            Some(true)
        } else {
            (!wanted.intersects(possible)).then_some(false)
        }
    }

    pub(super) fn rewrite_compare(&mut self, op: Compare, x: Value, y: Value) -> Option<Value> {
        if matches!(op, Compare::Eq | Compare::Ne)
            && let Some((x, y)) = self.simpler_equality(x, y)
        {
            return Some(self.compare(op, x, y));
        }
        if !self.may_invent() {
            return None;
        }
        self.make_strict(op, x, y).or_else(|| self.narrow_compare(op, x, y))
    }

    /// Two simpler values that are equal exactly when these are.
    fn simpler_equality(&mut self, x: Value, y: Value) -> Option<(Value, Value)> {
        let ((x_base, x_offset), (y_base, y_offset)) = (self.addend(x), self.addend(y));
        if x_base == y_base {
            return Some((self.like(x, x_offset), self.like(x, y_offset)));
        }
        let constant = self.func.as_const(y).filter(|_| self.is_used_once(x))?;
        if x_offset != 0 {
            return Some((x_base, self.like(x, constant.wrapping_sub(x_offset))));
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

    /// `value` as something plus a constant, which may be zero.
    fn addend(&self, value: Value) -> (Value, u64) {
        let pointer = || {
            let [base, bytes] = self.args_of(Op::PtrAdd, value)?;
            Some((base, self.func.as_const(bytes)?))
        };
        self.as_binary_imm(Binary::Add, value).or_else(pointer).unwrap_or((value, 0))
    }
}
