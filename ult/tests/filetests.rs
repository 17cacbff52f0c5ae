//! Runs each file under `filetests/` as a test, named by its path and its first line.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use gantry_ult::filetest;
use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
    let trial = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let place = path.strip_prefix(&root).unwrap_or(&path).display();
        let name = format!("{place}::{}", filetest::title(&text).unwrap_or_default());
        Trial::test(name, move || filetest::run(&path).map_err(|error| format!("{error:#}").into()))
    };
    let files = filetest::discover(&root).expect("the file tests can be listed");
    libtest_mimic::run(&Arguments::from_args(), files.into_iter().map(trial).collect()).exit_code()
}
