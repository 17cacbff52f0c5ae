//! Unrolls loops with a constant trip count, completely.
//!
//! Copies of the body are put before the loop, one for each full trip. The original stays as the
//! trip that leaves, so the code after the loop mostly keeps using the values that it did.
//!
//! A loop is unrolled if the result is small, if the source asks, or if its counter indexes a
//! private array or a shuffle, which then needs no memory or no index. A loop with a barrier
//! needs a reason of that last kind. Needs: loops in canonical form.

use cranelift_entity::{EntitySet, SecondaryMap};
use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Function, Op, Space, SubGroupOp, Terminator, Unroll, Value};

use super::Effort;
use super::alias::{Aliasing, Object};
use super::blocks::redirect;
use super::duplicate::Duplicator;
use super::known::Ranges;
use super::trip_count::{CountedExit, counted_exit};
use crate::Facts;
use crate::graph::{Graph, Homes, incoming};

/// The largest private array that is worth unrolling for.
const MAX_ARRAY_BYTES: u64 = 2048;
/// A larger array than this will mostly stay in memory, and is not worth long copies of a loop.
const MAX_SMALL_ARRAY_BYTES: u64 = 512;
const MAX_INSTS_FOR_LARGE_ARRAY: usize = 3000;
/// What unrolling loops with barriers may add to one function.
pub const MAX_INSTS_AROUND_BARRIERS: usize = 3000;

/// What unrolling may add to one function, in instructions unless stated.
pub struct Budget {
    /// For one loop, by the reason for unrolling it.
    plain: usize,
    hinted: usize,
    indexing: usize,
    shuffling: usize,
    /// Twice `plain` is allowed for this many trips or fewer.
    few_trips: usize,
    /// What is left for all loops.
    total: usize,
    /// What is left for loops with barriers, and how many barriers. Each starts a region that is
    /// vectorised on its own.
    around_barriers: usize,
    barriers: usize,
}

impl Budget {
    pub fn new(effort: Effort) -> Self {
        let full = Self {
            plain: 320,
            hinted: 12_000,
            indexing: 12_000,
            shuffling: 2000,
            few_trips: 9,
            total: 200_000,
            around_barriers: MAX_INSTS_AROUND_BARRIERS,
            barriers: 48,
        };
        match effort {
            Effort::Full => full,
            Effort::Quick => Self {
                plain: 64,
                hinted: 0,
                indexing: 4000,
                shuffling: 0,
                few_trips: 4,
                barriers: 0,
                ..full
            },
        }
    }
}

/// Unrolls the innermost loops that qualify. Tells whether there were any.
pub fn unroll_loops(
    func: &mut Function,
    graph: &Graph,
    facts: &Facts,
    ranges: &Ranges,
    budget: &mut Budget,
) -> bool {
    let homes = Homes::new(func, &graph.cfg);
    let aliasing = (!func.slots.is_empty()).then(|| Aliasing::new(func, &graph.cfg, facts));
    let mut holds_chosen = SecondaryMap::<Loop, bool>::new();
    let mut chosen = Vec::new();
    for id in graph.loops.inner_first() {
        let survey = Survey { func, graph, homes: &homes, id };
        let exit = (!holds_chosen[id]).then(|| survey.plan(aliasing.as_ref(), ranges, budget));
        let exit = exit.flatten();
        if let Some(parent) = graph.loops[id].parent {
            holds_chosen[parent] |= holds_chosen[id] || exit.is_some();
        }
        chosen.extend(exit.map(|exit| (id, exit)));
    }

    let mut duplicator = Duplicator::default();
    for (id, exit) in &chosen {
        peel(func, graph, &mut duplicator, *id, exit);
    }
    duplicator.repair(func);
    !chosen.is_empty()
}

