//! Encodes the body of each block, with the frame and the allocator's moves.
//!
//! The frame is aligned to a cache line. From `rsp` up, it holds the spill slots, the word that
//! masked-off stores write, and the stack pointer to go back to. So `rbp` is an ordinary register.

use std::ops::Range;

use gantry_ir::Target;
use iced_x86::Register::{RAX, RIP, RSP};
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, OpKind, Register};
use regalloc2::{Allocation, Edit, Output, ProgPoint};

use super::LINE_BYTES;
use super::allocate::{CALLEE_SAVED, SLOT_BYTES};
use super::machine::{
    Base, Exit, GENERAL, Inst, Machine, Operand, Reg, Role, VECTOR, View, general,
};
use super::opcodes::{MOVE, STORE};

/// A frame grows by at most this much before it is touched, so it cannot skip a guard page.
const PROBE_BYTES: usize = 4096 - 2 * LINE_BYTES;

/// A reference to the pool, encoded as if the instruction and the pool were both at address 0.
pub struct PoolUse {
    pub inst: usize,
    pub displacement: usize,
}

/// A block without its jumps, as ranges of [`Encoded::bytes`] and [`Encoded::pool_uses`].
pub struct Body {
    pub bytes: Range<usize>,
    pub pool_uses: Range<usize>,
}

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub pool_uses: Vec<PoolUse>,
    pub bodies: Vec<Body>,
    pub frame_bytes: usize,
}

struct Frame {
    saved: Vec<Register>,
    /// Where the spill slots end.
    sink: i64,
    /// Zero if the function has no frame.
    bytes: usize,
}

impl Frame {
    fn new(machine: &Machine, allocation: &Output) -> Self {
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let used = allocation.allocs.iter().chain(moved).filter_map(|place| place.as_reg());
        let used: regalloc2::PRegSet = used.collect();
        let saved = CALLEE_SAVED.into_iter().filter(|&reg| used.contains(general(reg))).collect();
        let sinks =
            |operand: &Operand| matches!(operand, Operand::Memory(at) if at.base == Base::Sink);
        let mut insts = machine.blocks.iter().flat_map(|block| &block.insts);
        let sink = allocation.num_spillslots * SLOT_BYTES;
        let needed = sink > 0
            || insts.any(|inst| inst.role == Role::Call || inst.operands.iter().any(sinks));
        Self { saved, sink: sink as i64, bytes: if needed { sink + 16 } else { 0 } }
    }

    fn old_stack_pointer(&self) -> MemoryOperand {
        MemoryOperand::with_base_displ(RSP, self.sink + 8)
    }
}

pub fn encode(machine: &Machine, allocation: &Output) -> Result<Encoded, IcedError> {
    let frame = Frame::new(machine, allocation);
    let mut writer = Writer {
        encoder: Encoder::new(64),
        length: 0,
        pool_uses: Vec::new(),
        target: machine.target,
        frame: &frame,
    };
    let mut edits = allocation.edits.iter().peekable();
    let mut numbers = (0..).map(regalloc2::Inst::new);
    let mut bodies = Vec::with_capacity(machine.blocks.len());
    for block in &machine.blocks {
        let start = (writer.length, writer.pool_uses.len());
        for (inst, number) in block.insts.iter().map(Some).chain([None]).zip(&mut numbers) {
            let due = |(point, _): &&(ProgPoint, Edit)| *point <= ProgPoint::before(number);
            while let Some((_, Edit::Move { from, to })) = edits.next_if(due) {
                writer.copy(*from, *to)?;
            }
            if let Some(inst) = inst {
                writer.inst(inst, allocation.inst_allocs(number))?;
            }
        }
        if matches!(block.exit, Exit::Return) {
            writer.epilogue()?;
        }
        let pool_uses = start.1..writer.pool_uses.len();
        bodies.push(Body { bytes: start.0..writer.length, pool_uses });
    }
    let frame_bytes = 8 * (frame.saved.len() + 1) + frame.bytes + LINE_BYTES;
    Ok(Encoded {
        bytes: writer.encoder.take_buffer(),
        pool_uses: writer.pool_uses,
        bodies,
        frame_bytes,
    })
}

struct Writer<'f> {
    encoder: Encoder,
    length: usize,
    pool_uses: Vec<PoolUse>,
    target: Target,
    frame: &'f Frame,
}

