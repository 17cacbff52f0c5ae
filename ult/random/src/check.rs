//! Runs one test on some engines. Wrong code can crash or hang, so that happens in a child process.
//!
//! The child names each step on standard output before it takes it, and says what went wrong on
//! standard error.

use std::io::Write;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fmt, fs};

use anyhow::{Context, Result, anyhow};
use gantry_compiler::{Options, Outcome, Stage};
use gantry_ir::interpret::Settings;
use gantry_ult::filetest::{Launch, Results};
use gantry_ult::fixture::{Engine, KernelFixture};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Enough for any generated kernel. Shrinking makes endless loops, which this ends.
const FUEL: u64 = 40_000_000;
/// The child's exit code if the test is at fault.
const INVALID: u8 = 3;

pub enum Verdict {
    Agreed,
    /// The test does not build, or its result is not defined.
    Invalid(String),
    /// The compiler is at fault. `step` is an engine, or `build`.
    Failed {
        step: String,
        message: String,
    },
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agreed => f.write_str("all engines agree"),
            Self::Invalid(message) => write!(f, "invalid test: {message}"),
            Self::Failed { step, message } => write!(f, "{step}: {message}"),
        }
    }
}

pub fn in_child(text: impl AsRef<[u8]>, engines: &[Engine], strict: bool) -> Result<Verdict> {
    let (mut test, steps, errors) =
        (NamedTempFile::new()?, NamedTempFile::new()?, NamedTempFile::new()?);
    test.write_all(text.as_ref())?;
    let mut child = Command::new(env::current_exe()?)
        .arg("check")
        .arg(test.path())
        .args(engines.iter().map(|engine| format!("--engines={engine}")))
        .args(strict.then_some("--strict"))
        .stdout(steps.reopen()?)
        .stderr(errors.reopen()?)
        .spawn()?;
    let status = child.wait_timeout(TIME_LIMIT)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let step = fs::read_to_string(steps)?.lines().last().unwrap_or_default().to_owned();
    let said = fs::read_to_string(errors)?;
    let said = said.trim().lines().take(8).collect::<Vec<_>>().join("\n");
    Ok(match status.map(|status| (status.code(), status)) {
        Some((Some(0), _)) => Verdict::Agreed,
        Some((Some(code), _)) if code == i32::from(INVALID) => Verdict::Invalid(said),
        Some((Some(_), _)) => Verdict::Failed { step, message: said },
        Some((None, status)) => Verdict::Failed { step, message: format!("{status} {said}") },
        None => Verdict::Failed { step, message: "the time ran out".into() },
    })
}

pub fn in_this_process(source: &[u8], engines: &[Engine], strict: bool) -> ExitCode {
    let fail = |code, error: anyhow::Error| {
        eprintln!("{error:#}");
        ExitCode::from(code)
    };
    // One line, without the thread's number, so that equal faults read alike.
    std::panic::set_hook(Box::new(|panic| eprintln!("{}", panic.to_string().replace('\n', " "))));
    println!("build");
    let text = &*String::from_utf8_lossy(source);
    let Outcome { log, program } =
        match Options::parse(directive(text, "options").as_bytes(), Stage::Build) {
            Ok(options) => gantry_compiler::build(source, &options),
            Err(error) => return fail(INVALID, error.into()),
        };
    let Some(program) = program.map(KernelFixture::of) else {
        let errors: Vec<_> = log.lines().filter(|line| line.contains("error: ")).collect();
        let code = if log.contains("internal compiler error") { 1 } else { INVALID };
        return fail(code, anyhow!(errors.join("\n")));
    };
    let (launch, wanted) = match interpret(text, &program, strict) {
        Ok(reference) => reference,
        Err(error) => return fail(INVALID, error),
    };
    for &engine in engines.iter().filter(|&&engine| engine != Engine::Interpreter) {
        println!("{engine}");
        if let Err(error) = launch.run(&program.on(engine)).and_then(|found| found.compare(&wanted))
        {
            return fail(1, error);
        }
    }
    ExitCode::SUCCESS
}

fn directive<'t>(text: &'t str, key: &str) -> &'t str {
    let value = |line: &'t str| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':');
    text.lines().find_map(value).unwrap_or_default()
}

fn interpret(text: &str, program: &KernelFixture, strict: bool) -> Result<(Launch, Results)> {
    println!("{}", Engine::Interpreter);
    let launch = Launch::parse(directive(text, "run"), program)?;
    let settings = Settings { fuel: FUEL, ..Settings::default() };
    let results = launch.run(&program.interpreted(settings))?;
    if strict {
        let other = Settings { strict, backwards: true, junk: !settings.junk, ..settings };
        let outcome = launch.run(&program.interpreted(other))?.compare(&results);
        outcome
            .context("the result depends on the order of work-items, or on an undefined value")?;
    }
    Ok((launch, results))
}
