//! The quick run of random kernels.

#![allow(non_snake_case)]

use std::process::Command;

#[test]
fn GivenTheFirstSeedsWhenRunningTheirKernelsThenAllAreDefinedAndAllEnginesAgree() {
    let arguments = ["run", "0..60", "--strict"];
    let output =
        Command::new(env!("CARGO_BIN_EXE_gantry-random")).args(arguments).output().unwrap();

    assert_eq!(String::from_utf8_lossy(&output.stdout), "60 of 60 kernels agree\n");
}
