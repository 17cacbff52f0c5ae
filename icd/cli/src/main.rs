//! The `gantry` command: installs the driver, runs a program on it, or shows it at work.

#![forbid(unsafe_code)]

mod demo;
mod install;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use gantry_client::{locate_library, show_only};

use crate::install::Layout;

/// Gantry, an OpenCL driver for CPUs.
#[derive(Parser)]
#[command(name = "gantry", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The driver to use [default: the one beside this program]
    #[arg(long, global = true, value_name = "FILE")]
    library: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a kernel on the driver, and show the device, the result and the time
    Demo,
    /// Run a program that sees Gantry as its only OpenCL platform; needs no installation
    Run {
        program: OsString,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Install the library, and the .icd file by which loaders find it
    Install(Destination),
    /// Remove what `install` wrote
    Uninstall(Destination),
}

#[derive(Args)]
struct Destination {
    /// The library goes in PREFIX/lib, and the .icd file in PREFIX/etc/OpenCL/vendors
    /// (in /etc/OpenCL/vendors for /usr and /usr/local)
    #[arg(long, default_value = "/usr/local")]
    prefix: PathBuf,
}

fn main() -> ExitCode {
    execute(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("gantry: {error:#}");
        ExitCode::FAILURE
    })
}

fn execute(cli: Cli) -> Result<ExitCode> {
    let library = || locate_library(cli.library.as_deref());
    match &cli.command {
        Command::Demo => demo::run(&library()?)?,
        Command::Run { program, arguments } => return run(&library()?, program, arguments),
        Command::Install(Destination { prefix }) => Layout::new(prefix)?.install(&library()?)?,
        Command::Uninstall(Destination { prefix }) => Layout::new(prefix)?.uninstall()?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Becomes `program`, so that its signals and its exit status are its own. Returns only on
/// failure, with the status that a shell would give.
fn run(library: &Path, program: &OsString, arguments: &[OsString]) -> Result<ExitCode> {
    let error = show_only(library, process::Command::new(program).args(arguments))?.exec();
    eprintln!("gantry: cannot run {program:?}: {error}");
    Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }))
}
