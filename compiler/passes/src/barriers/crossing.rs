//! Finds the values that cross each barrier, and how each gets across.
//!
//! A crossing value is computed again if that is cheap, which keeps the shapes of indices. Otherwise
//! it takes one slot if it is the same for the whole group, and else a slot for each work-item.

use cranelift_entity::SecondaryMap;
use gantry_ir::{Binary, Block, Function, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::passed_on;
use crate::vectorize::{Flow, Shapes};

/// The most work, in cheap instructions, that is done again rather than saved.
const MAX_RECOMPUTE_COST: u32 = 64;
/// What an instruction counts for if it will need packets, as index arithmetic will not.
const PACKET_COST: u32 = 16;

/// What crosses one barrier.
#[derive(Default)]
pub struct Crossing {
    /// Every value that later code uses.
    pub live: Vec<Value>,
    pub uniform: Vec<Value>,
    /// With the number of its slot among those of its size.
    pub varying: Vec<(Value, u32)>,
}

/// A crossing for each block at which a barrier resumes.
///
/// `in_step` says that work-items which meet at a barrier are in the same iteration of every loop.
pub fn find(
    func: &Function,
    flow: &Flow,
    shapes: &Shapes,
    resumes: &[Block],
    in_step: bool,
) -> Vec<Crossing> {
    let costs = recompute_costs(func, flow, shapes);
    let mut slots = Slots::new(func, flow);
    let crossing = |(live, &resume): (Vec<Value>, &Block)| {
        let mut saved = Vec::new();
        let (mut pending, mut seen) = (live.clone(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            match costs[value] {
                _ if !seen.insert(value) || flow.home(value).is_none() => {}
                Some(_) => pending.extend(&func[value].args),
                None => saved.push(value),
            }
        }
        saved.sort_unstable();
        let is_uniform =
            |&value: &Value| in_step && shapes.at(func, flow, value, resume).is_uniform();
        let (uniform, varying): (Vec<_>, Vec<_>) = saved.into_iter().partition(is_uniform);
        Crossing { live, uniform, varying: slots.assign(func, &varying) }
    };
    live_values(func, flow, resumes).into_iter().zip(resumes).map(crossing).collect()
}

/// Whether a value takes 8 bytes in a slot, rather than 4.
pub fn is_wide(func: &Function, value: Value) -> bool {
    func.ty(value).bits() == 64
}

/// The values that are live on entry to each of `blocks`.
pub fn live_values(func: &Function, flow: &Flow, blocks: &[Block]) -> Vec<Vec<Value>> {
    let mut numbers = SecondaryMap::<Block, Option<usize>>::new();
    let mut dominates_one = SecondaryMap::<Block, bool>::new();
    for (number, &block) in blocks.iter().enumerate() {
        numbers[block] = Some(number);
        let mut next = flow.dominators.parent(block);
        while let Some(dominator) = next.filter(|&dominator| !dominates_one[dominator]) {
            dominates_one[dominator] = true;
            next = flow.dominators.parent(dominator);
        }
    }
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in &flow.order {
        let may_cross = |&value: &Value| {
            flow.home(value).is_some_and(|home| home != block && dominates_one[home])
        };
        uses.extend(func.uses_in(block).filter(may_cross).map(|value| (value, block)));
    }
    uses.sort_unstable();

    let mut live = vec![Vec::new(); blocks.len()];
    let mut visited_for = SecondaryMap::<Block, Option<Value>>::new();
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let value = uses[0].0;
        let mut pending: Vec<Block> = uses.iter().map(|&(_, block)| block).collect();
        while let Some(block) = pending.pop() {
            if Some(block) != flow.home(value) && visited_for[block].replace(value) != Some(value) {
                numbers[block].into_iter().for_each(|number| live[number].push(value));
                pending.extend(flow.cfg.predecessors(block));
            }
        }
    }
    live
}

/// For each value that is to be computed again, what that costs.
fn recompute_costs(
    func: &Function,
    flow: &Flow,
    shapes: &Shapes,
) -> SecondaryMap<Value, Option<u32>> {
    let mut costs = SecondaryMap::new();
    func.params().iter().for_each(|&param| costs[param] = Some(0));
    for (block, value, op) in flow.insts(func).filter(|(_, _, op)| op.is_pure()) {
        let is_uniform = |value| shapes.at(func, flow, value, block).is_uniform();
        let is_dear =
            func.ty(value).is_float() || matches!(op, Op::Binary(Binary::MulHiS | Binary::MulHiU));
        let own = if is_uniform(value) {
            u32::from(!func[value].args.is_empty())
        } else if is_dear {
            PACKET_COST
        } else {
            1
        };
        let operand = |&arg: &Value| costs[arg].or(is_uniform(arg).then_some(0));
        let total = func[value]
            .args
            .iter()
            .map(operand)
            .sum::<Option<u32>>()
            .map(|operands| operands + own);
        // Saving only an address's offset keeps it narrow.
        costs[value] =
            total.filter(|&total| total <= MAX_RECOMPUTE_COST).or((op == Op::PtrNear).then_some(0));
    }
    costs
}

/// Gives out the slots of one barrier after another. A value keeps the slot that it had, or that
/// the parameter it flows through had, so that code which only passes it on need not move it.
struct Slots {
    /// The parameter that each value is first passed to.
    flows_to: FxHashMap<Value, Value>,
    previous: FxHashMap<Value, u32>,
}

impl Slots {
    fn new(func: &Function, flow: &Flow) -> Self {
        let passed = flow.order.iter().rev().flat_map(|&block| passed_on(func, block));
        let flows_to = passed.map(|(param, arg)| (arg, param));
        Self { flows_to: flows_to.collect(), previous: FxHashMap::default() }
    }

    fn assign(&mut self, func: &Function, values: &[Value]) -> Vec<(Value, u32)> {
        let mut taken = FxHashSet::default();
        let (mut assigned, mut homeless) = (Vec::new(), Vec::new());
        for &value in values {
            let relatives =
                std::iter::successors(Some(value), |value| self.flows_to.get(value).copied());
            let mut earlier =
                relatives.take(4).filter_map(|relative| self.previous.get(&relative).copied());
            match earlier.find(|&slot| taken.insert((is_wide(func, value), slot))) {
                Some(slot) => assigned.push((value, slot)),
                None => homeless.push(value),
            }
        }
        let mut next = [0; 2];
        for value in homeless {
            let wide = is_wide(func, value);
            let slot = &mut next[usize::from(wide)];
            while !taken.insert((wide, *slot)) {
                *slot += 1;
            }
            assigned.push((value, *slot));
        }
        self.previous.extend(assigned.iter().copied());
        assigned
    }
}
