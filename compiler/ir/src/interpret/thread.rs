//! One work-item in the interpreter: its frames, its slots, and what each instruction does.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::code::{Code, Step};
use super::memory::{Stack, describe, nearest_object, space_of};
use super::races::{Actor, Touch};
use super::{Fault, Group, Interpreter};
use crate::eval::eval;
use crate::{
    AtomicOp, Binary, Block, Edge, Flags, FuncId, Function, Linkage, Mem, Op, Query, Space,
    Terminator, Type, Value,
};

/// The deepest that calls nest. Only recursion gets there.
const MAX_FRAMES: usize = 1 << 16;

/// How many atomic or volatile reads a work-item makes before it lets the others run.
const POLLS_PER_TURN: u32 = 1 << 10;

type Lanes = SmallVec<[u64; 16]>;

/// On failure, says what went wrong. [`Thread::fault`] adds where.
type Ran<T = ()> = Result<T, String>;

#[derive(PartialEq)]
pub enum Stop {
    Barrier,
    /// At an operation of the sub-group, which is for the caller to run.
    SubGroup,
    /// It has looked at memory so often that it may be waiting for another work-item.
    Polling,
    Returned(Vec<u64>),
}

#[derive(Clone, Copy)]
struct Frame<'i> {
    code: &'i Code<'i>,
    block: Block,
    /// How many of the block's steps have begun.
    begun: usize,
    first_register: usize,
    first_slot: usize,
}

pub struct Thread<'i, 'm> {
    interpreter: &'i Interpreter<'m>,
    pub local_id: [usize; 3],
    polls: u32,
    frames: Vec<Frame<'i>>,
    registers: Vec<u64>,
    stack: Stack,
}

impl<'i, 'm> Thread<'i, 'm> {
    pub fn new(interpreter: &'i Interpreter<'m>) -> Self {
        let (frames, registers, stack) = Default::default();
        Self { interpreter, local_id: [0; 3], polls: 0, frames, registers, stack }
    }

    /// Sets a thread that is new, or has returned, at the start of a function.
    pub fn start(&mut self, func: FuncId, local_id: [usize; 3], args: &[u64]) -> Result<(), Fault> {
        self.local_id = local_id;
        self.enter(func, args).map_err(|problem| self.fault(&problem, None))
    }

    pub fn resume(&mut self, group: &mut Group<'_>) -> Result<Stop, Fault> {
        self.polls = 0;
        self.run(group).map_err(|problem| self.fault(&problem, Some(group)))
    }

    /// Whether both stand at one instruction, through the same calls.
    pub fn is_level_with(&self, other: &Self) -> bool {
        let place = |frame: &Frame<'_>| (frame.block, frame.begun);
        self.frames.iter().map(place).eq(other.frames.iter().map(place))
    }

    /// How far the thread has come. It only grows, and is equal for threads that are at one
    /// instruction in the same trip of every loop.
    pub fn progress(&self) -> Vec<u64> {
        let mut progress = Vec::new();
        for &Frame { code, block, begun, first_register, .. } in &self.frames {
            let (start, position) = (progress.len(), |block| code.cfg.position(block) as u64);
            for id in code.loops.enclosing(block) {
                let trip = self.registers[first_register + code.trip_register(id)];
                progress.splice(start..start, [position(code.loops[id].header), trip]);
            }
            progress.extend([position(block), begun as u64]);
        }
        progress
    }

