//! Instruction selection.
//!
//! Blocks are visited forwards and every value gets a register. A rule may look through an operand
//! to its definition and do that work again inside its own instruction, as a memory operand, an
//! address or a mask; the definition is then pruned if nothing else needs it. No rule has to know
//! what another has folded.
//!
//! In a general register, the bits above a value's type are undefined, and a condition is a byte
//! of 0 or 1. A float or a short packet stands in the low part of a vector register. Without mask
//! registers, a packet of conditions fills a vector register with lanes of all ones or all zeros.

mod conditions;
mod constants;
mod convert;
mod logic;
mod memory;
mod packet;
mod parts;
mod scalar;
mod shuffle;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::loops::{Loop, Loops};
use gantry_ir::{Block, Function, Op, Target, Terminator, Type, Value};
use iced_x86::{Code, Register};
use regalloc2::VReg;
use rustc_hash::FxHashMap;

use super::machine::{
    self, Constant, Exit, Inst, Machine, Operand, Pool, Reg, Role, View, general,
};
use super::opcodes::{FloatForms, Forms, Pair};
use crate::layout::order_blocks;

const ARGUMENT_REGISTERS: [Register; 4] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX];

/// What selection knows about a value.
#[derive(Clone, Default)]
struct Info {
    vreg: Option<VReg>,
    uses: u32,
    /// The uses that have been reached.
    passed: u32,
    /// The machine block that defines it.
    home: usize,
    innermost: PackedOption<Loop>,
    /// How many instructions, and how many of them with effects, came before it.
    time: u32,
    epoch: u32,
    /// Whether it is a block parameter or took over the register of one.
    carried: bool,
}

/// A machine block stands for a block, or for one edge of a block's branch.
#[derive(Clone, Copy)]
enum Origin {
    Block(Block),
    Edge(Block, usize),
}

struct Selector<'f> {
    func: &'f Function,
    machine: Machine,
    /// Whether the target is AVX-512.
    evex: bool,
    info: SecondaryMap<Value, Info>,
    /// The state at the instruction being selected, from which its `Info` is made.
    now: Info,
    /// The constants that this block has loaded, and when each was last used. `None` is zero.
    loaded: FxHashMap<Option<Constant>, (Reg, u32)>,
    /// The 128-bit parts that this block has extracted.
    parts: FxHashMap<(Value, u8), Reg>,
    /// The 32-bit offsets that have been sign-extended.
    widened: FxHashMap<Value, Reg>,
    cuts: FxHashMap<Value, logic::Cut>,
    /// The operand that a result should overwrite, because a mask will keep some of its lanes.
    merged: Option<Value>,
}

pub fn select(func: &Function, target: Target) -> Machine {
    let (order, loops) = order_blocks(func);
    let plan = Plan::new(func, &order);
    let blocks = vec![machine::Block::default(); plan.origins.len()];
    let inner_loops = plan.inner_loops(&loops);
    let mut selector = Selector {
        func,
        machine: Machine { target, blocks, inner_loops, pool: Pool::default(), vregs: 0 },
        evex: target == Target::Avx512,
        info: SecondaryMap::with_capacity(func.insts.len()),
        now: Info::default(),
        loaded: FxHashMap::default(),
        parts: FxHashMap::default(),
        widened: FxHashMap::default(),
        cuts: FxHashMap::default(),
        merged: None,
    };
    for &block in &order {
        for value in func.uses_in(block) {
            selector.info[value].uses += 1;
        }
    }
    for (index, &origin) in plan.origins.iter().enumerate() {
        selector.now.home = index;
        selector.loaded.clear();
        selector.parts.clear();
        let (exit, cold) = match origin {
            Origin::Block(block) => {
                selector.now.innermost = loops.innermost(block).into();
                (selector.block(block, &plan), func[block].cold)
            }
            Origin::Edge(block, side) => {
                let edge = &func[block].term.edges()[side];
                (selector.jump(edge, &plan), func[block].cold || func[edge.block].cold)
            }
        };
        let block = &mut selector.machine.blocks[index];
        (block.exit, block.cold) = (exit, cold);
        block.loop_start =
            selector.now.innermost.expand().map_or(0, |id| plan.starts[loops[id].header]);
    }
    selector.machine
}

