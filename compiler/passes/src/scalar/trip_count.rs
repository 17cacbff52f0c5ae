//! Counts the trips of a loop by running the few instructions that decide one of its exits.
//!
//! Values are followed as a range, and as an unknown invariant plus a constant. So this counts
//! `s = 64; s > 0; s >>= 1` and `i = x - 1; i <= x + 1; i++`, and bounds `i = id; i < 22; i += 16`
//! and `i = max(x - 1, 0); i < min(x + 2, n); i++`.

use std::cmp::Ordering;

use gantry_ir::eval::eval;
use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Compare, Flags, Function, Inst, Op, Terminator, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::known::{Known, Ranges};
use super::orders::Orders;
use crate::graph::{Graph, Homes};

/// The most values that an exit may depend on.
const MAX_SLICE: usize = 32;
/// The most trips that may or may not leave.
const MAX_OPEN_TRIPS: usize = 7;

/// An exit that a loop takes after a known number of trips, unless it takes another before.
pub struct CountedExit {
    pub block: Block,
    /// The index of the edge that leaves.
    pub edge: usize,
    /// For each trip that goes on, whether it is certain not to leave here.
    pub stays: Vec<bool>,
}

/// `base + offset`, where the sum is exact as a signed number if `is_exact`.
#[derive(Clone, Copy)]
struct Sum {
    base: Value,
    offset: u64,
    is_exact: bool,
    /// The side of the sum on which the value may also lie.
    side: Ordering,
}

/// What a value is on one trip.
#[derive(Clone, Copy)]
struct State {
    known: Known,
    sum: Option<Sum>,
    /// What the value would be without a clamp.
    bound: Option<Sum>,
}

impl From<Known> for State {
    fn from(known: Known) -> Self {
        Self { known, sum: None, bound: None }
    }
}

/// Finds an exit that is taken after at most `max_trips` full trips.
pub fn counted_exit(
    func: &Function,
    graph: &Graph,
    homes: &Homes,
    ranges: &Ranges,
    id: Loop,
    max_trips: usize,
) -> Option<CountedExit> {
    let latch = graph.latch(id);
    let runs_once_a_trip = |&(block, _): &(Block, usize)| {
        graph.loops.innermost(block) == Some(id) && graph.dominators.dominates(block, latch)
    };
    graph.exits(func, id).into_iter().filter(runs_once_a_trip).take(4).find_map(|(block, edge)| {
        let Terminator::Branch(condition, _) = func[block].term else { return None };
        let (indices, values, steps, carried) = Default::default();
        let mut slice = Slice { func, graph, homes, ranges, id, indices, values, steps, carried };
        let condition = slice.add(condition);
        slice.close();
        let (mut stays, mut open) = (Vec::new(), 0);
        while stays.len() <= max_trips && open <= MAX_OPEN_TRIPS {
            slice.run_trip(stays.is_empty());
            let holds = slice.values[condition].known.single().map(|bits| bits != 0);
            if holds == Some(edge == 0) {
                return Some(CountedExit { block, edge, stays });
            }
            stays.push(holds.is_some());
            open += usize::from(holds.is_none());
        }
        None
    })
}

/// The part of a loop that a condition depends on. Values are named by their index in `values`.
struct Slice<'a> {
    func: &'a Function,
    graph: &'a Graph,
    homes: &'a Homes,
    ranges: &'a Ranges,
    id: Loop,
    indices: FxHashMap<Value, usize>,
    values: Vec<State>,
    /// The instructions and their operands, each after those operands.
    steps: Vec<(usize, Value, SmallVec<[usize; 3]>)>,
    /// The header's parameters: the index of each, its position, and the index of its next value.
    carried: Vec<(usize, usize, usize)>,
}

