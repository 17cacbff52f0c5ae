//! Replaces branches around a little pure code by selects (if-conversion).
//!
//! An *arm* is a cheap block that only one branch enters. Its code moves above the branch when
//! that makes both edges meet, or when it ends in a test that shares a target with the branch, as
//! `a && b` does. Cold blocks stay behind their branches.

use std::mem;

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Builder, Cast, Edge, Function, Inst, Op, Terminator, Unary, Value};

use super::blocks::absorb_successor;
use super::replace::Replacements;
use crate::graph::is_reentered;

/// The most work, in simple instructions, that one conversion may make unconditional.
const MAX_COST: usize = 16;
/// The same, where a branch remains.
const MAX_TEST_COST: usize = 6;

struct Converter<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    /// The number of edges into each block.
    entries: SecondaryMap<Block, usize>,
    replaced: Replacements,
}

/// One way out of a branch, past an arm if there is one.
struct Side {
    arm: Option<Block>,
    cost: usize,
    edge: Edge,
}

/// Tells whether it removed a branch.
pub fn convert_branches(func: &mut Function, cfg: &Cfg) -> bool {
    let mut entries = SecondaryMap::new();
    cfg.order().iter().for_each(|&block| entries[block] = cfg.predecessors(block).len());
    let mut converter = Converter { func, cfg, entries, replaced: Replacements::default() };
    let mut changed = false;
    // Inner branches come first, so that what they turn into can be an arm in its turn.
    for &block in cfg.order().iter().rev() {
        while converter.join_sides(block).or_else(|| converter.join_tests(block)).is_some() {
            changed = true;
        }
    }
    converter.replaced.apply(func);
    changed
}

/// What an instruction costs to run needlessly, if it can be.
fn cost_of(inst: &Inst) -> Option<usize> {
    use Binary::{DivS, DivU, FDiv, RemS, RemU};
    match inst.op {
        Op::Binary(DivS | DivU | RemS | RemU) => Some(MAX_COST),
        Op::Binary(FDiv) | Op::Unary(Unary::FSqrt) => Some(8),
        Op::Cast(Cast::Bitcast) | Op::Arg(_) | Op::Query(_) => Some(0),
        op => op.is_pure().then_some(1),
    }
}

/// The edge that does what `yes` does if `condition` holds and otherwise what `no` does.
pub fn merge_edges(b: &mut Builder, condition: Value, yes: &Edge, no: &Edge) -> Edge {
    let choose = |(&yes, &no): (&Value, &Value)| {
        let ty = b.ty(yes);
        match (yes == no, ty.is_packet()) {
            (true, _) => yes,
            (false, false) => b.select(condition, yes, no),
            (false, true) => {
                let mask = b.push(Op::Splat, ty.mask(), &[condition]);
                b.select(mask, yes, no)
            }
        }
    };
    Edge { block: yes.block, args: yes.args.iter().zip(&no.args).map(choose).collect() }
}

fn differences(a: &Edge, b: &Edge) -> usize {
    a.args.iter().zip(&b.args).filter(|(a, b)| a != b).count()
}

impl Converter<'_> {
    /// The cost of the block that `edge` leads to, if it is an arm.
    fn arm_cost(&self, edge: &Edge) -> Option<usize> {
        let data = &self.func[edge.block];
        let is_arm = self.entries[edge.block] == 1 && !data.cold && data.params.is_empty();
        let insts = Some(&data.insts).filter(|insts| is_arm && insts.len() <= 2 * MAX_COST)?;
        insts.iter().map(|&inst| cost_of(&self.func[inst])).sum()
    }

    fn side(&self, edge: &Edge) -> Side {
        match (self.arm_cost(edge), &self.func[edge.block].term) {
            (Some(cost), Terminator::Jump(next)) => {
                Side { arm: Some(edge.block), cost, edge: next.clone() }
            }
            _ => Side { arm: None, cost: 0, edge: edge.clone() },
        }
    }

    fn hoist(&mut self, arm: Block, block: Block) {
        let insts = mem::take(&mut self.func[arm].insts);
        self.func[arm].term = Terminator::Return(None);
        self.func[block].insts.extend(insts);
    }

    fn builder(&mut self, block: Block, condition: Value) -> Builder<'_> {
        Builder { pos: self.func[condition].pos, func: self.func, block, room: None }
    }

    /// Converts a diamond or a triangle.
    fn join_sides(&mut self, block: Block) -> Option<()> {
        let Terminator::Branch(condition, [yes, no]) = &self.func[block].term else { return None };
        let (condition, yes, no) = (*condition, self.side(yes), self.side(no));
        let target = Some(yes.edge.block).filter(|&target| target == no.edge.block)?;
        let has_arms = yes.arm.or(no.arm).is_some();
        if has_arms && yes.cost + no.cost + differences(&yes.edge, &no.edge) / 2 > MAX_COST {
            return None;
        }
        yes.arm.into_iter().chain(no.arm).for_each(|arm| self.hoist(arm, block));
        let mut b = self.builder(block, condition);
        let edge = merge_edges(&mut b, condition, &yes.edge, &no.edge);
        b.jump(edge);
        self.entries[target] -= 1;
        // A long block could be no arm, and moving it again and again would take quadratic time.
        if self.entries[target] == 1 && self.func[target].insts.len() <= 2 * MAX_COST {
            absorb_successor(self.func, block, &mut self.replaced);
        }
        Some(())
    }

    /// Converts two tests in a row that share a target.
    fn join_tests(&mut self, block: Block) -> Option<()> {
        let Terminator::Branch(first, edges) = &self.func[block].term else { return None };
        // The exits of a loop stay apart, since one of them may be uniform or countable.
        if is_reentered(self.cfg, block) {
            return None;
        }
        let (way, cost, second, onward, shared) = (0..2).find_map(|way| {
            let cost = self.arm_cost(&edges[way])?;
            let Terminator::Branch(second, onward) = &self.func[edges[way].block].term else {
                return None;
            };
            let shared = onward.iter().position(|edge| edge.block == edges[1 - way].block)?;
            Some((way, cost, *second, onward.clone(), shared))
        })?;
        let (first, arm, bypass) = (*first, edges[way].block, edges[1 - way].clone());
        if cost + differences(&bypass, &onward[shared]) > MAX_TEST_COST {
            return None;
        }
        self.hoist(arm, block);
        self.entries[bypass.block] -= 1;
        let mut b = self.builder(block, first);
        let enters = if way == 0 { first } else { b.not(first) };
        let passes = if shared == 1 { second } else { b.not(second) };
        let both = b.binary(Binary::And, enters, passes);
        let otherwise = merge_edges(&mut b, enters, &onward[shared], &bypass);
        b.branch(both, onward[1 - shared].clone(), otherwise);
        Some(())
    }
}
