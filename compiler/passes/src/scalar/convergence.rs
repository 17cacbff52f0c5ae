//! Keeps the operations of a sub-group in their loops.
//!
//! Once the optimiser sees that a block always leads out of its loop, the block is no part of the
//! loop, and work-items that leave in different trips run it together. So a block with such an
//! operation gets a *pin*: an edge back to the header, behind a condition that nothing folds.
//!
//!     h: if mine { sum(); done = true }        h: if mine { sum(); if never goto h; done = true }
//!        if !done goto h                  =>      if !done goto h
//!
//! A block that every trip runs needs none, since the loop would vanish with its way back.

use gantry_ir::cfg::Cfg;
use gantry_ir::loops::Loop;
use gantry_ir::{Block, Builder, Edge, Function, Op, SubGroupOp, Terminator, Type};

use super::dead_code::{bypass_trivial_params, remove_dead_code};
use super::graph::Graph;

const NEVER: Op = Op::SubGroup(SubGroupOp::Never);

/// Must come before any other change to control flow.
pub fn pin_to_loops(func: &mut Function) {
    if !func.insts.values().any(|inst| inst.op.is_sub_group()) {
        return;
    }
    let graph = Graph::new(func);
    let Graph { cfg, dominators, loops } = &graph;
    let leaves_midway =
        |id: Loop| graph.exits(func, id).iter().any(|&(source, _)| source != loops[id].header);
    let is_open: Vec<bool> = loops.inner_first().map(leaves_midway).collect();
    for &block in cfg.order() {
        let is_convergent = |op: Op| op.is_sub_group() && op != NEVER;
        if !func[block].insts.iter().any(|&value| is_convergent(func[value].op)) {
            continue;
        }
        let is_at_risk = |&id: &Loop| {
            is_open[id.as_u32() as usize]
                && !loops[id].latches.iter().all(|&latch| dominators.dominates(block, latch))
        };
        for id in loops.enclosing(block).filter(is_at_risk) {
            pin(func, block, loops[id].header);
        }
    }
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
    let Graph { cfg, loops, .. } = Graph::new(func);
    let mut changed = false;
    for &block in cfg.order() {
        if let Terminator::Branch(condition, [back, onward]) = &func[block].term
            && func[*condition].op == NEVER
            && loops.innermost(back.block).is_none_or(|id| loops.contains(id, onward.block))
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
