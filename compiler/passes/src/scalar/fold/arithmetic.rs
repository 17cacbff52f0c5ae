//! Rules for integer sums, products, minima and maxima.

use gantry_ir::eval::eval;
use gantry_ir::{Binary, Flags, Op, Value};

use super::{Folder, Stage, other_of};
use crate::scalar::known::Known;

impl Folder<'_> {
    pub(super) fn rewrite_integer(
        &mut self,
        op: Binary,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        use Binary::*;
        match op {
            Add => self.rewrite_add(x, y, flags),
            Sub => self.rewrite_sub(x, y, flags),
            Mul => self.rewrite_mul(x, y, flags),
            And | Or | Xor => self.rewrite_bitwise(op, x, y),
            Shl | ShrS | ShrU | Rotl => self.rewrite_shift(op, x, y, flags),
            DivS | DivU | RemS | RemU => self.rewrite_division(op, x, y),
            MinS | MinU | MaxS | MaxU => self.rewrite_extreme(op, x, y),
            _ => None,
        }
    }

    fn rewrite_add(&mut self, x: Value, y: Value, flags: Flags) -> Option<Value> {
        if self.is(y, 0) {
            return Some(x);
        }
        if self.is_constant(y) {
            if let Some((a, b)) = self.as_binary(Binary::Sub, x).filter(|p| self.is_constant(p.0)) {
                let constant = self.binary(Binary::Add, a, y);
                return Some(self.binary(Binary::Sub, constant, b));
            }
            return self.join_constants(Binary::Add, x, y, flags);
        }
        for (x, y) in [(x, y), (y, x)] {
            if let Some((a, b)) = self.as_binary(Binary::Sub, x) {
                if b == y {
                    return Some(a);
                }
                if self.is(a, 0) {
                    return Some(self.binary(Binary::Sub, y, b));
                }
            }
            if let Some(value) = self.move_constant_out(Binary::Add, x, y, flags) {
                return Some(value);
            }
        }
        self.constant_rotation(x, y)
    }

    fn rewrite_sub(&mut self, x: Value, y: Value, flags: Flags) -> Option<Value> {
        if x == y {
            return Some(self.like(x, 0));
        }
        if self.is_constant(y) {
            let negated = self.negate(y);
            let fits = self.known(y).min > Known::any(self.ty(y)).min;
            let flags = if fits { flags & Flags::NO_SIGNED_WRAP } else { Flags::empty() };
            return Some(self.flagged(Binary::Add, x, negated, flags));
        }
        if let Some(rest) = self.as_binary(Binary::Add, x).and_then(|sum| other_of(sum, y)) {
            return Some(rest);
        }
        if let Some([_, bytes]) = self.args_of(Op::PtrAdd, x).filter(|&[base, _]| base == y) {
            return Some(bytes);
        }
        if let Some((a, b)) = self.as_binary(Binary::Sub, y) {
            if a == x {
                return Some(b);
            }
            if self.is(a, 0) {
                return Some(self.binary(Binary::Add, x, b));
            }
        }
        if let Some((a, b)) = self.as_binary(Binary::Add, y) {
            if let Some(rest) = other_of((a, b), x) {
                return Some(self.negate(rest));
            }
            let cancels = self.as_binary(Binary::Add, x).is_some_and(|sum| sum.0 == a);
            let is_free = self.is_used_once(y) && self.keeps_flags(Binary::Sub, x, a, flags);
            if self.is_constant(b) && (cancels || is_free) {
                let difference = self.binary(Binary::Sub, x, a);
                return Some(self.binary(Binary::Sub, difference, b));
            }
        }
        self.move_constant_out(Binary::Sub, x, y, flags)
    }

    fn rewrite_mul(&mut self, x: Value, y: Value, flags: Flags) -> Option<Value> {
        for (x, y) in [(x, y), (y, x)] {
            if let Some((condition, 1, 0)) = self.as_choice(y) {
                let zero = self.like(x, 0);
                return Some(self.select(condition, x, zero));
            }
        }
        let factor = self.func.as_const(y)?;
        if self.is(y, u64::MAX) {
            return Some(self.negate(x));
        }
        if factor == 1 {
            return Some(x);
        }
        if factor.is_power_of_two() {
            let count = self.like(x, factor.trailing_zeros().into());
            let flags = if self.known(y).is_natural() { flags } else { Flags::empty() };
            return Some(self.flagged(Binary::Shl, x, count, flags));
        }
        self.join_constants(Binary::Mul, x, y, flags)
            .or_else(|| self.move_constant_out(Binary::Mul, x, y, flags))
    }

    /// `(a op b) op y` as `a op (b op y)`, for constants `b` and `y` and an associative `op`.
    pub(super) fn join_constants(
        &mut self,
        op: Binary,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        let (a, b) = self.as_binary(op, x)?;
        if !self.is_constant(b) || !self.is_constant(y) {
            return None;
        }
        let (_, exact) = Known::binary(op, self.ty(x), self.known(b), self.known(y));
        let joined = self.binary(op, b, y);
        Some(self.flagged(op, a, joined, flags & self.func[x].flags & exact))
    }

    /// `(a + c) op y` as `(a op y) + c'`, so that constants meet and sums are shared.
    pub(super) fn move_constant_out(
        &mut self,
        op: Binary,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        let (a, constant) = self.as_binary(Binary::Add, x)?;
        if !(self.is_constant(constant)
            && self.is_used_once(x)
            && self.keeps_flags(op, a, y, flags))
        {
            return None;
        }
        let scales = matches!(op, Binary::Mul | Binary::Shl);
        let constant = if scales { self.binary(op, constant, y) } else { constant };
        let inner = self.binary(op, a, y);
        Some(self.binary(Binary::Add, inner, constant))
    }

    /// Whether ranges prove for `x op y` what `flags` promise of the expression that it would
    /// replace. The vectoriser needs those promises to keep a stride through an extension.
    fn keeps_flags(&self, op: Binary, x: Value, y: Value, flags: Flags) -> bool {
        let (_, proved) = Known::binary(op, self.ty(x), self.known(x), self.known(y));
        self.stage != Stage::Item || proved.contains(flags & Flags::NO_SIGNED_WRAP)
    }

    fn rewrite_extreme(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let ends = |value: Value| {
            let known = self.known(value);
            match op {
                Binary::MinS | Binary::MaxS => (known.min as u64, known.max as u64),
                _ => known.unsigned(ty),
            }
        };
        // One operand always wins if it wins from both ends of its range against both of the other.
        let always_wins = |winner: Value, loser: Value| {
            let ((a, b), (c, d)) = (ends(winner), ends(loser));
            [(a, d), (b, c)].into_iter().all(|(own, other)| {
                let args = [own & ty.ones(), other & ty.ones()];
                eval(Op::Binary(op), ty.lane(), ty.lane(), &args) == Some(args[0])
            })
        };
        if x == y || always_wins(x, y) {
            return Some(x);
        }
        if always_wins(y, x) {
            return Some(y);
        }
        self.join_constants(op, x, y, Flags::empty())
    }
}
