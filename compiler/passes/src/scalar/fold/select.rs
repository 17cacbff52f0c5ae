//! Rules for selects, and for integers that only restate a condition.

use gantry_ir::{Binary, Cast, Compare, Op, Unary, Value};

use super::{Expr, Folder};

impl Folder<'_> {
    pub(super) fn rewrite_select(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        let is_undef = |value: Value| matches!(self.func[value].op, Op::Undef);
        if yes == no || self.is(c, 1) || is_undef(no) {
            return Some(yes);
        }
        if self.is(c, 0) || is_undef(yes) || is_undef(c) {
            return Some(no);
        }
        if let Some(inverse) = self.as_not(c) {
            return Some(self.select(inverse, no, yes));
        }
        if let Some([_, inner, _]) = self.args_of(Op::Select, yes).filter(|args| args[0] == c) {
            return Some(self.select(c, inner, no));
        }
        if let Some([_, _, inner]) = self.args_of(Op::Select, no).filter(|args| args[0] == c) {
            return Some(self.select(c, yes, inner));
        }
        if self.ty(yes).is_bool() {
            return self.select_conditions(c, yes, no);
        }
        self.select_as_extension(c, yes, no)
            .or_else(|| self.select_as_extreme(c, yes, no))
            .or_else(|| self.select_as_magnitude(c, yes, no))
            .or_else(|| self.select_operand(c, yes, no))
    }

    fn select_conditions(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        if self.is(yes, 1) || yes == c {
            return Some(self.binary(Binary::Or, c, no));
        }
        if self.is(no, 0) || no == c {
            return Some(self.binary(Binary::And, c, yes));
        }
        let (op, other) = if self.is(yes, 0) {
            (Binary::And, no)
        } else {
            self.is(no, 1).then_some((Binary::Or, yes))?
        };
        let inverse = self.not(c);
        Some(self.binary(op, inverse, other))
    }

    fn select_as_extension(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = self.ty(yes);
        let (set, inverted) =
            if self.is(no, 0) { (yes, false) } else { self.is(yes, 0).then_some((no, true))? };
        let op = match self.func.as_signed(set).filter(|_| ty.is_int())? {
            1 => Cast::Zext,
            -1 => Cast::Sext,
            _ => return None,
        };
        let c = if inverted { self.not(c) } else { c };
        Some(self.cast(op, ty, c))
    }

    fn select_as_extreme(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        let (op, x, y) = self.as_compare(c).filter(|&(_, x, _)| self.ty(x) == self.ty(yes))?;
        let (least, greatest) = match op {
            Compare::LtS | Compare::LeS => (Binary::MinS, Binary::MaxS),
            Compare::LtU | Compare::LeU => (Binary::MinU, Binary::MaxU),
            Compare::FLt => (Binary::FMin, Binary::FMax),
            Compare::Eq | Compare::Ne if (x, y) == (yes, no) || (y, x) == (yes, no) => {
                return Some(if op == Compare::Eq { no } else { yes });
            }
            _ => return None,
        };
        // `x < c + 1` is how `x <= c` is written, and `c - 1 < y` is how `c <= y` is.
        let is_strict = matches!(op, Compare::LtS | Compare::LtU);
        let stands_for = |compared: Value, arm: Value, step: u64| {
            let next = self.func.as_const(arm).map(|bits| bits.wrapping_add(step));
            compared == arm || (is_strict && next.is_some_and(|next| self.is(compared, next)))
        };
        let selects = |low: Value, high: Value| {
            (x == low && stands_for(y, high, 1)) || (y == high && stands_for(x, low, u64::MAX))
        };
        let op = if selects(yes, no) { least } else { selects(no, yes).then_some(greatest)? };
        Some(self.binary(op, yes, no))
    }

    fn select_as_magnitude(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        let (Compare::LtS, x, y) = self.as_compare(c)? else { return None };
        let (kept, negated) = match (self.func.as_signed(x), self.func.as_signed(y)) {
            (_, Some(0 | 1)) if x == no => (no, yes),
            (Some(-1 | 0), _) if y == yes => (yes, no),
            _ => return None,
        };
        (self.as_negation(negated) == Some(kept)).then(|| self.unary(Unary::Abs, kept))
    }

    /// Selects an operand instead of a result, where that keeps the base of an address uniform or
    /// saves two casts.
    fn select_operand(&mut self, c: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = self.ty(yes);
        if let (Some(a), Some(b)) =
            (self.as_cast(Cast::Bitcast, yes), self.as_cast(Cast::Bitcast, no))
        {
            let chosen = self.select(c, a, b);
            return Some(self.cast(Cast::Bitcast, ty, chosen));
        }
        let ([base, a], [other, b]) =
            (self.args_of(Op::PtrAdd, yes)?, self.args_of(Op::PtrAdd, no)?);
        // Slots are promoted more easily through a choice between two fixed addresses.
        (base == other && !matches!(self.func[base].op, Op::SlotAddr(_))).then(|| {
            let bytes = self.select(c, a, b);
            self.make(Op::PtrAdd, ty, &[base, bytes])
        })
    }

    /// `value` as a condition and the two constants that it chooses between.
    pub(super) fn as_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        let inst = &self.func[value];
        match inst.op {
            Op::Cast(op @ (Cast::Sext | Cast::Zext)) if self.ty(inst.args[0]).is_bool() => {
                Some((inst.args[0], if op == Cast::Sext { inst.ty.ones() } else { 1 }, 0))
            }
            Op::Select => {
                let (yes, no) =
                    (self.func.as_const(inst.args[1])?, self.func.as_const(inst.args[2])?);
                Some((inst.args[0], yes, no))
            }
            _ => None,
        }
    }

    /// An operation on constants and one choice between constants is itself such a choice. This
    /// is what removes the round trips from a condition to an integer and back.
    pub(super) fn on_choice(&mut self, expr: Expr) -> Option<Value> {
        let index = match expr.op {
            Op::Unary(_) | Op::Cast(_) => 0,
            Op::Binary(_) | Op::Compare(_) if self.is_constant(expr.args[1]) => 0,
            Op::Binary(_) | Op::Compare(_) if self.is_constant(expr.args[0]) => 1,
            _ => return None,
        };
        let choice = expr.args[index];
        let (condition, yes, no) = self.as_choice(choice)?;
        let [yes, no] = [yes, no].map(|bits| {
            let mut arm = expr;
            arm.args[index] = self.like(choice, bits);
            self.evaluate(&mut arm)
        });
        Some(self.select(condition, yes?, no?))
    }
}
