//! The cost of binaries and kernel objects, and how the time of a build grows with its source.

use anyhow::Result;
use gantry_client::{Argument, Program};

use super::Probe;
use super::rig::{COUNTER_SOURCE, Rig};

pub const PROBES: &[(&str, Probe)] = &[
    ("program/create_kernel", create_kernel),
    ("program/source_to_binary", |rig| rig.time(|| binary(rig, COUNTER_SOURCE).map(drop))),
    ("program/binary_to_result", |rig| binary_to_result(rig, COUNTER_SOURCE, 5)),
    ("program/binary_to_result_1000_lines", |rig| {
        let (source, expected) = hashing(100, 10);
        binary_to_result(rig, &source, expected)
    }),
    ("scale/one_function_1000_lines", |rig| scale(rig, 1, 1000)),
    ("scale/one_function_10000_lines", |rig| scale(rig, 1, 10_000)),
    ("scale/one_function_100000_lines", |rig| scale(rig, 1, 100_000)),
    ("scale/many_functions_1000_lines", |rig| scale(rig, 100, 10)),
    ("scale/many_functions_10000_lines", |rig| scale(rig, 1000, 10)),
    ("scale/many_functions_100000_lines", |rig| scale(rig, 10_000, 10)),
];

fn create_kernel(rig: &Rig) -> Result<f64> {
    let program = rig.session.build(COUNTER_SOURCE, "")?;
    rig.time(|| program.kernel("count").map(drop))
}

fn binary(rig: &Rig, source: &str) -> Result<Vec<u8>> {
    rig.session.build(source, "")?.binary()
}

fn binary_to_result(rig: &Rig, source: &str, expected: u32) -> Result<f64> {
    let binary = binary(rig, source)?;
    rig.time(|| run_count(rig, &rig.session.build_binary(&binary)?, expected))
}

/// Runs `count(counts, 5)` on zeros.
fn run_count(rig: &Rig, program: &Program, expected: u32) -> Result<()> {
    let (kernel, counts) = (program.kernel("count")?, rig.buffer(4 * 64, 0)?);
    kernel.set_arguments([Argument::Memory(&counts), Argument::Value(&5u32.to_ne_bytes())])?;
    rig.queue.launch(&kernel, &[64], &[])?;
    rig.expect_start(&counts, &expected.to_ne_bytes().repeat(64))
}

/// From source to result.
fn scale(rig: &Rig, functions: u32, lines: u32) -> Result<f64> {
    let (source, expected) = hashing(functions, lines);
    rig.time(|| run_count(rig, &rig.session.build(&source, "")?, expected))
}

/// A kernel that calls `functions` of `lines` of hashing each, and what it makes of 5.
fn hashing(functions: u32, lines: u32) -> (String, u32) {
    let (mut source, mut calls, mut expected) = (String::new(), String::new(), 5u32);
    for function in 0..functions {
        source += &format!("uint mix{function}(uint x) {{\n");
        for line in 0..lines {
            let (shift, factor) = (1 + line % 31, 2 * (function * lines + line) + 3);
            source += &format!("    x = (x ^ (x >> {shift})) * {factor}u;\n");
            expected = (expected ^ (expected >> shift)).wrapping_mul(factor);
        }
        source += "    return x;\n}\n";
        calls += &format!("    x = mix{function}(x);\n");
    }
    source += &format!(
        "kernel void count(global uint *counts, uint x) {{\n    x += counts[get_global_id(0)];\n\
         {calls}    counts[get_global_id(0)] = x;\n}}\n"
    );
    (source, expected)
}
