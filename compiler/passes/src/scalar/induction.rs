//! In loops with a barrier, splits a counter that starts at an id into that start plus a counter
//! that the whole group shares. The sum can be recomputed after the barrier instead of saved.
//!
//!     for (i = id; ...; i += step)     =>     for (k = 0; i = id + k, ...; k += step)
//!
//! Needs: loops in canonical form.

use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Flags, Function, Inst, Op};

use super::graph::{Graph, Homes};
use super::variance::Variance;

/// Tells whether it split a counter.
pub fn share_counters(func: &mut Function, graph: &Graph) -> bool {
    let has_barrier = |&id: &Loop| graph.insts(func, id).any(|inst| inst.op == Op::Barrier);
    let loops: Vec<Loop> = graph.loops.inner_first().filter(has_barrier).collect();
    if loops.is_empty() {
        return false;
    }
    let (variance, homes) = (Variance::new(func, &graph.cfg, 3), Homes::new(func, &graph.cfg));
    let mut changed = false;
    for id in loops {
        for index in 0..func[graph.loops[id].header].params.len() {
            changed |= share_counter(func, graph, &variance, &homes, id, index).is_some();
        }
    }
    changed
}

fn share_counter(
    func: &mut Function,
    graph: &Graph,
    variance: &Variance,
    homes: &Homes,
    id: Loop,
    index: usize,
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

    let shared = func.insts.push(Inst::new(Op::Param, ty, &[]));
    func[header].params[index] = shared;
    func[header].insts.insert(0, counter);
    let flags = flags & Flags::NO_SIGNED_WRAP;
    func[counter] = Inst { flags, pos, ..Inst::new(op, ty, &[start, shared]) };
    let next =
        func.append(latch, Inst { pos, ..Inst::new(Op::Binary(Binary::Add), ty, &[shared, step]) });
    let zero = func.constant(ty, 0);
    for (source, value) in [(preheader, zero), (latch, next)] {
        let edges = func[source].term.edges_mut().iter_mut();
        edges.filter(|edge| edge.block == header).for_each(|edge| edge.args[index] = value);
    }
    Some(())
}
