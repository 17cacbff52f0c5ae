//! The classical optimiser. It runs on item code, and again on packet code, so its passes
//! take any number of lanes and respect masks.
//!
//! No pass changes a result, but for the payload of a NaN: every variant of a kernel must give the
//! same bits. Each pass takes near-linear time, and repeats a bounded number of times.
//!
//! The same work-items must run each `Op::SubGroup` together before and after a pass. So a pass may
//! unroll its loop completely, but not rotate, peel, split or version it on a varying condition.
//!
//! This file holds the order of the passes. Tests: `ult/filetests/passes/scalar/`.

mod accumulate;
mod alias;
mod blocks;
mod combine;
mod convergence;
mod dead_code;
mod duplicate;
mod fold;
mod halves;
mod hoist;
mod induction;
mod inline;
mod known;
mod lookups;
mod loop_form;
mod memory;
mod orders;
mod parts;
mod reciprocal;
mod reducible;
mod replace;
mod retries;
mod rotate;
mod selects;
mod sink;
mod slots;
mod splice;
mod tails;
mod trip_count;
mod unroll;
mod unroll_partly;
mod variance;

use gantry_ir::Function;
use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;

pub(crate) use alias::{Aliasing, Effect, Location, Object};
pub(crate) use convergence::drop_idle_pins;
pub(crate) use dead_code::remove_dead_code;
pub(crate) use duplicate::Duplicator;
pub(crate) use inline::flatten_verbatim;
pub use inline::{FlattenCache, LimitError, MAX_FLAT_INSTS, flatten};
pub(crate) use known::zero_bits;
pub use lookups::indexed_by_data;
pub use loop_form::canonicalize_loops;
pub(crate) use reducible::make_reducible;
pub(crate) use splice::{compacted, splice};
pub use unroll::{MAX_INSTS_AROUND_BARRIERS, is_geometric};
pub use unroll_partly::unroll_partly;
pub(crate) use variance::Variance;

use self::fold::Stage;
use self::known::Ranges;
use self::slots::Indexing;
use self::unroll::Budget;
use crate::Facts;
use crate::graph::{Graph, Homes, is_reentered};

/// The most times that passes repeat because one gave another something new to work on.
const MAX_ROUNDS: usize = 6;
/// From this size, a pass is not repeated on the mere chance of a gain.
const LARGE_FUNCTION_INSTS: usize = 4000;

/// How much compile time a function is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Full,
}

/// Folds, numbers values, forwards memory, and removes dead code and needless control flow.
pub fn simplify(func: &mut Function, facts: &Facts) {
    Optimizer::new(func, facts, Stage::Item).simplify();
}

/// Prepares item code without calls for the vectoriser.
pub fn optimize_item(func: &mut Function, facts: &Facts, effort: Effort) {
    let mut optimizer = Optimizer::new(func, facts, Stage::Item);
    optimizer.expose_values(effort);
    if optimizer.promote_slots(Indexing::Select) | optimizer.merge_final_stores() {
        optimizer.fold();
        if optimizer.convert_branches() {
            optimizer.fold();
        }
    }
    let (aliasing, mut changed) = optimizer.forward_memory();
    changed |= combine::combine_accesses(optimizer.func, &optimizer.cfg, &aliasing);
    if changed {
        optimizer.fold();
    }
    if optimizer.has_cycles() {
        optimizer.improve_item_loops(effort);
    }
    if halves::widen_halves(optimizer.func, &optimizer.cfg) {
        optimizer.fold();
    }
    *func = compacted(func);
}

/// Packs narrow arithmetic in packet code. Only the wide lowering has the instructions.
pub fn pack_narrow_values(func: &mut Function, facts: &Facts) {
    if parts::has_narrow_values(func) {
        let mut optimizer = Optimizer::new(func, facts, Stage::Packets);
        optimizer.simplify();
        parts::pack_parts(optimizer.func, &optimizer.cfg, &optimizer.ranges);
    }
}

/// Prepares packet code for the legaliser.
pub fn optimize_packets(func: &mut Function, facts: &Facts, effort: Effort) {
    let mut optimizer = Optimizer::new(func, facts, Stage::Packets);
    optimizer.simplify();
    let mut graph = optimizer.hoist();
    if reciprocal::divide_by_reciprocals(optimizer.func, &graph) {
        optimizer.refresh().fold();
        graph = optimizer.hoist();
    }
    if effort == Effort::Full {
        rotate::rotate_loops(optimizer.func, &graph, |_, _| true);
    }
    optimizer.refresh().fold();
    if effort == Effort::Full {
        let graph = Graph::new(optimizer.func);
        sink::sink_into_branches(optimizer.func, &graph);
    }
    *func = compacted(func);
}

/// Does the work that pays for any use of a function: before it is inlined or specialised.
pub fn clean_up(func: &mut Function, facts: &Facts) {
    convergence::pin_to_loops(func);
    Optimizer::new(func, facts, Stage::Item).expose_values(Effort::Quick);
    *func = compacted(func);
}

/// Promotes the private variables whose accesses are all plainly in bounds, and does nothing else.
pub(crate) fn promote_harmless_slots(func: &mut Function) {
    let cfg = Cfg::new(func);
    for _ in 0..MAX_ROUNDS {
        if !slots::promote_slots(func, &cfg, Indexing::Keep) {
            break;
        }
    }
}

