//! Lets the sub-groups of a work-group wait for each other, though one thread runs them all.
//!
//! A *poll* is an atomic or volatile read in a loop that branches on it. A sub-group that has polled
//! for a while saves its live values, masks included, and returns. The region's sub-groups are run
//! in turn, each from where it stopped, until all are done.
//!
//!     loop { yield; v = poll }     =>     if state.place == 1 { restore; goto 1 }
//!                                         loop { if ++polls == N { save; return }; 1: v = poll }
//!
//! This works on packet code, so that the lanes which wait for a branch to end stay behind it. In a
//! region where sub-groups do nothing else together, single work-items take the turns.

use cranelift_entity::{EntitySet, SecondaryMap};
use gantry_ir::ssa::Variables;
use gantry_ir::{
    AtomicOp, Binary, Block, Builder, Compare, Function, Inst, Mem, Op, Space, SubGroupOp, Type,
    Value,
};

use super::{Scratch, from_word, to_word, word_type};
use crate::barriers::{cut_blocks, live_values};
use crate::edit::{leave_if_equal, rewrite};
use crate::graph::passed_on;
use crate::scalar::{Duplicator, make_reducible, splice};
use crate::vectorize::Flow;

pub const YIELD: Op = Op::SubGroup(SubGroupOp::Yield);

/// Enough that a loop which only retries a compare-and-swap seldom stops.
const POLLS_PER_TURN: i64 = 256;

/// The first word of a sub-group's state, if it is not the number of a place to go on from.
const NOT_BEGUN: i64 = 0;
const DONE: i64 = -1;
const PLACE_BYTES: u32 = 8;

/// Puts a yield before each poll of item code. If there is one, each muster becomes a barrier, so
/// that work-items which poll before a function of the work-group need not do so in lock step.
pub fn mark_polls(func: &mut Function) {
    let polls = find_polls(func);
    rewrite(func, |b, value| {
        if polls.contains(value) {
            b.push(YIELD, Type::VOID, &[]);
        } else if b.func[value].op == Op::SubGroup(SubGroupOp::Muster) {
            if polls.is_empty() {
                return Some(b.func.undef(Type::VOID));
            }
            b.func[value].op = Op::Barrier;
        }
        None
    });
}

/// The first of each block, since one yield there is enough.
fn find_polls(func: &mut Function) -> EntitySet<Value> {
    let mut polls = EntitySet::new();
    let reads = |func: &Function, inst: &Inst| match inst.op {
        Op::Atomic(AtomicOp::Load | AtomicOp::Exchange | AtomicOp::CompareExchange, _) => true,
        Op::Atomic(op, _) => {
            op.arithmetic().and_then(|op| op.identity(inst.ty)) == func.as_const(inst.args[1])
        }
        Op::Load(mem) => mem.volatile && mem.space != Space::Private,
        _ => false,
    };
    if !func.insts.values().any(|inst| reads(func, inst)) {
        return polls;
    }
    make_reducible(func);
    let flow = Flow::new(func);
    let deciding = deciding_values(func, &flow);
    let is_poll = |&value: &Value| deciding.contains(value) && reads(func, &func[value]);
    let in_loops = flow.order.iter().filter(|&&block| flow.loops.depth(block) > 0);
    polls.extend(in_loops.filter_map(|&block| func[block].insts.iter().copied().find(is_poll)));
    polls
}

/// The values that the branches in loops are computed from.
fn deciding_values(func: &Function, flow: &Flow) -> EntitySet<Value> {
    let mut inputs = SecondaryMap::<Value, Vec<Value>>::new();
    for (param, arg) in flow.order.iter().flat_map(|&block| passed_on(func, block)) {
        inputs[param].push(arg);
    }
    let in_loops = flow.order.iter().filter(|&&block| flow.loops.depth(block) > 0);
    let mut pending: Vec<Value> =
        in_loops.filter_map(|&block| func[block].term.operand()).collect();
    let mut deciding = EntitySet::new();
    while let Some(value) = pending.pop() {
        if deciding.insert(value) {
            pending.extend(func[value].args.iter().chain(&inputs[value]));
        }
    }
    deciding
}

/// Packet code that can stop and go on.
pub struct Resumable {
    /// Its last parameter is the address of the sub-group's state. It tells whether it stopped.
    func: Function,
    pub state_bytes: u32,
}

