//! `gantry build`.

use std::process::Output;

use crate::{Home, assert_outcome};

const SOURCE: &str = "kernel void pick(global int *out, global const int *in, int step) {
    local int tile[256];
    int i = get_global_id(0), kept = in[i * step];
    tile[get_local_id(0)] = kept;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = kept + tile[0];
}

kernel void plane(global int *out) {
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 1;
}
";

/// With a lowering and a width that every CPU has.
fn build(arguments: &[&str]) -> Output {
    let home = Home::with_driver();
    home.write("pick.cl", SOURCE);
    let mut command = home.gantry_command(&[&["build", "pick.cl"], arguments].concat());
    command.env("GANTRY_TARGET", "cranelift").env("GANTRY_PACKETS", "1").output().unwrap()
}

#[test]
fn GivenCleanFileWhenBuildingThenNothingIsPrinted() {
    let output = build(&[]);
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
}

#[test]
fn GivenErrorInAFileSavedOnWindowsWhenBuildingThenItsPlaceIsNamedAndTheCommandFails() {
    let home = Home::with_driver();
    home.write("my \"kernels\"/bad.cl", b"\xef\xbb\xbf// caf\xe9\r\nkernel void k() { oops; }\r\n");
    let output = home.gantry(&["build", "my \"kernels\"/bad.cl"]);
    assert_outcome(&output, 1, "my \"kernels\"/bad.cl:2:19");
}

#[test]
fn GivenHeaderBesideTheFileAndOptionsWithSpacesWhenBuildingThenTheyArriveWhole() {
    let home = Home::with_driver();
    home.write("a b/sum.h", "_Static_assert(SUM == 3 && sizeof(TEXT) == 4, \"wrong\");");
    home.write("a b/k.cl", "#include \"sum.h\"\nkernel void k() {}");
    let output =
        home.gantry(&["build", "-D", "SUM=(1 + 2)", "a b/k.cl", "-DTEXT=\"x y\"", "--explain"]);
    assert_outcome(&output, 0, "kernel k, on ");
}

#[test]
fn GivenBadInputWhenBuildingThenTheErrorNamesIt() {
    assert_outcome(&build(&["-cl-sloppy"]), 1, "unknown option \"-cl-sloppy\"");
    assert_outcome(&build(&["--emit", "tokens"]), 2, "possible values: item, region");
    assert_outcome(&build(&["--explain", "--kernel", "absent"]), 1, "no kernel named \"absent\"");
    assert_outcome(&build(&["--explain", "--arg", "n=1"]), 1, "argument named \"n\"");
    assert_outcome(&build(&["--explain", "--local", "128,128"]), 1, "more than 4096 items");
    assert_outcome(&build(&["--explain", "--global", "0"]), 1, "no size may be 0");
    let home = Home::with_driver();
    assert_outcome(&home.gantry(&["build", "absent.cl"]), 1, "cannot read \"absent.cl\"");
    home.write("text.spv", "kernel void k() {}\n\n");
    assert_outcome(&home.gantry(&["build", "text.spv"]), 1, "SPIR-V");
}

#[test]
fn GivenKernelWithABarrierWhenExplainingThenEachRemarkStandsUnderItsLine() {
    let expected = "kernel pick, on cranelift, for 1048576 work-items in groups of 256
  region 1 runs 4 by 1 work-items at a time
  region 2 runs 4 by 1 work-items at a time
    --> pick.cl
    3 |     int i = get_global_id(0), kept = in[i * step];
      |     ^ gather
    4 |     tile[get_local_id(0)] = kept;
      |     ^ store contiguous
    5 |     barrier(CLK_LOCAL_MEM_FENCE);
      |     ^ saves 1 values per work-item
";
    let output = build(&["--explain"]);
    assert_outcome(&output, 0, expected);
    assert_outcome(
        &output,
        0,
        "kernel plane, on cranelift, for 1024 by 1024 work-items in groups of 16 by 16",
    );
}

#[test]
fn GivenValueOfAnArgumentWhenExplainingThenTheCodeReliesOnIt() {
    let output = build(&["--explain", "--kernel", "pick", "--arg", "step=1", "--local", "64"]);
    assert_outcome(&output, 0, "in groups of 64\n");
    assert_outcome(&output, 0, "in[i * step];\n      |     ^ load contiguous\n");
}

#[test]
fn GivenStagesWhenEmittingThenEachIsPrintedInOrder() {
    let output = build(&["--kernel", "plane", "--emit", "asm,item,legal"]);
    let text = String::from_utf8(output.stdout).unwrap();
    let headings: Vec<_> = text.lines().filter(|line| line.ends_with(" of plane")).collect();
    assert_eq!(headings, ["; item of plane", "; legal of plane", "; asm of plane"]);
    assert!(text.contains("i32x4") && text.contains("ret"), "{text}");
}

#[test]
fn GivenHelpInEitherFormWhenAskedThenTheOptionsAreListed() {
    for words in [["help", "build"], ["build", "-h"]] {
        assert_outcome(&Home::new().gantry(&words), 0, "--explain");
    }
}
