//! The text form of the IR, which `Display` writes and `FromStr` reads.
//!
//! ```text
//! global g0 "table" constant size 8 align 4 bytes "0100000002"
//!
//! function f0 "scale" export -> f32 {
//!     slot s0 size 16 align 4
//! b0(v0: i64, v1: i32):
//!     v2: i32 = add nsw v1, 1
//!     v3: bool = lts v2, 5
//!     v4: f32 = load global v0+16
//!     store global v0, 7:i32
//!     branch v3, b1(v4), b1(0.5)
//! b1(v5: f32): cold
//!     return v5
//! }
//! ```
//!
//! An instruction takes one line, and `//` starts a comment. Constants stand where they are used:
//! `7`, `0.5`, `true`, `undef`, `[0 1 2 3]`, or the bits in hexadecimal. A constant carries its
//! type, as in `7:i32x4`, unless the instruction implies it. The mask of an access follows `if`,
//! unless all its lanes are true. `{:#}` also writes source positions, as `@line:column`.
//!
//! Values and blocks keep their numbers in both directions.

mod lexer;
mod parse_function;
mod parse_module;
mod print;

pub use lexer::ParseError;
pub use print::InstText;

use crate::{Flags, Linkage, Op, Type, TypeQualifiers};

/// The operations that have no immediate.
const PLAIN_OPS: [(&str, Op); 14] = [
    ("fma", Op::Fma),
    ("select", Op::Select),
    ("ptr_add", Op::PtrAdd),
    ("ptr_near", Op::PtrNear),
    ("arg_block", Op::ArgBlock),
    ("fence", Op::Fence),
    ("barrier", Op::Barrier),
    ("printf", Op::Printf),
    ("call_host", Op::CallHost),
    ("clock", Op::Clock),
    ("splat", Op::Splat),
    ("permute", Op::Permute),
    ("mask_bits", Op::MaskBits),
    ("any_lane", Op::AnyLane),
];

const FLAGS: [(&str, Flags); 3] =
    [("nsw", Flags::NO_SIGNED_WRAP), ("nuw", Flags::NO_UNSIGNED_WRAP), ("relaxed", Flags::RELAXED)];

const LINKAGES: [(&str, Linkage); 3] =
    [("export", Linkage::Export), ("weak", Linkage::Weak), ("import", Linkage::Import)];

const QUALIFIERS: [(&str, TypeQualifiers); 3] = [
    ("const", TypeQualifiers::CONST),
    ("restrict", TypeQualifiers::RESTRICT),
    ("volatile", TypeQualifiers::VOLATILE),
];

/// The type that a constant has as operand `index`, unless it says otherwise. `first` is the type
/// of the first operand, if that comes earlier.
fn implied_type(op: Op, result: Type, index: usize, first: Option<Type>) -> Option<Type> {
    match (op, index) {
        (Op::Select, 0) => Some(result.mask()),
        (Op::PtrNear, 1) => Some(Type::I32),
        (Op::Load(_) | Op::Store(_) | Op::Gather(_) | Op::Scatter(_) | Op::Atomic(..), 0)
        | (Op::Printf | Op::CallHost | Op::PtrNear | Op::LoadPieces(_) | Op::Prefetch { .. }, _) => {
            Some(Type::PTR)
        }
        (Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Select | Op::PtrAdd | Op::Atomic(..), _) => {
            Some(result)
        }
        (Op::Parts(..), _) => Some(result),
        (Op::Splat, _) => Some(result.lane()),
        (Op::Compare(_) | Op::Shuffle(_), _) => first,
        _ => None,
    }
}
