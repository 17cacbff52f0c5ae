//! The `gantry` command, run as a user runs it.

#![allow(non_snake_case)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gantry_client::locate_library;
use tempfile::TempDir;

/// A working folder that holds a stand-in for the driver, `built.so`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::with_prefix("gantry test ").unwrap());
        fs::write(home.path("built.so"), "first").unwrap();
        home
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    fn gantry(&self, arguments: &[&str]) -> Output {
        let arguments = [&["--library", "built.so"], arguments].concat();
        self.command(env!("CARGO_BIN_EXE_gantry"), &arguments).output().unwrap()
    }
}

#[track_caller]
fn assert_outcome(output: &Output, code: i32, expected: &str) {
    let text = String::from_utf8_lossy(if code == 0 { &output.stdout } else { &output.stderr });
    assert!(output.status.code() == Some(code) && text.contains(expected), "{output:?}");
}

#[test]
fn GivenRelativePrefixWhenInstallingThenIcdFileNamesTheCopyByItsAbsolutePath() {
    let home = Home::new();
    assert_outcome(&home.gantry(&["install", "--prefix", "opt"]), 0, "OCL_ICD_VENDORS");
    assert_eq!(home.read("opt/lib/libgantry.so"), "first");
    let line = format!("{}\n", home.path("opt/lib/libgantry.so").display());
    assert_eq!(home.read("opt/etc/OpenCL/vendors/gantry.icd"), line);
    let mode = home.path("opt/lib/libgantry.so").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o644);
}

#[test]
fn GivenLibraryInUseWhenInstallingAgainThenItsReadersKeepTheOldBytes() {
    let home = Home::new();
    home.gantry(&["install", "--prefix", "opt"]);
    let in_use = fs::File::open(home.path("opt/lib/libgantry.so")).unwrap();
    fs::write(home.path("built.so"), "second").unwrap();
    home.gantry(&["install", "--prefix", "opt"]);
    assert_eq!(home.read("opt/lib/libgantry.so"), "second");
    assert_eq!(std::io::read_to_string(in_use).unwrap(), "first");
}

#[test]
fn GivenOtherDriversWhenUninstallingThenOnlyGantryIsRemoved() {
    let home = Home::new();
    home.gantry(&["install", "--prefix", "opt"]);
    fs::write(home.path("opt/etc/OpenCL/vendors/other.icd"), "other").unwrap();
    assert_outcome(&home.gantry(&["uninstall", "--prefix", "opt"]), 0, "Removed");
    assert!(!home.path("opt/lib/libgantry.so").exists());
    assert!(!home.path("opt/etc/OpenCL/vendors/gantry.icd").exists());
    assert_eq!(home.read("opt/etc/OpenCL/vendors/other.icd"), "other");
    assert_outcome(&home.gantry(&["uninstall", "--prefix", "opt"]), 0, "Not installed");
}

#[test]
fn GivenNoPermissionForTheIcdFileWhenInstallingThenNothingIsInstalledAndTheErrorAdvises() {
    const NOBODY: u32 = 65534;
    let home = Home::new();
    for (folder, mode) in [("", 0o755), ("opt", 0o755), ("opt/lib", 0o777), ("opt/etc", 0o555)] {
        fs::create_dir_all(home.path(folder)).unwrap();
        fs::set_permissions(home.path(folder), fs::Permissions::from_mode(mode)).unwrap();
    }
    // The copy is made by another process: a descriptor open for writing here could leak into a
    // parallel test's child, and make the file too busy to run.
    home.command("cp", &[env!("CARGO_BIN_EXE_gantry"), "gantry"]).status().unwrap();
    let arguments = ["install", "--library", "built.so", "--prefix", "opt"];
    let mut command = home.command(home.path("gantry"), &arguments);
    if std::os::unix::fs::MetadataExt::uid(&home.path("").metadata().unwrap()) == 0 {
        command.uid(NOBODY);
    }
    let output = command.output().unwrap();
    assert_outcome(&output, 1, "opt/etc/OpenCL/vendors: Permission denied");
    assert_outcome(&output, 1, "Run this as root");
    assert_eq!(fs::read_dir(home.path("opt/lib")).unwrap().count(), 0);
}

#[test]
fn GivenPrefixWithLineBreakWhenInstallingThenItIsRefused() {
    let home = Home::new();
    assert_outcome(&home.gantry(&["install", "--prefix", "a\nb"]), 1, "line break");
    assert!(!home.path("a\nb").exists());
}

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
    let home = Home::new();
    fs::remove_file(home.path("built.so")).unwrap();
    std::os::unix::fs::symlink(locate_library(None).unwrap(), home.path("built.so")).unwrap();
    assert_outcome(&home.gantry(&["demo"]), 0, "all 1769472 points equal the host's");
}
