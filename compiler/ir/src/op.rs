//! The operations. Each has one result for every input, on every target, and none traps.

use strum::{EnumString, IntoStaticStr};

use crate::{FuncId, GlobalId, LaneList, Scalar, Slot, Space, SubGroupOp};

/// What an instruction does. Operands are listed in brackets.
///
/// Arithmetic works lane by lane, on operands with as many lanes as the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The same bits in every lane, zero-extended. Constants are interned and in no block.
    Const(u64),
    /// A constant packet whose lanes differ.
    Lanes(LaneList),
    /// A constant that each use may take to be any value. Branching on it is harmless.
    Undef,
    /// A parameter of a block.
    Param,

    /// `[x]`
    Unary(Unary),
    /// `[x, y]`, both of the result's type.
    Binary(Binary),
    /// `[x, y]`, giving a condition.
    Compare(Compare),
    /// `[x]`, giving the instruction's type.
    Cast(Cast),
    /// `[x, y, z]`: `x * y + z`, rounded once.
    Fma,
    /// `[condition, if_true, if_false]`
    Select,

    /// `[x, y]`, packets of `i32`: the operation on each 8- or 16-bit part of a lane. Only the wide
    /// lowering has it.
    Parts(PartOp, Scalar),

    /// `[address, bytes: i64]`: an address in the same object.
    PtrAdd,
    /// `[address, bytes: i32]`: as `PtrAdd` of the sign-extended offset. Only accesses use the
    /// result, and their object lies within [`Op::NEAR_BYTES`] of `address`. So a constant of up
    /// to [`Op::NEAR_SLACK_BYTES`] may move between the 32-bit offset and [`Mem::offset`].
    PtrNear,
    /// The address of a private variable.
    SlotAddr(Slot),
    /// The address of a program-scope or local variable.
    GlobalAddr(GlobalId),
    /// The address of the launch's argument block, which is constant memory.
    ArgBlock,
    /// The scalar at this offset in the argument block.
    Arg(u32),
    /// A fact about the work-item or the launch, as an `i64`.
    Query(Query),

    /// `[address, mask]`: consecutive lanes from a scalar address. A lane whose mask is false
    /// touches no memory and gives zero. In item code, masks are the constant true.
    Load(Mem),
    /// `[address, value, mask]`
    Store(Mem),
    /// `[address, offsets, mask]`: each lane from the scalar address plus its own signed `i32`
    /// or `i64` byte offset. A lane whose mask is false touches no memory and gives zero.
    Gather(Mem),
    /// `[address, offsets, value, mask]`. Where lanes collide, the highest wins.
    Scatter(Mem),
    /// `[addresses...]`: a packet of 32- or 64-bit lanes, in as many equal pieces as there are
    /// addresses, each loaded from its own. A piece has at least 8 bytes. There is no mask.
    LoadPieces(Mem),
    /// `[address]`: asks for the cache line at this offset from any address. It changes nothing.
    Prefetch { offset: i32, writes: bool },
    /// `[address, operands...]`: sequentially consistent, on a scalar of 32 or 64 bits. Gives the
    /// value that the memory held.
    Atomic(AtomicOp, Space),
    /// Orders this thread's accesses as other threads see them.
    Fence,
    /// Waits for the rest of the work-group.
    Barrier,
    /// Runs for the active work-items of a sub-group together.
    SubGroup(SubGroupOp),

    /// `[arguments...]`
    Call(FuncId),
    /// `[format, arguments]`, giving an `i32`. `arguments` addresses what the call passed: for each
    /// argument a `u32` lane size in bytes and a `u32` lane count, then each lane in 8 bytes of
    /// its own (integers zero-extended, floats as doubles); and last a `u64` zero.
    Printf,
    /// `[function, a, b, c]`: calls an `extern "C" fn(u64, u64, u64) -> u64`.
    CallHost,
    /// What [`eval::clock`](crate::eval::clock) gives now, as an `i64`.
    Clock,
    /// `[passes, details...]`: ends the whole launch unless the condition holds, and tells the host
    /// this number and the details, which are integers. No access may move above it.
    Check(u32),

    /// `[scalar]`, in every lane.
    Splat,
    /// `[packet]`: one lane, as a scalar.
    Extract(u8),
    /// `[a, b]`: lane `i` of the result is lane `list[i]` of `a` followed by `b`, or anything
    /// where the entry is [`Op::ANY_LANE`]. Conditions can be shuffled too.
    Shuffle(LaneList),
    /// `[packet, indices: i32]`: each lane picks a lane of `packet`, modulo the lane count.
    Permute,
    /// `[conditions]`: an `i32` whose bit `i` is lane `i`.
    MaskBits,
    /// `[conditions]`: whether any lane is true, as a scalar.
    AnyLane,
}

