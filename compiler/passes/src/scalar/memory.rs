//! Removes loads whose result is at hand, and stores that change nothing or that nothing reads.
//!
//! One walk down the dominator tree logs every write in the order met, and all writes of a loop
//! at its header. Whatever can run between an access and a later one that it dominates is then in
//! the log between them. A look-up reads a bounded stretch of the log, and gives up beyond that.

use gantry_ir::{Block, Builder, Cast, Function, Mem, Op, Space, Type, Value};
use rustc_hash::FxHashMap;

use super::alias::{Aliasing, Effect, Location};
use super::replace::Replacements;
use crate::graph::{Graph, is_reentered};

/// The most writes that a load is moved past.
const MAX_PASSED_WRITES: usize = 96;
/// The most distinct objects whose writes in a loop are told apart.
const MAX_LOOP_TARGETS: usize = 16;
/// The most later stores that are kept in mind while looking for dead ones.
const MAX_PENDING_STORES: usize = 32;

/// An address, the offsets of a gather, a constant offset, and a type of the access's size.
type Place = (Value, Option<Value>, i32, Type);

/// What a place held in the lanes of `mask`.
#[derive(Clone, Copy)]
struct Contents {
    value: Value,
    mask: Value,
    /// Whether the other lanes of `value` are zero, as a load leaves them.
    is_masked: bool,
    block: Block,
    /// The length of the log at the time.
    time: usize,
}

struct Forwarder<'a> {
    graph: &'a Graph,
    aliasing: &'a Aliasing,
    contents: FxHashMap<Place, Contents>,
    /// The writes so far. `None` may change anything.
    log: Vec<Option<Location>>,
    replaced: Replacements,
}

/// Tells whether it replaced a load.
pub fn forward_memory(func: &mut Function, graph: &Graph, aliasing: &Aliasing) -> bool {
    let mut forwarder = Forwarder {
        graph,
        aliasing,
        contents: FxHashMap::default(),
        log: Vec::new(),
        replaced: Replacements::default(),
    };
    for &block in graph.dominators.preorder() {
        if is_reentered(&graph.cfg, block) {
            forwarder.log_cycle(func, block);
        }
        for value in std::mem::take(&mut func[block].insts) {
            forwarder.replaced.resolve_args(func, value);
            if forwarder.must_stay(func, block, value) {
                func[block].insts.push(value);
            }
        }
        remove_overwritten_stores(func, block, aliasing);
    }
    forwarder.replaced.apply(func)
}

impl Forwarder<'_> {
    fn log_cycle(&mut self, func: &Function, header: Block) {
        let loops = &self.graph.loops;
        let Some(id) = loops.headed_by(header).filter(|_| loops.is_reducible()) else {
            return self.log.push(None);
        };
        let start = self.log.len();
        for value in func.insts_in(&loops[id].blocks) {
            let write = match self.aliasing.effect(func, value) {
                Effect::None | Effect::Reads(_) => continue,
                Effect::Writes(location) if self.log.len() - start < MAX_LOOP_TARGETS => {
                    Some(Location { span: None, ..location })
                }
                _ => return self.log.push(None),
            };
            if !self.log[start..].contains(&write) {
                self.log.push(write);
            }
        }
    }

    fn must_stay(&mut self, func: &mut Function, block: Block, value: Value) -> bool {
        let (location, is_write) = match self.aliasing.effect(func, value) {
            Effect::None => return true,
            Effect::Clobbers => {
                self.log.push(None);
                return true;
            }
            Effect::Reads(location) => (location, false),
            Effect::Writes(location) => (location, true),
        };
        let inst = &func[value];
        // A load of pieces has several addresses, which no `Place` can name.
        let Some(Mem { offset, .. }) = inst.op.mem() else { return true };
        let mask = inst.args[inst.args.len() - 1];
        let data = if is_write { inst.args[inst.args.len() - 2] } else { value };
        let offsets = location.span.is_none().then(|| inst.args[1]);
        let place = (inst.args[0], offsets, offset, func.ty(data).as_int());
        // Lanes of a scatter may collide, so it says nothing about what a gather would give.
        let is_scatter = matches!(inst.op, Op::Scatter(_));

        let covers = |known: &Contents| known.mask == mask || func.as_const(known.mask) == Some(1);
        let known = self.contents.get(&place).copied().filter(covers);
        match known.filter(|known| self.still_holds(known, location, block)) {
            Some(known) if !is_write => {
                let result = reuse(func, block, known, value, mask);
                self.replaced.insert(value, result);
                return false;
            }
            Some(known) if known.value == data => return false,
            _ => {}
        }
        if is_write {
            self.log.push(Some(location));
        }
        if !is_scatter {
            let time = self.log.len();
            self.contents
                .insert(place, Contents { value: data, mask, is_masked: !is_write, block, time });
        }
        true
    }

    fn still_holds(&self, known: &Contents, location: Location, block: Block) -> bool {
        let since = &self.log[known.time..];
        // Even constant memory is read again after a barrier, which is cheaper than saving it.
        let passes = |write: &Option<Location>| {
            write.is_some_and(|write| !self.aliasing.may_overlap(write, location))
        };
        let is_near = since.len() <= MAX_PASSED_WRITES;
        self.graph.dominators.dominates(known.block, block) && is_near && since.iter().all(passes)
    }
}

/// What `load` gives, from what its place is known to hold.
fn reuse(func: &mut Function, block: Block, known: Contents, load: Value, mask: Value) -> Value {
    let (ty, pos) = (func.ty(load), func[load].pos);
    let mut b = Builder { func, block, pos, room: None };
    let value = b.cast(Cast::Bitcast, ty, known.value);
    if b.func.as_const(mask) == Some(1) || (known.is_masked && known.mask == mask) {
        return value;
    }
    let zero = b.int(ty, 0);
    b.select(mask, value, zero)
}

fn remove_overwritten_stores(func: &mut Function, block: Block, aliasing: &Aliasing) {
    let mut later: Vec<(Location, Value)> = Vec::new();
    let mut dead = Vec::new();
    for &value in func[block].insts.iter().rev() {
        match aliasing.effect(func, value) {
            Effect::Clobbers => later.clear(),
            Effect::Reads(read) if read.origin.space != Space::Constant => {
                later.retain(|&(write, _)| !aliasing.may_overlap(write, read));
            }
            Effect::Writes(write @ Location { span: Some(span), .. }) => {
                let mask = func[value].args[2];
                let hides =
                    |&(other, other_mask): &(Location, Value)| match func.as_const(other_mask) {
                        Some(1) => other.span.is_some_and(|other| other.covers(span)),
                        _ => other_mask == mask && other.span == write.span,
                    };
                if later.iter().any(hides) {
                    dead.push(value);
                    continue;
                }
                if later.len() == MAX_PENDING_STORES {
                    later.remove(0);
                }
                later.push((write, mask));
            }
            _ => {}
        }
    }
    if !dead.is_empty() {
        func[block].insts.retain(|&value| dead.pop_if(|next| *next == value).is_none());
    }
}
