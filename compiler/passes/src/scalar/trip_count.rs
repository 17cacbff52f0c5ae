//! Counts the trips of a loop by running the few instructions that decide one of its exits.
//!
//! Values are followed as a constant, or as an unknown invariant plus a constant. So this counts
//! `s = 64; s > 0; s >>= 1` and `i = x - 1; i <= x + 1; i++` alike.

use gantry_ir::eval::eval;
use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Compare, Flags, Function, Op, Terminator, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Graph, Homes};

/// The most values that an exit may depend on.
const MAX_SLICE: usize = 32;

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
    base: Option<Value>,
    offset: u64,
    is_exact: bool,
}

impl Sum {
    fn constant(offset: u64) -> Self {
        Self { base: None, offset, is_exact: true }
    }

    fn as_constant(self) -> Option<u64> {
        self.base.is_none().then_some(self.offset)
    }
}

/// Finds an exit that is taken after at most `max_trips` full trips.
pub fn counted_exit(
    func: &Function,
    graph: &Graph,
    homes: &Homes,
    id: Loop,
    max_trips: usize,
) -> Option<CountedExit> {
    let latch = graph.latch(id);
    let runs_once_a_trip = |&(block, _): &(Block, usize)| {
        graph.loops.innermost(block) == Some(id) && graph.dominators.dominates(block, latch)
    };
    graph.exits(func, id).into_iter().filter(runs_once_a_trip).take(4).find_map(|(block, edge)| {
        let Terminator::Branch(condition, _) = func[block].term else { return None };
        let mut slice = Slice::new(func, graph, homes, id);
        let condition = slice.add(condition);
        slice.close();
        let mut stays = Vec::new();
        while stays.len() <= max_trips && slice.run_trip(stays.is_empty()) {
            let outcome = slice.values[condition].and_then(Sum::as_constant);
            if outcome == Some(u64::from(edge == 0)) {
                return Some(CountedExit { block, edge, stays });
            }
            stays.push(outcome.is_some());
        }
        None
    })
}

/// The part of a loop that a condition depends on. Values are named by their index in `values`.
struct Slice<'a> {
    func: &'a Function,
    graph: &'a Graph,
    homes: &'a Homes,
    id: Loop,
    indices: FxHashMap<Value, usize>,
    values: Vec<Option<Sum>>,
    /// The instructions and their operands, each after those operands.
    steps: Vec<(usize, Value, SmallVec<[usize; 3]>)>,
    /// The header's parameters: the index of each, its position, and the index of its next value.
    carried: Vec<(usize, usize, usize)>,
}

impl<'a> Slice<'a> {
    fn new(func: &'a Function, graph: &'a Graph, homes: &'a Homes, id: Loop) -> Self {
        let (indices, values, steps, carried) = Default::default();
        Self { func, graph, homes, id, indices, values, steps, carried }
    }

    /// Adds a value and what it is computed from. The size limit also bounds the recursion.
    fn add(&mut self, value: Value) -> usize {
        if let Some(&index) = self.indices.get(&value) {
            return index;
        }
        let (func, index) = (self.func, self.values.len());
        self.indices.insert(value, index);
        self.values.push(None);
        let header = self.graph.loops[self.id].header;
        if self.homes.is_invariant(&self.graph.loops, self.id, value) {
            self.values[index] = invariant(func, value);
        } else if index >= MAX_SLICE {
            return index;
        } else if let Some(position) = func[header].params.iter().position(|&p| p == value) {
            let start = func[self.graph.preheader(self.id)].term.edges()[0].args[position];
            self.values[index] = invariant(func, start);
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

    /// Computes the values of the next trip. Tells whether any comparison is still decided.
    fn run_trip(&mut self, is_first: bool) -> bool {
        if !is_first {
            let next: SmallVec<[_; 4]> = self.carried.iter().map(|it| self.values[it.2]).collect();
            self.carried.iter().zip(next).for_each(|(it, value)| self.values[it.0] = value);
        }
        let mut decides = self.steps.is_empty();
        for (index, value, operands) in &self.steps {
            let operands: SmallVec<[_; 3]> = operands.iter().map(|&it| self.values[it]).collect();
            self.values[*index] = step(self.func, *value, &operands);
            decides |= self.func.ty(*value).is_bool() && self.values[*index].is_some();
        }
        decides
    }
}

fn invariant(func: &Function, value: Value) -> Option<Sum> {
    let whole = |value| Sum { base: Some(value), offset: 0, is_exact: true };
    let inst = &func[value];
    match (inst.op, &inst.args[..]) {
        (Op::Const(bits), _) => Some(Sum::constant(bits)),
        (Op::Lanes(_) | Op::Undef, _) => None,
        (Op::Binary(Binary::Add) | Op::PtrAdd, &[x, y]) if func.as_const(y).is_some() => {
            step(func, value, &[Some(whole(x)), func.as_const(y).map(Sum::constant)])
        }
        _ => Some(whole(value)),
    }
}

fn step(func: &Function, value: Value, operands: &[Option<Sum>]) -> Option<Sum> {
    let inst = &func[value];
    let operand_ty = func.ty(*inst.args.first()?);
    let constants: SmallVec<[_; 3]> =
        operands.iter().map(|it| it.and_then(Sum::as_constant)).collect();
    if let Some(args) = constants.iter().copied().collect::<Option<SmallVec<[u64; 3]>>>() {
        return eval(inst.op, inst.ty, operand_ty, &args).map(Sum::constant);
    }
    match (inst.op, operands) {
        (Op::Binary(Binary::And), _) if constants.contains(&Some(0)) => Some(Sum::constant(0)),
        (Op::Binary(Binary::Or), _) if constants.contains(&Some(inst.ty.ones())) => {
            Some(Sum::constant(inst.ty.ones()))
        }
        (Op::Binary(Binary::Add) | Op::PtrAdd, &[Some(x), _]) => {
            let (ty, addend) = (inst.ty, constants[1]?);
            let offset = x.offset.wrapping_add(addend) & ty.ones();
            let fits =
                ty.signed(x.offset).checked_add(ty.signed(addend)) == Some(ty.signed(offset));
            let is_exact = x.is_exact && fits && inst.flags.contains(Flags::NO_SIGNED_WRAP);
            Some(Sum { base: x.base, offset, is_exact })
        }
        (Op::Compare(op), &[Some(x), Some(y)]) if x.base == y.base => {
            let is_decided = match op {
                Compare::Eq | Compare::Ne => true,
                Compare::LtS | Compare::LeS => x.is_exact && y.is_exact,
                _ => false,
            };
            let holds = eval(inst.op, inst.ty, operand_ty, &[x.offset, y.offset]);
            holds.filter(|_| is_decided).map(Sum::constant)
        }
        _ => None,
    }
}
