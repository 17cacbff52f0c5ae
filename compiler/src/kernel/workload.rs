//! Guesses how much a work-item does, so that a heavy first launch gets the best code at once.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::loops::{Loop, Loops};
use gantry_ir::{Binary, Block, Cast, Function, Op, Query, Space, Value};
use gantry_passes::scalar::{MAX_INSTS_AROUND_BARRIERS, is_geometric};

/// How often a loop is taken to repeat when nothing says.
const UNKNOWN_TRIPS: f64 = 64.0;
/// The same for a counter that doubles or halves.
const GEOMETRIC_TRIPS: f64 = 8.0;
/// A locked instruction serves one lane, and waits for its cache line.
const ATOMIC_INSTS: f64 = 100.0;

/// One end of a counter's range.
#[derive(Clone, Copy)]
enum End {
    Constant(u64),
    /// The argument word at this offset.
    Word(u32),
}

#[derive(Clone, Copy)]
enum Step {
    Constant(u64),
    /// The global size in this dimension, as where a fixed grid strides over any amount of data.
    Grid(u8),
}

#[derive(Clone, Copy, Default)]
enum Counter {
    #[default]
    Unknown,
    /// The ends of its range, and its step.
    Linear([End; 2], Step),
    Geometric,
}

#[derive(Clone, Default)]
struct LoopWork {
    parent: Option<Loop>,
    /// The instructions of one trip, without those of inner loops.
    insts: f64,
    counter: Counter,
    has_barrier: bool,
}

pub struct Workload {
    outside_loops: f64,
    loops: SecondaryMap<Loop, LoopWork>,
}

impl Workload {
    pub fn new(func: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let mut this = Self { outside_loops: 0.0, loops: SecondaryMap::new() };
        for id in loops.inner_first() {
            this.loops[id] = LoopWork {
                parent: loops[id].parent,
                insts: 0.0,
                counter: counter(func, cfg, loops, id).unwrap_or_default(),
                has_barrier: func
                    .insts_in(&loops[id].blocks)
                    .any(|value| func[value].op == Op::Barrier),
            };
        }
        for &block in cfg.order().iter().filter(|&&block| !func[block].cold) {
            let total = loops
                .innermost(block)
                .map_or(&mut this.outside_loops, |id| &mut this.loops[id].insts);
            let cost = |&value: &Value| match func[value].op {
                Op::Atomic(_, Space::Global) => ATOMIC_INSTS,
                _ => 1.0,
            };
            *total += func[block].insts.iter().map(cost).sum::<f64>();
        }
        this
    }

    /// The instructions that one work-item runs, given the global size and the argument words.
    pub fn insts(&self, global: [u64; 3], word: impl Fn(u32) -> u32) -> f64 {
        let end = |end| match end {
            End::Constant(bits) => f64::from(bits as i32),
            End::Word(offset) => f64::from(word(offset) as i32),
        };
        let size = |step| match step {
            Step::Constant(size) => size as f64,
            Step::Grid(dimension) => global[usize::from(dimension)] as f64,
        };
        self.repeated(|work| match work.counter {
            Counter::Unknown => UNKNOWN_TRIPS,
            Counter::Linear([a, b], step) => (end(a) - end(b)).abs() / size(step) + 1.0,
            Counter::Geometric => GEOMETRIC_TRIPS,
        })
    }

    /// The instructions that specialising adds as it unrolls the steps of reductions and sorts.
    pub fn growth(&self) -> f64 {
        let copies = |work: &LoopWork| match work.counter {
            Counter::Geometric if work.has_barrier => GEOMETRIC_TRIPS,
            _ => 1.0,
        };
        (self.repeated(copies) - self.repeated(|_| 1.0)).min(MAX_INSTS_AROUND_BARRIERS as f64)
    }

    fn repeated(&self, times: impl Fn(&LoopWork) -> f64) -> f64 {
        let total = |work: &LoopWork| {
            let nest = std::iter::successors(Some(work), |work| Some(&self.loops[work.parent?]));
            work.insts * nest.map(&times).product::<f64>()
        };
        self.outside_loops + self.loops.values().map(total).sum::<f64>()
    }
}

/// How a parameter changes that the loop's first or last branch compares.
fn counter(func: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<Counter> {
    let (header, latch) = (loops[id].header, loops[id].latches[0]);
    let passed = |from: Block, index: usize| {
        Some(func[from].term.edges().iter().find(|edge| edge.block == header)?.args[index])
    };
    let tests = [header, latch].into_iter().filter_map(|block| func[block].term.operand());
    tests.filter(|&test| matches!(func[test].op, Op::Compare(_))).find_map(|test| {
        func[header].params.iter().enumerate().find_map(|(index, &param)| {
            let next = passed(latch, index)?;
            let side = func[test].args.iter().position(|&arg| arg == param || arg == next)?;
            if is_geometric(func, param, next) {
                return Some(Counter::Geometric);
            }
            let step = (func[next].op == Op::Binary(Binary::Add))
                .then(|| func[next].args.iter().find_map(|&addend| step(func, addend)))??;
            let first =
                end(func, passed(cfg.predecessors(header)[0], index)?).unwrap_or(End::Constant(0));
            Some(Counter::Linear([first, end(func, func[test].args[1 - side])?], step))
        })
    })
}

fn step(func: &Function, value: Value) -> Option<Step> {
    let asked = |value| match func[uncast(func, value)].op {
        Op::Query(query) => Some(query),
        _ => None,
    };
    let inst = &func[uncast(func, value)];
    match inst.op {
        Op::Query(Query::GlobalSize(dimension)) => Some(Step::Grid(dimension)),
        // The number of groups times their size.
        Op::Binary(Binary::Mul) => inst.args.iter().find_map(|&factor| match asked(factor)? {
            Query::NumGroups(dimension) => Some(Step::Grid(dimension)),
            _ => None,
        }),
        _ => Some(Step::Constant(func.as_signed(value)?.unsigned_abs().max(1))),
    }
}

fn uncast(func: &Function, mut value: Value) -> Value {
    while matches!(func[value].op, Op::Cast(Cast::Sext | Cast::Zext | Cast::Trunc)) {
        value = func[value].args[0];
    }
    value
}

fn end(func: &Function, value: Value) -> Option<End> {
    let value = uncast(func, value);
    match func[value].op {
        Op::Const(bits) => Some(End::Constant(bits)),
        Op::Arg(offset) if func.ty(value).bits() >= 32 => Some(End::Word(offset)),
        _ => None,
    }
}
