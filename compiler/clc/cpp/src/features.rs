//! What the device offers. The same rows define macros in programs and answer device queries.

/// An extension or an optional feature of OpenCL C 3.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capability {
    pub name: &'static str,
    /// Major, minor and patch.
    pub version: (u32, u32, u32),
}

const fn extension(name: &'static str) -> Capability {
    Capability { name, version: (1, 0, 0) }
}

const fn feature(name: &'static str) -> Capability {
    Capability { name, version: (3, 0, 0) }
}

/// The extensions that concern the language. Each is a macro in every version.
pub const EXTENSIONS: &[Capability] = &[
    extension("cl_khr_byte_addressable_store"),
    extension("cl_khr_fp16"),
    extension("cl_khr_fp64"),
    extension("cl_khr_extended_async_copies"),
    extension("cl_khr_extended_bit_ops"),
    extension("cl_khr_initialize_memory"),
    Capability { name: "cl_khr_integer_dot_product", version: (2, 0, 0) },
    extension("cl_khr_kernel_clock"),
    extension("cl_khr_global_int32_base_atomics"),
    extension("cl_khr_global_int32_extended_atomics"),
    extension("cl_khr_local_int32_base_atomics"),
    extension("cl_khr_local_int32_extended_atomics"),
    extension("cl_khr_int64_base_atomics"),
    extension("cl_khr_int64_extended_atomics"),
    extension("cl_ext_float_atomics"),
    extension("cl_khr_subgroups"),
    extension("cl_khr_subgroup_extended_types"),
    extension("cl_khr_subgroup_non_uniform_vote"),
    extension("cl_khr_subgroup_ballot"),
    extension("cl_khr_subgroup_non_uniform_arithmetic"),
    extension("cl_khr_subgroup_shuffle"),
    extension("cl_khr_subgroup_shuffle_relative"),
    extension("cl_khr_subgroup_clustered_reduce"),
    extension("cl_khr_subgroup_rotate"),
    extension("cl_intel_required_subgroup_size"),
    extension("cl_khr_3d_image_writes"),
    extension("cl_khr_depth_images"),
    extension("cl_khr_image2d_from_buffer"),
    extension("cl_khr_srgb_image_writes"),
];

/// The answer to `CL_DEVICE_OPENCL_C_FEATURES`. Each is a macro from OpenCL C 2.0 on.
pub const FEATURES: &[Capability] = &[
    feature("__opencl_c_int64"),
    feature("__opencl_c_fp64"),
    feature("__opencl_c_atomic_order_acq_rel"),
    feature("__opencl_c_atomic_order_seq_cst"),
    feature("__opencl_c_atomic_scope_device"),
    feature("__opencl_c_atomic_scope_all_devices"),
    feature("__opencl_c_generic_address_space"),
    feature("__opencl_c_program_scope_global_variables"),
    feature("__opencl_c_subgroups"),
    feature("__opencl_c_work_group_collective_functions"),
    feature("__opencl_c_integer_dot_product_input_4x8bit"),
    feature("__opencl_c_integer_dot_product_input_4x8bit_packed"),
    feature("__opencl_c_kernel_clock_scope_device"),
    feature("__opencl_c_kernel_clock_scope_work_group"),
    feature("__opencl_c_kernel_clock_scope_sub_group"),
    feature("__opencl_c_ext_fp32_global_atomic_add"),
    feature("__opencl_c_ext_fp32_local_atomic_add"),
    feature("__opencl_c_ext_fp32_global_atomic_min_max"),
    feature("__opencl_c_ext_fp32_local_atomic_min_max"),
    feature("__opencl_c_ext_fp64_global_atomic_add"),
    feature("__opencl_c_ext_fp64_local_atomic_add"),
    feature("__opencl_c_ext_fp64_global_atomic_min_max"),
    feature("__opencl_c_ext_fp64_local_atomic_min_max"),
    feature("__opencl_c_images"),
    feature("__opencl_c_read_write_images"),
    feature("__opencl_c_3d_image_writes"),
];

/// Whether a row of [`EXTENSIONS`] or [`FEATURES`] has this name.
pub fn supports(name: &str) -> bool {
    EXTENSIONS.iter().chain(FEATURES).any(|capability| capability.name == name)
}

/// What `__has_builtin` admits to.
pub(crate) const COMPILER_BUILTINS: &[&str] = &[
    "__builtin_assume",
    "__builtin_astype",
    "__builtin_clz",
    "__builtin_clzl",
    "__builtin_constant_p",
    "__builtin_ctz",
    "__builtin_ctzl",
    "__builtin_expect",
    "__builtin_huge_val",
    "__builtin_huge_valf",
    "__builtin_inf",
    "__builtin_inff",
    "__builtin_nan",
    "__builtin_nanf",
    "__builtin_offsetof",
    "__builtin_popcount",
    "__builtin_popcountl",
    "__builtin_types_compatible_p",
    "__builtin_unreachable",
];

/// What `__has_attribute` admits to.
pub(crate) const ATTRIBUTES: &[&str] = &[
    "aligned",
    "always_inline",
    "ext_vector_type",
    "intel_reqd_sub_group_size",
    "noinline",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "vector_size",
    "weak",
    "work_group_size_hint",
];

/// What `__has_feature` and `__has_extension` admit to.
pub(crate) const C_FEATURES: &[&str] = &[
    "attribute_ext_vector_type",
    "attribute_overloadable",
    "c_alignas",
    "c_alignof",
    "c_generic_selections",
    "c_static_assert",
];
