//! Gantry's compiler: from OpenCL C and SPIR-V to work that threads can run.
//!
//! [`compile`] and [`link`] report every error and give a [`Program`], without generating code.
//! An [`Executable`] adds storage for the program's variables. Its [`Kernel`]s generate code when
//! they are launched.

mod float_mode;
mod kernel;
mod printf;
mod program;

pub use float_mode::DefaultFloatMode;
pub use gantry_clc::{Capability, EXTENSIONS, FEATURES, supports};
pub use gantry_ir::{
    Access, ArgInfo, ArgKind, ImageDim, ImageType, KernelInfo, SUB_GROUP_SIZES, Space, Target,
    TypeQualifiers,
};
pub use gantry_passes::InitializedMemory;
pub use gantry_spirv as spirv;
pub use kernel::*;
pub use program::*;
