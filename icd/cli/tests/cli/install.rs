//! `gantry install` and `gantry uninstall`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use crate::{Home, assert_outcome};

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
fn GivenDestdirWhenInstallingThenFilesGoUnderItAndNameTheirFinalPlace() {
    let home = Home::new();
    home.gantry(&["install", "--prefix", "/usr", "--destdir", "stage"]);
    assert_eq!(home.read("stage/usr/lib/libgantry.so"), "first");
    assert_eq!(home.read("stage/etc/OpenCL/vendors/gantry.icd"), "/usr/lib/libgantry.so\n");
}

#[test]
fn GivenCommandInABinFolderWhenRunningThenItFindsTheDriverInLib() {
    let home = Home::new();
    home.gantry(&["install", "--prefix", "opt"]);
    home.command("install", &["-D", env!("CARGO_BIN_EXE_gantry"), "opt/bin/gantry"])
        .status()
        .unwrap();
    let arguments = ["run", "--", "sh", "-c", r#"cat "$OCL_ICD_VENDORS"/*"#];
    let output = home.command(home.path("opt/bin/gantry"), &arguments).output().unwrap();
    assert_outcome(&output, 0, "/opt/lib/libgantry.so\n");
}
