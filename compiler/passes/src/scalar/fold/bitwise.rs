//! Rules for bitwise operations, on integers and on conditions, and for shifts.

use gantry_ir::{Binary, Cast, Flags, Op, Scalar, Value};

use super::{Folder, other_of};
use crate::scalar::known::{Known, low_bits, smear};

/// The most operations that [`Folder::demand`] looks through.
const MAX_DEMAND_DEPTH: usize = 8;

impl Folder<'_> {
    pub(super) fn rewrite_bitwise(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        if self.is_constant(y) {
            return self.bitwise_with_constant(op, x, y);
        }
        if x == y {
            return Some(if op == Binary::Xor { self.like(x, 0) } else { x });
        }
        if self.are_complements(x, y) {
            return Some(self.like(x, if op == Binary::And { 0 } else { u64::MAX }));
        }
        if let Some(value) = self.absorb(op, x, y).or_else(|| self.absorb(op, y, x)) {
            return Some(value);
        }
        if let Some(value) = self.move_guard_out(op, x, y) {
            return Some(value);
        }
        if op != Binary::And
            && let Some(value) = self.join_parts(op, x, y).or_else(|| self.constant_rotation(x, y))
        {
            return Some(value);
        }
        self.bitwise_on_conditions(op, x, y).or_else(|| self.bitwise_on_conditions(op, y, x))
    }

    fn bitwise_with_constant(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        if let Some(joined) = self.join_constants(op, x, y, Flags::empty()) {
            return Some(joined);
        }
        let (ty, constant, known) = (self.ty(x), self.func.as_const(y)?, self.known(x));
        match op {
            Binary::And if constant == 0 => Some(y),
            Binary::And if known.bits & !constant == 0 => Some(x),
            Binary::And => {
                let needed = self.demand(x, constant);
                (needed != x).then(|| self.binary(op, needed, y))
            }
            _ if constant == 0 => Some(x),
            Binary::Or if known.bits & !constant == 0 => Some(y),
            // Filling in low zeros is how an index is often added to.
            _ if ty.is_int() && constant <= low_bits(known.trailing_zeros()) => {
                let flags = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
                Some(self.flagged(Binary::Add, x, y, flags))
            }
            Binary::Xor if ty.is_bool() && self.is_used_once(x) => {
                let (op, a, b) = self.inverse_compare(x)?;
                Some(self.compare(op, a, b))
            }
            _ => None,
        }
    }

    /// Simplifies `x op y` where `y`, or its complement, is also an operand of `x`.
    fn absorb(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        use Binary::{And, Or, Xor};
        let Op::Binary(inner @ (And | Or | Xor)) = self.func[x].op else { return None };
        let (a, b) = self.as_binary(inner, x)?;
        if let Some(rest) = other_of((a, b), y) {
            return match (op, inner) {
                (And, And) | (Or, Or) => Some(x),
                (And, Or) | (Or, And) => Some(y),
                (Xor, Xor) => Some(rest),
                _ => None,
            };
        }
        let (rest, _) =
            [(a, b), (b, a)].into_iter().find(|pair| self.are_complements(pair.1, y))?;
        match (op, inner) {
            (And, And) => Some(self.like(x, 0)),
            (Or, Or) => Some(self.like(x, u64::MAX)),
            (And, Or) | (Or, And) => Some(self.binary(op, rest, y)),
            _ => None,
        }
    }

    /// Puts together two parts of one value: `(m & c) | (m & !c)`, fields of a word, or the halves
    /// of a select.
    fn join_parts(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        if let (Some((a, b)), Some(other)) =
            (self.as_binary(Binary::And, x), self.as_binary(Binary::And, y))
        {
            for (shared, own) in [(a, b), (b, a)] {
                if other_of(other, shared).is_some_and(|rest| self.are_complements(own, rest)) {
                    return Some(shared);
                }
            }
        }
        if let (Some((a, x_mask)), Some((b, y_mask))) = (self.as_field(x), self.as_field(y))
            && a == b
        {
            let mask = if op == Binary::Or { x_mask | y_mask } else { x_mask ^ y_mask };
            return Some(self.binary_imm(Binary::And, a, mask));
        }
        let ([c, x_true, x_false], [d, y_true, y_false]) =
            (self.args_of(Op::Select, x)?, self.args_of(Op::Select, y)?);
        let (y_true, y_false) = match c == d {
            true => (y_true, y_false),
            false if self.are_complements(c, d) => (y_false, y_true),
            false => return None,
        };
        let either = |a, b| if self.is(a, 0) { Some(b) } else { self.is(b, 0).then_some(a) };
        Some(self.select(c, either(x_true, y_true)?, either(x_false, y_false)?))
    }

    /// `value` as some bits of another value, left in place.
    fn as_field(&self, value: Value) -> Option<(Value, u64)> {
        self.as_binary_imm(Binary::And, value).or_else(|| {
            let narrow = self.as_cast(Cast::Zext, value)?;
            let whole = self.as_cast(Cast::Trunc, narrow)?;
            (self.ty(whole) == self.ty(value)).then_some((whole, self.ty(narrow).ones()))
        })
    }

    /// Does on conditions what the source does on the integers that they were turned into, and
    /// recognises rotations by a variable count.
    fn bitwise_on_conditions(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        if let Some((d, set, 0)) = self.as_choice(y) {
            let zero = self.like(x, 0);
            if let Some((c, _, 0)) = self.as_choice(x).filter(|choice| choice.1 == set) {
                let (condition, set) = (self.binary(op, c, d), self.like(x, set));
                return Some(self.select(condition, set, zero));
            }
            if op == Binary::And && set == self.ty(y).ones() {
                return Some(self.select(d, x, zero));
            }
        }
        let ((a, left), (b, right)) =
            (self.as_binary(Binary::Shl, x)?, self.as_binary(Binary::ShrU, y)?);
        let is_opposite = |count: Value, other: Value| {
            let Some((total, taken)) = self.as_binary(Binary::Sub, count) else { return false };
            let width = self.ty(x).bits().into();
            taken == other && self.func.as_const(total).is_some_and(|n| n.is_multiple_of(width))
        };
        let rotates = op == Binary::Or && a == b;
        (rotates && (is_opposite(left, right) || is_opposite(right, left)))
            .then(|| self.binary(Binary::Rotl, a, left))
    }

    /// The rotation that two shifts make when they are added or combined bitwise.
    pub(super) fn constant_rotation(&mut self, x: Value, y: Value) -> Option<Value> {
        let (source, count) = [(x, y), (y, x)].into_iter().find_map(|(x, y)| {
            let (a, left) = self.as_binary_imm(Binary::Shl, x)?;
            let (b, right) = self.as_binary_imm(Binary::ShrU, y)?;
            let width = u64::from(self.ty(x).bits());
            (a == b && (1..width).contains(&left) && right == width - left).then_some((a, left))
        })?;
        Some(self.binary_imm(Binary::Rotl, source, count))
    }

    /// A value that is no harder to compute than `value` and agrees with it in `bits`.
    pub(super) fn demand(&self, mut value: Value, bits: u64) -> Value {
        for _ in 0..MAX_DEMAND_DEPTH {
            let inst = &self.func[value];
            let Op::Binary(op) = inst.op else { break };
            let (x, y) = (inst.args[0], inst.args[1]);
            // Carries only travel upwards.
            let carries = op == Binary::Add && self.known(x).bits & self.known(y).bits != 0;
            let reach = if carries { smear(bits) } else { bits };
            value = match op {
                Binary::And if self.func.as_const(y).is_some_and(|mask| bits & !mask == 0) => x,
                Binary::Or | Binary::Xor | Binary::Add if self.known(y).bits & reach == 0 => x,
                Binary::Or | Binary::Xor | Binary::Add if self.known(x).bits & reach == 0 => y,
                _ => break,
            };
        }
        value
    }

    pub(super) fn rewrite_shift(
        &mut self,
        op: Binary,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        let ty = self.ty(x);
        let top = u64::from(ty.bits() - 1);
        if op == Binary::ShrS && self.known(x).is_natural() {
            return Some(self.binary(Binary::ShrU, x, y));
        }
        let Some(count) = self.func.as_const(y) else {
            let needed = self.demand(y, top);
            return (needed != y).then(|| self.binary(op, x, needed));
        };
        if count == 0 {
            return Some(x);
        }
        if count > top {
            return Some(self.binary_imm(op, x, count & top));
        }
        if let Some((a, first)) = self.as_binary_imm(op, x) {
            let total = (first & top) + count;
            return Some(match op {
                Binary::Shl | Binary::ShrU if total > top => self.like(x, 0),
                Binary::ShrS => self.binary_imm(op, a, total.min(top)),
                _ => {
                    let total = self.like(x, total);
                    self.flagged(op, a, total, flags & self.func[x].flags)
                }
            });
        }
        match op {
            Binary::Shl => {
                self.undo_right_shift(x, count).or_else(|| self.move_constant_out(op, x, y, flags))
            }
            Binary::ShrU => self.shift_right(x, count),
            Binary::ShrS => {
                let (a, _) = self.as_binary_imm(Binary::Shl, x).filter(|&(_, by)| by == count)?;
                let (_, exact) = Known::binary(Binary::Shl, ty, self.known(a), self.known(y));
                exact.contains(Flags::NO_SIGNED_WRAP).then_some(a)
            }
            _ => None,
        }
    }

    /// `((a >> count) & mask) << count` as a field of `a`.
    fn undo_right_shift(&mut self, x: Value, count: u64) -> Option<Value> {
        let (shifted, mask) = self.as_field(x).unwrap_or((x, u64::MAX));
        let logical = self.as_binary_imm(Binary::ShrU, shifted);
        let (a, by) = logical.or_else(|| self.as_binary_imm(Binary::ShrS, shifted))?;
        (by == count).then(|| self.binary_imm(Binary::And, a, mask << count))
    }

    fn shift_right(&mut self, x: Value, count: u64) -> Option<Value> {
        let ty = self.ty(x);
        let needed = self.demand(x, ty.ones() & (u64::MAX << count));
        if needed != x {
            return Some(self.binary_imm(Binary::ShrU, needed, count));
        }
        if let Some((a, left)) =
            self.as_binary_imm(Binary::Shl, x).filter(|p| p.1 < ty.bits().into())
        {
            let survivors = ty.ones() >> left;
            if left == count || self.known(a).bits & !survivors == 0 {
                let kept = self.binary_imm(Binary::And, a, survivors);
                let op = if left > count { Binary::Shl } else { Binary::ShrU };
                return Some(self.binary_imm(op, kept, left.abs_diff(count)));
            }
        }
        let narrow = self.as_cast(Cast::Zext, x)?;
        (self.ty(narrow).scalar == Scalar::I32 && count < 32).then(|| {
            let shifted = self.binary_imm(Binary::ShrU, narrow, count);
            self.cast(Cast::Zext, ty, shifted)
        })
    }
}
