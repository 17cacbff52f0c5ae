//! Runs the programs of the CTS, a process for each test.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gantry_client::show_only;
use wait_timeout::ChildExt;

use crate::results::Verdict;
use crate::suites::Suite;

pub struct Test {
    pub suite: &'static Suite,
    pub name: String,
}

impl Test {
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.suite.name, self.name)
    }
}

/// All paths are absolute, because each program runs in its own folder.
pub struct Runner {
    /// The build's `test_conformance` folder.
    pub programs: PathBuf,
    pub library: PathBuf,
    pub logs: PathBuf,
    pub target: Option<String>,
    pub quick: bool,
    pub time_limit: Duration,
}

/// What a program writes to `CL_CONFORMANCE_RESULTS_FILENAME`.
#[derive(serde::Deserialize)]
struct Written {
    results: HashMap<String, Verdict>,
}

impl Runner {
    pub fn is_built(&self, suite: &Suite) -> bool {
        self.programs.join(suite.program).is_file()
    }

    fn command(&self, suite: &Suite) -> Result<Command> {
        let program = self.programs.join(suite.program);
        let mut command = Command::new(&program);
        // Some suites open headers and SPIR-V files by relative paths.
        command.current_dir(program.parent().unwrap_or(&program)).stdin(Stdio::null());
        command.envs(self.target.iter().map(|target| ("GANTRY_TARGET", target)));
        show_only(&self.library, &mut command)?;
        Ok(command)
    }

    pub fn list(&self, suite: &'static Suite) -> Result<Vec<Test>> {
        let output = self.command(suite)?.arg("--list").output();
        let output = output.with_context(|| format!("cannot run {}", suite.program))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{} --list` failed: {errors}", suite.program);
        let listing = String::from_utf8_lossy(&output.stdout);
        let names = listing.lines().filter_map(|line| line.strip_prefix('\t'));
        let names = names.filter(|name| !self.quick || (suite.is_quick)(name));
        Ok(names.map(|name| Test { suite, name: name.to_owned() }).collect())
    }

    pub fn log_path(&self, test: &Test) -> PathBuf {
        self.logs.join(test.full_name() + ".log")
    }

    pub fn run(&self, test: &Test) -> Result<Verdict> {
        let (suite, log_path) = (test.suite, self.log_path(test));
        let results_path = log_path.with_extension("json");
        fs::create_dir_all(self.logs.join(suite.name))?;
        let log = File::create(&log_path)?;
        // Emptied, so that an earlier run's verdict cannot stand for this one's.
        File::create(&results_path)?;

        let mut command = self.command(suite)?;
        command.arg("--invalid-object-scenarios=nullptr,valid_object_wrong_type");
        if self.quick {
            command.arg("-w");
        }
        command.args(suite.arguments).env("CL_CONFORMANCE_RESULTS_FILENAME", &results_path);
        // The conversions program takes names of conversions, and refuses that of its one test.
        if test.name != "conversions" {
            command.arg(&test.name);
        }
        if self.quick {
            command.args(suite.quick_arguments);
        }
        let mut child = command.stderr(log.try_clone()?).stdout(log).spawn()?;
        let Some(status) = child.wait_timeout(self.time_limit * suite.patience)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Verdict::Timeout);
        };

        // A skipped test exits with 0 as well, so only the file tells it from a pass.
        let written = serde_json::from_slice::<Written>(&fs::read(&results_path)?).ok();
        fs::remove_file(results_path)?;
        Ok(match (status.code(), written.and_then(|mut w| w.results.remove(&test.name))) {
            (None, _) => Verdict::Crash,
            (Some(0), Some(verdict)) => verdict,
            (Some(_), _) => Verdict::Fail,
        })
    }
}
