//! `gantry run`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::Args;
use gantry_client::{show_only, supervise};
use gantry_protocol::{ALLOWANCES, CHECK, CHECK_ALLOW, CHECK_LOG, PROFILE};
use tempfile::NamedTempFile;

use crate::profile::Profile;

#[derive(Args)]
pub struct Run {
    /// Stop a kernel at an access out of bounds, a race or a divergent barrier, and say where
    #[arg(long)]
    check: bool,
    /// Let these faults pass the check
    #[arg(long, value_name = "FAULT,...", value_delimiter = ',', requires = "check", value_parser = ALLOWANCES)]
    allow: Vec<String>,
    /// End with a table of the kernels and their times
    #[arg(long)]
    profile: bool,
    /// Profile, and also write a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    program: OsString,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Run {
    pub fn execute(&self, library: &Path) -> Result<ExitCode> {
        let mut command = Command::new(&self.program);
        show_only(library, command.args(&self.arguments))?;
        let profiles = self.profile || self.trace.is_some();
        if !self.check && !profiles {
            // With nothing to add, become the program, so that its signals are its own.
            return Ok(self.cannot_run(&command.exec()));
        }

        // A trace that cannot be written is to be known before a long run, not after.
        let create =
            |path: &PathBuf| File::create(path).with_context(|| format!("cannot write {path:?}"));
        let trace = self.trace.as_ref().map(create).transpose()?;
        let [reports, records] = [NamedTempFile::new()?, NamedTempFile::new()?];
        if self.check {
            command.env(CHECK, "1").env(CHECK_LOG, reports.path());
        }
        if !self.allow.is_empty() {
            command.env(CHECK_ALLOW, self.allow.join(","));
        }
        if profiles {
            command.env(PROFILE, records.path());
        }
        let status = match supervise(&mut command) {
            Ok(status) => status,
            Err(error) => return Ok(self.cannot_run(&error)),
        };

        if profiles {
            let profile = Profile::read(records.path())?;
            eprint!("\n{}", profile.table());
            trace
                .map(|file| profile.write_trace(file))
                .transpose()
                .context("cannot write the trace")?;
        }
        let failed = fs::read_to_string(reports.path())?.lines().count();
        if failed > 0 {
            eprintln!(
                "gantry: {failed} {} failed a check",
                if failed == 1 { "launch" } else { "launches" }
            );
        }
        let code = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8;
        Ok(ExitCode::from(code.max((failed > 0).into())))
    }

    /// Gives the status that a shell would.
    fn cannot_run(&self, error: &io::Error) -> ExitCode {
        eprintln!("gantry: cannot run {:?}: {error}", self.program);
        ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
    }
}
