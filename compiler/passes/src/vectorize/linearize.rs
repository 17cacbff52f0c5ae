//! Decides the order in which a gang runs blocks, and under which masks.
//!
//! This is Moll and Hack's partial linearisation (PLDI 2018). Both sides of a divergent branch run,
//! one after the other, while a uniform branch stays a branch. A block that has yet to run is
//! *deferred*: every edge goes to the earliest block that is deferred or is its own target. A
//! divergent loop gets one more step at its end, which repeats it while any lane is still in it,
//! and only then goes on to its exits.
//!
//! A block whose mask may be empty is skipped when it is, unless running it is cheaper.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use gantry_ir::loops::Loop;
use gantry_ir::{Block, Function, Op, Terminator, Value};
use smallvec::SmallVec;

use super::analysis::Shapes;
use super::flow::Flow;

/// The most instructions that a block may have and still run when no lane wants it.
const MAX_UNGUARDED_INSTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Block(Block),
    /// The end of an iteration of a divergent loop.
    Repeat(Loop),
    End,
}

/// Targets are indices of steps.
#[derive(Clone, Debug)]
pub struct Step {
    pub node: Node,
    /// The block that first has this block's mask. It dominates this one, or is this one.
    pub mask_owner: Block,
    /// Whether some lane is on whenever the block's instructions run.
    pub occupied: bool,
    /// Where to go instead if no lane is on.
    pub skip_to: Option<usize>,
    /// A target for each edge of a uniform terminator; otherwise one.
    pub next: SmallVec<[usize; 2]>,
}

/// How control has been found to reach a step so far.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    Never,
    /// Only along the step's own edges, with all the lanes of this mask.
    Whole(Block),
    Mixed,
}

pub struct Linear {
    pub steps: Vec<Step>,
    step_of: SecondaryMap<Block, usize>,
}

impl Linear {
    pub fn new(func: &Function, flow: &Flow, shapes: &Shapes) -> Self {
        let mut planner = Planner::new(func, flow, shapes);
        for index in 0..planner.linear.steps.len() {
            match planner.linear.steps[index].node {
                Node::Block(block) => planner.plan_block(index, block),
                Node::Repeat(id) => {
                    let exits = planner.targets_from(flow.loops[id].parent, flow.exits(func, id));
                    planner.linear.steps[index].next =
                        [planner.go(index, &exits, Arrival::Mixed)].into_iter().collect();
                }
                Node::End => {}
            }
        }
        planner.linear
    }

    pub fn index(&self, block: Block) -> usize {
        self.step_of[block]
    }

    pub fn step(&self, block: Block) -> &Step {
        &self.steps[self.index(block)]
    }
}

/// The nearest dominator of `block` that runs once each time `block` may run.
pub fn anchor(flow: &Flow, block: Block) -> Option<Block> {
    let parent = flow.dominators.parent(block)?;
    Some(flow.loops_left(parent, block).last().map_or(parent, |id| flow.preheader(id)))
}

struct Planner<'a> {
    func: &'a Function,
    flow: &'a Flow,
    shapes: &'a Shapes,
    linear: Linear,
    repeat_of: SecondaryMap<Loop, usize>,
    deferred: Vec<BTreeSet<usize>>,
    arrivals: Vec<Arrival>,
}

impl<'a> Planner<'a> {
    fn new(func: &'a Function, flow: &'a Flow, shapes: &'a Shapes) -> Self {
        let (mut nodes, mut step_of, mut repeat_of) =
            (Vec::new(), SecondaryMap::new(), SecondaryMap::new());
        for (index, &block) in flow.order.iter().enumerate() {
            step_of[block] = nodes.len();
            nodes.push(Node::Block(block));
            let ends = |&id: &Loop| {
                flow.order.get(index + 1).is_none_or(|&next| !flow.is_inside(id, next))
            };
            for id in flow
                .loops
                .enclosing(block)
                .take_while(ends)
                .filter(|&id| shapes.is_divergent_loop(id))
            {
                repeat_of[id] = nodes.len();
                nodes.push(Node::Repeat(id));
            }
        }
        nodes.push(Node::End);
        let mut arrivals = vec![Arrival::Never; nodes.len()];
        arrivals[0] = Arrival::Whole(Function::ENTRY);
        let deferred = vec![BTreeSet::new(); nodes.len()];
        let step = |node| Step {
            node,
            mask_owner: Function::ENTRY,
            occupied: true,
            skip_to: None,
            next: SmallVec::new(),
        };
        let linear = Linear { steps: nodes.into_iter().map(step).collect(), step_of };
        Self { func, flow, shapes, linear, repeat_of, deferred, arrivals }
    }

