//! cl-sys always asks the linker for `-lOpenCL`. An empty archive of that name satisfies it, so its
//! declarations resolve to the driver's own exports, and the tests need no system package.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(directory.join("libOpenCL.a"), "!<arch>\n").expect("OUT_DIR is writable");
    println!("cargo::rustc-link-search=native={}", directory.display());
    println!("cargo::rerun-if-changed=build.rs");
}