impl Op {
    /// The furthest that [`Op::PtrNear`] reaches.
    pub const NEAR_BYTES: u64 = (1 << 31) - (1 << 28);
    /// The largest constant that may be moved out of a [`Op::PtrNear`] offset.
    pub const NEAR_SLACK_BYTES: i64 = 1 << 26;
    /// In a shuffle's list, a lane whose value does not matter.
    pub const ANY_LANE: u64 = u64::MAX;

    /// Whether this is a constant, which stands in no block.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Const(_) | Self::Lanes(_) | Self::Undef)
    }

    /// Whether the instruction must run even if its result is unused.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load(mem) | Self::Gather(mem) => mem.volatile,
            Self::Store(_) | Self::Scatter(_) | Self::Atomic(..) | Self::Prefetch { .. } => true,
            Self::Fence | Self::Barrier | Self::Call(_) | Self::Printf | Self::CallHost => true,
            Self::SubGroup(op) => {
                matches!(op, SubGroupOp::Barrier | SubGroupOp::Muster | SubGroupOp::Yield)
            }
            Self::Clock | Self::Check(_) => true,
            _ => false,
        }
    }

    /// Whether it computes each lane of a number or a condition from that lane of its operands.
    pub fn is_lanewise(self) -> bool {
        use Op::{Binary, Cast, Compare, Fma, Select, Unary};
        matches!(self, Unary(_) | Binary(_) | Compare(_) | Cast(_) | Fma | Select)
    }

    /// Whether the result depends on the operands alone, so it may be computed anywhere.
    pub fn is_pure(self) -> bool {
        !self.has_effect()
            && !matches!(self, Self::Load(_) | Self::Gather(_) | Self::LoadPieces(_) | Self::Param)
            && !self.is_sub_group()
    }

    /// Whether it matters which work-items run the instruction together.
    pub fn is_sub_group(self) -> bool {
        matches!(self, Self::SubGroup(_))
    }

    /// The details of a load, store, gather or scatter.
    pub fn mem(self) -> Option<Mem> {
        match self {
            Self::Load(mem) | Self::Store(mem) | Self::Gather(mem) | Self::Scatter(mem) => {
                Some(mem)
            }
            _ => None,
        }
    }

    /// The details of a load, store, gather or scatter, to change them.
    pub fn mem_mut(&mut self) -> Option<&mut Mem> {
        match self {
            Self::Load(mem) | Self::Store(mem) | Self::Gather(mem) | Self::Scatter(mem) => {
                Some(mem)
            }
            _ => None,
        }
    }
}

/// The details of an access. No access needs alignment to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mem {
    /// Bytes added to the address operand.
    pub offset: i32,
    pub space: Space,
    /// Whether the source promises that each lane is aligned to its own size.
    pub aligned: bool,
    pub volatile: bool,
    /// Whether a store of a packet may bypass the caches. It has no mask, its address is a
    /// multiple of the packet's size, and other threads see it only after an [`Op::Fence`].
    pub streaming: bool,
}

impl Mem {
    /// An ordinary, aligned access.
    pub const fn new(space: Space) -> Self {
        Self { offset: 0, space, aligned: true, volatile: false, streaming: false }
    }

