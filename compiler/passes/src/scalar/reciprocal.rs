//! Turns a division into multiplications when the divisor changes far less often than the
//! dividend: when it is the same in every lane, or on every trip of a loop.
//!
//! With `m = MAX / d`, the estimate `mulhi(x, m)` is `x / d` or one less, and the remainder tells
//! which. The one true division is then scalar, or invariant and ready to be hoisted.

use gantry_ir::{Binary, Builder, Compare, Function, Inst, Op, Unary, Value};

use super::replace::Replacements;
use crate::graph::{Graph, Homes};

/// Tells whether it replaced a division.
pub fn divide_by_reciprocals(func: &mut Function, graph: &Graph) -> bool {
    let homes = Homes::new(func, &graph.cfg);
    let cold = graph.cold_blocks(func);
    let mut replaced = Replacements::default();
    for &block in graph.cfg.order() {
        let is_invariant = |value: Value| {
            graph
                .loops
                .innermost(block)
                .is_some_and(|id| homes.is_invariant(&graph.loops, id, value))
        };
        let pays = |func: &Function, value: Value| {
            use Binary::{DivS, DivU, RemS, RemU};
            let Inst { op: Op::Binary(op @ (DivS | DivU | RemS | RemU)), ref args, .. } =
                func[value]
            else {
                return None;
            };
            let divisor = func[args[1]].op;
            let repeats = is_invariant(args[1]) && !is_invariant(args[0]) && !cold[block];
            (func.as_const(args[1]).is_none() && (divisor == Op::Splat || repeats)).then_some(op)
        };
        if !func[block].insts.iter().any(|&value| pays(func, value).is_some()) {
            continue;
        }
        for value in std::mem::take(&mut func[block].insts) {
            match pays(func, value) {
                Some(op) => {
                    let (x, y) = (func[value].args[0], func[value].args[1]);
                    let mut b = Builder { pos: func[value].pos, func, block, room: None };
                    replaced.insert(value, divide(&mut b, op, x, y));
                }
                None => func[block].insts.push(value),
            }
        }
    }
    replaced.apply(func)
}

fn divide(b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    let top = i64::from(b.ty(x).bits() - 1);
    let (magnitude_op, sign_of) = match op {
        Binary::DivS => (Binary::DivU, b.binary(Binary::Xor, x, y)),
        Binary::RemS => (Binary::RemU, x),
        _ => return divide_unsigned(b, op, x, y),
    };
    let (x, y) = (b.unary(Unary::Abs, x), b.unary(Unary::Abs, y));
    let magnitude = divide_unsigned(b, magnitude_op, x, y);
    let sign = b.binary_imm(Binary::ShrS, sign_of, top);
    let flipped = b.binary(Binary::Xor, magnitude, sign);
    b.binary(Binary::Sub, flipped, sign)
}

fn divide_unsigned(b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    let divisor = b.binary_imm(Binary::MaxU, y, 1);
    let most = b.int(b.ty(x), -1);
    let reciprocal = b.binary(Binary::DivU, most, divisor);
    let estimate = b.binary(Binary::MulHiU, x, reciprocal);
    let product = b.binary(Binary::Mul, estimate, divisor);
    let rest = b.binary(Binary::Sub, x, product);
    if op == Binary::RemU {
        let less = b.binary(Binary::Sub, rest, divisor);
        return b.binary(Binary::MinU, rest, less);
    }
    let is_exact = b.compare(Compare::LtU, rest, divisor);
    let more = b.binary_imm(Binary::Add, estimate, 1);
    b.select(is_exact, estimate, more)
}
