//! The `gantry` command: installs the driver, runs a program on it, or shows it at work.

#![forbid(unsafe_code)]

mod build;
mod demo;
mod doctor;
mod explain;
mod install;
mod profile;
mod run;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use gantry_client::locate_library;

use crate::install::Layout;

/// Gantry, an OpenCL driver for CPUs.
#[derive(Parser)]
#[command(name = "gantry", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The driver to use [default: the one that came with this program]
    #[arg(long, global = true, value_name = "FILE")]
    library: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a kernel on the driver, and show the device, the result and the time
    Demo,
    /// Run a program that sees Gantry as its only OpenCL platform; needs no installation
    Run(run::Run),
    /// Check a file of kernels without a host program, or show what the compiler makes of it
    Build(build::Build),
    /// Say which loaders and drivers there are, whether Gantry works, and what to do if not
    Doctor,
    /// Install the library, and the .icd file by which loaders find it
    Install(Destination),
    /// Remove what `install` wrote
    Uninstall(Destination),
    #[command(hide = true, subcommand)]
    Probe(doctor::Probe),
}

#[derive(Args)]
struct Destination {
    /// The library goes in PREFIX/lib, and the .icd file in PREFIX/etc/OpenCL/vendors
    /// (in /etc/OpenCL/vendors for /usr and /usr/local)
    #[arg(long, default_value = "/usr/local")]
    prefix: PathBuf,
    /// Put every path under this folder, to make a package of it
    #[arg(long, value_name = "DIR", default_value = "/", hide_default_value = true)]
    destdir: PathBuf,
}

impl Destination {
    fn layout(&self) -> Result<Layout> {
        Layout::new(&self.prefix, &self.destdir)
    }
}

fn main() -> ExitCode {
    execute(Cli::parse_from(words())).unwrap_or_else(|error| {
        // A pager that has seen enough is no news.
        if error.downcast_ref().map(io::Error::kind) != Some(ErrorKind::BrokenPipe) {
            eprintln!("gantry: {error:#}");
        }
        ExitCode::FAILURE
    })
}

/// The command line, in the order that the parser needs.
fn words() -> Vec<OsString> {
    let words: Vec<_> = std::env::args_os().collect();
    let mut texts = words.iter().skip(1).map(|word| word.to_string_lossy());
    let subcommand = texts.find(|word| word == "help" || Command::has_subcommand(word));
    if subcommand.is_some_and(|name| name == "build") { build::reorder(words) } else { words }
}

fn execute(cli: Cli) -> Result<ExitCode> {
    let library = || locate_library(cli.library.as_deref());
    match &cli.command {
        Command::Run(run) => return run.execute(&library()?),
        Command::Build(build) => return build.execute(&library()?),
        Command::Doctor => return doctor::examine(library()),
        Command::Demo => demo::run(&library()?)?,
        Command::Install(destination) => destination.layout()?.install(&library()?)?,
        Command::Uninstall(destination) => destination.layout()?.uninstall()?,
        Command::Probe(probe) => probe.execute()?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Sizes as `1024 by 768`.
fn by(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" by ")
}

/// The user's text without the characters that would act on a terminal or break a line.
fn printable(text: &str) -> String {
    let escape = |character: char| match character.is_control() && character != '\t' {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    text.chars().map(escape).collect()
}
