//! The facts about a function that hold whatever the gang: its block order and what each value
//! depends on.
//!
//! Needs: loops in canonical form.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;
use gantry_ir::loops::{Loop, Loops};
use gantry_ir::{Block, Function, Op, Value};

use crate::graph::{Graph, Homes, count_uses, passed_on};
use crate::item::params;

pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// Every block after its predecessors, but for back edges. A loop's blocks stand together, and
    /// apart from that so do the blocks that one block dominates.
    pub order: Vec<Block>,
    index: SecondaryMap<Block, u32>,
    /// For each block, the greatest index that an edge from what it dominates leads to.
    furthest: SecondaryMap<Block, u32>,
    homes: Homes,
    origins: SecondaryMap<Value, Origin>,
    uses: SecondaryMap<Value, u32>,
}

/// What a value is computed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The work-item's position, in each dimension.
    pub position: [bool; 3],
    /// The group's position.
    pub group: bool,
    /// What is loaded from memory.
    pub memory: bool,
    /// Memory or control flow, so that the value cannot be computed before the function runs.
    pub execution: bool,
}

impl Origin {
    /// Whether the value comes from memory, and differs between work-items.
    pub fn is_own_data(self) -> bool {
        self.memory && self.position.contains(&true)
    }

    fn union(self, other: Self) -> Self {
        Self {
            position: std::array::from_fn(|d| self.position[d] | other.position[d]),
            group: self.group | other.group,
            memory: self.memory | other.memory,
            execution: self.execution | other.execution,
        }
    }
}

impl Flow {
    pub fn new(func: &Function) -> Self {
        let Graph { cfg, dominators, loops } = Graph::new(func);
        let order = compact_order(&dominators, &loops);
        let mut this = Self {
            homes: Homes::new(func, &cfg),
            uses: count_uses(func, &cfg),
            cfg,
            dominators,
            loops,
            order,
            index: SecondaryMap::new(),
            furthest: SecondaryMap::new(),
            origins: SecondaryMap::with_capacity(func.insts.len()),
        };
        for (index, &block) in this.order.iter().enumerate() {
            this.index[block] = index as u32;
        }
        for &block in this.order.iter().rev() {
            let own = func[block].term.successors().map(|next| this.index[next]);
            let below = this.dominators.children(block).iter().map(|&child| this.furthest[child]);
            this.furthest[block] = own.chain(below).max().unwrap_or(0);
        }
        this.trace_origins(func);
        this
    }

    /// Two sweeps carry origins once round each loop, which is all that their users need:
    /// `execution` is exact, and the rest guide heuristics.
    fn trace_origins(&mut self, func: &Function) {
        for (index, &param) in func.params().iter().enumerate() {
            let in_packet = matches!(index, params::PACKET | params::LANE);
            self.origins[param] = Origin {
                position: std::array::from_fn(|d| in_packet || index == params::ID + d),
                group: (params::GROUP..params::GROUP + 3).contains(&index),
                ..Origin::default()
            };
        }
        let executed = Origin { execution: true, ..Origin::default() };
        for &block in self.order.iter().chain(&self.order) {
            for &value in &func[block].insts {
                let inst = &func[value];
                let loaded = Origin { memory: true, ..executed };
                let own = if inst.op.is_pure() { Origin::default() } else { loaded };
                self.origins[value] =
                    inst.args.iter().fold(own, |all, &arg| all.union(self.origins[arg]));
            }
            for (param, arg) in passed_on(func, block) {
                self.origins[param] = self.origins[param].union(self.origins[arg]).union(executed);
            }
        }
    }

    /// Where `block` stands in [`Self::order`].
    pub fn index(&self, block: Block) -> usize {
        self.index[block] as usize
    }

    /// Whether all that lies between `from` and the later block `to` is dominated by `from`, and
    /// leads to `to` and no further.
    pub fn funnels_into(&self, from: Block, to: Block) -> bool {
        self.furthest[from] == self.index[to]
            && self.dominators.dominates(from, self.order[self.index(to) - 1])
    }

    /// The block that defines `value`; none for a constant.
    pub fn home(&self, value: Value) -> Option<Block> {
        self.homes.get(value)
    }

    pub fn origin(&self, value: Value) -> Origin {
        self.origins[value]
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.uses[value]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value] > 0
    }

    pub fn preheader(&self, id: Loop) -> Block {
        self.dominators.parent(self.loops[id].header).expect("no edge leads to the entry")
    }

    /// The loops that control leaves on the way from `from` to `to`, innermost first.
    pub fn loops_left(&self, from: Block, to: Block) -> impl Iterator<Item = Loop> {
        self.loops.enclosing(from).take_while(move |&id| !self.is_inside(id, to))
    }

    pub fn is_inside(&self, id: Loop, block: Block) -> bool {
        let data = &self.loops[id];
        self.index(block).wrapping_sub(self.index(data.header)) < data.blocks.len()
    }

    /// The target of each edge that leaves the loop.
    pub fn exits(&self, func: &Function, id: Loop) -> Vec<Block> {
        let targets = self.loops[id].blocks.iter().flat_map(|&block| func[block].term.successors());
        targets.filter(|&target| !self.is_inside(id, target)).collect()
    }

    /// Every instruction, with its block.
    pub fn insts<'f>(
        &self,
        func: &'f Function,
    ) -> impl Iterator<Item = (Block, Value, Op)> + use<'_, 'f> {
        self.order.iter().flat_map(move |&block| {
            func[block].insts.iter().map(move |&value| (block, value, func[value].op))
        })
    }
}

/// The dominator tree's pre-order, with each loop's blocks pulled up to its header.
fn compact_order(dominators: &Dominators, loops: &Loops) -> Vec<Block> {
    let mut outermost = Vec::new();
    let mut members = SecondaryMap::<Loop, Vec<Block>>::new();
    for &block in dominators.preorder() {
        // A header stands for its whole loop in the list of the loop around it.
        match loops.enclosing(block).find(|&id| loops[id].header != block) {
            Some(id) => members[id].push(block),
            None => outermost.push(block),
        }
    }
    let mut order = Vec::with_capacity(dominators.preorder().len());
    let mut pending: Vec<Block> = outermost.into_iter().rev().collect();
    while let Some(block) = pending.pop() {
        order.push(block);
        if let Some(id) = loops.headed_by(block) {
            pending.extend(members[id].iter().rev());
        }
    }
    order
}