impl Slice<'_> {
    /// Adds a value and what it is computed from. The size limit also bounds the recursion.
    fn add(&mut self, value: Value) -> usize {
        if let Some(&index) = self.indices.get(&value) {
            return index;
        }
        let (func, index) = (self.func, self.values.len());
        self.indices.insert(value, index);
        self.values.push(Known::any(func.ty(value)).into());
        let header = self.graph.loops[self.id].header;
        if self.homes.is_invariant(&self.graph.loops, self.id, value) {
            self.values[index] = self.invariant(value);
        } else if index >= MAX_SLICE {
            return index;
        } else if let Some(position) = func[header].params.iter().position(|&p| p == value) {
            let start = func[self.graph.preheader(self.id)].term.edges()[0].args[position];
            self.values[index] = self.invariant(start);
            self.carried.push((index, position, index));
        } else if func[value].op.is_pure() && !func.ty(value).is_packet() {
            let operands = func[value].args.iter().map(|&arg| self.add(arg)).collect();
            self.steps.push((index, value, operands));
        }
        index
    }

    /// Adds what the parameters in the slice get for the next trip.
    fn close(&mut self) {
        let back = self.graph.back_edge(self.func, self.id);
        let mut next = 0;
        while let Some(&(_, position, _)) = self.carried.get(next) {
            self.carried[next].2 = self.add(back.args[position]);
            next += 1;
        }
    }

    fn invariant(&self, value: Value) -> State {
        let inst = &self.func[value];
        let bound = unclamped(self.func, inst.op, inst.args.iter().map(|&arg| self.sum(arg)));
        State { known: self.ranges.get(self.func, value), sum: self.sum(value), bound }
    }

    fn sum(&self, value: Value) -> Option<Sum> {
        let func = self.func;
        let whole = |base| Some(Sum { base, offset: 0, is_exact: true, side: Ordering::Equal });
        match (func[value].op, &func[value].args[..]) {
            (op, _) if op.is_constant() => None,
            (Op::Binary(Binary::Add) | Op::PtrAdd, &[x, y]) if func.as_const(y).is_some() => {
                add_constant(&func[value], whole(x), self.ranges.get(func, y))
            }
            _ => whole(value),
        }
    }

    fn run_trip(&mut self, is_first: bool) {
        if !is_first {
            let next: SmallVec<[_; 4]> = self.carried.iter().map(|it| self.values[it.2]).collect();
            self.carried.iter().zip(next).for_each(|(it, value)| self.values[it.0] = value);
        }
        for (index, value, operands) in &self.steps {
            let operands: SmallVec<[_; 3]> = operands.iter().map(|&it| self.values[it]).collect();
            let (inst, ty) = (&self.func[*value], self.func.ty(*value));
            self.values[*index] = step(self.func, inst, &operands).unwrap_or(Known::any(ty).into());
        }
    }
}

/// For a minimum or a maximum, the operand that is neither a constant nor an argument.
fn unclamped(func: &Function, op: Op, operands: impl Iterator<Item = Option<Sum>>) -> Option<Sum> {
    let side = match op {
        Op::Binary(Binary::MaxS) => Ordering::Greater,
        Op::Binary(Binary::MinS) => Ordering::Less,
        _ => return None,
    };
    let sum = operands.flatten().find(|sum| !matches!(func[sum.base].op, Op::Arg(_)))?;
    Some(Sum { side, ..sum })
}

fn add_constant(inst: &Inst, sum: Option<Sum>, addend: Known) -> Option<Sum> {
    let (ty, sum, addend) = (inst.ty, sum?, addend.single()?);
    let offset = sum.offset.wrapping_add(addend) & ty.ones();
    let fits = ty.signed(sum.offset).checked_add(addend as i64) == Some(ty.signed(offset));
    let is_exact = sum.is_exact && fits && inst.flags.contains(Flags::NO_SIGNED_WRAP);
    Some(Sum { offset, is_exact, ..sum })
}

fn step(func: &Function, inst: &Inst, operands: &[State]) -> Option<State> {
    let (ty, operand_ty) = (inst.ty, func.ty(*inst.args.first()?));
    let exactly = |bits: u64| State::from(Known::exactly(ty, bits));
    let constant =
        |(state, &arg): (&State, &Value)| Some(state.known.single()? & func.ty(arg).ones());
    if let Some(args) =
        operands.iter().zip(&inst.args).map(constant).collect::<Option<SmallVec<[_; 3]>>>()
    {
        return eval(inst.op, ty, operand_ty, &args).map(exactly);
    }
    match (inst.op, operands) {
        (Op::Cast(op), [x]) => Some(Known::cast(op, ty, operand_ty, x.known).into()),
        (Op::Binary(Binary::Add) | Op::PtrAdd, [x, y]) => {
            let (known, _) = Known::binary(Binary::Add, ty, x.known, y.known);
            let [sum, bound] = [x.sum, x.bound].map(|sum| add_constant(inst, sum, y.known));
            Some(State { known, sum, bound })
        }
        (Op::Binary(op), [x, y]) if !ty.is_float() => {
            let bound = unclamped(func, inst.op, [x.sum, y.sum].into_iter());
            Some(State { bound, ..Known::binary(op, ty, x.known, y.known).0.into() })
        }
        (Op::Compare(op), [x, y]) => {
            let by_range = Orders::between(operand_ty, x.known, y.known).decide(op).map(u64::from);
            let by_offset = x.sum.zip(y.sum).filter(|(x, y)| match op {
                Compare::Eq | Compare::Ne => x.base == y.base,
                Compare::LtS | Compare::LeS => x.base == y.base && x.is_exact && y.is_exact,
                _ => false,
            });
            let by_offset =
                by_offset.and_then(|(x, y)| eval(inst.op, ty, operand_ty, &[x.offset, y.offset]));
            let by_bounds = x.bound.or(x.sum).zip(y.bound.or(y.sum)).and_then(|(x, y)| {
                let holds = eval(inst.op, ty, operand_ty, &[x.offset, y.offset])?;
                let is_safe = if holds == 1 {
                    x.side.is_le() && y.side.is_ge()
                } else {
                    x.side.is_ge() && y.side.is_le()
                };
                let is_comparable = x.base == y.base && x.is_exact && y.is_exact;
                (matches!(op, Compare::LtS | Compare::LeS) && is_comparable && is_safe)
                    .then_some(holds)
            });
            by_range.or(by_offset).or(by_bounds).map(exactly)
        }
        _ => None,
    }
}
