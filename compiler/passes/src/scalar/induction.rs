//! In loops with a barrier, splits a counter that starts at an id into that start plus a counter
//! that the whole group shares. The sum can be recomputed after the barrier instead of saved.
//!
//!     for (i = id; ...; i += step)     =>     for (k = 0; i = id + k, ...; k += step)
//!
//! A counter that runs to its start plus a shared length is split in any loop. The test is then on
//! the shared counter, and the loop is not divergent.
//!
//! Needs: loops in canonical form.

use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Compare, Flags, Function, Inst, Op, Value};

use super::variance::Variance;
use crate::graph::{Graph, Homes};

pub fn share_counters(func: &mut Function, graph: &Graph) {
    let (variance, homes) = (Variance::new(func, &graph.cfg, 3), Homes::new(func, &graph.cfg));
    for id in graph.loops.inner_first() {
        let has_barrier = graph.insts(func, id).any(|inst| inst.op == Op::Barrier);
        for index in 0..func[graph.loops[id].header].params.len() {
            share_counter(func, graph, &variance, &homes, id, index, has_barrier);
        }
    }
}

fn share_counter(
    func: &mut Function,
    graph: &Graph,
    variance: &Variance,
    homes: &Homes,
    id: Loop,
    index: usize,
    has_barrier: bool,
) -> Option<()> {
    let (preheader, header, latch) = (graph.preheader(id), graph.loops[id].header, graph.latch(id));
    let (counter, start) =
        (func[header].params[index], func[preheader].term.edges()[0].args[index]);
    let Inst { op, ty, flags, pos, ref args } = func[graph.back_edge(func, id).args[index]];
    let step = match (op, &args[..]) {
        (Op::Binary(Binary::Add) | Op::PtrAdd, &[own, step]) if own == counter => step,
        (Op::Binary(Binary::Add), &[step, own]) if own == counter => step,
        _ => return None,
    };
    if !variance.varies(start)
        || variance.varies(step)
        || !homes.is_invariant(&graph.loops, id, step)
    {
        return None;
    }
    let is_exact = flags.contains(Flags::NO_SIGNED_WRAP) && func.as_signed(step) == Some(1);
    let length = |test: Value| {
        let (Op::Compare(Compare::LtS), &[own, bound]) = (func[test].op, &func[test].args[..])
        else {
            return None;
        };
        let (Op::Binary(Binary::Add), &[x, y]) = (func[bound].op, &func[bound].args[..]) else {
            return None;
        };
        let length = if x == start { y } else { (y == start).then_some(x)? };
        let is_shared = !variance.varies(length) && homes.is_invariant(&graph.loops, id, length);
        (own == counter && is_shared && func[bound].flags.contains(Flags::NO_SIGNED_WRAP))
            .then_some((test, length))
    };
    // The shared counter stops at the length, so it cannot wrap either.
    let leaves = graph.exits(func, id).contains(&(header, 1));
    let test = func[header]
        .term
        .operand()
        .filter(|&test| is_exact && leaves && homes.get(test) == Some(header));
    let counted = test.and_then(length);
    (has_barrier || counted.is_some()).then_some(())?;

    let shared = func.insts.push(Inst::new(Op::Param, ty, &[]));
    func[header].params[index] = shared;
    func[header].insts.insert(0, counter);
    let flags = flags & Flags::NO_SIGNED_WRAP;
    func[counter] = Inst { flags, pos, ..Inst::new(op, ty, &[start, shared]) };
    let next =
        func.append(latch, Inst { pos, ..Inst::new(Op::Binary(Binary::Add), ty, &[shared, step]) });
    if let Some((test, length)) = counted {
        func[test].args.copy_from_slice(&[shared, length]);
    }
    let zero = func.constant(ty, 0);
    for (source, value) in [(preheader, zero), (latch, next)] {
        let edges = func[source].term.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == header).for_each(|edge| edge.args[index] = value);
    }
    Some(())
}
