//! x86 instructions on virtual registers, in SSA form.

use std::ops::Range;

use gantry_ir::Target;
use iced_x86::{Code, OpKind, Register};
use regalloc2::{PReg, RegClass, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub const GENERAL: RegClass = RegClass::Int;
pub const VECTOR: RegClass = RegClass::Float;
pub const MASK: RegClass = RegClass::Vector;

/// From k1 up, since k0 cannot be a write mask.
pub const MASK_REGISTERS: usize = 7;

/// The part of a register that an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Byte,
    Word,
    Dword,
    Qword,
    Xmm,
    Ymm,
    Zmm,
    Mask,
}

impl View {
    /// The whole of a vector register.
    pub fn vector(target: Target) -> Self {
        if target == Target::Avx512 { Self::Zmm } else { Self::Ymm }
    }

    pub fn class(self) -> RegClass {
        match self {
            Self::Byte | Self::Word | Self::Dword | Self::Qword => GENERAL,
            Self::Xmm | Self::Ymm | Self::Zmm => VECTOR,
            Self::Mask => MASK,
        }
    }

    pub fn register(self, preg: PReg) -> Register {
        let number = preg.hw_enc() as u32;
        let first = match self {
            // AH to BH stand between BL and SPL.
            Self::Byte if number >= 4 => Register::AH,
            Self::Byte => Register::AL,
            Self::Word => Register::AX,
            Self::Dword => Register::EAX,
            Self::Qword => Register::RAX,
            Self::Xmm => Register::XMM0,
            Self::Ymm => Register::YMM0,
            Self::Zmm => Register::ZMM0,
            Self::Mask => Register::K0,
        };
        first + number
    }
}

/// The allocator's name for a 64-bit general register.
pub const fn general(register: Register) -> PReg {
    PReg::new(register as usize - Register::RAX as usize, GENERAL)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    pub vreg: VReg,
    pub view: View,
}

impl Reg {
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Reg(VReg),
    /// The function's constants.
    Pool,
    /// A word of the frame that nothing reads.
    Sink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub index: Option<Reg>,
    pub scale: u8,
    pub offset: i32,
    /// Whether one lane is read and repeated.
    pub broadcast: bool,
}

impl Address {
    pub fn new(base: Base, offset: i32) -> Self {
        Self { base, index: None, scale: 1, offset, broadcast: false }
    }
}

/// An entry of the pool, as the value of a vector or mask register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub offset: i32,
    /// The instruction that loads it.
    pub load: Code,
    pub view: View,
    pub broadcast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Def(Reg),
    /// A result in the register that held `old`.
    Update {
        new: Reg,
        old: VReg,
    },
    Use(Reg),
    /// A use that may read the spill slot.
    Any(Reg),
    Memory(Address),
    Constant(Constant),
    Immediate(OpKind, i64),
    /// The first operand's register again, where its old contents do not matter.
    Again,
    /// A register that the allocator does not choose.
    Fixed(Register),
    /// An operand that the instruction implies, and that is not encoded.
    ImpliedUse(VReg, PReg),
    ImpliedDef(VReg, PReg),
    /// One end of a [`Role::Copy`].
    Copied(VReg, Access),
}

impl Operand {
    pub fn byte(value: u8) -> Self {
        Self::Immediate(OpKind::Immediate8, value.into())
    }
}

/// How an instruction treats a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Use,
    Any,
    PinnedUse(PReg),
    Def,
    /// Defined in a register or a spill slot.
    AnyDef,
    /// Defined in the register of the use that is visited next.
    TiedDef,
    PinnedDef(PReg),
}

impl Access {
    pub fn is_def(self) -> bool {
        matches!(self, Self::Def | Self::AnyDef | Self::TiedDef | Self::PinnedDef(_))
    }
}

/// Why an instruction is there, beyond its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Pure,
    Effect,
    /// An effect with a `lock` prefix.
    Locked,
    /// It sets the flags for what follows it.
    Flags,
    /// It overwrites every register that the ABI lets a callee overwrite.
    Call,
    /// It defines the function's parameters, and has no bytes.
    Entry,
    /// It is whichever move suits the places of its two operands.
    Copy,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub code: Code,
    pub role: Role,
    /// The write mask. Inactive lanes are zeroed, unless the first operand is updated or stored.
    pub mask: Option<VReg>,
    pub zeroing: bool,
    pub operands: SmallVec<[Operand; 4]>,
}

impl Inst {
    pub fn new(code: Code, role: Role, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self { code, role, mask: None, zeroing: false, operands: operands.into_iter().collect() }
    }

    pub fn load_constant(result: Reg, constant: Constant) -> Self {
        Self::new(constant.load, Role::Pure, [Operand::Def(result), Operand::Constant(constant)])
    }

    /// At least one end must be in a register.
    pub fn copy(to: (VReg, Access), from: (VReg, Access)) -> Self {
        Self::new(
            Code::INVALID,
            Role::Copy,
            [to, from].map(|(vreg, access)| Operand::Copied(vreg, access)),
        )
    }

