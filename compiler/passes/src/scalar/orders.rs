//! How two integers may be ordered, which is what comparisons tell and what decides them.

use bitflags::bitflags;
use gantry_ir::{Compare, Type};

use super::known::Known;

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
    pub fn between(ty: Type, x: Known, y: Known) -> Self {
        let ((x_low, x_high), (y_low, y_high)) = (x.unsigned(ty), y.unsigned(ty));
        let unless =
            |impossible: bool, orders: Self| if impossible { !orders } else { Self::all() };
        let disjoint = x.max < y.min || y.max < x.min || x_low > y.bits || y_low > x.bits;
        let stray_bits =
            |x: Known, y: Known| y.single().is_some_and(|only| only & ty.ones() & !x.bits != 0);
        unless(disjoint || stray_bits(x, y) || stray_bits(y, x), Self::EQUAL)
            & unless(x.min >= y.max, Self::LESS)
            & unless(x.max <= y.min, Self::GREATER)
            & unless(x_low >= y_high, Self::BELOW)
            & unless(x_high <= y_low, Self::ABOVE)
            & unless(x.is_natural() || y.max < 0, Self::LESS_ABOVE)
            & unless(y.is_natural() || x.max < 0, Self::GREATER_BELOW)
    }

    /// Whether a comparison holds for all of these orders, or for none.
    pub fn decide(self, op: Compare) -> Option<bool> {
        let wanted = Self::of(op)?;
        let holds = wanted.contains(self);
        (holds || !wanted.intersects(self)).then_some(holds)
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
