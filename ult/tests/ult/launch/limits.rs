//! Kernels at and past the limits. Each test runs in a child process.

use gantry_compiler::MAX_GROUP_ITEMS;
use gantry_ult::fixture::{Arg, Grid, KernelFixture, isolated};

#[track_caller]
fn assert_refused(source: &str, grid: Grid, reason: &str) {
    for program in KernelFixture::new(source).on_each_target() {
        let error =
            program.try_run("k", grid, &mut [Arg::output(&mut [0])]).expect_err("a refusal");
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn GivenSeparateCallsWhoseArraysTogetherAreTooLargeWhenLaunchingThenTheLimitIsNamed() {
    let source = "int pick(int at) { int a[3 << 20]; a[at] = 1; return a[at / 2]; }
                  kernel void k(global int *p) { *p = pick(pick(*p)); }";
    isolated(|| assert_refused(source, Grid::new([1]), "16 MB of private memory"));
}

#[test]
fn GivenMegabyteForEachItemOfTheLargestGroupWhenLaunchingThenTheLimitIsNamed() {
    let source = "kernel void k(global int *p) {
        int a[1 << 18];
        a[*p] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        *p = a[*p / 2];
    }";
    let grid = Grid::new([MAX_GROUP_ITEMS]).local([MAX_GROUP_ITEMS]);
    isolated(|| assert_refused(source, grid, "1024 MB of private memory"));
}

#[test]
fn GivenSumOfAHundredThousandTermsAndThousandsOfBracketsWhenRunningThenBothAreRight() {
    let sum = " + x".repeat(99_999);
    let nest = format!("{}x{}", "(x + ".repeat(4000), ")".repeat(4000));
    let source =
        format!("kernel void k(global float *p, float x) {{ p[0] = x{sum}; p[1] = {nest}; }}");
    isolated(|| {
        let mut out = [0f32; 2];
        KernelFixture::new(&source).run("k", 1, &mut [Arg::output(&mut out), Arg::value(2f32)]);
        assert_eq!(out, [200_000.0, 8002.0]);
    });
}

#[test]
fn GivenKilobytesOfPrivateDataAcrossABarrierWhenRunningTheLargestGroupThenEachItemKeepsItsOwn() {
    let source = "kernel void k(global int *out, int n) {
        int id = get_local_id(0), own[2048];
        for (int i = 0; i < n; i++) own[i] = id * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = own[id % n];
    }";
    isolated(|| {
        for program in KernelFixture::new(source).on_each_target() {
            let mut out = vec![0; MAX_GROUP_ITEMS];
            let grid = Grid::new([MAX_GROUP_ITEMS]).local([MAX_GROUP_ITEMS]);
            program.run("k", grid, &mut [Arg::output(&mut out), Arg::value(2048)]);
            assert!(
                out.iter().zip(0..).all(|(&got, id)| got == id * (id % 2048)),
                "{}",
                program.engine()
            );
        }
    });
}

#[test]
fn GivenZeroDivisorAndMinOverMinusOneWhenDividingThenNothingTraps() {
    let source = "kernel void k(global long *x, global const long *y) {
        size_t i = get_global_id(0);
        x[i] = x[i] / y[i] + x[i] % y[i] + (int)(x[i] >> 32) / (int)y[i] + (int)(x[i] >> 32) % (int)y[i];
    }";
    isolated(|| {
        for program in KernelFixture::new(source).on_each_target() {
            let (mut x, y) = ([7, i64::MIN + 1, 9].repeat(20), [0i64, -1, 2].repeat(20));
            x[1] = i64::MIN;
            program.run("k", x.len(), &mut [Arg::output(&mut x), Arg::input(&y)]);
            assert_eq!([x[0], x[2], x[4]], [7, 5, i64::MAX + i64::from(i32::MIN)]);
        }
    });
}
