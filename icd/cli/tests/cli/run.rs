//! `gantry run` and `gantry demo`.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use crate::{Home, assert_outcome};

#[test]
fn GivenMissingLibraryWhenRunningThenTheErrorNamesIt() {
    let home = Home::new();
    fs::remove_file(home.path("built.so")).unwrap();
    assert_outcome(&home.gantry(&["run", "true"]), 1, "built.so: build the whole workspace");
}

#[test]
fn GivenProgramWhenRunningThenItsVendorsFolderListsOnlyGantry() {
    let home = Home::new();
    let output = home.gantry(&["run", "--", "sh", "-c", r#"cat "$OCL_ICD_VENDORS"/*"#]);
    assert_eq!(output.stdout, format!("{}\n", home.path("built.so").display()).as_bytes());
}

#[test]
fn GivenArgumentsWithShellSyntaxWhenRunningThenTheyArriveUnchanged() {
    let output = Home::new().gantry(&["run", "--", "printf", "%s|", "--help", "a b", "$HOME;"]);
    assert_eq!(output.stdout, b"--help|a b|$HOME;|");
}

#[test]
fn GivenProgramThatFailsWhenRunningThenItsStatusOrSignalIsPassedOn() {
    let home = Home::new();
    assert_eq!(home.gantry(&["run", "--", "sh", "-c", "exit 42"]).status.code(), Some(42));
    assert_eq!(home.gantry(&["run", "--", "sh", "-c", "kill $$"]).status.signal(), Some(15));
    assert_outcome(&home.gantry(&["run", "./absent"]), 127, "cannot run \"./absent\"");
}

#[test]
fn GivenFileThatIsNoLibraryWhenRunningTheDemoThenTheErrorNamesIt() {
    assert_outcome(&Home::new().gantry(&["demo"]), 1, "cannot load");
}

#[test]
fn GivenTheDriverWhenRunningTheDemoThenEveryPointIsRight() {
    let home = Home::with_driver();
    assert_outcome(&home.gantry(&["demo"]), 0, "all 1769472 points equal the host's");
}

#[test]
fn GivenSupervisedProgramWhenItFailsOrTheCommandIsSignalledThenItsStatusIsPassedOn() {
    let run = |script| Home::new().gantry(&["run", "--profile", "--", "sh", "-c", script]);
    assert_outcome(&run("exit 42"), 42, "Programs built: 0");
    assert_outcome(&run("kill $PPID; exec sleep 60"), 128 + 15, "Programs built: 0");
    assert_outcome(&Home::new().gantry(&["run", "--check", "./absent"]), 127, "cannot run");
}
