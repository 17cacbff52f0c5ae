//! Tests, before a gang runs, what the shape analysis assumed of it.
//!
//! Most gangs are far from any edge: `id < n` holds in all lanes, `clamp(x + 1, 0, w - 1)` is
//! `x + 1`, and `id / w` is one row. Code for them is free of masks and gathers. Each test is
//! scalar, on the lanes with the least and the greatest offset.

use gantry_ir::{Binary, Builder, Cast, Compare, Function, Op, Type, Unary, Value};

use super::analysis::Shapes;
use super::flow::Flow;
use super::transfer::is_usual;
use crate::edit::Recompute;

/// Emits the condition under which all of `shapes.assumed` have their shapes, for the gang whose
/// lane 0 has the parameters `args`.
pub fn emit_guard(
    b: &mut Builder,
    func: &Function,
    flow: &Flow,
    shapes: &Shapes,
    args: &[Value],
) -> Value {
    let all = b.int(Type::BOOL, 1);
    let mut guard = Guard { b, func, flow, shapes, bases: Recompute::with_params(func, args), all };
    for &value in &shapes.assumed {
        guard.test(value);
    }
    guard.all
}

struct Guard<'a, 'f> {
    b: &'a mut Builder<'f>,
    func: &'a Function,
    flow: &'a Flow,
    shapes: &'a Shapes,
    bases: Recompute<'a>,
    all: Value,
}

/// The extreme lanes of a value.
#[derive(Clone, Copy)]
struct Ends {
    low: Value,
    high: Value,
    span: i64,
}

impl Guard<'_, '_> {
    fn require(&mut self, condition: Value) {
        self.all = self.b.binary(Binary::And, self.all, condition);
    }

    fn require_order(&mut self, signed: bool, low: Value, high: Value) {
        let ordered = self.b.compare(if signed { Compare::LeS } else { Compare::LeU }, low, high);
        self.require(ordered);
    }

    fn bounds(&self, value: Value) -> (i64, i64) {
        let offsets = self.shapes.of(self.func, value).offsets();
        self.shapes.table.bounds(offsets.expect("assumptions are about indexed values"))
    }

    fn ends(&mut self, value: Value) -> Ends {
        let ((low, high), base) = (self.bounds(value), self.bases.value(self.b, value));
        let span = high - low;
        let [low, high] = [low, high].map(|offset| self.b.binary_imm(Binary::Add, base, offset));
        Ends { low, high, span }
    }

    /// The ends of a value that is required not to wrap between them.
    fn unwrapped(&mut self, value: Value, signed: bool) -> Ends {
        let ends = self.ends(value);
        let shape = self.shapes.of(self.func, value);
        let known = shape.base().limit(self.func.ty(value).bits() - 1);
        if !shape.offsets().is_some_and(|offsets| self.shapes.table.stays_within(offsets, known)) {
            self.require_order(signed, ends.low, ends.high);
        }
        ends
    }

    /// Requires that no multiple of the period lies past the first lane and up to the last.
    fn require_one_period(&mut self, ends: Ends, period: Value) {
        let phase = self.b.binary(Binary::RemU, ends.low, period);
        let room = self.b.binary(Binary::Sub, period, phase);
        let span = self.b.int(self.b.ty(period), ends.span);
        let fits = self.b.compare(Compare::LtU, span, room);
        self.require(fits);
    }

    fn test(&mut self, value: Value) {
        use Binary::*;
        let inst = &self.func[value];
        debug_assert!(!self.flow.origin(value).execution);
        let (x, y) = (inst.args[0], inst.args[inst.args.len().min(2) - 1]);
        let zero = self.b.int(self.func.ty(x), 0);
        match inst.op {
            Op::Cast(cast) => {
                self.unwrapped(x, cast == Cast::Sext);
            }
            Op::Unary(Unary::Abs) => {
                let ends = self.unwrapped(x, true);
                self.require_order(true, zero, ends.low);
            }
            Op::Select => {
                let condition = self.bases.value(self.b, x);
                let [first, second] = [y, inst.args[2]].map(|arm| self.shapes.of(self.func, arm));
                let keeps_first = is_usual(&self.shapes.table, first, second);
                let kept = if keeps_first { condition } else { self.b.not(condition) };
                self.require(kept);
            }
            Op::Compare(Compare::Eq | Compare::Ne) => {
                let (x, y) = (self.ends(x), self.ends(y));
                let gap = self.b.binary(Sub, y.high, x.low);
                let reach = self.b.int(self.b.ty(gap), x.span + y.span);
                let apart = self.b.compare(Compare::LtU, reach, gap);
                self.require(apart);
            }
            Op::Compare(compare) => self.test_order(compare, x, y),
            Op::Binary(op @ (MinS | MinU | MaxS | MaxU)) => {
                let signed = matches!(op, MinS | MaxS);
                let (kept, other) =
                    if self.shapes.of(self.func, x).is_uniform() { (y, x) } else { (x, y) };
                let (kept, other) = (self.unwrapped(kept, signed), self.unwrapped(other, signed));
                let (lesser, greater) =
                    if matches!(op, MinS | MinU) { (kept, other) } else { (other, kept) };
                self.require_order(signed, lesser.high, greater.low);
            }
            Op::Binary(op @ (DivS | DivU | RemS | RemU)) => {
                let signed = matches!(op, DivS | RemS);
                let (ends, divisor) = (self.unwrapped(x, signed), self.bases.value(self.b, y));
                if signed {
                    self.require_order(true, zero, ends.low);
                    self.require_order(true, zero, divisor);
                }
                self.require_one_period(ends, divisor);
            }
            Op::Binary(op @ (ShrS | ShrU)) => {
                let ends = self.unwrapped(x, op == ShrS);
                if self.shapes.of(self.func, value).is_uniform() {
                    let shift = self.bases.value(self.b, y);
                    let [low, high] =
                        [ends.low, ends.high].map(|end| self.b.binary(op, end, shift));
                    self.require_order(false, high, low);
                    self.require_order(false, low, high);
                }
            }
            Op::Binary(And) => {
                let (ends, mask) = (self.ends(x), self.bases.value(self.b, y));
                let [low, high] = [ends.low, ends.high].map(|end| self.b.binary(And, end, mask));
                self.require_order(false, low, high);
            }
            op => unreachable!("nothing is assumed of {op:?}"),
        }
    }

    fn test_order(&mut self, compare: Compare, x: Value, y: Value) {
        let in_step =
            self.shapes.of(self.func, x).offsets() == self.shapes.of(self.func, y).offsets();
        let signed = matches!(compare, Compare::LtS | Compare::LeS);
        let (x, y) = (self.unwrapped(x, signed), self.unwrapped(y, signed));
        if !in_step {
            let all = self.b.compare(compare, x.high, y.low);
            let some = self.b.compare(compare, x.low, y.high);
            let none = self.b.not(some);
            let agree = self.b.binary(Binary::Or, all, none);
            self.require(agree);
        }
    }
}