/// The machine blocks. Each edge of a branch has one for its moves, if it may need any.
struct Plan {
    origins: Vec<Origin>,
    starts: SecondaryMap<Block, usize>,
    edges: FxHashMap<(Block, usize), usize>,
}

impl Plan {
    fn new(func: &Function, order: &[Block]) -> Self {
        let mut entries: SecondaryMap<Block, u32> = SecondaryMap::new();
        for successor in order.iter().flat_map(|&block| func[block].term.successors()) {
            entries[successor] += 1;
        }
        let mut plan =
            Self { origins: Vec::new(), starts: SecondaryMap::new(), edges: FxHashMap::default() };
        let mut waiting: SecondaryMap<Block, Vec<Origin>> = SecondaryMap::new();
        for &block in order {
            std::mem::take(&mut waiting[block]).into_iter().for_each(|edge| plan.add(edge));
            plan.add(Origin::Block(block));
            let Terminator::Branch(_, edges) = &func[block].term else { continue };
            for (side, edge) in edges.iter().enumerate() {
                // A back edge follows its source. Others wait for their target, which may be
                // outside the loop. No edge leads to the entry, which alone starts at 0.
                if plan.starts[edge.block] != 0 {
                    plan.add(Origin::Edge(block, side));
                } else if entries[edge.block] > 1 || !edge.args.is_empty() {
                    waiting[edge.block].push(Origin::Edge(block, side));
                }
            }
        }
        plan
    }

    fn add(&mut self, origin: Origin) {
        match origin {
            Origin::Block(block) => self.starts[block] = self.origins.len(),
            Origin::Edge(block, side) => _ = self.edges.insert((block, side), self.origins.len()),
        }
        self.origins.push(origin);
    }

    fn inner_loops(&self, loops: &Loops) -> Vec<std::ops::Range<usize>> {
        let is_inner =
            |&id: &Loop| loops[id].blocks.iter().all(|&it| loops.innermost(it) == Some(id));
        let span = |id: Loop| {
            let first = self.starts[loops[id].header];
            let ends = loops[id].latches.iter().flat_map(|&latch| {
                let edges = (0..2).filter_map(move |side| self.edges.get(&(latch, side)).copied());
                edges
                    .filter(move |&edge| edge == self.starts[latch] + 1)
                    .chain([self.starts[latch]])
            });
            first..ends.max().unwrap_or(first) + 1
        };
        loops.inner_first().filter(is_inner).map(span).collect()
    }
}

