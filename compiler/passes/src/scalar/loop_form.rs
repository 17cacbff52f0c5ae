//! Puts loops into *canonical form*: one edge enters, from a *preheader* that only jumps, and one
//! edge repeats, from the *latch*.

use gantry_ir::{Block, Builder, Edge, Function, Terminator};

use super::reducible::reducible_graph;
use super::selects::merge_edges;
use super::splice::{compacted, join_returns};
use crate::graph::Graph;

/// Leaves no irreducible cycle and no unreachable block, each loop in canonical form, at most one
/// block that returns, and no branch with both edges to one block.
pub fn canonicalize_loops(func: &mut Function) {
    let graph = shape_loops(func);
    let blocks = graph.cfg.order().iter().copied();
    let returns: Vec<Block> = blocks.filter(|&block| func[block].term.edges().is_empty()).collect();
    if returns.len() > 1 {
        let (exit, result) = join_returns(func, &returns, func.result);
        func[exit].term = Terminator::Return(result);
    }
    for block in func.blocks.keys() {
        select_between_twin_edges(func, block);
    }
    *func = compacted(func);
}

/// Puts every loop into canonical form, and gives the resulting graph.
pub fn shape_loops(func: &mut Function) -> Graph {
    let graph = reducible_graph(func);
    let blocks = func.blocks.len();
    for id in graph.loops.inner_first() {
        let data = &graph.loops[id];
        let sources = graph.cfg.predecessors(data.header);
        let entries = &sources[..sources.len() - data.latches.len()];
        if entries.len() > 1 || func[entries[0]].term.edges().len() > 1 {
            let preheader = funnel(func, entries, data.header);
            func[preheader].cold = func[data.header].cold;
        }
        // A latch inside an inner loop would make the two loops end together.
        if data.latches.len() > 1 || graph.loops.innermost(data.latches[0]) != Some(id) {
            funnel(func, &data.latches, data.header);
        }
    }
    if func.blocks.len() == blocks { graph } else { Graph::new(func) }
}

/// Leads the edges from `sources` to `target` through one new block, and gives it.
fn funnel(func: &mut Function, sources: &[Block], target: Block) -> Block {
    let block = func.add_block();
    let params = func[target].params.clone();
    let mut args = params.iter().map(|&param| func.add_param(block, func.ty(param))).collect();
    for &source in sources {
        for edge in func[source].term.edges_mut().iter_mut().filter(|edge| edge.block == target) {
            edge.block = block;
            // With one edge no parameters are needed, and its arguments stay in plain sight.
            if sources.len() == 1 {
                args = std::mem::take(&mut edge.args);
            }
        }
    }
    if sources.len() == 1 {
        func[block].params.clear();
    }
    func[block].term = Terminator::Jump(Edge { block: target, args });
    block
}

fn select_between_twin_edges(func: &mut Function, block: Block) {
    if let Terminator::Branch(condition, [yes, no]) = &func[block].term
        && yes.block == no.block
    {
        let (condition, yes, no) = (*condition, yes.clone(), no.clone());
        let mut b = Builder::new(func, block);
        let edge = merge_edges(&mut b, condition, &yes, &no);
        b.jump(edge);
    }
}
