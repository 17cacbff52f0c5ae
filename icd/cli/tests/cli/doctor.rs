//! `gantry doctor`, with stand-ins for the system's loader.

use std::process::Output;

use crate::Home;

fn examine(home: &Home) -> (Option<i32>, String) {
    let mut command = home.gantry_command(&["doctor"]);
    command.env("OCL_ICD_VENDORS", "vendors").env("LD_LIBRARY_PATH", home.path("lib"));
    let Output { status, stdout, .. } = command.env("PATH", home.path("bin")).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap())
}

#[test]
fn GivenLoaderThatListsGantryAndAStaleIcdFileWhenExaminedThenItSucceedsAndNamesTheFile() {
    let home = Home::with_driver();
    home.write("vendors/gantry.icd", format!("{}\n", home.path("built.so").display()));
    home.write("vendors/old.icd", "/absent/libold.so\n");
    // The driver exports all that a loader does, and lists itself.
    home.command("install", &["-d", "lib"]).status().unwrap();
    std::os::unix::fs::symlink(home.path("built.so"), home.path("lib/libOpenCL.so.1")).unwrap();
    let (code, text) = examine(&home);
    let expected = [
        "built.so: runs a kernel, as OpenCL 3.",
        "ok    gantry.icd: ",
        "FAIL  old.icd: cannot load \"/absent/libold.so\"",
        "ok    libOpenCL.so.1: Gantry\n",
        "Remove \"vendors/old.icd\"",
        "Gantry works, and a loader finds it.",
    ];
    assert!(code == Some(0) && expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn GivenBrokenLoaderWhenExaminedThenItFailsAndSaysWhatToInstall() {
    let home = Home::with_driver();
    home.write("lib/libOpenCL.so.1", "not a library");
    let (code, text) = examine(&home);
    let expected = ["  none\n", "apt install ocl-icd-libopencl1", "works, but no loader finds it"];
    assert!(code == Some(1) && expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn GivenBrokenDriverWhenExaminedThenItFailsAndSaysSo() {
    let (code, text) = examine(&Home::new());
    let expected = ["built.so: cannot load", "Install Gantry again", "Gantry does not work."];
    assert!(code == Some(1) && expected.iter().all(|part| text.contains(part)), "{text}");
}