/// Whether `next` is a multiple or a fraction of `counter`.
pub fn is_geometric(func: &Function, counter: Value, next: Value) -> bool {
    use Binary::{Add, DivS, DivU, Mul, Shl, ShrS, ShrU};
    match func[next].op {
        Op::Binary(Shl | ShrS | ShrU | Mul | DivS | DivU) => func[next].args[0] == counter,
        Op::Binary(Add) => func[next].args[..] == [counter; 2],
        _ => false,
    }
}

struct Survey<'a> {
    func: &'a Function,
    graph: &'a Graph,
    homes: &'a Homes,
    id: Loop,
}

impl Survey<'_> {
    fn plan(
        &self,
        aliasing: Option<&Aliasing>,
        ranges: &Ranges,
        budget: &mut Budget,
    ) -> Option<CountedExit> {
        let Self { func, graph, homes, id } = *self;
        let (hint, blocks) = (func[graph.loops[id].header].unroll, &graph.loops[id].blocks);
        let size = graph.insts(func, id).count() + blocks.len();
        let max_trips = budget.indexing.min(budget.total) / size;
        let exit = counted_exit(func, graph, homes, ranges, id, max_trips)?;
        let trips = exit.stays.len();
        if trips == 0 {
            return Some(exit);
        }

        let total = trips * size;
        let barriers = trips * graph.insts(func, id).filter(|inst| inst.op == Op::Barrier).count();
        // Counting and branching vanish with the loop.
        let is_small =
            total.saturating_sub(4 * trips) <= budget.plain << u32::from(trips <= budget.few_trips);
        let is_asked = hint == Unroll::Full || matches!(hint, Unroll::By(n) if n as usize >= trips);
        let pays = if hint == Unroll::By(1) || barriers > budget.barriers {
            false
        } else if barriers > 0 {
            let shapes_indices = total <= budget.around_barriers && self.has_power_of_two_counter();
            trips == 1 || shapes_indices || self.indexes_private_array(aliasing, total)
        } else {
            let is_welcome = is_small || (is_asked && total <= budget.hinted);
            trips == 1
                || (is_welcome && graph.is_innermost(id))
                || (total <= budget.shuffling && self.shuffles() && self.has_power_of_two_counter())
                || self.indexes_private_array(aliasing, total)
        };
        if pays {
            budget.total -= total;
            budget.barriers -= barriers;
            if barriers > 0 {
                budget.around_barriers = budget.around_barriers.saturating_sub(total);
            }
        }
        pays.then_some(exit)
    }

    fn shuffles(&self) -> bool {
        self.graph
            .insts(self.func, self.id)
            .any(|inst| inst.op == Op::SubGroup(SubGroupOp::Shuffle))
    }

    /// Whether a counter is shifted, scaled or used as a shift count, as in reductions, scans,
    /// sorts and transforms. Once it is constant, their indices are fixed permutations of the ids.
    fn has_power_of_two_counter(&self) -> bool {
        use Binary::{Shl, ShrS, ShrU};
        let Self { func, graph, id, .. } = *self;
        let mut counters = EntitySet::new();
        counters.extend(func[graph.loops[id].header].params.iter().copied());
        let is_count = |value: Value| {
            counters.contains(value) || func[value].args.iter().any(|&arg| counters.contains(arg))
        };
        let mut carried =
            func[graph.loops[id].header].params.iter().zip(&graph.back_edge(func, id).args);
        carried.any(|(&counter, &next)| is_geometric(func, counter, next))
            || graph.insts(func, id).any(|inst| {
                matches!(inst.op, Op::Binary(Shl | ShrS | ShrU)) && is_count(inst.args[1])
            })
    }

    /// Whether the loop has an access to a small slot at an address that varies, but that would be
    /// constant once this loop and others with constant bounds were unrolled.
    fn indexes_private_array(&self, aliasing: Option<&Aliasing>, total: usize) -> bool {
        let Self { func, graph, homes, id } = *self;
        let Some(aliasing) = aliasing else { return false };
        let most_bytes =
            if total > MAX_INSTS_FOR_LARGE_ARRAY { MAX_SMALL_ARRAY_BYTES } else { MAX_ARRAY_BYTES };
        let is_counter = |param: Value| {
            homes.get(param).is_some_and(|home| graph.loops.headed_by(home).is_some())
        };
        // What follows from this loop's parameters, and what also needs something unforeseeable.
        let mut varies = EntitySet::new();
        let mut is_data = EntitySet::new();
        let needs_data = |is_data: &EntitySet<Value>, value: Value| {
            let is_outer = homes.is_invariant(&graph.loops, id, value);
            is_data.contains(value) || (is_outer && !is_foreseeable(func, value, &is_counter, 6))
        };
        for &block in &graph.loops[id].blocks {
            for (index, &param) in func[block].params.iter().enumerate() {
                for (source, edge) in incoming(func, &graph.cfg, block) {
                    if graph.dominators.dominates(block, source) {
                        // The bounds of an inner loop may follow from this one's counter.
                        varies.insert(param);
                    } else if needs_data(&is_data, edge.args[index]) {
                        is_data.insert(param);
                    } else if varies.contains(edge.args[index]) {
                        varies.insert(param);
                    }
                }
            }
            for &value in &func[block].insts {
                let inst = &func[value];
                if let Some(mem) = inst.op.mem()
                    && let Some(Object::Slot(slot)) =
                        aliasing.origin(inst.args[0], mem.space).object
                    && func[slot].size <= most_bytes
                    && varies.contains(inst.args[0])
                    && !is_data.contains(inst.args[0])
                {
                    return true;
                }
                let is_table = inst.op.mem().is_some_and(|mem| mem.space == Space::Constant);
                let is_opaque = matches!(inst.op, Op::Arg(_) | Op::Query(_))
                    || !(inst.op.is_pure() || is_table);
                if is_opaque || inst.args.iter().any(|&arg| needs_data(&is_data, arg)) {
                    is_data.insert(value);
                }
                if inst.args.iter().any(|&arg| varies.contains(arg)) {
                    varies.insert(value);
                }
            }
        }
        false
    }
}