    /// The instruction that the thread has stopped at.
    pub fn awaited(&self) -> &'i Step {
        let frame = self.frames.last().expect("a waiting thread has a frame");
        &frame.code.blocks[frame.block][frame.begun - 1]
    }

    pub fn awaited_operands(&self) -> [u64; 2] {
        let (frame, step) = (&self.frames[self.frames.len() - 1], self.awaited());
        [0, 1].map(|at| if at < step.args.len() { self.operand(frame, step, at, 0) } else { 0 })
    }

    pub fn finish_awaited(&mut self, result: u64) {
        let (frame, step) = (*self.top(), self.awaited());
        if !step.ty.is_void() {
            self.write(&frame, &[step.value], &[result]);
        }
    }

    pub fn fault(&self, problem: &str, group: Option<&Group<'_>>) -> Fault {
        let mut text = problem.to_owned();
        if let Some(group) = group {
            let id = [0, 1, 2].map(|d| group.query(Query::GlobalId(d), self.local_id));
            text += &format!(", in work-item {id:?}");
        }
        for Frame { code, block, begun, .. } in self.frames.iter().rev().take(8) {
            text += &format!("\n  in `{}`, {block}", code.func.name);
            if let Some(step) = code.blocks[*block][..*begun].last() {
                text += &format!(": {:#}", code.func.display(step.value));
            }
        }
        Fault(text)
    }

    fn top(&mut self) -> &mut Frame<'i> {
        self.frames.last_mut().expect("a running thread has a frame")
    }

    fn run(&mut self, group: &mut Group<'_>) -> Ran<Stop> {
        'frames: loop {
            let frame = *self.top();
            for step in &frame.code.blocks[frame.block][frame.begun..] {
                self.top().begun += 1;
                match step.op {
                    Op::Barrier => return Ok(Stop::Barrier),
                    Op::SubGroup(_) => return Ok(Stop::SubGroup),
                    Op::Atomic(..) | Op::Load(Mem { volatile: true, .. }) => {
                        self.execute(&frame, step, group)?;
                        self.polls += 1;
                        if self.polls == POLLS_PER_TURN {
                            return Ok(Stop::Polling);
                        }
                    }
                    Op::Call(callee) => {
                        self.enter(callee, &self.read(&frame, &frame.code.func[step.value].args))?;
                        continue 'frames;
                    }
                    _ => self.execute(&frame, step, group)?,
                }
            }
            group.fuel = group.fuel.checked_sub(1).ok_or("the fuel ran out")?;
            match &frame.code.func[frame.block].term {
                Terminator::Jump(edge) => self.follow(&frame, edge),
                Terminator::Branch(condition, [yes, no]) => {
                    let register = frame.first_register + frame.code.registers[*condition] as usize;
                    self.follow(&frame, if self.registers[register] != 0 { yes } else { no });
                }
                Terminator::Return(value) => {
                    if let Some(result) = self.leave(&frame, *value) {
                        return Ok(Stop::Returned(result.into_vec()));
                    }
                }
            }
        }
    }

    fn read(&self, frame: &Frame<'_>, values: &[Value]) -> Lanes {
        frame.code.lanes(values).map(|at| self.registers[frame.first_register + at]).collect()
    }

    fn write(&mut self, frame: &Frame<'_>, values: &[Value], lanes: &[u64]) {
        for (at, &bits) in frame.code.lanes(values).zip(lanes) {
            self.registers[frame.first_register + at] = bits;
        }
    }

    fn follow(&mut self, frame: &Frame<'i>, edge: &Edge) {
        self.write(frame, &frame.code.func[edge.block].params, &self.read(frame, &edge.args));
        if let Some(id) = frame.code.loops.headed_by(edge.block) {
            let trip = &mut self.registers[frame.first_register + frame.code.trip_register(id)];
            *trip = if frame.code.loops.contains(id, frame.block) { *trip + 1 } else { 0 };
        }
        *self.top() = Frame { block: edge.block, begun: 0, ..*frame };
    }

    fn enter(&mut self, func: FuncId, args: &[u64]) -> Ran {
        let code = self.interpreter.code(func);
        if code.func.linkage == Linkage::Import {
            return Err(format!("`{}` is not defined", code.func.name));
        }
        if self.frames.len() == MAX_FRAMES {
            return Err("calls nest too deeply".into());
        }
        let (first_register, first_slot) = (self.registers.len(), self.stack.objects());
        let frame = Frame { code, block: Function::ENTRY, begun: 0, first_register, first_slot };
        self.registers.extend_from_slice(&code.frame);
        for slot in code.func.slots.values() {
            self.stack.push(slot.size, self.interpreter.settings.junk);
        }
        self.write(&frame, code.func.params(), args);
        self.frames.push(frame);
        Ok(())
    }

    /// Returns to the caller, or gives the result if there is none.
    fn leave(&mut self, frame: &Frame<'_>, value: Option<Value>) -> Option<Lanes> {
        let result = self.read(frame, value.as_slice());
        self.registers.truncate(frame.first_register);
        self.stack.truncate(frame.first_slot);
        self.frames.pop();
        let Some(&caller) = self.frames.last() else { return Some(result) };
        self.write(&caller, &[caller.code.blocks[caller.block][caller.begun - 1].value], &result);
        None
    }

    fn execute(&mut self, frame: &Frame<'_>, step: &Step, group: &mut Group<'_>) -> Ran {
        if let Op::Store(mem) | Op::Scatter(mem) = step.op {
            return self.store_lanes(frame, step, mem, group);
        }
        if !matches!(step.op, Op::Fence | Op::Prefetch { .. }) {
            for lane in 0..usize::from(step.ty.lanes) {
                let bits = self.compute(frame, step, lane, group)?;
                self.registers[frame.first_register + step.result as usize + lane] = bits;
            }
        }
        Ok(())
    }

    #[inline]
    fn operand(&self, frame: &Frame<'_>, step: &Step, index: usize, lane: usize) -> u64 {
        self.registers[frame.first_register + step.args[index] as usize + lane]
    }

    /// One lane of an instruction's result.
    #[inline]
    fn compute(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        lane: usize,
        group: &mut Group<'_>,
    ) -> Ran<u64> {
        let arg = |index, lane| self.operand(frame, step, index, lane);
        let width = usize::from(step.operand.lanes);
        Ok(match step.op {
            Op::SlotAddr(slot) => Stack::address(frame.first_slot + slot.index()),
            Op::GlobalAddr(global) => group.memory.variables[global],
            Op::ArgBlock => group.arg_block,
            Op::Arg(offset) => {
                let address = group.arg_values + u64::from(offset);
                load(self.bytes(group, Mem::new(Space::Constant), step.ty, address)?)
            }
            Op::Query(query) => group.query(query, self.local_id),
            Op::Load(mem) | Op::Gather(mem) => match self.address(frame, step, step.ty, lane) {
                Some(address) => {
                    self.access(group, mem, step.ty, address, Touch::Read, |old| old)?
                }
                None => 0,
            },
            Op::LoadPieces(mem) => {
                let piece = usize::from(step.ty.lanes) / step.args.len();
                let address =
                    arg(lane / piece, 0) + (lane % piece) as u64 * u64::from(step.ty.bytes());
                self.access(group, mem, step.ty, address, Touch::Read, |old| old)?
            }
            Op::Atomic(op, space) => {
                let operands: Lanes = (1..step.args.len()).map(|index| arg(index, 0)).collect();
                let update = |old| atomic_update(op, step.ty, old, &operands);
                self.access(group, Mem::new(space), step.ty, arg(0, 0), Touch::Atomic, update)?
            }
            Op::Printf | Op::CallHost | Op::Check(_) => {
                return Err("the interpreter cannot call the host".into());
            }
            Op::Clock => crate::eval::clock(0, 0, 0),
            Op::Splat => arg(0, 0),
            Op::Extract(lane) => arg(0, lane.into()),
            Op::Shuffle(list) => match frame.code.func[list][lane] {
                Op::ANY_LANE => frame.code.frame[step.result as usize + lane],
                from => arg(from as usize / width, from as usize % width),
            },
            Op::Permute => arg(0, arg(1, lane) as usize % width),
            Op::MaskBits => (0..width).map(|lane| arg(0, lane) << lane).sum(),
            Op::AnyLane => (0..width).any(|lane| arg(0, lane) != 0).into(),
            op => {
                let mut args = [0; 3];
                let args = &mut args[..step.args.len()];
                args.iter_mut().enumerate().for_each(|(index, bits)| *bits = arg(index, lane));
                if !step.flags.is_empty() && self.interpreter.settings.strict {
                    check_no_wrap(step, args)?;
                }
                eval(op, step.ty, step.operand, args).ok_or("the instruction is invalid")?
            }
        })
    }

    fn store_lanes(
        &mut self,
        frame: &Frame<'_>,
        step: &Step,
        mem: Mem,
        group: &mut Group<'_>,
    ) -> Ran {
        let (func, data) = (frame.code.func, step.args.len() - 2);
        let ty = func.ty(func[step.value].args[data]);
        for lane in 0..usize::from(ty.lanes) {
            if let Some(address) = self.address(frame, step, ty, lane) {
                let bits = self.operand(frame, step, data, lane);
                self.access(group, mem, ty, address, Touch::Write, |_| bits)?;
            }
        }
        Ok(())
    }

    /// Where a lane of an access goes, before [`Mem::offset`], unless it is masked off.
    fn address(&self, frame: &Frame<'_>, step: &Step, ty: Type, lane: usize) -> Option<u64> {
        let func = frame.code.func;
        let offset = match step.op {
            Op::Load(_) | Op::Store(_) => lane as i64 * i64::from(ty.bytes()),
            _ => func.ty(func[step.value].args[1]).signed(self.operand(frame, step, 1, lane)),
        };
        let is_on = self.operand(frame, step, step.args.len() - 1, lane) != 0;
        is_on.then(|| self.operand(frame, step, 0, 0).wrapping_add_signed(offset))
    }

    /// Replaces one lane in memory by `update` of it, and gives what it was.
    fn access(
        &mut self,
        group: &mut Group<'_>,
        mem: Mem,
        ty: Type,
        address: u64,
        touch: Touch,
        update: impl FnOnce(u64) -> u64,
    ) -> Ran<u64> {
        let bytes = self.bytes(group, mem, ty, address)?;
        let old = load(bytes);
        let new = update(old);
        if new != old {
            bytes.copy_from_slice(&new.to_le_bytes()[..bytes.len()]);
        }
        if self.interpreter.settings.strict {
            let address = address.wrapping_add_signed(mem.offset.into());
            self.check_order(
                group,
                address,
                touch,
                &(old ^ new).to_le_bytes()[..ty.bytes() as usize],
            )?;
        }
        Ok(old)
    }

    /// `changes` holds the bits that an access flipped.
    fn check_order(&self, group: &mut Group<'_>, start: u64, touch: Touch, changes: &[u8]) -> Ran {
        let number = group.sub_group_place(self.local_id).0;
        let sub_group = Some((number, group.sub_group_barriers_passed));
        let history = match space_of(start) {
            Some(Space::Global) => &mut group.global_history,
            Some(Space::Local) => &mut group.local_history,
            _ => return Ok(()),
        };
        let (local_id, barriers_passed) = (Some(self.local_id), group.barriers_passed);
        let actor = Actor { group: Some(group.id), barriers_passed, sub_group, local_id };
        match (start..)
            .zip(changes)
            .find(|&(at, &bits)| history.record(at, actor, touch, bits != 0))
        {
            Some((at, _)) => Err(format!("two work-items race for {}", describe(at))),
            None => Ok(()),
        }
    }

    /// The memory of one lane of an access.
    fn bytes<'a>(
        &'a mut self,
        group: &'a mut Group<'_>,
        mem: Mem,
        ty: Type,
        address: u64,
    ) -> Ran<&'a mut [u8]> {
        let (address, size) = (address.wrapping_add_signed(mem.offset.into()), ty.bytes() as usize);
        let space = space_of(address);
        let refuse = |why| format!("an access of {size} bytes at {} is {why}", describe(address));
        if self.interpreter.settings.strict {
            let promised = if mem.space == Space::Constant { Space::Global } else { mem.space };
            let nearest = space_of(nearest_object(address));
            if promised != Space::Generic && nearest.is_some_and(|space| space != promised) {
                return Err(refuse("in the wrong address space"));
            }
            if mem.aligned && address as usize & (size - 1) != 0 {
                return Err(refuse("misaligned"));
            }
        }
        let bytes = match space {
            Some(Space::Private) => self.stack.bytes(address, size),
            _ => group.memory.bytes(address, size),
        };
        bytes.ok_or_else(|| refuse("out of bounds"))
    }
}