impl Resumable {
    /// `code` runs one sub-group, or one work-item.
    pub fn new(code: &Function) -> Self {
        let types = code.param_types();
        let mut func =
            Function::new(code.name.clone(), &[&types[..], &[Type::PTR]].concat(), Type::BOOL);
        let (args, state) = (func.params()[..types.len()].to_vec(), func.params()[types.len()]);
        let mut b = Builder::new(&mut func, Function::ENTRY);
        let [start, done] = [(); 2].map(|()| b.func.add_block());
        b.jump(start);
        b.block = start;
        splice(&mut b, code, &args);
        set_place(&mut b, state, DONE);
        b.jump(done);
        b.block = done;
        let no = b.int(Type::BOOL, 0);
        b.ret(Some(no));

        let resumes: Vec<Block> = cut_blocks(b.func, YIELD).into_iter().map(|cut| cut.0).collect();
        let flow = Flow::new(b.func);
        let mut live = live_values(b.func, &flow, &resumes);
        live.iter_mut().for_each(|values| values.retain(|value| !b.func.params().contains(value)));
        let mut variables = Variables::default();
        let polls = variables.declare(Type::I32);
        variables.write(Function::ENTRY, polls, b.int(Type::I32, 0));

        b.block = Function::ENTRY;
        let place = b.load(Type::I32, Mem::new(Space::Private), state);
        leave_if_equal(&mut b, place, NOT_BEGUN, start);
        let mut dispatch = b.block;
        let (mut copies, mut state_bytes) = (Duplicator::default(), PLACE_BYTES);
        for ((&resume, live), number) in resumes.iter().zip(&live).zip(1..) {
            let [save, restore] = [(); 2].map(|()| b.func.add_block());
            (b.func[save].cold, b.func[restore].cold) = (true, true);
            b.block = flow.cfg.predecessors(resume)[0];
            let before = variables.read(b.func, b.block, polls);
            let count = b.binary_imm(Binary::Add, before, 1);
            variables.write(b.block, polls, count);
            let is_due = b.compare_imm(Compare::Eq, count, POLLS_PER_TURN);
            b.branch(is_due, save, resume);

            let bytes = carry_over(&mut b, state, live, [save, restore], &mut copies);
            state_bytes = state_bytes.max(bytes);
            b.block = save;
            set_place(&mut b, state, number);
            let yes = b.int(Type::BOOL, 1);
            b.ret(Some(yes));
            b.block = restore;
            b.jump(resume);
            b.block = dispatch;
            leave_if_equal(&mut b, place, number, restore);
            dispatch = b.block;
        }
        b.block = dispatch;
        b.jump(done);
        variables.finish(&mut func);
        copies.repair(&mut func);
        make_reducible(&mut func);
        Self { func, state_bytes }
    }

    /// The address of a sub-group's state. All lie before the words of scratch memory.
    pub fn state(&self, b: &mut Builder, scratch_words: u32, number: Value) -> Value {
        let number = b.resize(Type::I64, false, number);
        let distance = b.binary_imm(Binary::Mul, number, -i64::from(self.state_bytes));
        let first = Scratch::bytes(scratch_words) as i64 + i64::from(self.state_bytes);
        let (base, offset) = (Scratch::base(b), b.binary_imm(Binary::Add, distance, -first));
        b.ptr_add(base, offset)
    }

    /// Makes the next turn start from the beginning.
    pub fn reset(b: &mut Builder, state: Value) {
        set_place(b, state, NOT_BEGUN);
    }

    /// Gives a sub-group a turn. Tells whether it needs another.
    pub fn run(&self, b: &mut Builder, args: &[Value], state: Value) -> Value {
        splice(b, &self.func, &[args, &[state]].concat()).expect("it gives a condition")
    }
}

fn set_place(b: &mut Builder, state: Value, place: i64) {
    let place = b.int(Type::I32, place);
    b.store(Mem::new(Space::Private), state, place);
}

/// Stores values in one block and loads them in another. Gives the bytes of state that takes.
fn carry_over(
    b: &mut Builder,
    state: Value,
    values: &[Value],
    [save, restore]: [Block; 2],
    copies: &mut Duplicator,
) -> u32 {
    let mut end = PLACE_BYTES;
    for &value in values {
        let (ty, mem) = (b.ty(value), Mem::new(Space::Private).at(end as i32));
        let kept = word_type(ty).with_lanes(ty.lanes);
        b.block = save;
        let word = to_word(b, value);
        b.store(mem, state, word);
        b.block = restore;
        let word = b.load(kept, mem, state);
        copies.expose(value, from_word(b, ty, word));
        end += (kept.bytes() * u32::from(kept.lanes)).next_multiple_of(PLACE_BYTES);
    }
    end
}
