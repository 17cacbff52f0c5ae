//! Modules: the functions, variables and kernels of a translation unit or a linked program.

use bitflags::bitflags;
use cranelift_entity::{PrimaryMap, entity_impl};
use strum::{EnumString, IntoStaticStr};

use crate::{DEFAULT_SUB_GROUP_SIZE, Function, Linkage, Space};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "f");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub kernels: Vec<KernelInfo>,
    /// The names of source files, for [`Pos::file`](crate::Pos::file).
    pub files: Vec<String>,
}

/// A variable in global, constant or local memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub space: Space,
    pub size: u64,
    pub align: u32,
    /// The first bytes of the initial value. The rest are zero.
    pub init: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// An address within an initial value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    pub offset: u64,
    pub target: GlobalId,
    pub addend: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KernelInfo {
    pub name: String,
    /// A function without parameters, which reads the argument block and does one item's work.
    pub entry: FuncId,
    pub args: Vec<ArgInfo>,
    pub arg_block_bytes: u32,
    pub required_local_size: Option<[usize; 3]>,
    /// One of [`SUB_GROUP_SIZES`](crate::SUB_GROUP_SIZES).
    pub required_sub_group_size: Option<u32>,
    /// How many sub-groups a work-group must have.
    pub required_sub_groups: Option<u32>,
    /// Whether the local size must divide the global size.
    pub uniform_groups: bool,
    /// Whether the kernel runs with results that would be denormal flushed to zero.
    pub flushes_denormals: bool,
    /// The text for `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
}

impl KernelInfo {
    /// The work-items in each sub-group but a group's last.
    pub fn sub_group_size(&self) -> usize {
        self.required_sub_group_size.unwrap_or(DEFAULT_SUB_GROUP_SIZE) as usize
    }

    /// The local size that the kernel's requirements give a launch that states none.
    pub fn implied_local_size(&self) -> Option<[usize; 3]> {
        let row = |count| [count as usize * self.sub_group_size(), 1, 1];
        self.required_local_size.or(self.required_sub_groups.map(row))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArgInfo {
    pub name: String,
    /// The text for `CL_KERNEL_ARG_TYPE_NAME`.
    pub type_name: String,
    pub qualifiers: TypeQualifiers,
    pub kind: ArgKind,
    /// Where the argument starts in the argument block. A multiple of 8.
    pub offset: u32,
}

/// What an argument is, and so what the argument block holds for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgKind {
    /// The bytes that the host gave.
    Value { size: u32 },
    /// A pointer to global or constant memory: its address, then the size of the allocation that
    /// it points into (`u64::MAX` if unknown), as `u64`s.
    Buffer(Space),
    /// A pointer to local memory: its size as a `u64`. In the kernel, [`Op::Arg`](crate::Op::Arg)
    /// at this offset gives the memory's address.
    Local,
    /// An image descriptor, whose first field is the address of the pixels. In the kernel, an
    /// image is the address of its descriptor.
    Image(ImageType, Access),
    /// A `u32` of OpenCL C's `CLK_` sampler bits.
    Sampler,
}

impl ArgKind {
    /// The bytes that the argument takes in the argument block.
    pub const fn block_bytes(self) -> u32 {
        match self {
            Self::Value { size } => size.next_multiple_of(8),
            Self::Buffer(_) => 16,
            Self::Local | Self::Sampler => 8,
            Self::Image(..) => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub dim: ImageDim,
    pub array: bool,
    pub depth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ImageDim {
    One,
    Buffer,
    Two,
    Three,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

bitflags! {
    /// The answer to `CL_KERNEL_ARG_TYPE_QUALIFIER`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeQualifiers: u8 {
        const CONST = 1;
        const RESTRICT = 2;
        const VOLATILE = 4;
    }
}
