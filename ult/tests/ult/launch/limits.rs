//! Kernels at and past the limits. Each test runs in a child process.

use gantry_compiler::MAX_GROUP_ITEMS;
use gantry_ult::fixture::{Arg, Engine, Grid, KernelFixture, isolated};

fn on_each_target(source: &str) -> Vec<KernelFixture> {
    let program = KernelFixture::new(source);
    Engine::targets().map(|engine| program.on(engine)).collect()
}

#[track_caller]
fn assert_refused(source: &str, grid: Grid, reason: &str) {
    for program in on_each_target(source) {
        let error =
            program.try_run("k", grid, &mut [Arg::output(&mut [0])]).expect_err("a refusal");
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn GivenPrivateArrayOf64MbWhenLaunchingThenTheLimitIsNamed() {
    let source = "kernel void k(global int *p) { int a[16 << 20]; a[*p] = 1; *p = a[*p / 2]; }";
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
fn GivenCallsThatDoubleFortyTimesWhenLaunchingThenTheLimitIsNamed() {
    let level = |n: usize| format!("int f{}(int x) {{ return f{n}(x) * f{n}(x + 1); }}\n", n + 1);
    let levels: String = (0..40).map(level).collect();
    let source = format!(
        "int f0(int x) {{ return x; }}\n{levels}kernel void k(global int *p) {{ *p = f40(*p); }}"
    );
    isolated(|| assert_refused(&source, Grid::new([1]), "once its calls are inlined"));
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
        for program in on_each_target(source) {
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
        for program in on_each_target(source) {
            let (mut x, y) = ([7, i64::MIN + 1, 9].repeat(20), [0i64, -1, 2].repeat(20));
            x[1] = i64::MIN;
            program.run("k", x.len(), &mut [Arg::output(&mut x), Arg::input(&y)]);
            assert_eq!([x[0], x[2], x[4]], [7, 5, i64::MAX + i64::from(i32::MIN)]);
        }
    });
}
