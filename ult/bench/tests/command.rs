//! The `gantry-bench` command. The driver stands in for the loader, so no package is needed.

#![allow(non_snake_case)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use gantry_client::{SYSTEM_LOADER, locate_library};
use tempfile::TempDir;

const WORKLOAD: &str = "//! small n=2*(30+2)
//! out x = int(n)
//! run k(x, int(7)) global(n) local(16)
kernel void k(global int *x, int y) { x[get_global_id(0)] = y; }";

/// Runs the bench where `group/NAME.cl` are `workloads`. Gives its success and all that it printed.
fn bench(workloads: &[(&str, &str)], arguments: &str) -> (bool, String) {
    let folder = TempDir::new().unwrap();
    let write = |path: &str, text: &str| {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    for (name, text) in workloads {
        write(&format!("kernels/group/{name}.cl"), text);
    }
    write("gantry-peers/etc/OpenCL/vendors/pocl.icd", "libpocl.so");
    symlink(locate_library(None).unwrap(), folder.path().join(SYSTEM_LOADER)).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_gantry-bench"))
        .args(arguments.split(' '))
        .args(["--turn-ms", "0", "--library", SYSTEM_LOADER])
        .args(if workloads.is_empty() { &[][..] } else { &["--kernels", "kernels"] })
        .current_dir(folder.path())
        .envs(["XDG_CACHE_HOME", "LD_LIBRARY_PATH"].map(|name| (name, folder.path())))
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn GivenTheProjectsWorkloadsWhenListingWithFiltersThenAllLoadAndTheMatchesArePrinted() {
    assert_eq!(
        bench(&[], "--list streaming/saxpy --skip large"),
        (true, "streaming/saxpy/small\n".into())
    );
}

#[test]
fn GivenWorkloadWithByteOrderMarkAndCrlfWhenRunningGantryAloneThenItIsTimedAndMarkedUnchecked() {
    let (succeeded, text) =
        bench(&[("k", &format!("\u{feff}{}", WORKLOAD.replace('\n', "\r\n")))], "-d gantry");
    assert!(succeeded && text.contains("| group/k/small |") && text.contains("s? |"), "{text}");
}

#[test]
fn GivenMistakeInAWorkloadWhenLoadingThenTheErrorNamesFileLineAndCause() {
    let deep = format!("int({}n{})", "(".repeat(100_000), ")".repeat(100_000));
    for (right, wrong, line, cause) in [
        ("int(n)", "int(m)", "line 2", "`m` is not defined"),
        ("int(n)", "int4(n)", "line 2", "`int4` is not a scalar type"),
        ("int(n)", "int(n/7)", "line 2", "is not a size"),
        ("int(n)", &deep, "line 2", "more than 200 operators"),
        ("k(x,", "k(z,", "line 3", "no buffer `z`"),
        ("local(16)", "local(16", "line 3", "expected `)`"),
        ("! run", "! launch", "line 3", "unknown `launch`"),
    ] {
        let (succeeded, text) = bench(&[("bad", &WORKLOAD.replace(right, wrong))], "--list");
        assert!(
            !succeeded && ["bad.cl", line, cause].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn GivenKernelThatDoesNotBuildWhenRunningThenItsLogIsShownAndLaterRowsStillRun() {
    let (succeeded, text) =
        bench(&[("a", &WORKLOAD.replace("= y", "= missing")), ("b", WORKLOAD)], "-d gantry");
    assert!(
        !succeeded && text.contains("failed on group/a/small") && text.contains("missing"),
        "{text}"
    );
    assert!(text.contains("s? |") && !text.contains("failed on group/b"), "{text}");
}

#[test]
fn GivenPeerThatIsAnotherPlatformWhenRunningThenItIsReportedAndLeftOut() {
    let (succeeded, text) = bench(&[("k", WORKLOAD)], "-d gantry,pocl");
    assert!(
        succeeded && text.contains("found `Gantry`, not `Portable Computing Language`"),
        "{text}"
    );
    assert!(!text.contains("geometric mean"), "{text}");
}

#[test]
fn GivenMissingPeerWhenRunningThenTheErrorSaysHowToInstallIt() {
    let (succeeded, text) = bench(&[("k", WORKLOAD)], "-d intel");
    assert!(!succeeded && text.contains("gantry-bench install-peers"), "{text}");
}

#[test]
fn GivenEachProbeOfSmallCostsWhenRunningThenItsResultIsRight() {
    let (succeeded, text) = bench(&[("k", WORKLOAD)], "costs -d gantry -r 1 --skip _mb,0000_");
    assert!(succeeded && text.contains("| build/group/k ") && text.contains(" MB |"), "{text}");
}