struct Optimizer<'a> {
    func: &'a mut Function,
    facts: &'a Facts<'a>,
    stage: Stage,
    /// Always describes `func` between the methods below.
    cfg: Cfg,
    /// What the last folding found.
    ranges: Ranges,
}

impl<'a> Optimizer<'a> {
    fn new(func: &'a mut Function, facts: &'a Facts<'a>, stage: Stage) -> Self {
        Self { cfg: Cfg::new(func), ranges: Ranges::default(), func, facts, stage }
    }

    fn refresh(&mut self) -> &mut Self {
        self.cfg = Cfg::new(self.func);
        self
    }

    fn refresh_if(&mut self, changed: bool) -> bool {
        if changed {
            self.refresh();
        }
        changed
    }

    fn has_cycles(&self) -> bool {
        self.cfg.order().iter().any(|&block| is_reentered(&self.cfg, block))
    }

    fn simplify(&mut self) {
        self.fold();
        if self.forward_memory().1 {
            self.fold();
        }
    }

    fn fold(&mut self) {
        self.merge_blocks();
        dead_code::bypass_trivial_params(self.func, &self.cfg);
        for _ in 0..MAX_ROUNDS {
            let dominators = Dominators::new(&self.cfg);
            let (pruned, ranges) =
                fold::fold(self.func, &self.cfg, &dominators, self.facts, self.stage);
            self.ranges = ranges;
            self.refresh_if(pruned);
            dead_code::remove_dead_code(self.func, &self.cfg);
            // Folding sees neither what a back edge passes nor that a dead edge hid a dominator.
            let again = dead_code::bypass_trivial_params(self.func, &self.cfg)
                || (pruned && self.func.insts.len() < LARGE_FUNCTION_INSTS);
            self.merge_blocks();
            let threaded = blocks::thread_jumps(self.func, &self.cfg);
            if self.refresh_if(threaded) {
                self.merge_blocks();
            }
            if !again {
                break;
            }
        }
    }

    fn merge_blocks(&mut self) {
        let merged = blocks::merge_blocks(self.func, &self.cfg);
        self.refresh_if(merged);
    }

    /// Tells whether it replaced a load, in which case the analysis is out of date.
    fn forward_memory(&mut self) -> (Aliasing, bool) {
        let aliasing = Aliasing::new(self.func, &self.cfg, self.facts);
        alias::infer_spaces(self.func, &self.cfg, &aliasing);
        let graph = Graph::new(self.func);
        let changed = memory::forward_memory(self.func, &graph, &aliasing);
        (aliasing, changed)
    }

    fn promote_slots(&mut self, indexing: Indexing) -> bool {
        slots::promote_slots(self.func, &self.cfg, indexing)
    }

    fn merge_final_stores(&mut self) -> bool {
        let changed = tails::merge_final_stores(self.func, &self.cfg);
        self.refresh_if(changed)
    }

    fn convert_branches(&mut self) -> bool {
        let changed = selects::convert_branches(self.func, &self.cfg);
        self.refresh_if(changed)
    }

    /// Promotes slots and unrolls loops, for as long as each lets the other do more.
    fn expose_values(&mut self, effort: Effort) {
        let mut budget = Budget::new(effort);
        self.promote_slots(Indexing::Wait);
        self.fold();
        for _ in 0..2 * MAX_ROUNDS {
            let changed = self.promote_slots(Indexing::Wait) | self.convert_branches();
            if !(changed || self.unroll(&mut budget)) {
                break;
            }
            self.fold();
        }
    }

    fn unroll(&mut self, budget: &mut Budget) -> bool {
        if !self.has_cycles() {
            return false;
        }
        let graph = loop_form::shape_loops(self.func);
        let changed = unroll::unroll_loops(self.func, &graph, self.facts, &self.ranges, budget);
        self.cfg = graph.cfg;
        self.refresh_if(changed)
    }

    /// Hoists invariants. Leaves loops in canonical form, and gives their graph.
    fn hoist(&mut self) -> Graph {
        let graph = loop_form::shape_loops(self.func);
        if !graph.loops.is_empty() {
            let aliasing = Aliasing::new(self.func, &graph.cfg, self.facts);
            hoist::hoist_invariants(self.func, &graph, &aliasing, self.facts, self.stage);
        }
        self.cfg.clone_from(&graph.cfg);
        graph
    }

    fn improve_item_loops(&mut self, effort: Effort) {
        let mut graph = self.hoist();
        if retries::replace_retries(self.func, &graph) {
            self.fold();
            graph = self.hoist();
        }
        for _ in 0..if effort == Effort::Full { MAX_ROUNDS } else { 0 } {
            let aliasing = Aliasing::new(self.func, &graph.cfg, self.facts);
            let homes = Homes::new(self.func, &graph.cfg);
            let gains = |func: &Function, id| {
                hoist::gains_from_rotation(func, &graph, &homes, &aliasing, id)
            };
            if !(rotate::rotate_loops(self.func, &graph, gains)
                || accumulate::promote_accumulators(self.func, &graph, &aliasing))
            {
                break;
            }
            self.refresh().simplify();
            graph = self.hoist();
        }
        induction::share_counters(self.func, &graph);
        self.fold();
    }
}
