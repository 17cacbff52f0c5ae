//! The `gantry` command, run as a user runs it.

#![allow(non_snake_case)]

mod build;
mod check;
mod doctor;
mod install;
mod profile;
mod run;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use gantry_client::{Session, locate_library};
use tempfile::TempDir;

/// A working folder that holds a stand-in for the driver, `built.so`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::with_prefix("gantry test ").unwrap());
        fs::write(home.path("built.so"), "first").unwrap();
        home
    }

    /// With the real driver.
    fn with_driver() -> Self {
        let home = Self::new();
        fs::remove_file(home.path("built.so")).unwrap();
        std::os::unix::fs::symlink(locate_library(None).unwrap(), home.path("built.so")).unwrap();
        home
    }

    fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), contents).unwrap();
    }

    /// Has `gantry run` start this test again, which then runs `application` and exits.
    fn run_application(&self, options: &[&str], application: impl FnOnce(&Session)) -> Output {
        const ROLE: &str = "ULT_IS_APPLICATION";
        if env::var_os(ROLE).is_some() {
            fs::remove_dir_all(self.0.path()).unwrap();
            application(&Session::open(locate_library(None).unwrap()).unwrap());
            std::process::exit(0);
        }
        let mut command = self.gantry_command(&[&["run"], options, &["--"]].concat());
        let test = std::thread::current().name().unwrap().to_owned();
        command.arg(env::current_exe().unwrap()).args(["--exact", &test, "--nocapture"]);
        command.env(ROLE, "1").output().unwrap()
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
        self.gantry_command(arguments).output().unwrap()
    }

    fn gantry_command(&self, arguments: &[&str]) -> Command {
        let arguments = [&["--library", "built.so"], arguments].concat();
        self.command(env!("CARGO_BIN_EXE_gantry"), &arguments)
    }
}

#[track_caller]
fn assert_outcome(output: &Output, code: i32, expected: &str) {
    let text = String::from_utf8_lossy(if code == 0 { &output.stdout } else { &output.stderr });
    assert!(output.status.code() == Some(code) && text.contains(expected), "{output:?}");
}