    pub const fn at(self, offset: i32) -> Self {
        Self { offset, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Unary {
    /// Wraps for the most negative integer.
    Abs,
    /// Leading zeros; the width for zero.
    Clz,
    /// Trailing zeros; the width for zero.
    Ctz,
    Popcount,
    FNeg,
    FAbs,
    FSqrt,
    FFloor,
    FCeil,
    FTrunc,
    /// To the nearest integer, ties to even.
    FRint,
}

/// Integers wrap. `And`, `Or` and `Xor` also take conditions. Floats round to nearest, ties to
/// even, and keep denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    MulHiS,
    MulHiU,
    /// The sum of the products of the four bytes of two `i32`s. The letters say whether the bytes
    /// of each are unsigned or signed.
    DotUU,
    DotSS,
    DotUS,
    /// All four divisions take a zero divisor to be 1. `MIN / -1` is `MIN`, remainder 0.
    DivS,
    DivU,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    /// Shifts and rotations take their count modulo the width.
    Shl,
    ShrS,
    ShrU,
    Rotl,
    MinS,
    MinU,
    MaxS,
    MaxU,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// `x < y ? x : y`
    FMin,
    /// `x > y ? x : y`
    FMax,
}

impl Binary {
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Mul | MulHiS | MulHiU | And | Or | Xor | MinS | MinU | MaxS | MaxU | FAdd | FMul
        )
    }
}

/// As the [`Binary`] or [`Compare`] of the same name. A comparison gives all ones or all zeros.
/// Products are only of 16-bit parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PartOp {
    Add,
    Sub,
    Mul,
    MulHiU,
    MinS,
    MinU,
    MaxS,
    MaxU,
    Eq,
    LtS,
}

/// For "greater", swap the operands. With a NaN operand only `FNe` and `FUnordered` hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Compare {
    Eq,
    Ne,
    LtS,
    LeS,
    LtU,
    LeU,
    FEq,
    FNe,
    FLt,
    FLe,
    FUnordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Cast {
    /// To a wider integer. A true condition gives -1.
    Sext,
    /// To a wider integer. A true condition gives 1.
    Zext,
    /// To a narrower integer, never to a condition.
    Trunc,
    /// Between an integer and a float of one size.
    Bitcast,
    /// From `i32` or `i64`, rounding to nearest.
    SToF,
    UToF,
    /// To `i32` or `i64`, towards zero. NaN, or a result that does not fit, gives `MIN`.
    FToS,
    /// To `i32` or `i64`, towards zero. NaN, or a result that does not fit, gives all ones.
    FToU,
    /// Between `f32` and `f64`, rounding to nearest.
    FConvert,
    /// From the bits of a `half` in an `i16` to `f32`.
    FromHalf,
    /// From `f32` to the bits of a `half` in an `i16`, rounding to nearest.
    ToHalf,
}

/// Each takes one operand after the address, but for `Load` and `CompareExchange`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOp {
    /// `[address]`
    Load,
    Exchange,
    /// `[address, expected, desired]`, on integers.
    CompareExchange,
    Add,
    And,
    Or,
    Xor,
    MinS,
    MinU,
    MaxS,
    MaxU,
    FAdd,
}

impl AtomicOp {
    /// The operation that gives the new value from the old one and the operand, if there is one.
    pub fn arithmetic(self) -> Option<Binary> {
        Some(match self {
            Self::Load | Self::Exchange | Self::CompareExchange => return None,
            Self::Add => Binary::Add,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
            Self::MinS => Binary::MinS,
            Self::MinU => Binary::MinU,
            Self::MaxS => Binary::MaxS,
            Self::MaxU => Binary::MaxU,
            Self::FAdd => Binary::FAdd,
        })
    }
}

/// Where there is a field, it is the dimension, 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Query {
    WorkDim,
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalOffset(u8),
    GlobalSize(u8),
    /// The size of this group, which is smaller at the far edge of a non-uniform launch.
    LocalSize(u8),
    EnqueuedLocalSize(u8),
    NumGroups(u8),
    /// The size of every sub-group but a group's last. It is a constant of the kernel.
    SubGroupSize,
    /// Local memory is `LocalStart..PrivateStart`, and private memory `PrivateStart..PrivateEnd`.
    LocalStart,
    PrivateStart,
    PrivateEnd,
}

impl Query {
    pub fn dimension_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::GlobalId(dimension)
            | Self::LocalId(dimension)
            | Self::GroupId(dimension)
            | Self::GlobalOffset(dimension)
            | Self::GlobalSize(dimension)
            | Self::LocalSize(dimension)
            | Self::EnqueuedLocalSize(dimension)
            | Self::NumGroups(dimension) => Some(dimension),
            _ => None,
        }
    }
}
