//! The control-flow graph of the blocks that the entry reaches.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    position: SecondaryMap<Block, u32>,
    predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Cfg {
    pub fn new(func: &Function) -> Self {
        let mut position = SecondaryMap::with_default(UNREACHED);
        position.resize(func.blocks.len());
        let mut order = Vec::with_capacity(func.blocks.len());
        let mut stack = vec![(Function::ENTRY, func[Function::ENTRY].term.edges().iter())];
        position[Function::ENTRY] = 0;
        while let Some((block, edges)) = stack.last_mut() {
            // Last edge first, so that a branch's first successor comes first in the result.
            match edges.next_back() {
                Some(edge) if position[edge.block] == UNREACHED => {
                    position[edge.block] = 0;
                    stack.push((edge.block, func[edge.block].term.edges().iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        let mut predecessors = SecondaryMap::<Block, SmallVec<_>>::new();
        predecessors.resize(func.blocks.len());
        for (index, &block) in order.iter().enumerate() {
            position[block] = index as u32;
            for successor in func[block].term.successors() {
                predecessors[successor].push(block);
            }
        }
        Self { order, position, predecessors }
    }

    /// The reachable blocks in reverse post-order: each after its predecessors, but for back edges.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Where a reachable block stands in [`Self::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }

    /// The reachable source of each edge into `block`, in reverse post-order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}
