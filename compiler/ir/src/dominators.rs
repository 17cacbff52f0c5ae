//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::Block;
use crate::cfg::Cfg;

#[derive(Clone, Debug, Default)]
struct Node {
    parent: PackedOption<Block>,
    children: SmallVec<[Block; 2]>,
    /// The subtree is `first..first + size` of the pre-order.
    first: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<Block, Node>,
    preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let order = cfg.order();
        let parents = immediate_dominators(cfg);
        let mut nodes = SecondaryMap::<Block, Node>::new();
        for (&block, &parent) in order.iter().zip(&parents).skip(1) {
            nodes[block].parent = order[parent].into();
            nodes[order[parent]].children.push(block);
        }
        for &block in order.iter().rev() {
            nodes[block].size += 1;
            if let Some(parent) = nodes[block].parent.expand() {
                nodes[parent].size += nodes[block].size;
            }
        }
        let mut preorder = order.to_vec();
        for &block in order {
            let mut next = nodes[block].first;
            preorder[next as usize] = block;
            next += 1;
            for index in 0..nodes[block].children.len() {
                let child = nodes[block].children[index];
                nodes[child].first = next;
                next += nodes[child].size;
            }
        }
        Self { nodes, preorder }
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.expand()
    }

    /// The blocks that `block` immediately dominates, in reverse post-order.
    pub fn children(&self, block: Block) -> &[Block] {
        &self.nodes[block].children
    }

    /// Whether every path to the reachable block `b` passes `a`. A block dominates itself.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.nodes[b].first.wrapping_sub(self.nodes[a].first) < self.nodes[a].size
    }

    /// Every reachable block, each followed by all that it dominates. In a reducible graph, only
    /// back edges lead to an earlier block.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            a = self.parent(a).expect("the entry dominates every reachable block");
        }
        a
    }
}

/// For each position in reverse post-order, the position of the immediate dominator.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; cfg.order().len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, &block) in cfg.order().iter().enumerate().skip(1) {
            // Latest first: the exits of a long chain then meet after one step each.
            let sources = cfg.predecessors(block).iter().rev().map(|&source| cfg.position(source));
            let parent =
                sources.filter(|&source| parents[source] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
            let parent = parent.expect("a predecessor comes earlier in reverse post-order");
            changed |= std::mem::replace(&mut parents[index], parent) != parent;
        }
    }
    parents
}
