//! Rotates loops that test at the top into a guard and a loop that tests at the bottom.
//!
//!     h: if !c goto x; body; goto h     =>     if !c goto x; b: body; h: if c goto b
//!
//! The guard is a copy of the header. Needs: loops in canonical form, which it does not keep.

use gantry_ir::loops::Loop;
use gantry_ir::{Function, Op, Terminator};

use super::duplicate::Duplicator;
use crate::graph::Graph;

/// The most instructions to copy for one loop.
const MAX_HEADER_INSTS: usize = 24;

/// Rotates the loops that are `wanted` and allow it. Tells whether there were any.
pub fn rotate_loops(
    func: &mut Function,
    graph: &Graph,
    wanted: impl Fn(&Function, Loop) -> bool,
) -> bool {
    let loops = graph.loops.inner_first();
    let chosen: Vec<Loop> =
        loops.filter(|&id| can_rotate(func, graph, id) && wanted(func, id)).collect();
    let mut duplicator = Duplicator::default();
    for &id in &chosen {
        let header = graph.loops[id].header;
        let guard = duplicator.copy(func, &[header]);
        duplicator.finish_copy(func, &[header], true);
        func[graph.preheader(id)].term.edges_mut()[0].block = guard;
        let inside = func[header].term.successors().find(|&next| graph.loops.contains(id, next));
        let unroll = func[header].unroll;
        func[inside.expect("a header leads into its loop")].unroll = unroll;
    }
    duplicator.repair(func);
    !chosen.is_empty()
}

fn can_rotate(func: &Function, graph: &Graph, id: Loop) -> bool {
    let header = &func[graph.loops[id].header];
    matches!(func[graph.latch(id)].term, Terminator::Jump(_))
        && header.term.successors().any(|next| !graph.loops.contains(id, next))
        && header.insts.len() <= MAX_HEADER_INSTS
        && header.insts.iter().all(|&inst| func[inst].op != Op::Barrier)
        && !graph.has_sub_group_op(func, id)
}