/// Whether `value` is computed from constants, fixed addresses and loop counters alone.
fn is_foreseeable(
    func: &Function,
    value: Value,
    is_counter: &impl Fn(Value) -> bool,
    depth: u32,
) -> bool {
    let inst = &func[value];
    match inst.op {
        Op::Param => is_counter(value),
        Op::Arg(_) | Op::Query(_) => false,
        op => {
            op.is_pure()
                && depth > 0
                && inst.args.iter().all(|&arg| is_foreseeable(func, arg, is_counter, depth - 1))
        }
    }
}

fn peel(
    func: &mut Function,
    graph: &Graph,
    duplicator: &mut Duplicator,
    id: Loop,
    exit: &CountedExit,
) {
    let (source, stays) = (graph.preheader(id), exit.stays.iter().copied());
    copy_trips(func, graph, duplicator, id, (exit.block, exit.edge), source, stays);
    let term = &mut func[exit.block].term;
    *term = Terminator::Jump(term.edges()[exit.edge].clone());
}

/// Puts a copy of the loop's body on the edge from `source` to its header for each of `stays`,
/// which tells whether that trip is certain not to take `exit`. Gives the last copy's latch.
pub fn copy_trips(
    func: &mut Function,
    graph: &Graph,
    duplicator: &mut Duplicator,
    id: Loop,
    exit: (Block, usize),
    mut source: Block,
    stays: impl Iterator<Item = bool>,
) -> Block {
    let (header, blocks) = (graph.loops[id].header, &graph.loops[id].blocks);
    let has_other_exits = graph.exits(func, id).len() > 1;
    for stays in stays {
        let start = duplicator.copy(func, blocks);
        redirect(func, source, header, start);
        if stays {
            let term = &mut func[duplicator.block(exit.0)].term;
            *term = Terminator::Jump(term.edges()[1 - exit.1].clone());
        }
        source = duplicator.block(graph.latch(id));
        duplicator.finish_copy(func, blocks, has_other_exits || !stays);
    }
    source
}
