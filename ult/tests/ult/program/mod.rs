//! Options, linking and binaries, through the compiler's facade.

mod binary;
mod link;
mod mutation;
mod options;
mod spirv;
mod spirv_sub_groups;

use gantry_compiler::{Options, Outcome, Program, Stage};
use gantry_ult::fixture::{Arg, KernelFixture};

#[track_caller]
fn object(source: &str, options: &str) -> Program {
    let options = Options::parse(options.as_bytes(), Stage::Compile).unwrap();
    let Outcome { log, program } = gantry_compiler::compile(source.as_bytes(), &[], &options);
    program.expect(&log)
}

fn link(inputs: &[Program], options: &str) -> Outcome {
    gantry_compiler::link(inputs, &Options::parse(options.as_bytes(), Stage::Link).unwrap())
}

/// What `kernel void k(global int *out)` writes.
#[track_caller]
fn result_of(program: &Program) -> i32 {
    let mut out = [0];
    KernelFixture::of(program.clone()).run("k", 1, &mut [Arg::output(&mut out)]);
    out[0]
}
