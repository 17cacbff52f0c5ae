//! Compares every lowering with the interpreter on random kernels, and shrinks what differs.

mod check;
mod generate;
mod shrink;

use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Args, Parser};
use fastrand::Rng;
use gantry_ult::fixture::Engine;
use indicatif::ProgressBar;

use check::Verdict;
use generate::generate;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Checks the kernels of some seeds, and lists those that fail
    Run {
        /// As in 0..10000
        #[arg(value_parser = parse_seeds)]
        seeds: Range<u64>,
        #[command(flatten)]
        engines: Engines,
        /// Also check that each kernel is defined and free of races
        #[arg(long)]
        strict: bool,
        /// Stop after this many failures
        #[arg(long, default_value_t = 20)]
        max_failures: usize,
    },
    /// Prints the kernel of a seed, as a file test
    Show { seed: u64 },
    /// Prints a small file test that fails as the given one does
    Shrink {
        /// A seed, or the path of a file test
        test: String,
        #[command(flatten)]
        engines: Engines,
    },
    /// Checks a file test in this process, which a wrong kernel may crash
    Check {
        path: PathBuf,
        #[command(flatten)]
        engines: Engines,
        /// First check that the kernel is defined and free of races
        #[arg(long)]
        strict: bool,
    },
}

#[derive(Args)]
struct Engines {
    /// As in avx2,avx512/x4,cranelift/general/x0, or `all`. Without it, `run` takes each target's
    /// own choice and three variants that depend on the seed, and the other commands take all
    #[arg(long, short, value_delimiter = ',')]
    engines: Vec<String>,
}

impl Engines {
    fn or_else(&self, default: impl FnOnce() -> Vec<Engine>) -> Result<Vec<Engine>> {
        let find = |name: &String| {
            let mut known = Engine::variants().into_iter().chain([Engine::Interpreter]);
            known
                .find(|engine| engine.to_string() == *name)
                .with_context(|| format!("no engine `{name}`"))
        };
        match &self.engines[..] {
            [] => Ok(default()),
            [all] if all == "all" => Ok(Engine::variants()),
            names => names.iter().map(find).collect(),
        }
    }
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let (start, end) = text.split_once("..").context("expected START..END")?;
    Ok(start.parse()?..end.parse()?)
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Run { seeds, engines, strict, max_failures } => {
            run(seeds, &engines, strict, max_failures)?
        }
        Command::Show { seed } => print!("{}", generate(seed)),
        Command::Shrink { test, engines } => {
            let text = test.parse().map(generate).or_else(|_| fs::read_to_string(&test))?;
            print!("{}", shrink::shrink(text, &engines.or_else(Engine::variants)?)?);
        }
        Command::Check { path, engines, strict } => {
            let engines = engines.or_else(Engine::variants)?;
            return Ok(check::in_this_process(&fs::read_to_string(path)?, &engines, strict));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run(seeds: Range<u64>, engines: &Engines, strict: bool, max_failures: usize) -> Result<()> {
    let progress = ProgressBar::new(seeds.end.saturating_sub(seeds.start));
    let (mut agreed, mut failed) = (0, 0);
    for seed in progress.wrap_iter(seeds) {
        let (text, engines) = (generate(seed), engines.or_else(|| sample(seed))?);
        let verdict = check::in_child(&text, &engines, strict)?;
        if matches!(verdict, Verdict::Agreed) {
            agreed += 1;
            continue;
        }
        // A kernel that is not defined is the generator's fault.
        let defined = check::in_child(&text, &[Engine::Interpreter], true)?;
        let verdict = if matches!(defined, Verdict::Agreed) { verdict } else { defined };
        progress.suspend(|| println!("seed {seed}: {verdict}"));
        failed += 1;
        if failed == max_failures {
            break;
        }
    }
    progress.finish_and_clear();
    println!("{agreed} of {} kernels agree", agreed + failed);
    if failed > 0 {
        bail!("`gantry-random shrink SEED -e ENGINE` makes a small test of a failure");
    }
    Ok(())
}

/// Each target's own choice, and three other variants.
fn sample(seed: u64) -> Vec<Engine> {
    let others =
        Engine::variants().into_iter().filter(|&engine| Engine::targets().all(|own| own != engine));
    Engine::targets().chain(Rng::with_seed(seed).choose_multiple(others, 3)).collect()
}
