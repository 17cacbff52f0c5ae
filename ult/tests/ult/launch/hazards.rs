//! Kernels on which wrong code would hang or fault. Each test runs in a child process.

use std::path::Path;

use gantry_ult::filetest;
use gantry_ult::fixture::{Arg, Engine, KernelFixture, isolated};

#[test]
fn GivenBarriersOffTheStraightPathAndLoopsBetweenItemsWhenRunningThenEachEndsWithItsResult() {
    let tests = [
        "barriers/early_return.cl",
        "barriers/nested_and_in_helper.cl",
        "barriers/uneven_trip_counts.cl",
        "barriers/uniform_branches.cl",
        "vectorize/compare_and_swap_loop.cl",
        "vectorize/spin_lock.cl",
    ];
    isolated(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
        for test in tests {
            assert_eq!(filetest::run(&folder.join(test)).map_err(|why| format!("{why:#}")), Ok(()));
        }
    });
}

#[test]
fn GivenDataThatEndsWithItsPageWhenLoadingTheLastTriplesAndElementsThenNothingFaults() {
    let source = "kernel void k(global const uchar *bytes, int size, global int *out, int n) {
        global const T *end = (global const T *)(bytes + size);
        int i = get_global_id(0), total = 0;
        if (i < n) {
            total = (vload3(i, end - 3 * n).z != 0) + (vload3(n - 1 - i, end - 3 * n).z != 0);
            total += (end[i - n] != 0) + (end[2 * (i - n) + 1] != 0);
        }
        out[i] = total + (vload3(0, end - 3).z != 0);
    }";
    // A multiple of the fixture's alignment, so the page after it is the one that faults.
    const BYTES: [u8; 1024] = [1; 1024];
    isolated(|| {
        for element in ["uchar", "short", "float", "long"] {
            let program = KernelFixture::with_options(source, &format!("-D T={element}"));
            for engine in Engine::variants() {
                let mut out = [0; 64];
                let [size, n] = [BYTES.len() as i32, 37].map(Arg::value);
                program.on(engine).run(
                    "k",
                    64,
                    &mut [Arg::input(&BYTES), size, Arg::output(&mut out), n],
                );
                assert_eq!(out[..], [&[5; 37][..], &[1; 27]].concat(), "{element} on {engine}");
            }
        }
    });
}