    /// Visits each register in a fixed order, which is also that of the allocator's answers.
    pub fn visit(&mut self, mut visit: impl FnMut(&mut VReg, Access)) {
        for operand in &mut self.operands {
            match operand {
                Operand::Def(reg) => visit(&mut reg.vreg, Access::Def),
                Operand::Update { new, old } => {
                    visit(&mut new.vreg, Access::TiedDef);
                    visit(old, Access::Use);
                }
                Operand::Use(reg) => visit(&mut reg.vreg, Access::Use),
                Operand::Any(reg) => visit(&mut reg.vreg, Access::Any),
                Operand::Memory(address) => {
                    if let Base::Reg(base) = &mut address.base {
                        visit(base, Access::Use);
                    }
                    if let Some(index) = &mut address.index {
                        visit(&mut index.vreg, Access::Use);
                    }
                }
                Operand::Copied(vreg, access) => visit(vreg, *access),
                Operand::ImpliedUse(vreg, preg) => visit(vreg, Access::PinnedUse(*preg)),
                Operand::ImpliedDef(vreg, preg) => visit(vreg, Access::PinnedDef(*preg)),
                Operand::Constant(_)
                | Operand::Immediate(..)
                | Operand::Again
                | Operand::Fixed(_) => {}
            }
        }
        if let Some(mask) = &mut self.mask {
            visit(mask, Access::Use);
        }
    }
}

/// A test of the flags. Each stands beside its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
    Below,
    AboveOrEqual,
    BelowOrEqual,
    Above,
    Parity,
    NoParity,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        use Condition::*;
        [NotEqual, Equal, GreaterOrEqual, Less, Greater, LessOrEqual]
            .into_iter()
            .chain([AboveOrEqual, Below, Above, BelowOrEqual, NoParity, Parity])
            .nth(self as usize)
            .expect("an entry for each condition")
    }
}

/// How a block ends. Only a jump passes values, and a branch leads to blocks with no other way in.
#[derive(Clone, Debug, Default)]
pub enum Exit {
    #[default]
    Return,
    Jump(usize, Vec<VReg>),
    Branch(Condition, [usize; 2]),
}

impl Exit {
    pub fn successors(&self) -> &[usize] {
        match self {
            Self::Return => &[],
            Self::Jump(target, _) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
        }
    }

    pub fn passed(&self) -> &[VReg] {
        match self {
            Self::Jump(_, args) => args,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<VReg>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub cold: bool,
    /// The header of the innermost loop that holds it, or else the entry.
    pub loop_start: usize,
}

impl Block {
    /// Adds to a finished block, before the test that its branch reads.
    pub fn append(&mut self, inst: Inst) {
        let test = self.insts.iter().rev().take_while(|inst| inst.role == Role::Flags).count();
        self.insts.insert(self.insts.len() - test, inst);
    }
}

/// Constants, each aligned to its size.
#[derive(Default)]
pub struct Pool {
    pub bytes: Vec<u8>,
    offsets: FxHashMap<SmallVec<[u8; 64]>, i32>,
}

impl Pool {
    pub fn intern(&mut self, bytes: &[u8]) -> i32 {
        *self.offsets.entry(bytes.into()).or_insert_with(|| {
            let offset = self.bytes.len().next_multiple_of(bytes.len());
            self.bytes.resize(offset, 0);
            self.bytes.extend(bytes);
            offset as i32
        })
    }
}

pub struct Machine {
    pub target: Target,
    /// Each after its dominators, and the entry first.
    pub blocks: Vec<Block>,
    /// The blocks of each loop that holds no other, from its header.
    pub inner_loops: Vec<Range<usize>>,
    pub pool: Pool,
    pub vregs: usize,
}

impl Machine {
    pub fn fresh(&mut self, view: View) -> Reg {
        self.vregs += 1;
        Reg { vreg: VReg::new(self.vregs - 1, view.class()), view }
    }

    /// Removes the instructions that nothing needs.
    pub fn prune(&mut self) {
        let mut used = vec![false; self.vregs];
        for arg in self.blocks.iter().flat_map(|block| block.exit.passed()) {
            used[arg.vreg()] = true;
        }
        let mut needed = Vec::new();
        for block in self.blocks.iter_mut().rev() {
            let mut keep = true;
            for inst in block.insts.iter_mut().rev() {
                match inst.role {
                    Role::Flags => {}
                    Role::Pure => {
                        keep = false;
                        inst.visit(|vreg, access| keep |= access.is_def() && used[vreg.vreg()]);
                    }
                    _ => keep = true,
                }
                if keep {
                    inst.visit(|vreg, _| used[vreg.vreg()] = true);
                }
                needed.push(keep);
            }
            block.insts.retain(|_| needed.pop() == Some(true));
        }
    }
}
