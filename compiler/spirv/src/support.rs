//! What a module may ask for. The same lists answer device queries.

use std::ffi::CStr;
use std::ops::RangeInclusive;

use spirv::Capability::{self, *};

/// The versions 1.x that are read.
pub const MINOR_VERSIONS: RangeInclusive<u32> = 0..=6;

pub const INSTRUCTION_SETS: &[&CStr] = &[c"OpenCL.std"];

pub const EXTENSIONS: &[&CStr] = &[
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_shader_clock",
    c"SPV_KHR_subgroup_rotate",
];

pub const CAPABILITIES: &[Capability] = &[
    Addresses,
    AtomicFloat32AddEXT,
    AtomicFloat32MinMaxEXT,
    AtomicFloat64AddEXT,
    AtomicFloat64MinMaxEXT,
    BitInstructions,
    DotProduct,
    DotProductInput4x8Bit,
    DotProductInput4x8BitPacked,
    ExpectAssumeKHR,
    Float16,
    Float16Buffer,
    Float64,
    GenericPointer,
    GroupNonUniform,
    GroupNonUniformArithmetic,
    GroupNonUniformBallot,
    GroupNonUniformClustered,
    GroupNonUniformRotateKHR,
    GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative,
    GroupNonUniformVote,
    Groups,
    Image1D,
    ImageBasic,
    ImageBuffer,
    ImageReadWrite,
    Int8,
    Int16,
    Int64,
    Int64Atomics,
    Kernel,
    Linkage,
    LiteralSampler,
    Sampled1D,
    SampledBuffer,
    ShaderClockKHR,
    SubgroupDispatch,
    UniformDecoration,
    Vector16,
];

/// Whether an instruction set only carries information for debuggers.
pub fn is_debug_information(set: &str) -> bool {
    matches!(set, "DebugInfo" | "OpenCL.DebugInfo.100" | "SPIRV.debug")
        || set.starts_with("NonSemantic.")
}
