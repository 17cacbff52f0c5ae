//! The suites of the CTS, with the arguments that a conformance run on a CPU device gives them.

pub struct Suite {
    pub name: &'static str,
    /// Relative to the build's `test_conformance` folder.
    pub program: &'static str,
    pub arguments: &'static [&'static str],
    /// Added in a quick run. They come last, where `c11_atomics` looks for its options.
    pub quick_arguments: &'static [&'static str],
    /// Picks the tests that a quick run keeps.
    pub is_quick: fn(&str) -> bool,
    /// Multiplies the time limit.
    pub patience: u32,
}

const fn suite(name: &'static str, program: &'static str) -> Suite {
    Suite { name, program, arguments: &[], quick_arguments: &[], is_quick: |_| true, patience: 1 }
}

const fn variant(
    name: &'static str,
    program: &'static str,
    arguments: &'static [&'static str],
) -> Suite {
    Suite { arguments, ..suite(name, program) }
}

/// A variant on the largest images, which a quick run leaves out.
const fn largest(
    name: &'static str,
    program: &'static str,
    arguments: &'static [&'static str],
) -> Suite {
    Suite { is_quick: |_| false, ..variant(name, program, arguments) }
}

const fn allocations(name: &'static str, arguments: &'static [&'static str]) -> Suite {
    Suite { quick_arguments: &["10%"], ..variant(name, "allocations/test_allocations", arguments) }
}

/// The exhaustive operator tests each have a twin whose name starts with `quick_`.
fn is_quick_integer_test(test: &str) -> bool {
    let exhaustive =
        ["_compare", "_logic", "_math", "_shift"].iter().any(|end| test.ends_with(end));
    test.starts_with("quick_") || !exhaustive
}

const INFO: &str = "images/clGetInfo/test_cl_get_info";
const METHODS: &str = "images/kernel_image_methods/test_kernel_image_methods";
const STREAMS: &str = "images/kernel_read_write/test_image_streams";
const COPY: &str = "images/clCopyImage/test_cl_copy_images";
const READ_WRITE: &str = "images/clReadWriteImage/test_cl_read_write_images";
const FILL: &str = "images/clFillImage/test_cl_fill_images";
const SAMPLERLESS: &str = "images/samplerlessReads/test_samplerless_reads";

pub const SUITES: &[Suite] = &[
    suite("computeinfo", "computeinfo/test_computeinfo"),
    suite("api", "api/test_api"),
    suite("basic", "basic/test_basic"),
    suite("compiler", "compiler/test_compiler"),
    suite("buffers", "buffers/test_buffers"),
    suite("events", "events/test_events"),
    suite("profiling", "profiling/test_profiling"),
    suite("mem_host_flags", "mem_host_flags/test_mem_host_flags"),
    suite("multiple_device_context", "multiple_device_context/test_multiples"),
    suite("device_partition", "device_partition/test_device_partition"),
    suite("device_timer", "device_timer/test_device_timer"),
    allocations("allocations/single", &["single"]),
    allocations("allocations/multiple", &["multiple"]),
    suite("SVM", "SVM/test_svm"),
    // This program takes its first argument for its own name, and would then run every test.
    variant(
        "non_uniform_work_group",
        "non_uniform_work_group/test_non_uniform_work_group",
        &["test"],
    ),
    Suite {
        is_quick: |test| test.starts_with("quick_"),
        ..suite("thread_dimensions", "thread_dimensions/test_thread_dimensions")
    },
    suite("vectors", "vectors/test_vectors"),
    suite("printf", "printf/test_printf"),
    suite("atomics", "atomics/test_atomics"),
    Suite {
        quick_arguments: &["-internalIterations", "20"],
        ..suite("c11_atomics", "c11_atomics/test_c11_atomics")
    },
    suite("commonfns", "commonfns/test_commonfns"),
    suite("geometrics", "geometrics/test_geometrics"),
    suite("relationals", "relationals/test_relationals"),
    suite("select", "select/test_select"),
    suite("contractions", "contractions/test_contractions"),
    suite("half", "half/test_half"),
    Suite {
        is_quick: is_quick_integer_test,
        ..suite("integer_ops", "integer_ops/test_integer_ops")
    },
    // One test covers every pair of types.
    Suite { patience: 20, ..suite("conversions", "conversions/test_conversions") },
    suite("math_brute_force", "math_brute_force/test_bruteforce"),
    suite("generic_address_space", "generic_address_space/test_generic_address_space"),
    suite("workgroups", "workgroups/test_workgroups"),
    suite("subgroups", "subgroups/test_subgroups"),
    suite("spirv_new", "spirv_new/test_spirv_new"),
    suite("kernel_clock", "extensions/cl_khr_kernel_clock/test_cl_khr_kernel_clock"),
    suite("pipes", "pipes/test_pipes"),
    suite("device_execution", "device_execution/test_device_execution"),
    suite("images/info", INFO),
    variant("images/info_small", INFO, &["small_images"]),
    suite("images/methods", METHODS),
    variant("images/methods_small", METHODS, &["small_images"]),
    variant("images/nearest", STREAMS, &["CL_FILTER_NEAREST"]),
    variant("images/nearest_pitch", STREAMS, &["use_pitches", "CL_FILTER_NEAREST"]),
    variant("images/nearest_small", STREAMS, &["small_images", "CL_FILTER_NEAREST"]),
    largest("images/nearest_max", STREAMS, &["max_images", "CL_FILTER_NEAREST"]),
    variant("images/linear", STREAMS, &["CL_FILTER_LINEAR"]),
    variant("images/linear_pitch", STREAMS, &["use_pitches", "CL_FILTER_LINEAR"]),
    variant("images/linear_small", STREAMS, &["small_images", "CL_FILTER_LINEAR"]),
    largest("images/linear_max", STREAMS, &["max_images", "CL_FILTER_LINEAR"]),
    suite("images/copy", COPY),
    variant("images/copy_small", COPY, &["small_images"]),
    largest("images/copy_max", COPY, &["max_images"]),
    suite("images/read_write", READ_WRITE),
    variant("images/read_write_pitch", READ_WRITE, &["use_pitches"]),
    variant("images/read_write_small", READ_WRITE, &["small_images"]),
    largest("images/read_write_max", READ_WRITE, &["max_images"]),
    suite("images/fill", FILL),
    variant("images/fill_pitch", FILL, &["use_pitches"]),
    variant("images/fill_small", FILL, &["small_images"]),
    largest("images/fill_max", FILL, &["max_images"]),
    suite("images/samplerless", SAMPLERLESS),
    variant("images/samplerless_pitch", SAMPLERLESS, &["use_pitches"]),
    variant("images/samplerless_small", SAMPLERLESS, &["small_images"]),
    largest("images/samplerless_max", SAMPLERLESS, &["max_images"]),
];
