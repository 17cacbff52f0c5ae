//! Unrolls loops with a constant trip count, completely.
//!
//! Copies of the body are put before the loop, one for each full trip. The original stays as the
//! trip that leaves, so the code after the loop mostly keeps using the values that it did.
//!
//! A loop is unrolled if the result is small, if the source asks, or if its counter indexes a
//! private array, which can then live in registers. Needs: loops in canonical form.

use cranelift_entity::{EntitySet, SecondaryMap};
use gantry_ir::loops::Loop;
use gantry_ir::{Function, Op, Space, Terminator, Unroll, Value};

use super::Effort;
use super::alias::{Aliasing, Object};
use super::duplicate::Duplicator;
use super::graph::{Graph, Homes, incoming};
use super::trip_count::{CountedExit, counted_exit};
use crate::Facts;

/// The largest private array that is worth unrolling for.
const MAX_ARRAY_BYTES: u64 = 2048;
/// Each copy of a barrier adds a region to vectorise.
const MAX_BARRIER_TRIPS: usize = 12;
const MAX_BARRIER_INSTS: usize = 600;

/// How many instructions a loop may unroll to, by the reason for it.
struct Limits {
    plain: usize,
    /// Twice `plain` is allowed for this many trips or fewer.
    few_trips: usize,
    indexing: usize,
    hinted: usize,
}

impl Limits {
    fn of(effort: Effort) -> Self {
        match effort {
            Effort::Quick => Self { plain: 64, few_trips: 4, indexing: 4000, hinted: 0 },
            Effort::Full => Self { plain: 320, few_trips: 9, indexing: 12_000, hinted: 12_000 },
        }
    }
}

/// Unrolls the innermost loops that qualify, spending instructions from `budget`. Tells whether
/// there were any.
pub fn unroll_loops(
    func: &mut Function,
    graph: &Graph,
    facts: &Facts,
    effort: Effort,
    budget: &mut usize,
) -> bool {
    let homes = Homes::new(func, &graph.cfg);
    let aliasing = (!func.slots.is_empty()).then(|| Aliasing::new(func, &graph.cfg, facts));
    let limits = Limits::of(effort);
    let mut holds_chosen = SecondaryMap::<Loop, bool>::new();
    let mut chosen = Vec::new();
    for id in graph.loops.inner_first() {
        let survey = Survey { func, graph, homes: &homes, id };
        let exit = (!holds_chosen[id]).then(|| survey.plan(aliasing.as_ref(), &limits, budget));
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
        limits: &Limits,
        budget: &mut usize,
    ) -> Option<CountedExit> {
        let Self { func, graph, homes, id } = *self;
        let hint = func[graph.loops[id].header].unroll;
        let size = graph.insts(func, id).count() + graph.loops[id].blocks.len();
        let max_trips = limits.indexing.min(*budget) / size;
        let exit = counted_exit(func, graph, homes, id, max_trips)?;
        let trips = exit.stays.len();
        if trips == 0 {
            return Some(exit);
        }

        let total = trips * size;
        let is_innermost =
            graph.loops[id].blocks.iter().all(|&b| graph.loops.innermost(b) == Some(id));
        let has_barrier = graph.insts(func, id).any(|inst| inst.op == Op::Barrier);
        // Counting and branching vanish with the loop.
        let plain = trips * size.saturating_sub(4);
        let is_small = plain <= limits.plain << u32::from(trips <= limits.few_trips);
        let is_asked = hint == Unroll::Full || matches!(hint, Unroll::By(n) if n as usize >= trips);
        let pays = if hint == Unroll::By(1) {
            false
        } else if has_barrier {
            limits.hinted > 0
                && trips <= MAX_BARRIER_TRIPS
                && total <= MAX_BARRIER_INSTS
                && is_innermost
                || trips <= MAX_BARRIER_TRIPS && self.indexes_private_array(aliasing)
        } else {
            (is_innermost && (is_small || (is_asked && total <= limits.hinted)))
                || trips == 1 && is_innermost
                || self.indexes_private_array(aliasing)
        };
        pays.then(|| {
            *budget -= total;
            exit
        })
    }

    /// Whether the loop has an access to a small slot at an address that varies, but that would be
    /// constant once this loop and others with constant bounds were unrolled.
    fn indexes_private_array(&self, aliasing: Option<&Aliasing>) -> bool {
        let Self { func, graph, homes, id } = *self;
        let Some(aliasing) = aliasing else { return false };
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
                    && func[slot].size <= MAX_ARRAY_BYTES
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
    let (header, blocks) = (graph.loops[id].header, &graph.loops[id].blocks);
    let has_other_exits = graph.exits(func, id).len() > 1;
    let mut previous = graph.preheader(id);
    for &stays in &exit.stays {
        let start = duplicator.copy(func, blocks);
        let entering = func[previous].term.edges_mut().iter_mut();
        entering.filter(|edge| edge.block == header).for_each(|edge| edge.block = start);
        if stays {
            let term = &mut func[duplicator.block(exit.block)].term;
            *term = Terminator::Jump(term.edges()[1 - exit.edge].clone());
        }
        previous = duplicator.block(graph.latch(id));
        duplicator.finish_copy(func, blocks, has_other_exits || !stays);
    }
    let term = &mut func[exit.block].term;
    *term = Terminator::Jump(term.edges()[exit.edge].clone());
}