fn load(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// What an atomic operation leaves in memory.
fn atomic_update(op: AtomicOp, ty: Type, old: u64, operands: &[u64]) -> u64 {
    match (op.arithmetic(), operands) {
        (Some(op), _) => {
            eval(Op::Binary(op), ty, ty, &[old, operands[0]]).expect("it is arithmetic")
        }
        (None, &[new]) => new,
        (None, &[expected, desired]) if old == expected => desired,
        (None, _) => old,
    }
}

fn check_no_wrap(step: &Step, args: &[u64]) -> Ran {
    let (Op::Binary(op), &[x, y], ty) = (step.op, args, step.ty) else { return Ok(()) };
    let fits = |read: &dyn Fn(u64) -> i128| {
        let exact = match op {
            Binary::Add => read(x).checked_add(read(y)),
            Binary::Sub => read(x).checked_sub(read(y)),
            Binary::Mul => read(x).checked_mul(read(y)),
            Binary::Shl => read(x).checked_mul(1 << (y % u64::from(ty.bits()))),
            _ => return true,
        };
        exact.is_some_and(|exact| read(exact as u64 & ty.ones()) == exact)
    };
    let signed =
        !step.flags.contains(Flags::NO_SIGNED_WRAP) || fits(&|bits| ty.signed(bits).into());
    let unsigned = !step.flags.contains(Flags::NO_UNSIGNED_WRAP) || fits(&i128::from);
    if signed && unsigned { Ok(()) } else { Err(format!("the result for {x:#x} and {y:#x} wraps")) }
}