    fn plan_block(&mut self, index: usize, block: Block) {
        let (owner, occupied) = self.plan_mask(index, block);
        let enclosing = self.flow.loops.innermost(block);
        let whole = if occupied { Arrival::Whole(owner) } else { Arrival::Mixed };
        let successors: SmallVec<[Block; 2]> = self.func[block].term.successors().collect();
        let next = if successors.is_empty() || self.shapes.is_divergent_branch(block) {
            let targets = self.targets_from(enclosing, successors);
            [self.go(index, &targets, Arrival::Mixed)].into_iter().collect()
        } else {
            let follow = |target: Block| {
                if occupied && self.linear.index(target) <= index {
                    // Nothing else in the loop is left to run, and some lane goes round again.
                    return self.linear.index(target);
                }
                let targets = self.targets_from(enclosing, [target]);
                if targets[0] <= index { targets[0] } else { self.go(index, &targets, whole) }
            };
            successors.into_iter().map(follow).collect()
        };
        let step = &mut self.linear.steps[index];
        (step.mask_owner, step.occupied, step.next) = (owner, occupied, next);
    }

    /// Finds the block's mask owner and whether it is occupied, adding a skip if that pays.
    fn plan_mask(&mut self, index: usize, block: Block) -> (Block, bool) {
        if let Some(id) =
            self.flow.loops.headed_by(block).filter(|&id| self.shapes.is_divergent_loop(id))
        {
            let repeat = self.repeat_of[id];
            let outer = std::mem::replace(&mut self.deferred[index], [repeat].into());
            self.deferred[repeat].extend(outer);
            return (block, true);
        }
        if let Arrival::Whole(owner) = self.arrivals[index] {
            return (owner, true);
        }
        if let Some(anchor) =
            anchor(self.flow, block).filter(|&anchor| self.collects_all(anchor, block))
        {
            return (self.linear.step(anchor).mask_owner, true);
        }
        if self.is_cheap(block) {
            return (block, false);
        }
        self.linear.steps[index].skip_to = Some(self.go(index, &[], Arrival::Mixed));
        (block, true)
    }

    /// Whether every lane that runs `anchor` goes on to run `block`.
    fn collects_all(&self, anchor: Block, block: Block) -> bool {
        let end = self.flow.index(block);
        self.flow.order[self.flow.index(anchor)..end].iter().all(|&between| {
            let term = &self.func[between].term;
            !matches!(term, Terminator::Return(_))
                && term.successors().all(|next| self.flow.index(next) <= end)
        })
    }

    fn is_cheap(&self, block: Block) -> bool {
        let data = &self.func[block];
        let is_light =
            |&value: &Value| self.func[value].op.is_pure() || self.func[value].op == Op::Barrier;
        !data.cold
            && self.flow.dominators.children(block).is_empty()
            && !matches!(data.term, Terminator::Branch(..))
            && data.insts.len() <= MAX_UNGUARDED_INSTS
            && data.insts.iter().all(is_light)
    }

    /// The steps that edges from within `enclosing` stand for. An edge that leaves or repeats a
    /// divergent loop first waits for the end of the iteration.
    fn targets_from(
        &self,
        enclosing: Option<Loop>,
        blocks: impl IntoIterator<Item = Block>,
    ) -> Vec<usize> {
        let loops = &self.flow.loops;
        let target = |block| {
            std::iter::successors(enclosing, |&id| loops[id].parent)
                .take_while(|&id| loops[id].header == block || !self.flow.is_inside(id, block))
                .find(|&id| self.shapes.is_divergent_loop(id))
                .map_or(self.linear.index(block), |id| self.repeat_of[id])
        };
        blocks.into_iter().map(target).collect()
    }

    /// Leaves step `from` for the earliest of `targets` and what is deferred, deferring the rest.
    fn go(&mut self, from: usize, targets: &[usize], arrival: Arrival) -> usize {
        let mut waiting = self.deferred[from].clone();
        waiting.extend(targets);
        let next = waiting.pop_first().unwrap_or(self.linear.steps.len() - 1);
        let is_own_edge = targets == [next] && !self.deferred[from].contains(&next);
        self.arrivals[next] = match self.arrivals[next] {
            known if is_own_edge && (known == Arrival::Never || known == arrival) => arrival,
            _ => Arrival::Mixed,
        };
        self.deferred[next].append(&mut waiting);
        next
    }
}
