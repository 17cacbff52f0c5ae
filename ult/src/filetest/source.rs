//! File tests in OpenCL C.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gantry_compiler::{Outcome, Remark, Target};

use super::launch::{Launch, Results};
use super::{Directive, diagnostics, matches, split_directives, with_key};
use crate::fixture::{Engine, KernelFixture};

const KEYS: &[&str] = &[
    "options",
    "error",
    "warning",
    "run",
    "expect",
    "prints",
    "report",
    "remark",
    "no-remark",
    "remarks-on",
];

/// A `run:` line, and the `expect:`, `prints:` and `report:` lines after it.
struct Run<'t> {
    line: u32,
    launch: Launch,
    expectations: Vec<Directive<'t>>,
}

pub fn run(text: &str, folder: &Path) -> Result<()> {
    let (source, directives) = split_directives(text, KEYS)?;
    let options: Vec<_> = with_key(&directives, "options").map(|options| options.value).collect();
    let options = options.join(" ").replace("$DIR", &folder.to_string_lossy());
    let Outcome { log, program } = KernelFixture::try_build(source, &options);
    diagnostics::check(&log, &directives)?;

    let Some(program) = program.map(KernelFixture::of) else {
        ensure!(with_key(&directives, "error").next().is_some(), "the build failed:\n{log}");
        return Ok(());
    };
    let runs = parse_runs(&directives, &program)?;
    let Some(first) = runs.first() else {
        let is_idle = |directive: &Directive<'_>| !matches!(directive.key, "options" | "warning");
        ensure!(!directives.iter().any(is_idle), "there is no `run:`");
        ensure!(!log.is_empty(), "the test checks nothing");
        return Ok(());
    };

    if with_key(&directives, "report").next().is_some() {
        return check_reports(&runs, &program.checked());
    }
    let prints = with_key(&directives, "prints").next().is_some();
    let reference = if prints { Engine::target(Target::Cranelift) } else { Engine::Interpreter };
    let wanted = run_all(&runs, &program.on(reference), &[])?;
    for engine in Engine::variants() {
        run_all(&runs, &program.on(engine), &wanted)?;
    }
    check_remarks(&directives, &first.launch, &program)
}

fn parse_runs<'t>(directives: &[Directive<'t>], program: &KernelFixture) -> Result<Vec<Run<'t>>> {
    let mut runs = Vec::new();
    for &directive @ Directive { line, key, value, .. } in directives {
        if key == "run" {
            let launch = Launch::parse(value, program).with_context(|| format!("line {line}"))?;
            runs.push(Run { line, launch, expectations: Vec::new() });
        } else if matches!(key, "expect" | "prints" | "report") {
            let run = runs.last_mut().with_context(|| format!("line {line}: no `run:` yet"))?;
            run.expectations.push(directive);
        }
    }
    Ok(runs)
}

/// Runs each launch in turn, comparing it with its entry in `reference` if there is one.
fn run_all(
    runs: &[Run<'_>],
    program: &KernelFixture,
    reference: &[Results],
) -> Result<Vec<Results>> {
    let run_one = |(index, run): (usize, &Run<'_>)| {
        let place = || format!("the run at line {}, on {}", run.line, program.engine());
        let results = run.launch.run(program).with_context(place)?;
        check_expectations(&results, &run.expectations).with_context(place)?;
        reference
            .get(index)
            .map_or(Ok(()), |wanted| results.compare(wanted))
            .with_context(place)?;
        Ok(results)
    };
    runs.iter().enumerate().map(run_one).collect()
}

/// Runs each launch in checked mode on every engine. One without a `report:` must pass.
fn check_reports(runs: &[Run<'_>], program: &KernelFixture) -> Result<()> {
    for program in Engine::variants().into_iter().map(|engine| program.on(engine)) {
        for run in runs {
            let place = || format!("the run at line {}, on {}", run.line, program.engine());
            match (run.launch.run(&program), with_key(&run.expectations, "report").next()) {
                (Ok(results), None) => check_expectations(&results, &run.expectations),
                (Ok(_), Some(_)) => Err(anyhow!("nothing was reported")),
                (Err(report), Some(wanted)) if matches(&report.to_string(), wanted.value) => Ok(()),
                (Err(report), _) => Err(report),
            }
            .with_context(place)?;
        }
    }
    Ok(())
}

fn check_expectations(results: &Results, expectations: &[Directive<'_>]) -> Result<()> {
    with_key(expectations, "expect").try_for_each(|expect| results.expect(expect.value))?;
    // Work-items print in no set order.
    let mut wanted: Vec<_> = with_key(expectations, "prints").map(|line| line.value).collect();
    let mut printed: Vec<_> = results.printed.lines().map(str::trim).collect();
    wanted.sort_unstable();
    printed.sort_unstable();
    ensure!(printed == wanted, "it printed {printed:?}, not {wanted:?}");
    Ok(())
}

fn check_remarks(
    directives: &[Directive<'_>],
    launch: &Launch,
    program: &KernelFixture,
) -> Result<()> {
    let claims: Vec<_> =
        directives.iter().filter(|d| matches!(d.key, "remark" | "no-remark")).collect();
    if claims.is_empty() {
        return Ok(());
    }
    let targets = match with_key(directives, "remarks-on").next() {
        Some(names) => names.value.split_whitespace().map(str::parse).collect::<Result<_, _>>()?,
        None => Target::ALL.to_vec(),
    };
    for target in targets.into_iter().filter(|target| target.is_available()) {
        let remarks = launch.explain(&program.on(Engine::target(target)))?;
        for claim in &claims {
            check_claim(claim, &remarks)
                .with_context(|| format!("line {}, on {target}", claim.line))?;
        }
    }
    Ok(())
}

fn check_claim(claim: &Directive<'_>, remarks: &[Remark]) -> Result<()> {
    let in_scope =
        || remarks.iter().filter(|remark| !claim.trails_code || remark.pos.line == claim.line);
    for part in claim.value.split(',').map(str::trim) {
        if in_scope().any(|remark| remark.text.contains(part)) != (claim.key == "remark") {
            let all =
                remarks.iter().map(|remark| format!("\n  {}: {}", remark.pos.line, remark.text));
            bail!(
                "`{}: {part}` does not hold. The remarks are:{}",
                claim.key,
                all.collect::<String>()
            );
        }
    }
    Ok(())
}
