//! Keeps the operations of a sub-group in their loops.
//!
//! Once the optimiser sees that a block always leads out of its loop, the block is no part of the
//! loop, and work-items that leave in different trips run it together. So a block with such an
//! operation gets a *pin*: an edge back to the header, behind a condition that nothing folds.
//!
//!     h: if mine { sum(); done = true }        h: if mine { sum(); if never goto h; done = true }
//!        if !done goto h                  =>      if !done goto h
//!
//! A block needs none if no exit follows it, or if every trip runs it, since the loop would then
//! vanish with its way back.

use std::collections::BTreeSet;

use gantry_ir::cfg::Cfg;
use gantry_ir::loops::Loop;
use gantry_ir::{Block, Builder, Edge, Function, Op, SubGroupOp, Terminator, Type, Value};

use super::dead_code::{bypass_trivial_params, remove_dead_code};
use crate::graph::Graph;

const NEVER: Op = Op::SubGroup(SubGroupOp::Never);

/// Must come before any other change to control flow.
pub fn pin_to_loops(func: &mut Function) {
    if !func.insts.values().any(|inst| inst.op.is_sub_group()) {
        return;
    }
    let graph = Graph::new(func);
    let Graph { cfg: taken, dominators, .. } = pruned(func, |it| Some(func.as_const(it)? != 0));
    let Graph { loops, .. } = &graph;
    let mut pins = Vec::new();
    for id in loops.inner_first() {
        let is_in_every_trip = |block| {
            let latches = loops[id].latches.iter().filter(|&&latch| taken.is_reachable(latch));
            taken.is_reachable(block) && latches.copied().all(|it| dominators.dominates(block, it))
        };
        let is_convergent = |block: Block| {
            func[block].insts.iter().any(|&it| func[it].op.is_sub_group() && func[it].op != NEVER)
        };
        let at_risk = before_exits(func, &graph, id).into_iter();
        let at_risk = at_risk.filter(|&block| is_convergent(block) && !is_in_every_trip(block));
        pins.extend(at_risk.map(|block| (block, loops[id].header)));
    }
    pins.into_iter().for_each(|(block, header)| pin(func, block, header));
}

/// The control flow if each branch that `outcome` decides is a jump.
fn pruned(func: &Function, outcome: impl Fn(Value) -> Option<bool>) -> Graph {
    let mut pruned = func.clone();
    for data in pruned.blocks.values_mut() {
        if let Terminator::Branch(condition, edges) = &data.term
            && let Some(holds) = outcome(*condition)
        {
            data.term = Terminator::Jump(edges[usize::from(!holds)].clone());
        }
    }
    Graph::new(&pruned)
}

/// The blocks of a loop, but for its header, that can leave it before the next trip.
fn before_exits(func: &Function, graph: &Graph, id: Loop) -> BTreeSet<Block> {
    let mut pending: Vec<Block> = graph.exits(func, id).into_iter().map(|exit| exit.0).collect();
    let mut blocks = BTreeSet::new();
    while let Some(block) = pending.pop() {
        if block != graph.loops[id].header && blocks.insert(block) {
            pending.extend(graph.cfg.predecessors(block));
        }
    }
    blocks
}

fn pin(func: &mut Function, block: Block, header: Block) {
    let onward = func.add_block();
    func[onward].cold = func[block].cold;
    func[onward].term = func[block].term.clone();
    let params = func[header].params.clone();
    let args = params.iter().map(|&param| func.undef(func.ty(param))).collect();
    let mut b = Builder::new(func, block);
    let never = b.push(NEVER, Type::BOOL, &[]);
    b.branch(never, Edge { block: header, args }, onward);
}

/// Removes the pins of blocks that have a way back of their own, since a pin makes the loop's
/// values seem to differ between work-items. Tells whether there were any. Control flow may then
/// only be put into canonical form.
pub fn drop_idle_pins(func: &mut Function) -> bool {
    if !func.insts.values().any(|inst| inst.op == NEVER) {
        return false;
    }
    let Graph { cfg, loops, .. } = Graph::new(func);
    let unpinned = pruned(func, |it| (func[it].op == NEVER).then_some(false)).loops;
    let mut changed = false;
    for &block in cfg.order() {
        if let Terminator::Branch(condition, [back, onward]) = &func[block].term
            && func[*condition].op == NEVER
            && (loops.innermost(back.block).and_then(|id| unpinned.headed_by(loops[id].header)))
                .is_none_or(|id| unpinned.contains(id, onward.block))
        {
            func[block].term = Terminator::Jump(onward.clone());
            changed = true;
        }
    }
    if changed {
        let cfg = Cfg::new(func);
        bypass_trivial_params(func, &cfg);
        remove_dead_code(func, &cfg);
    }
    changed
}
