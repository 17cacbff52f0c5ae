//! What the parser learns about a declaration before the checker sees it.

use gantry_cpp::{Loc, Symbol};
use gantry_ir::Unroll;

use crate::types::Type;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Static,
    Extern,
}

#[derive(Clone, Copy)]
pub enum VectorSize {
    Lanes(u64),
    Bytes(u64),
}

/// Attributes, and the specifiers that are no part of a type.
#[derive(Clone, Default)]
pub struct Attributes {
    pub storage: Storage,
    pub is_kernel: bool,
    pub is_inline: bool,
    pub aligned: Option<u32>,
    pub packed: bool,
    pub overloadable: bool,
    pub weak: bool,
    pub vector: Option<VectorSize>,
    pub unroll: Option<Unroll>,
    pub required_local_size: Option<[usize; 3]>,
    pub required_sub_group_size: Option<u32>,
    /// The attributes that `CL_KERNEL_ATTRIBUTES` reports, as written.
    pub kernel_texts: Vec<String>,
}

pub struct Declaration {
    pub name: Option<Symbol>,
    pub loc: Loc,
    /// For a function, the type of its result.
    pub ty: Type,
    pub attributes: Attributes,
    /// Present for a function.
    pub params: Option<Vec<Parameter>>,
    /// Whether an error left the type unknown.
    pub is_poisoned: bool,
}

pub struct Parameter {
    pub name: Option<Symbol>,
    pub loc: Loc,
    pub ty: Type,
    /// How its specifiers named a type.
    pub alias: Option<Alias>,
    pub is_poisoned: bool,
}

/// A typedef or an enumeration's tag, and the type that it stands for.
#[derive(Clone, Copy)]
pub struct Alias {
    pub name: Symbol,
    pub is_enum: bool,
    pub ty: Type,
}
