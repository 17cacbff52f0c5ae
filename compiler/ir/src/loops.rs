//! Natural loops and how they nest. Irreducible cycles are not loops here.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::Block;
use crate::cfg::Cfg;
use crate::dominators::Dominators;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The sources of the back edges.
    pub latches: Vec<Block>,
    /// Every block, those of inner loops included, in reverse post-order.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
    reducible: bool,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut this =
            Self { loops: PrimaryMap::new(), innermost: SecondaryMap::new(), reducible: true };
        for &header in cfg.order().iter().rev() {
            let later = |&source: &Block| cfg.position(source) >= cfg.position(header);
            let retreating = cfg.predecessors(header).iter().copied().filter(later);
            let (latches, others): (Vec<_>, Vec<_>) =
                retreating.partition(|&source| dominators.dominates(header, source));
            this.reducible &= others.is_empty();
            if !latches.is_empty() {
                this.discover(cfg, header, latches);
            }
        }
        for id in this.loops.keys().rev() {
            this.loops[id].depth = this.loops[id].parent.map_or(1, |parent| this[parent].depth + 1);
        }
        for &block in cfg.order() {
            let mut next = this.innermost(block);
            while let Some(id) = next {
                this.loops[id].blocks.push(block);
                next = this[id].parent;
            }
        }
        this
    }

    /// Claims the blocks between the header and the latches. Inner loops are known by now.
    fn discover(&mut self, cfg: &Cfg, header: Block, latches: Vec<Block>) {
        let mut pending = latches.clone();
        let id = self.loops.push(LoopData {
            header,
            parent: None,
            depth: 0,
            latches,
            blocks: Vec::new(),
        });
        self.innermost[header] = id.into();
        while let Some(block) = pending.pop() {
            match self.enclosing(block).last() {
                None => {
                    self.innermost[block] = id.into();
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.loops[inner].parent = Some(id);
                    pending.extend(cfg.predecessors(self[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.inner_first().next().is_none()
    }

    /// Whether every cycle is a natural loop.
    pub fn is_reducible(&self) -> bool {
        self.reducible
    }

    /// Every loop, each before the loops that hold it.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// The loops that hold `block`, from the innermost outwards.
    pub fn enclosing(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&id| self[id].parent)
    }

    /// The loop that `block` heads.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.enclosing(block).any(|enclosing| enclosing == id)
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }
}

impl std::ops::Index<Loop> for Loops {
    type Output = LoopData;

    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}
