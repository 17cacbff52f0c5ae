//! The analyses of control flow and of uses that most passes start from.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;
use gantry_ir::loops::{Loop, Loops};
use gantry_ir::{Block, Edge, Function, Inst, Value};

pub struct Graph {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Graph {
    pub fn new(func: &Function) -> Self {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Self { cfg, dominators, loops }
    }

    /// Whether it matters which work-items are in the same trip of the loop.
    pub fn has_sub_group_op(&self, func: &Function, id: Loop) -> bool {
        self.insts(func, id).any(|inst| inst.op.is_sub_group())
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.loops[id].blocks.iter().all(|&block| self.loops.innermost(block) == Some(id))
    }

    /// The block that enters a loop in canonical form.
    pub fn preheader(&self, id: Loop) -> Block {
        self.cfg.predecessors(self.loops[id].header)[0]
    }

    /// The block that repeats a loop in canonical form.
    pub fn latch(&self, id: Loop) -> Block {
        self.loops[id].latches[0]
    }

    pub fn back_edge<'f>(&self, func: &'f Function, id: Loop) -> &'f Edge {
        edge_between(func, self.latch(id), self.loops[id].header)
            .expect("a latch leads to its header")
    }

    /// The edges that leave a loop, each as its source and its index there.
    pub fn exits(&self, func: &Function, id: Loop) -> Vec<(Block, usize)> {
        let mut exits = Vec::new();
        for &block in &self.loops[id].blocks {
            let targets = func[block].term.successors().enumerate();
            let outside = targets.filter(|&(_, target)| !self.loops.contains(id, target));
            exits.extend(outside.map(|(index, _)| (block, index)));
        }
        exits
    }

    /// The last block that every trip of a loop runs, even a trip that leaves. Its dominators
    /// within the loop are the others.
    pub fn last_certain(&self, func: &Function, id: Loop) -> Block {
        let sources = self.exits(func, id).into_iter().map(|(block, _)| block);
        sources.fold(self.latch(id), |a, b| self.dominators.common(a, b))
    }

    pub fn insts<'a>(&'a self, func: &'a Function, id: Loop) -> impl Iterator<Item = &'a Inst> {
        func.insts_in(&self.loops[id].blocks).map(|inst| &func[inst])
    }

    /// Whether each block is cold, or lies behind a cold one.
    pub fn cold_blocks(&self, func: &Function) -> SecondaryMap<Block, bool> {
        let mut cold = SecondaryMap::new();
        for &block in self.cfg.order() {
            let inherited = self.dominators.parent(block).is_some_and(|parent| cold[parent]);
            cold[block] = func[block].cold || inherited;
        }
        cold
    }
}

/// The block that defines each value.
pub struct Homes(SecondaryMap<Value, PackedOption<Block>>);

impl Homes {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut homes = value_table(func, PackedOption::default());
        for &block in cfg.order() {
            for &value in func[block].params.iter().chain(&func[block].insts) {
                homes[value] = block.into();
            }
        }
        Self(homes)
    }

    /// `None` for a constant.
    pub fn get(&self, value: Value) -> Option<Block> {
        self.0[value].expand()
    }

    pub fn set(&mut self, value: Value, block: Block) {
        self.0[value] = block.into();
    }

    pub fn is_invariant(&self, loops: &Loops, id: Loop, value: Value) -> bool {
        self.get(value).is_none_or(|home| !loops.contains(id, home))
    }
}

/// A table that already has room for every value of `func`.
pub fn value_table<T: Clone>(func: &Function, default: T) -> SecondaryMap<Value, T> {
    let mut table = SecondaryMap::with_default(default);
    table.resize(func.insts.len());
    table
}

pub fn count_uses(func: &Function, cfg: &Cfg) -> SecondaryMap<Value, u32> {
    let mut uses = value_table(func, 0);
    for &block in cfg.order() {
        func.uses_in(block).for_each(|value| uses[value] += 1);
    }
    uses
}

/// The edges into `block`, each with its source.
pub fn incoming<'a>(
    func: &'a Function,
    cfg: &'a Cfg,
    block: Block,
) -> impl Iterator<Item = (Block, &'a Edge)> {
    cfg.predecessors(block).chunk_by(|a, b| a == b).flat_map(move |sources| {
        let edges = func[sources[0]].term.edges().iter();
        edges.filter(move |edge| edge.block == block).map(|edge| (sources[0], edge))
    })
}

/// The first edge from `from` to `to`.
pub fn edge_between(func: &Function, from: Block, to: Block) -> Option<&Edge> {
    func[from].term.edges().iter().find(|edge| edge.block == to)
}

/// Each parameter that the edges out of `block` lead to, with the value that it is passed.
pub fn passed_on(func: &Function, block: Block) -> impl Iterator<Item = (Value, Value)> {
    let edges = func[block].term.edges().iter();
    edges.flat_map(|edge| func[edge.block].params.iter().copied().zip(edge.args.iter().copied()))
}

/// Whether an edge leads back to `block`, as to the header of a loop.
pub fn is_reentered(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block))
}
