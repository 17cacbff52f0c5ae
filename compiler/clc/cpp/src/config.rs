//! What the build options ask of the front end.

use std::path::PathBuf;

/// A version of OpenCL C, as `-cl-std` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    V1_0 = 100,
    V1_1 = 110,
    #[default]
    V1_2 = 120,
    V2_0 = 200,
    V3_0 = 300,
    V3_1 = 310,
}

impl Version {
    pub const ALL: [Self; 6] =
        [Self::V1_0, Self::V1_1, Self::V1_2, Self::V2_0, Self::V3_0, Self::V3_1];
    pub const LATEST: Self = Self::V3_1;
}

/// A `-D` or `-U` option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// The text after `-D`: `NAME`, `NAME=BODY` or `NAME(x)=BODY`.
    Define(Vec<u8>),
    Undefine(Vec<u8>),
}

/// A header that `#include` finds without the file system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmbeddedHeader {
    pub name: Vec<u8>,
    pub text: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    #[default]
    Shown,
    /// `-w`
    Hidden,
    /// `-Werror`
    Errors,
}

/// The default is what an empty option string means to `clCompileProgram`.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub version: Version,
    /// In the order given.
    pub macros: Vec<MacroOption>,
    pub include_dirs: Vec<PathBuf>,
    pub headers: Vec<EmbeddedHeader>,
    pub warnings: Warnings,
    /// `-cl-fast-relaxed-math`, which also sets the next two.
    pub fast_relaxed_math: bool,
    /// `-cl-unsafe-math-optimizations`
    pub unsafe_math: bool,
    /// `-cl-finite-math-only`
    pub finite_math: bool,
    /// `-cl-single-precision-constant`
    pub single_precision_constant: bool,
    /// `-cl-uniform-work-group-size`. Versions before 2.0 imply it.
    pub uniform_groups: bool,
    /// `-cl-denorms-are-zero`
    pub flushes_denormals: bool,
    /// Nothing will be linked with this unit, as in `clBuildProgram`. Only what kernels reach is
    /// lowered.
    pub whole_program: bool,
}
