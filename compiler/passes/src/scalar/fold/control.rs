//! What control flow tells the folder: which blocks run, what their parameters hold, and what the
//! branches on the way to them decided.

use std::mem;

use cranelift_entity::SecondaryMap;
use gantry_ir::{Binary, Block, Compare, Edge, Flags, Function, Op, Terminator, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{FUEL, Folder, other_of};
use crate::graph::incoming;
use crate::scalar::known::{Known, low_bits};
use crate::scalar::orders::Orders;

/// The most parts of a branch's condition to learn from.
const MAX_ASSUMPTIONS: usize = 16;

#[derive(Default)]
pub struct Paths {
    pub removed_edge: bool,
    arrivals: SecondaryMap<Block, Arrivals>,
    /// The orders that pairs of values may have here, the lower-numbered value first.
    orders: FxHashMap<(Value, Value), Orders>,
    /// What to restore once the walk leaves the blocks that a branch's target dominates.
    undo: Vec<(Block, Undo)>,
}

/// The edges into a block that the walk has found alive so far.
#[derive(Clone, Default)]
struct Arrivals {
    count: u32,
    /// The condition under which the first edge is taken.
    condition: Option<(Value, bool)>,
    /// For each parameter, the value that all edges agree on, and what is known on all.
    args: Vec<(Option<Value>, Known)>,
    visited: bool,
    runs: bool,
}

enum Undo {
    Known(Value, Known),
    Orders((Value, Value), Orders),
}

impl Paths {
    pub fn orders(&self, x: Value, y: Value) -> Orders {
        match self.orders.get(&(x.min(y), x.max(y))) {
            Some(&orders) if x < y => orders,
            Some(&orders) => orders.swapped(),
            None => Orders::all(),
        }
    }
}

impl Folder<'_> {
    /// Moves to the start of a block. Tells whether it can run.
    pub(super) fn enter(&mut self, block: Block) -> bool {
        self.block = block;
        self.forget_outside(block);
        let arrivals = mem::take(&mut self.paths.arrivals[block]);
        let seen = &self.paths.arrivals;
        let is_side_entry =
            |&source: &Block| !seen[source].visited && !self.dominators.dominates(block, source);
        let irreducible = self.cfg.predecessors(block).iter().any(is_side_entry);
        let parent = self.dominators.parent(block);
        let runs = parent.is_none_or(|up| seen[up].runs && (arrivals.count > 0 || irreducible));
        self.paths.arrivals[block] = Arrivals { visited: true, runs, ..Arrivals::default() };
        if !runs {
            return false;
        }
        if block == Function::ENTRY || irreducible {
            return true;
        }
        if let (1, Some((condition, holds))) = (arrivals.count, arrivals.condition) {
            self.assume(condition, holds);
        }
        let mut sources = self.cfg.predecessors(block).iter();
        let repeats = sources.any(|&source| self.dominators.dominates(block, source));
        for (index, (sole, known)) in arrivals.args.into_iter().enumerate() {
            let param = self.func[block].params[index];
            let known = if repeats { self.induction(index, known) } else { known };
            self.known.set(param, known);
            if let Some(value) = sole.filter(|_| !repeats) {
                self.replaced.insert(param, value);
                self.uses[value] += self.uses[param];
            }
        }
        true
    }

    /// Drops what was learnt from branches that do not lead to `block`.
    pub(super) fn forget_outside(&mut self, block: Block) {
        let ended = |(scope, _): &mut (Block, Undo)| !self.dominators.dominates(*scope, block);
        while let Some((_, undo)) = self.paths.undo.pop_if(ended) {
            match undo {
                Undo::Known(value, known) => self.known.set(value, known),
                Undo::Orders(pair, orders) => _ = self.paths.orders.insert(pair, orders),
            }
        }
    }

    /// Simplifies the terminator of the current block, and records the edges that stay.
    pub(super) fn leave(&mut self) {
        self.fuel = FUEL;
        let mut term = mem::replace(&mut self.func[self.block].term, Terminator::Return(None));
        term.map_uses(|value| self.current(value));
        if let Terminator::Branch(condition, edges) = &mut term {
            if let Some(inverse) = self.as_not(*condition) {
                *condition = inverse;
                edges.swap(0, 1);
            }
            if self.is_constant(*condition) || edges[0] == edges[1] {
                term = Terminator::Jump(edges[usize::from(!self.is(*condition, 1))].clone());
                self.paths.removed_edge = true;
            }
        }
        for (index, edge) in term.edges().iter().enumerate() {
            self.arrive(edge, term.operand().map(|condition| (condition, index == 0)));
        }
        self.func[self.block].term = term;
    }

    fn arrive(&mut self, edge: &Edge, condition: Option<(Value, bool)>) {
        let mut arrivals = mem::take(&mut self.paths.arrivals[edge.block]);
        arrivals.count += 1;
        if arrivals.count == 1 {
            arrivals.condition = condition;
            arrivals.args = edge.args.iter().map(|&arg| (Some(arg), self.known(arg))).collect();
        } else {
            for ((sole, known), &arg) in arrivals.args.iter_mut().zip(&edge.args) {
                *sole = sole.filter(|&sole| sole == arg);
                *known = known.or(self.known(arg));
            }
        }
        self.paths.arrivals[edge.block] = arrivals;
    }

    /// Learns from a condition whose outcome is fixed in the current block and all it dominates.
    fn assume(&mut self, condition: Value, holds: bool) {
        let mut pending: SmallVec<[_; 8]> = smallvec![(condition, holds)];
        for _ in 0..MAX_ASSUMPTIONS {
            let Some((condition, holds)) = pending.pop() else { return };
            self.refine(condition, Known::exactly(self.ty(condition), holds.into()));
            let joiner = if holds { Binary::And } else { Binary::Or };
            if let Some((x, y)) = self.as_binary(joiner, condition) {
                pending.extend([(x, holds), (y, holds)]);
            } else if let Some(inverse) = self.as_not(condition) {
                pending.push((inverse, !holds));
            } else if let Some([lanes]) = self.args_of(Op::AnyLane, condition).filter(|_| !holds) {
                pending.push((lanes, false));
            } else if let Some((op, x, y)) = self.as_compare(condition)
                && let Some(orders) = Orders::of(op)
            {
                self.assume_orders(x, y, if holds { orders } else { !orders });
            }
        }
    }

    fn assume_orders(&mut self, x: Value, y: Value, orders: Orders) {
        let ty = self.ty(x);
        let (known_x, known_y) = (self.known(x), self.known(y));
        self.refine(x, orders.constrain(ty, known_x, known_y));
        self.refine(y, orders.swapped().constrain(ty, known_y, known_x));

        let (pair, orders) = if x < y { ((x, y), orders) } else { ((y, x), orders.swapped()) };
        let entry = self.paths.orders.entry(pair).or_insert(Orders::all());
        self.paths.undo.push((self.block, Undo::Orders(pair, *entry)));
        *entry &= orders;
    }

    fn refine(&mut self, value: Value, known: Known) {
        if !self.is_constant(value) {
            self.paths.undo.push((self.block, Undo::Known(value, self.known(value))));
            self.known.set(value, known);
        }
    }

    /// What is known of a parameter of the current loop header, given what holds on entry.
    fn induction(&mut self, index: usize, start: Known) -> Known {
        let param = self.func[self.block].params[index];
        let ty = self.ty(param);
        let edges = incoming(self.func, self.cfg, self.block);
        let mut back = edges.filter(|&(source, _)| self.dominators.dominates(self.block, source));
        let Some((latch, edge)) = back.next().filter(|_| ty.is_int() && back.next().is_none())
        else {
            return Known::any(ty);
        };
        drop(back);
        let next = edge.args[index];
        let Op::Binary(op) = self.func[next].op else { return Known::any(ty) };
        let operands = (self.func[next].args[0], self.func[next].args[1]);
        let Some(step) = other_of(operands, param) else { return Known::any(ty) };
        let step = self.known_ahead(step);

        let shrinks = matches!(op, Binary::ShrS | Binary::ShrU | Binary::DivS | Binary::DivU);
        if shrinks && operands.0 == param && start.is_natural() && step.is_natural() {
            return Known::between(ty, 0, start.max);
        }
        if op != Binary::Add {
            return Known::any(ty);
        }
        let known = Known::any(ty).masked(ty, !low_bits((start.bits | step.bits).trailing_zeros()));
        let limit = self.limit_at(latch, param, start).map(|limit| limit.checked_add(step.max));
        let promised = self.func[next].flags.contains(Flags::NO_SIGNED_WRAP);
        match limit.flatten() {
            Some(last) if step.is_natural() && last <= known.max => {
                known.within(start.min, last.max(start.max))
            }
            _ if promised && step.is_natural() => known.within(start.min, i64::MAX),
            _ if promised && step.max <= 0 => known.within(i64::MIN, start.max),
            _ => known,
        }
    }

    /// The greatest value of a rising counter for which the header lets the loop go on to `latch`.
    fn limit_at(&mut self, latch: Block, counter: Value, start: Known) -> Option<i64> {
        let Terminator::Branch(condition, [body, _]) = &self.func[self.block].term else {
            return None;
        };
        let guards = self.cfg.predecessors(body.block).len() == 1
            && self.dominators.dominates(body.block, latch);
        let (op, x, bound) = self.as_compare(*condition).filter(|_| guards)?;
        let bound = self.known_ahead(bound);
        let natural = start.is_natural() && bound.is_natural();
        match op {
            _ if x != counter => None,
            Compare::LtS => bound.max.checked_sub(1),
            Compare::LeS => Some(bound.max),
            Compare::LtU if natural => Some(bound.max - 1),
            Compare::LeU if natural => Some(bound.max),
            _ => None,
        }
    }

    /// What is known of an operand that the walk may not have reached yet.
    fn known_ahead(&mut self, value: Value) -> Known {
        let value = self.replaced.resolve(value);
        self.known.get(self.func, value)
    }
}