impl Writer<'_> {
    fn write(&mut self, instruction: Instruction) -> Result<(), IcedError> {
        let inst = self.length;
        self.length += self.encoder.encode(&instruction, 0)?;
        if instruction.memory_base() == RIP {
            let displacement = inst + self.encoder.get_constant_offsets().displacement_offset();
            self.pool_uses.push(PoolUse { inst, displacement });
        }
        Ok(())
    }

    fn prologue(&mut self) -> Result<(), IcedError> {
        for &register in &self.frame.saved {
            self.write(Instruction::with1(Code::Push_r64, register)?)?;
        }
        if self.frame.bytes == 0 {
            return Ok(());
        }
        self.write(Instruction::with2(Code::Mov_r64_rm64, RAX, RSP)?)?;
        for done in (0..self.frame.bytes).step_by(PROBE_BYTES) {
            let step = PROBE_BYTES.min(self.frame.bytes - done);
            self.write(Instruction::with2(Code::Sub_rm64_imm32, RSP, step as i32)?)?;
            self.write(Instruction::with2(
                Code::Mov_rm64_r64,
                MemoryOperand::with_base(RSP),
                RAX,
            )?)?;
        }
        self.write(Instruction::with2(Code::And_rm64_imm8, RSP, -(LINE_BYTES as i32))?)?;
        self.write(Instruction::with2(Code::Mov_rm64_r64, self.frame.old_stack_pointer(), RAX)?)
    }

    fn epilogue(&mut self) -> Result<(), IcedError> {
        if self.frame.bytes > 0 {
            self.write(Instruction::with2(
                Code::Mov_r64_rm64,
                RSP,
                self.frame.old_stack_pointer(),
            )?)?;
        }
        for &register in self.frame.saved.iter().rev() {
            self.write(Instruction::with1(Code::Pop_r64, register)?)?;
        }
        self.write(Instruction::with(Code::VEX_Vzeroupper))?;
        self.write(Instruction::with(Code::Retnq))
    }

    /// A move may stand between a test and its use, so it leaves the flags alone.
    fn copy(&mut self, from: Allocation, to: Allocation) -> Result<(), IcedError> {
        let class = from.as_reg().or(to.as_reg()).expect("one end is a register").class();
        let form = if self.target == Target::Avx512 { 2 } else { 0 };
        let (view, load, store) = match class {
            GENERAL => (View::Qword, Code::Mov_r64_rm64, Code::Mov_rm64_r64),
            VECTOR => (View::vector(self.target), MOVE[form], STORE[form]),
            _ => (View::Mask, Code::VEX_Kmovw_kr_km16, Code::VEX_Kmovw_m16_kr),
        };
        let mut instruction = Instruction::with(if to.is_reg() { load } else { store });
        set_place(&mut instruction, 0, view, to);
        set_place(&mut instruction, 1, view, from);
        self.write(instruction)
    }

    fn inst(&mut self, inst: &Inst, places: &[Allocation]) -> Result<(), IcedError> {
        let mut out = Instruction::with(inst.code);
        match inst.role {
            Role::Entry => return self.prologue(),
            Role::Copy if places[0] == places[1] => return Ok(()),
            Role::Copy => return self.copy(places[1], places[0]),
            // The callee may use SSE, which is slow while upper halves are in use.
            Role::Call => self.write(Instruction::with(Code::VEX_Vzeroupper))?,
            Role::Locked => out.set_has_lock_prefix(true),
            _ => {}
        }
        let mut places = places.iter().copied();
        let mut next = || places.next().expect("a place for each register");
        let register =
            |view: View, place: Allocation| view.register(place.as_reg().expect("a register"));
        for (&operand, index) in inst.operands.iter().zip(0..) {
            match operand {
                Operand::Def(reg) | Operand::Use(reg) | Operand::Any(reg) => {
                    set_place(&mut out, index, reg.view, next());
                }
                Operand::Update { new: Reg { view, .. }, .. } => {
                    next();
                    set_place(&mut out, index, view, next());
                }
                Operand::Memory(address) => {
                    let (base, offset) = match address.base {
                        Base::Reg(_) => (register(View::Qword, next()), address.offset.into()),
                        Base::Pool => (RIP, address.offset.into()),
                        Base::Sink => (RSP, self.frame.sink),
                    };
                    set_memory(&mut out, index, base, offset);
                    if let Some(reg) = address.index {
                        out.set_memory_index(register(reg.view, next()));
                        out.set_memory_index_scale(address.scale.into());
                    }
                    out.set_is_broadcast(address.broadcast);
                }
                Operand::Constant(constant) => {
                    set_memory(&mut out, index, RIP, constant.offset.into());
                    out.set_is_broadcast(constant.broadcast && inst.code != constant.load);
                }
                Operand::Immediate(kind, value) => {
                    out.set_op_kind(index, kind);
                    out.try_set_immediate_i64(index, value)?;
                }
                Operand::Again => out.set_op_register(index, out.op0_register()),
                Operand::Fixed(fixed) => out.set_op_register(index, fixed),
                Operand::ImpliedUse(..) | Operand::ImpliedDef(..) | Operand::Copied(..) => {
                    _ = next()
                }
            }
        }
        if inst.mask.is_some() {
            out.set_op_mask(register(View::Mask, next()));
            out.set_zeroing_masking(inst.zeroing);
        }
        self.write(out)
    }
}

fn set_place(instruction: &mut Instruction, operand: u32, view: View, place: Allocation) {
    match place.as_reg() {
        Some(preg) => instruction.set_op_register(operand, view.register(preg)),
        None => set_memory(instruction, operand, RSP, (place.index() * SLOT_BYTES) as i64),
    }
}

fn set_memory(instruction: &mut Instruction, operand: u32, base: Register, offset: i64) {
    instruction.set_op_kind(operand, OpKind::Memory);
    instruction.set_memory_base(base);
    instruction.set_memory_displacement64(offset as u64);
    // The encoder widens a one-byte displacement that does not fit.
    instruction.set_memory_displ_size(if base == RIP { 8 } else { u32::from(offset != 0) });
}
