//! Tidies control flow: leads edges past empty blocks, and merges blocks that always run together.

use std::mem;

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Block, Edge, Function, Terminator, Value};

use super::replace::Replacements;
use crate::graph::{count_uses, is_reentered};

/// The most parameters of a block that edges are led past.
const MAX_THREADED_PARAMS: usize = 64;

/// Leads each edge past an empty block whose way on is known. Tells whether an edge changed.
pub fn thread_jumps(func: &mut Function, cfg: &Cfg) -> bool {
    if !cfg.order()[1..].iter().any(|&block| func[block].insts.is_empty()) {
        return false;
    }
    let uses = count_uses(func, cfg);
    let mut passable = SecondaryMap::<Block, bool>::new();
    for &block in &cfg.order()[1..] {
        passable[block] = is_passable(func, cfg, &uses, block);
    }

    // Successors come first, so one step takes an edge to the end of a chain.
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        let edges = func[block].term.edges().iter();
        let mut onward = edges.map(|edge| passable[edge.block].then(|| way_on(func, edge))?);
        let onward = [onward.next().flatten(), onward.next().flatten()];
        if let Terminator::Branch(_, [yes, no]) = &func[block].term
            && onward[0].as_ref().unwrap_or(yes) == onward[1].as_ref().unwrap_or(no)
        {
            func[block].term = Terminator::Jump(onward[0].as_ref().unwrap_or(yes).clone());
            changed = true;
            continue;
        }
        for (index, edge) in onward.into_iter().enumerate() {
            let Some(edge) = edge else { continue };
            let skipped = func[block].term.edges()[index].block;
            // An empty cold block is all that says that its edge is rare.
            if !func[skipped].cold || func[edge.block].cold || func[block].cold {
                func[block].term.edges_mut()[index] = edge;
                changed = true;
            }
        }
    }
    changed
}

/// Whether a block is empty and nothing else uses its parameters. The blocks that give a loop its
/// shape stay: its header, and those where its entries or its back edges meet.
fn is_passable(func: &Function, cfg: &Cfg, uses: &SecondaryMap<Value, u32>, block: Block) -> bool {
    let data = &func[block];
    if !data.insts.is_empty() || data.params.len() > MAX_THREADED_PARAMS || is_reentered(cfg, block)
    {
        return false;
    }
    let joins = cfg.predecessors(block).len() > 1;
    let own_uses = |param| data.term.uses().filter(|&used| used == param).count();
    !(joins && matches!(&data.term, Terminator::Jump(edge) if is_reentered(cfg, edge.block)))
        && data.params.iter().all(|&param| uses[param] as usize == own_uses(param))
}

/// The edge that leaves the empty block at the end of `edge`, if `edge` decides it.
fn way_on(func: &Function, edge: &Edge) -> Option<Edge> {
    let data = &func[edge.block];
    let passed = |value: Value| {
        data.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at])
    };
    let next = match &data.term {
        Terminator::Jump(next) => next,
        Terminator::Branch(condition, edges) => {
            &edges[usize::from(func.as_const(passed(*condition))? == 0)]
        }
        Terminator::Return(_) => return None,
    };
    Some(Edge { block: next.block, args: next.args.iter().map(|&arg| passed(arg)).collect() })
}

/// Appends each block to a predecessor that is its only one and only jumps to it.
pub fn merge_blocks(func: &mut Function, cfg: &Cfg) -> bool {
    let mut replaced = Replacements::default();
    let mut changed = false;
    for &block in cfg.order() {
        while let Terminator::Jump(edge) = &func[block].term
            && cfg.predecessors(edge.block).len() == 1
        {
            let next = edge.block;
            // What always runs is not cold, unless the block before it is only a stub on an edge.
            let is_stub = func[block].insts.is_empty() && cfg.predecessors(block).len() == 1;
            func[block].cold |= is_stub && func[next].cold;
            absorb_successor(func, block, &mut replaced);
            changed = true;
        }
    }
    replaced.apply(func);
    changed
}

/// Moves into `block` the block that it jumps to, which nothing else may enter.
pub fn absorb_successor(func: &mut Function, block: Block, replaced: &mut Replacements) {
    let edge = func[block].term.edges()[0].clone();
    let next = &mut func[edge.block];
    for (param, &arg) in next.params.drain(..).zip(&edge.args) {
        replaced.insert(param, arg);
    }
    let insts = mem::take(&mut next.insts);
    func[block].term = mem::replace(&mut next.term, Terminator::Return(None));
    func[block].insts.extend(insts);
}

/// Puts a new block on an edge, and gives it.
pub fn split_edge(func: &mut Function, source: Block, index: usize) -> Block {
    let middle = func.add_block();
    let edge = mem::replace(&mut func[source].term.edges_mut()[index], middle.into());
    func[middle].cold = func[source].cold || func[edge.block].cold;
    func[middle].term = Terminator::Jump(edge);
    middle
}

/// Leads the edges from `source` to `old` to `new` instead, with the same arguments.
pub fn redirect(func: &mut Function, source: Block, old: Block, new: Block) {
    let edges = func[source].term.edges_mut().iter_mut();
    edges.filter(|edge| edge.block == old).for_each(|edge| edge.block = new);
}
