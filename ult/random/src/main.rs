//! Compares every lowering with the interpreter on random kernels, and shrinks what differs.

mod check;
mod fuzz;
mod generate;
mod shrink;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser};
use fastrand::Rng;
use gantry_ult::filetest::discover;
use gantry_ult::fixture::{Engine, Varied, available_targets};
use gantry_ult::fuzz::{Subject, mutate};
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
    /// Damages kernels, and saves those that the compiler then fails on
    Mutate {
        #[arg(value_parser = parse_seeds)]
        seeds: Range<u64>,
        /// A folder of OpenCL C files to start from, in place of random kernels
        #[arg(long)]
        corpus: Option<PathBuf>,
    },
    /// Feeds damaged input to one of the parsers, and saves the cases that it mishandles
    Fuzz {
        /// preprocessor, language, options or binary
        subject: Subject,
        #[arg(long, default_value_t = 20.0)]
        minutes: f64,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// Try only the case in this file
        #[arg(long, value_name = "FILE")]
        replay: Option<PathBuf>,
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
    /// As in avx2,avx512/x4,cranelift/general/x0,avx2/varied5, or `all`. Without it, `run` takes
    /// each target and four engines that the seed picks, and the other commands take all
    #[arg(long, short, value_delimiter = ',')]
    engines: Vec<String>,
}

impl Engines {
    fn or_else(&self, default: impl FnOnce() -> Vec<Engine>) -> Result<Vec<Engine>> {
        match &self.engines[..] {
            [] => Ok(default()),
            [all] if all == "all" => Ok(Engine::variants()),
            names => names.iter().map(|name| name.parse()).collect(),
        }
    }
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let (start, end) = text.split_once("..").context("expected START..END")?;
    Ok(start.parse()?..end.parse()?)
}

fn main() -> ExitCode {
    execute().unwrap_or_else(|error| {
        eprintln!("gantry-random: {error:#}");
        ExitCode::FAILURE
    })
}

fn execute() -> Result<ExitCode> {
    match Command::parse() {
        Command::Run { seeds, engines, strict, max_failures } => {
            run(seeds, &engines, strict, max_failures)?
        }
        Command::Mutate { seeds, corpus } => run_mutants(seeds, corpus.as_deref())?,
        Command::Fuzz { subject, replay: Some(path), .. } => fuzz::replay(subject, &path)?,
        Command::Fuzz { subject, minutes, seed, replay: None } => {
            fuzz::run(subject, minutes, seed)?
        }
        Command::Show { seed } => print!("{}", generate(seed)),
        Command::Shrink { test, engines } => {
            let text = test.parse().map(generate).or_else(|_| fs::read_to_string(&test))?;
            print!("{}", shrink::shrink(text, &engines.or_else(Engine::variants)?)?);
        }
        Command::Check { path, engines, strict } => {
            let engines = engines.or_else(Engine::variants)?;
            return Ok(check::in_this_process(&fs::read(path)?, &engines, strict));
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

/// Each target's own choice, three other variants, and code that earlier launches have shaped.
fn sample(seed: u64) -> Vec<Engine> {
    let mut rng = Rng::with_seed(!seed);
    let others =
        Engine::variants().into_iter().filter(|&engine| Engine::targets().all(|own| own != engine));
    let targets: Vec<_> = available_targets().collect();
    let target = targets[rng.usize(..targets.len())];
    let seasoned = Engine::Seasoned { target, varied: Varied::from_bits_truncate(rng.u8(..)) };
    Engine::targets().chain(rng.choose_multiple(others, 3)).chain([seasoned]).collect()
}

/// Most damaged kernels do not build. The compiler must survive those, and get the rest right.
fn run_mutants(seeds: Range<u64>, corpus: Option<&Path>) -> Result<()> {
    let files = corpus.map_or(Ok(Vec::new()), discover)?;
    let files: Vec<_> =
        files.iter().filter(|path| path.extension().is_some_and(|end| end == "cl")).collect();
    let (progress, mut failed) = (ProgressBar::new(seeds.end.saturating_sub(seeds.start)), 0);
    for seed in progress.wrap_iter(seeds) {
        let mut rng = Rng::with_seed(seed);
        let original = rng.choice(&files).map_or_else(|| Ok(generate(seed).into()), fs::read)?;
        let mutant = mutate(&original, &original, &mut rng);
        if let verdict @ Verdict::Failed { .. } = check::in_child(&mutant, &sample(seed), true)? {
            let path = env::temp_dir().join(format!("gantry-mutant-{seed}.cl"));
            fs::write(&path, mutant)?;
            progress.suspend(|| println!("{}: {verdict}", path.display()));
            failed += 1;
        }
    }
    progress.finish_and_clear();
    ensure!(failed == 0, "{failed} mutants failed");
    Ok(())
}
