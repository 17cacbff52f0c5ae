//! Gantry's intermediate representation: one SSA form, from the front ends to the back ends.
//!
//! The same data structures hold code at three levels:
//!
//! * **Item code** describes one work-item. Every value is a scalar: a front end turns a `float4`
//!   into four values, because the vectoriser fills registers across work-items.
//! * **Packet code** describes a run of work-groups. A value is a scalar or a *packet*, which has
//!   a lane for each of several work-items. Calls, slots, barriers and queries are gone.
//! * **Legal code** is packet code in which each value fits one register of a target.
//!
//! An address is an `i64`. Provenance flows through the first operand of [`Op::PtrAdd`].

#![forbid(unsafe_code)]

pub mod cfg;
pub mod dominators;
pub mod eval;
pub mod interpret;
pub mod link;
pub mod loops;
pub mod ssa;

mod builder;
mod function;
mod module;
mod op;
mod sequences;
mod sub_group;
mod target;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use function::{
    Args, Block, BlockData, Edge, Flags, Function, Inst, LaneList, Linkage, Pos, Slot, SlotData,
    Terminator, Unroll, Value,
};
pub use module::{
    Access, ArgInfo, ArgKind, FuncId, Global, GlobalId, ImageDim, ImageType, KernelInfo, Module,
    Relocation, TypeQualifiers,
};
pub use op::{AtomicOp, Binary, Cast, Compare, Mem, Op, PartOp, Query, Unary};
pub use sequences::SwitchCase;
pub use sub_group::{DEFAULT_SUB_GROUP_SIZE, SUB_GROUP_SIZES, SubGroupOp};
pub use target::Target;
pub use text::{InstText, ParseError};
pub use types::{Scalar, Space, Type};
pub use verify::{VerifyError, verify, verify_module};
