//! Reorders the blocks that need more vector registers than there are.
//!
//! The order that arrives interleaves independent work, which hides latency, so it is changed as
//! little as will do. Two changes are tried, and kept only if they lower the pressure:
//!
//! * **Batches.** Many independent chains, such as the sixteen of a `float16`, run a few at a time.
//! * **Sinking.** Loads, and a few steps that only add to the live values, wait for their first use.
//!
//! Effects keep their order, and no load passes one.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Function, Op, Space, Target, Value};
use rustc_hash::FxHashMap;

use crate::sets::DisjointSets;

/// The fewest chains in a batch that keep the arithmetic units busy.
const MIN_CHAINS: usize = 4;
/// An order must lower the excess by this part of itself, to pay for the overlap that it loses.
const REQUIRED_GAIN: usize = 8;
/// The most instructions that may wait for one use.
const MAX_SUNK: u32 = 6;

pub fn schedule(func: &mut Function, cfg: &Cfg, target: Target) {
    let registers = target.registers() as usize - 1;
    for &block in cfg.order() {
        if func[block].insts.len() <= registers || func[block].cold {
            continue;
        }
        let order = std::mem::take(&mut func[block].insts);
        func[block].insts = Scheduler { func, target, registers }.best_order(order);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Batches {
    One,
    /// As many as would fit if the chains shared nothing.
    Fewest,
    Most,
}

struct Scheduler<'f> {
    func: &'f Function,
    target: Target,
    registers: usize,
}

impl Scheduler<'_> {
    fn best_order(&self, order: Vec<Value>) -> Vec<Value> {
        let (mut least, mut best) = (self.excess(&order), None);
        for batches in [Batches::One, Batches::Fewest, Batches::Most] {
            if least == 0 {
                break;
            }
            let Some(batched) = self.batch(&order, batches) else { break };
            let changed = self.sink(&batched);
            let excess = self.excess(&changed);
            if excess + excess / REQUIRED_GAIN < least {
                (least, best) = (excess, Some(changed));
            }
        }
        best.unwrap_or(order)
    }

    fn takes_register(&self, value: Value) -> bool {
        let inst = &self.func[value];
        let is_mask = inst.ty.is_bool() && self.target.has_mask_registers();
        (inst.ty.is_packet() || inst.ty.is_float()) && !is_mask && !inst.op.is_constant()
    }

    /// The values that are live after each instruction. A value counts from its first mention to
    /// its last, since it can be in memory before and after at the price of one move.
    fn pressures(&self, order: &[Value]) -> impl Iterator<Item = usize> + use<> {
        let mut spans: FxHashMap<Value, (usize, usize)> = FxHashMap::default();
        for (time, value) in order.iter().enumerate() {
            for &mentioned in self.func[*value].args.iter().chain([value]) {
                if self.takes_register(mentioned) {
                    spans.entry(mentioned).or_insert((time, time)).1 = time;
                }
            }
        }
        let mut changes = vec![0isize; order.len()];
        for (first, last) in spans.into_values() {
            changes[first] += 1;
            changes[last] -= 1;
        }
        changes.into_iter().scan(0, |live, change| {
            *live += change;
            Some(*live as usize)
        })
    }

    fn excess(&self, order: &[Value]) -> usize {
        self.pressures(order).map(|live| live.saturating_sub(self.registers)).sum()
    }

    /// Gives `None` if batches are asked for, and there are too few chains.
    fn batch(&self, order: &[Value], batches: Batches) -> Option<Vec<Value>> {
        let (mut order, mut is_changed) = (order.to_vec(), false);
        if batches == Batches::One {
            return Some(order);
        }
        for stretch in order.split_mut(|&value| self.func[value].op.has_effect()) {
            let fewest = self.pressures(stretch).max().unwrap_or(0).div_ceil(self.registers);
            if fewest > 1 {
                let (chains, count) = self.chains(stretch);
                let most = count / MIN_CHAINS;
                let batches = if batches == Batches::Most { most } else { fewest.min(most) };
                stretch
                    .sort_by_cached_key(|value| chains.get(value).map(|it| it * batches / count));
                is_changed |= batches > 1;
            }
        }
        is_changed.then_some(order)
    }

    /// Numbers the sets of instructions that depend on each other, and counts them. What only fetches
    /// operands, before any arithmetic on packets, is in none, as many sets may share it.
    fn chains(&self, stretch: &[Value]) -> (FxHashMap<Value, usize>, usize) {
        let mut positions: FxHashMap<Value, usize> = FxHashMap::default();
        let mut chains = DisjointSets::new(stretch.len());
        for (position, &value) in stretch.iter().enumerate() {
            let inst = &self.func[value];
            let mut is_shared = !inst.ty.is_packet()
                || matches!(inst.op, Op::Splat | Op::Load(_) | Op::LoadPieces(_) | Op::Shuffle(_));
            for operand in inst.args.iter().filter_map(|arg| positions.get(arg)) {
                chains.join(position, *operand);
                is_shared = false;
            }
            if !is_shared {
                positions.insert(value, position);
            }
        }
        let mut numbers: FxHashMap<usize, usize> = FxHashMap::default();
        for value in stretch {
            if let Some(position) = positions.get_mut(value) {
                let next = numbers.len();
                *position = *numbers.entry(chains.find(*position)).or_insert(next);
            }
        }
        (positions, numbers.len())
    }

    fn sink(&self, order: &[Value]) -> Vec<Value> {
        let mut sinker =
            Sinker { func: self.func, order: Vec::new(), states: FxHashMap::default() };
        for &arg in order.iter().flat_map(|&value| &self.func[value].args) {
            sinker.states.entry(arg).or_default().uses_left += 1;
        }
        let mut waiting_loads = Vec::new();
        for &value in order {
            let inst = &self.func[value];
            if inst.op.has_effect() {
                waiting_loads.drain(..).for_each(|load| sinker.demand(load));
            }
            let state = |arg: &Value| sinker.states[arg];
            let size = 1 + inst.args.iter().map(|arg| state(arg).waiting).sum::<u32>();
            let frees_register = inst.args.iter().any(|arg| {
                let own_uses = inst.args.iter().filter(|&other| other == arg).count() as u32;
                self.takes_register(*arg)
                    && state(arg).waiting == 0
                    && state(arg).uses_left == own_uses
            });
            let read = match inst.op {
                Op::Load(mem) | Op::LoadPieces(mem) if !mem.volatile => Some(mem.space),
                _ => None,
            };
            let can_wait = read.is_some() || (inst.op.is_pure() && self.takes_register(value));
            let is_used_here = sinker.states.contains_key(&value);
            if can_wait && is_used_here && !frees_register && size <= MAX_SUNK {
                sinker.states.entry(value).or_default().waiting = size;
                waiting_loads.extend(read.filter(|&space| space != Space::Constant).map(|_| value));
            } else {
                sinker.place(value);
            }
        }
        sinker.order
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    uses_left: u32,
    /// If it waits, the number of waiting instructions that it takes to make it.
    waiting: u32,
}

struct Sinker<'f> {
    func: &'f Function,
    order: Vec<Value>,
    states: FxHashMap<Value, State>,
}

impl Sinker<'_> {
    /// Recurses at most [`MAX_SUNK`] deep.
    fn demand(&mut self, value: Value) {
        if self.states.get_mut(&value).is_some_and(|state| std::mem::take(&mut state.waiting) > 0) {
            self.place(value);
        }
    }

    fn place(&mut self, value: Value) {
        for &arg in &self.func[value].args {
            self.demand(arg);
            self.states.entry(arg).or_default().uses_left -= 1;
        }
        self.order.push(value);
    }
}
