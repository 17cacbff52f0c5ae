//! The conformance runner, on a stand-in for the CTS.

#![allow(non_snake_case)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

struct Fixture(TempDir);

impl Fixture {
    fn expecting(list: &str) -> Self {
        let root = TempDir::new().unwrap();
        for program in ["api/test_api", "images/clFillImage/test_cl_fill_images"] {
            let path = root.path().join("cts/test_conformance").join(program);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stand_in_suite.sh"), path).unwrap();
        }
        fs::write(root.path().join("driver.so"), "").unwrap();
        fs::write(root.path().join("list"), list).unwrap();
        Self(root)
    }

    /// Whether the runner succeeded, and all that it printed.
    fn run(&self, arguments: &str) -> (bool, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_gantry-conformance"))
            .args("--library driver.so --expected list --logs logs".split(' '))
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.0.path())
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }
}

#[test]
fn GivenEveryWayOfEndingWhenUpdatingThenEachGetsItsVerdictAndOtherSuitesAreKept() {
    let fixture = Fixture::expecting("basic/other pass\r\napi/fails pass\r\n");
    assert!(fixture.run("cts api --update --time-limit 3 --jobs 2").0);
    let list = "api/crashes_at_exit crash\napi/fails fail\napi/hangs timeout\napi/ok_passes pass\n\
                api/ok_skips skip\napi/says_nothing fail\nbasic/other pass\n";
    assert_eq!(fixture.read("list"), list);
}

#[test]
fn GivenResultsAsListedWhenRunningThenTheRunSucceeds() {
    let (succeeded, text) = Fixture::expecting("api/fails fail\n").run("cts api/ok_* api/fails");
    assert!(succeeded && text.contains("| api | 1 | 1 | 1 |"), "{text}");
}

#[test]
fn GivenTestThatNowSkipsWhenRunningThenTheRunFailsAndNamesIt() {
    let fixture = Fixture::expecting("api/ok_skips pass\n");
    let (succeeded, text) = fixture.run("cts api/ok_skips");
    assert!(!succeeded && text.contains("skip    api/ok_skips"), "{text}");
    assert_eq!(fixture.read("list"), "api/ok_skips pass\n");
}

#[test]
fn GivenTargetAndQuickModeWhenRunningAnImageVariantThenTheProgramGetsThemAll() {
    let fixture = Fixture::expecting("");
    assert!(fixture.run("cts images/fill_pitch/ok_passes --quick --target avx2").0);
    let log = fixture.read("logs/images/fill_pitch/ok_passes.log");
    assert!(log.starts_with("avx2 --invalid-object") && log.ends_with("/driver.so\n"), "{log}");
    assert!(log.contains(" -w use_pitches ok_passes "), "{log}");
}

#[test]
fn GivenPartlyFilledListWhenRunningTheRemainderThenSettledAndSkippedTestsAreLeftOut() {
    let fixture = Fixture::expecting("api/ok_passes pass\napi/fails fail\n");
    let (_, text) = fixture.run("cts api --remaining --skip api/hangs,api/cr*,api/says_nothing");
    assert!(text.contains("| api | 0 | 1 | 1 |"), "{text}");
}

#[test]
fn GivenListWhenPrintingTheTableThenSuitesAndTotalsAreCounted() {
    let list = "api/a pass\napi/b crash\nimages/fill/1D skip\nimages/fill/2D pass\n";
    let table = "| Suite | Pass | Skip | Fail |\n|---|--:|--:|--:|\n| api | 1 | 0 | 1 |\n\
                 | images/fill | 1 | 1 | 0 |\n| **Total** | 2 | 1 | 1 |\n";
    assert_eq!(Fixture::expecting(list).run("--table"), (true, table.to_owned()));
}

#[test]
fn GivenBadInputWhenRunningThenTheErrorNamesTheCause() {
    for (list, arguments, cause) in [
        ("", "cts api/ok", "no test matches `api/ok`"),
        ("", "nowhere", "nowhere is not a built CTS"),
        ("api/a pass\napi/b maybe\n", "cts", "list:2: expected"),
    ] {
        let (succeeded, text) = Fixture::expecting(list).run(arguments);
        assert!(!succeeded && text.contains(cause), "{text}");
    }
}
