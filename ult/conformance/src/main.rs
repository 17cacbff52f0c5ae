//! `gantry-conformance`: runs a built Khronos CTS on Gantry, and compares the results with the
//! list in `expected.txt`.

#![forbid(unsafe_code)]

mod results;
mod runner;
mod suites;

use std::path::{PathBuf, absolute};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use gantry_client::locate_library;
use indicatif::{ProgressBar, ProgressStyle};

use crate::results::{Results, Verdict};
use crate::runner::{Runner, Test};
use crate::suites::SUITES;

/// Runs a built Khronos OpenCL CTS on Gantry, and compares with the expected results.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// The CTS's build folder
    #[arg(required_unless_present = "table")]
    cts: Option<PathBuf>,
    /// Suites or tests to run, such as `api`, `images/fill` or `api/negative_*` [default: all]
    filters: Vec<String>,
    /// Suites or tests to leave out
    #[arg(long, value_name = "FILTERS", value_delimiter = ',')]
    skip: Vec<String>,
    /// Leave out the tests that the list already has as passing or skipped
    #[arg(long)]
    remaining: bool,
    /// Use the suites' wimpy mode, and leave out the exhaustive tests and the largest images
    #[arg(short, long)]
    quick: bool,
    /// Force one of Gantry's lowerings
    #[arg(short, long, value_parser = ["cranelift", "avx2", "avx512"])]
    target: Option<String>,
    /// Stop a test after this long [default: 300 with --quick, and otherwise 7200]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    time_limit: Option<u32>,
    /// How many tests run at a time
    #[arg(short, long, default_value_t = 1, value_parser = value_parser!(u8).range(1..))]
    jobs: u8,
    /// Print every result, and not only the unexpected ones
    #[arg(short, long)]
    verbose: bool,
    /// Record each result in the list
    #[arg(short, long)]
    update: bool,
    /// Print the list as a Markdown table, and run nothing
    #[arg(long, conflicts_with = "cts")]
    table: bool,
    /// The list of expected results
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/expected.txt"))]
    expected: PathBuf,
    /// Gantry's library [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Where each test's output goes [default: conformance-logs, beside this program]
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let expected = Results::read(&cli.expected)?;
    let Some(cts) = &cli.cts else {
        print!("{}", expected.table());
        return Ok(());
    };
    let programs = absolute(cts.join("test_conformance"))?;
    ensure!(programs.is_dir(), "{} is not a built CTS: it has no test_conformance", cts.display());
    let runner = Runner {
        programs,
        library: locate_library(cli.library.as_deref())?,
        logs: match &cli.logs {
            Some(folder) => absolute(folder)?,
            None => env::current_exe()?.with_file_name("conformance-logs"),
        },
        target: cli.target.clone(),
        quick: cli.quick,
        time_limit: Duration::from_secs(
            cli.time_limit.unwrap_or(if cli.quick { 300 } else { 7200 }).into(),
        ),
    };
    let mut tests = cli.select(&runner)?;
    if cli.remaining {
        tests.retain(|test| expected.0.get(&test.full_name()).is_none_or(|old| old.is_failure()));
    }
    cli.run(&runner, &tests, expected)
}

/// Whether `filter` is `name`, one of the folders above it, or its start followed by `*`.
fn covers(filter: &str, name: &str) -> bool {
    match filter.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => format!("{name}/").starts_with(&format!("{}/", filter.trim_end_matches('/'))),
    }
}

impl Cli {
    fn select(&self, runner: &Runner) -> Result<Vec<Test>> {
        let wanted = |keep: &dyn Fn(&String) -> bool| {
            self.filters.is_empty() || self.filters.iter().any(keep)
        };
        let mut tests = Vec::new();
        for suite in SUITES {
            if !wanted(&|filter| covers(filter, suite.name) || covers(suite.name, filter)) {
                continue;
            }
            if runner.is_built(suite) {
                tests.extend(runner.list(suite)?);
            } else {
                eprintln!("{} is not built", suite.name);
            }
        }
        for filter in &self.filters {
            let found = tests.iter().any(|test| covers(filter, &test.full_name()));
            ensure!(found, "no test matches `{filter}`");
        }
        tests.retain(|test| {
            let name = test.full_name();
            wanted(&|filter| covers(filter, &name)) && !self.skip.iter().any(|f| covers(f, &name))
        });
        ensure!(!tests.is_empty(), "there is no test to run");
        Ok(tests)
    }

    fn run(&self, runner: &Runner, tests: &[Test], mut expected: Results) -> Result<()> {
        let style = ProgressStyle::with_template("{elapsed:>4} {bar:30} {pos}/{len} {wide_msg}")?;
        let progress = ProgressBar::new(tests.len() as u64).with_style(style);
        progress.enable_steady_tick(Duration::from_secs(1));
        let (mut results, mut surprises) = (Results::default(), 0);
        run_in_parallel(runner, tests, self.jobs, &progress, |test, verdict, time| {
            let name = test.full_name();
            let before = expected.0.insert(name.clone(), verdict);
            let surprising = before.map_or(verdict.is_failure(), |before| before != verdict);
            let mut line = format!("{verdict:7} {name} ({time:.1?})");
            if surprising {
                surprises += 1;
                let before = before.map_or("no entry".to_owned(), |before| before.to_string());
                line +=
                    &format!(", but the list has {before}: {}", runner.log_path(test).display());
            }
            if surprising || self.verbose {
                progress.suspend(|| println!("{line}"));
            }
            results.0.insert(name, verdict);
            // Written after every test, so that an interrupted run keeps what it has found.
            if self.update { expected.write(&self.expected) } else { Ok(()) }
        })?;
        progress.finish_and_clear();
        print!("\n{}", results.table());
        ensure!(self.update || surprises == 0, "{surprises} results differ from the list");
        Ok(())
    }
}

/// Runs `tests` on `jobs` threads, and calls `record` on this one as each ends.
fn run_in_parallel(
    runner: &Runner,
    tests: &[Test],
    jobs: u8,
    progress: &ProgressBar,
    mut record: impl FnMut(&Test, Verdict, Duration) -> Result<()>,
) -> Result<()> {
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; jobs.into()] {
            scope.spawn(move || {
                while let Some(test) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
                    progress.set_message(test.full_name());
                    let start = Instant::now();
                    if sender.send((test, runner.run(test), start.elapsed())).is_err() {
                        break;
                    }
                    progress.inc(1);
                }
            });
        }
        receiver.into_iter().try_for_each(|(test, verdict, time)| record(test, verdict?, time))
    })
}
