//! When a launch generates code. The launches are prepared but not run, so they take no time.

use gantry_compiler::{CodegenSettings, Executable, Kernel, NdRange};
use gantry_ult::fixture::{Engine, KernelFixture};

const SOURCE: &str = "kernel void k(int n, global int *p) {
    if (get_local_id(0) < n) p[get_global_id(0) * n] = 1;
}";

/// Prepares a launch, and says whether that generated code.
fn compiles(kernel: &Kernel, n: i32, local: usize, groups: usize) -> bool {
    let mut args = vec![0; kernel.info().arg_block_bytes as usize];
    args[..4].copy_from_slice(&n.to_ne_bytes());
    let (global, local) = ([local * groups, 1, 1], Some([local, 1, 1]));
    let range = NdRange { dimensions: 1, offset: [0; 3], global, local };
    let is_new = kernel.estimate_nanos(&range, &args).is_none();
    kernel.prepare(&range, &args, 1).expect("a launch").finish();
    is_new
}

/// With the driver's own settings, so that it chooses the tier.
fn tiered(source: &str) -> Executable {
    Executable::new(KernelFixture::new(source).program().clone(), CodegenSettings::default())
        .unwrap()
}

fn program() -> KernelFixture {
    KernelFixture::new(SOURCE).on(Engine::targets().next().expect("Cranelift"))
}

#[test]
fn GivenLoopThatStridesByTheGridWhenAnArgumentMakesItLongThenThatLaunchIsSpecialised() {
    for stride in ["get_global_size(0)", "get_local_size(0) * get_num_groups(0)"] {
        let source = format!(
            "kernel void k(int n, global int *p) {{
                int stride = {stride};
                for (long i = get_global_id(0); i < n; i += stride) p[i] ^= i;
            }}"
        );
        let executable = tiered(&source);

        let compiled = [64, 6400, 1 << 30].map(|n| compiles(&executable.kernels()[0], n, 16, 4));

        assert_eq!(compiled, [true, false, true], "{stride}");
    }
}

#[test]
fn GivenGeneralCodeFromAShortLoopWhenAnArgumentMakesItLongThenThatLaunchIsSpecialised() {
    let source = "kernel void k(int n, global int *p) { for (int i = 0; i < n; i++) p[i] ^= i; }";
    let executable = tiered(source);

    let compiled = [3, 4, 1 << 30].map(|n| compiles(&executable.kernels()[0], n, 16, 4));

    assert_eq!(compiled, [true, false, true]);
}

#[test]
fn GivenNestedLoopsThatHalveAroundABarrierWhenLaunchingThenOnlyALargeLaunchIsSpecialised() {
    let source = "kernel void k(int n, global int *p) {
        for (int a = n; a > 0; a /= 2)
            for (int b = a; b > 0; b >>= 1) {
                p[get_global_id(0)] ^= b;
                barrier(CLK_GLOBAL_MEM_FENCE);
            }
    }";
    let executable = tiered(source);

    let compiled =
        [1, 64, 1 << 16].map(|groups| compiles(&executable.kernels()[0], 256, 256, groups));

    assert_eq!(compiled, [true, false, true]);
}

#[test]
fn GivenTheSameLaunchWhenRepeatingItThenOnlyTheFirstCompiles() {
    let program = program();
    let kernel = program.kernel("k").unwrap();

    let compiled: Vec<bool> = (0..3).map(|_| compiles(kernel, 5, 16, 4)).collect();

    assert_eq!(compiled, [true, false, false]);
}

#[test]
fn GivenSizesAndArgumentsThatAlwaysChangeWhenLaunchingOftenThenFewLaunchesCompile() {
    let program = program();
    let kernel = program.kernel("k").unwrap();

    let launches = (0..1000).filter(|&i| compiles(kernel, i, 8 + i as usize % 50, 1 + i as usize));

    assert_eq!(launches.count(), 3);
}