impl Selector<'_> {
    fn block(&mut self, block: Block, plan: &Plan) -> Exit {
        let data = &self.func[block];
        let params: Vec<_> = data.params.iter().map(|&param| self.param(param)).collect();
        if block == Function::ENTRY {
            let pinned = params.iter().zip(ARGUMENT_REGISTERS);
            let defs = pinned.map(|(&vreg, register)| Operand::ImpliedDef(vreg, general(register)));
            self.push(Inst::new(Code::INVALID, Role::Entry, defs));
        } else {
            self.machine.blocks[self.now.home].params = params;
        }
        for &value in &data.insts {
            let inst = &self.func[value];
            for &arg in &inst.args {
                self.info[arg].passed += 1;
            }
            self.now.carried = false;
            let result = self.inst(value);
            self.define(value, result);
            self.now.time += 1;
            self.now.epoch +=
                u32::from(inst.op.has_effect() && !matches!(inst.op, Op::Prefetch { .. }));
        }
        match &data.term {
            Terminator::Return(_) => Exit::Return,
            Terminator::Jump(edge) => self.jump(edge, plan),
            Terminator::Branch(condition, edges) => {
                let target = |side: usize| {
                    plan.edges
                        .get(&(block, side))
                        .copied()
                        .unwrap_or(plan.starts[edges[side].block])
                };
                Exit::Branch(self.test(*condition), [0, 1].map(target))
            }
        }
    }

    fn param(&mut self, param: Value) -> VReg {
        let reg = self.machine.fresh(self.view(self.ty(param)));
        self.now.carried = true;
        self.define(param, Some(reg));
        reg.vreg
    }

    fn define(&mut self, value: Value, reg: Option<Reg>) {
        let uses = self.info[value].uses;
        self.info[value] = Info { vreg: reg.map(|reg| reg.vreg), uses, ..self.now };
    }

    fn jump(&mut self, edge: &gantry_ir::Edge, plan: &Plan) -> Exit {
        // A constant of its own for each parameter lets the two share a register.
        let args = edge.args.iter().map(|&arg| {
            self.loaded.clear();
            self.reg(arg).vreg
        });
        Exit::Jump(plan.starts[edge.block], args.collect())
    }

    fn inst(&mut self, value: Value) -> Option<Reg> {
        let inst = &self.func[value];
        let (ty, args) = (inst.ty, inst.args.as_slice());
        let is_general = self.view(ty).class() == machine::GENERAL;
        Some(match inst.op {
            Op::Unary(op) if is_general => self.scalar_unary(op, ty, args[0]),
            Op::Unary(op) => self.unary(op, ty, args[0]),
            Op::Binary(op) if is_general => self.scalar_binary(op, ty, args[0], args[1]),
            Op::Binary(op) if ty.is_bool() => self.mask_logic(op, args[0], args[1]),
            Op::Binary(op) => self.binary(value, op, args[0], args[1]),
            Op::Compare(op) if is_general => self.scalar_compare(op, args[0], args[1]),
            Op::Compare(op) => self.compare(op, args[0], args[1], false),
            Op::Cast(op) => self.cast(op, ty, args[0]),
            Op::Parts(op, part) => self.parts(op, Type::of(part), args[0], args[1]),
            Op::Fma => self.fma(ty, args),
            Op::Select if is_general => self.conditional_move(args[0], args[1], args[2]),
            Op::Select => self.select(args[0], args[1], args[2]),
            Op::PtrAdd | Op::PtrNear => self.sum(inst.op, ty, args[0], args[1]),
            Op::Load(mem) => self.load(mem, ty, args[0], args[1]),
            Op::LoadPieces(mem) => self.load_pieces(mem, args),
            Op::Gather(mem) => self.gather(mem, ty, args),
            Op::Atomic(op, _) => self.atomic(op, ty, args),
            Op::CallHost => self.call_host(args),
            Op::Splat => self.splat(ty, args[0]),
            Op::Extract(lane) => self.extract(args[0], lane),
            Op::Shuffle(list) => self.shuffle(ty, &self.func[list], args[0], args[1]),
            Op::Permute => self.permute(args[0], args[1]),
            Op::MaskBits => self.mask_bits(args[0]),
            Op::AnyLane => {
                let condition = self.test_any_lane(args[0]);
                self.set(condition)
            }
            op => {
                match op {
                    Op::Store(mem) => self.store(mem, args[0], args[1], args[2]),
                    Op::Scatter(mem) => self.scatter(mem, args),
                    Op::Prefetch { offset, writes } => self.prefetch(offset, writes, args[0]),
                    Op::Fence => self.effect(Code::Mfence, []),
                    _ => unreachable!("{op:?} is not legal"),
                }
                return None;
            }
        })
    }

    fn call_host(&mut self, args: &[Value]) -> Reg {
        let mut operands = vec![Operand::Fixed(Register::RAX)];
        for (&arg, register) in
            args.iter().zip([Register::RAX].into_iter().chain(ARGUMENT_REGISTERS))
        {
            operands.push(Operand::ImpliedUse(self.reg(arg).vreg, general(register)));
        }
        let result = self.machine.fresh(View::Qword);
        operands.push(Operand::ImpliedDef(result.vreg, general(Register::RAX)));
        self.push(Inst::new(Code::Call_rm64, Role::Call, operands));
        self.loaded.clear();
        result
    }

    fn ty(&self, value: Value) -> Type {
        self.func.ty(value)
    }

    /// The whole of a vector register.
    fn full(&self) -> View {
        View::vector(self.machine.target)
    }

    fn view(&self, ty: Type) -> View {
        match ty.total_bytes() {
            _ if ty.is_packet() && ty.is_bool() => {
                if self.evex {
                    View::Mask
                } else {
                    View::Ymm
                }
            }
            64 => View::Zmm,
            32 => View::Ymm,
            _ if ty.is_packet() || ty.is_float() => View::Xmm,
            1 => View::Byte,
            2 => View::Word,
            4 => View::Dword,
            _ => View::Qword,
        }
    }

    fn pair(&self, codes: Pair) -> Code {
        codes[usize::from(self.evex)]
    }

    fn form(&self, codes: Forms, ty: Type) -> Code {
        codes[2 * usize::from(self.evex) + usize::from(ty.bits() == 64)]
    }

    fn float_form(&self, codes: &FloatForms, ty: Type) -> Code {
        self.form(codes.as_chunks().0[usize::from(ty.is_packet())], ty)
    }

    /// The register that holds `value`.
    fn reg(&mut self, value: Value) -> Reg {
        let view = self.view(self.ty(value));
        let vreg = self.info[value].vreg.unwrap_or_else(|| self.materialize(value).vreg);
        Reg { vreg, view }
    }

    /// The whole vector register that holds `value`.
    fn vector(&mut self, value: Value) -> Reg {
        self.reg(value).view(self.full())
    }

    /// Whether this block defines `value`.
    fn is_local(&self, value: Value) -> bool {
        self.info[value].vreg.is_some() && self.info[value].home == self.now.home
    }

    /// Whether doing the work of `value` here makes its own instruction needless.
    fn is_foldable(&self, value: Value) -> bool {
        self.info[value].uses == 1 && self.is_local(value)
    }

    /// Whether the register of `value` is likely to be free after this instruction.
    fn dies(&self, value: Value) -> bool {
        let info = &self.info[value];
        info.vreg.is_some() && info.passed == info.uses && info.innermost == self.now.innermost
    }

    /// How much is gained if the result overwrites `value`.
    fn overwrite_rank(&self, value: Value) -> (bool, bool, bool) {
        let dies = self.dies(value);
        (self.merged == Some(value), dies, dies && self.info[value].carried)
    }

    /// The operands of `value`, if `op` computes it.
    fn operands_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let inst = &self.func[value];
        if inst.op == op { inst.args.as_slice().try_into().ok() } else { None }
    }

    /// The first operand of `value` and its constant second one, if `op` computes it so.
    fn with_constant(&self, value: Value, op: gantry_ir::Binary) -> Option<(Value, i64)> {
        let [x, y] = self.operands_of(value, Op::Binary(op))?;
        Some((x, self.func.as_signed(y)?))
    }

    fn push(&mut self, inst: Inst) {
        self.machine.blocks[self.now.home].insts.push(inst);
    }

    fn last(&mut self) -> &mut Inst {
        self.machine.blocks[self.now.home].insts.last_mut().expect("an instruction was added")
    }

    /// Adds an instruction whose first operand is a new register.
    fn def(&mut self, code: Code, view: View, sources: impl IntoIterator<Item = Operand>) -> Reg {
        let result = self.machine.fresh(view);
        self.push(Inst::new(code, Role::Pure, [Operand::Def(result)].into_iter().chain(sources)));
        result
    }

    /// Adds an instruction that reads and overwrites its first operand.
    fn update(&mut self, code: Code, old: Reg, sources: impl IntoIterator<Item = Operand>) -> Reg {
        let new = self.machine.fresh(old.view);
        let first = Operand::Update { new, old: old.vreg };
        self.push(Inst::new(code, Role::Pure, [first].into_iter().chain(sources)));
        new
    }

    fn effect(&mut self, code: Code, operands: impl IntoIterator<Item = Operand>) {
        self.push(Inst::new(code, Role::Effect, operands));
    }

    /// Adds an instruction that sets the flags for the very next one.
    fn flags(&mut self, code: Code, operands: impl IntoIterator<Item = Operand>) {
        self.push(Inst::new(code, Role::Flags, operands));
    }
}
