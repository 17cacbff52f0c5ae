//! Turns the compare-and-swap loop that adds to a float into one atomic addition.
//!
//!     do { old = *p; } while (cmpxchg(p, old, old + x) != old);    =>    old = atomic fadd p, x
//!
//! OpenCL C long had no such function, so most programs spell it out. As a loop it would make its
//! whole region scalar code. The pass only makes the first attempt succeed, and folding then removes
//! the loop. Needs: loops in canonical form, with their invariants hoisted.

use gantry_ir::loops::Loop;
use gantry_ir::{AtomicOp, Binary, Builder, Cast, Compare, Function, Op, Space, Unary, Value};

use super::replace::Replacements;
use crate::graph::{Graph, Homes};

/// The most instructions in such a loop.
const MAX_INSTS: usize = 12;

struct Retry {
    exchange: Value,
    /// The load or the parameter that the sum starts from.
    old: Value,
    sum: Value,
    addend: Value,
    space: Space,
}

/// Tells whether it found any.
pub fn replace_retries(func: &mut Function, graph: &Graph) -> bool {
    let homes = Homes::new(func, &graph.cfg);
    let mut replaced = Replacements::default();
    for id in graph.loops.inner_first() {
        let Some(retry) = find(func, graph, &homes, id) else { continue };
        let mut b =
            Builder { pos: func[retry.exchange].pos, func, block: graph.preheader(id), room: None };
        let addend = match b.func[retry.sum].op {
            Op::Binary(Binary::FSub) => b.unary(Unary::FNeg, retry.addend),
            _ => retry.addend,
        };
        let args = [b.func[retry.exchange].args[0], addend];
        let old = b.push(Op::Atomic(AtomicOp::FAdd, retry.space), b.ty(addend), &args);
        for value in [retry.old, retry.exchange] {
            let same = b.cast(Cast::Bitcast, b.ty(value), old);
            replaced.insert(value, same);
        }
    }
    replaced.apply(func)
}

fn find(func: &Function, graph: &Graph, homes: &Homes, id: Loop) -> Option<Retry> {
    let insts = || func.insts_in(&graph.loops[id].blocks);
    let is_invariant = |value| homes.is_invariant(&graph.loops, id, value);
    let bits_of = |value: Value| match func[value].op {
        Op::Cast(Cast::Bitcast) => func[value].args[0],
        _ => value,
    };
    if insts().count() > MAX_INSTS || !graph.is_innermost(id) {
        return None;
    }
    let (exchange, space) = insts().find_map(|value| match func[value].op {
        Op::Atomic(AtomicOp::CompareExchange, space) => Some((value, space)),
        _ => None,
    })?;
    let &[address, expected, desired] = &func[exchange].args[..] else { return None };
    let (old, sum) = (bits_of(expected), bits_of(desired));
    let addend = match (func[sum].op, &func[sum].args[..]) {
        (Op::Binary(Binary::FAdd | Binary::FSub), &[x, y]) if bits_of(x) == old => y,
        (Op::Binary(Binary::FAdd), &[x, y]) if bits_of(y) == old => x,
        _ => return None,
    };

    // The loop ends just when the exchange succeeds.
    let &[(last, side)] = &graph.exits(func, id)[..] else { return None };
    let test = &func[func[last].term.operand()?];
    let leaves_if = if side == 0 { Compare::Eq } else { Compare::Ne };
    let tests_success = test.op == Op::Compare(leaves_if)
        && (test.args[..] == [exchange, expected] || test.args[..] == [expected, exchange]);

    // Each attempt starts from what the memory held, and carries nothing else to the next.
    let params = &func[graph.loops[id].header].params;
    let is_fresh = match func[old].op {
        Op::Param => params[..] == [old] && bits_of(graph.back_edge(func, id).args[0]) == exchange,
        _ => params.is_empty() && !is_invariant(old) && loads(func, old, address),
    };
    let does_no_more = insts().all(|it| it == exchange || it == old || func[it].op.is_pure());
    let is_retry = tests_success && is_fresh && does_no_more;
    (is_retry && is_invariant(address) && is_invariant(addend)).then_some(Retry {
        exchange,
        old,
        sum,
        addend,
        space,
    })
}

/// Whether `value` is loaded from `address`.
fn loads(func: &Function, value: Value, address: Value) -> bool {
    let inst = &func[value];
    match inst.op {
        Op::Load(mem) if mem.offset != 0 => {
            let sum = &func[address];
            sum.op == Op::PtrAdd
                && sum.args[0] == inst.args[0]
                && func.as_signed(sum.args[1]) == Some(mem.offset.into())
        }
        Op::Load(_) | Op::Atomic(AtomicOp::Load, _) => inst.args[0] == address,
        _ => false,
    }
}
