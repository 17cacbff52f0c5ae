//! What a driver costs around its kernels: starting, building, and the calls that users make in loops.

mod builds;
mod commands;
mod rig;
mod transfers;

use std::time::Duration;

use anyhow::{Context, Result};
use gantry_client::Session;
use serde::{Deserialize, Serialize};

use self::rig::Rig;
use crate::kernels::execute::Prepared;
use crate::kernels::workload::Case;
use crate::report::{Cell, Row, Unit};
use crate::worker::{Request, Worker};

/// Gives the seconds that one operation takes.
type Probe = fn(&Rig) -> Result<f64>;

fn probes() -> impl Iterator<Item = &'static (&'static str, Probe)> {
    [commands::PROBES, transfers::PROBES, builds::PROBES].into_iter().flatten()
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cost {
    /// From the start of a process to the result of its first kernel.
    FirstResult,
    /// The resident memory at that point.
    FirstMemory,
    Probe(String),
    /// From a workload's source to its first result, less the time of a later run.
    Build(Case),
}

/// Every cost by name, with a build for the small size of each workload.
pub fn all(cases: Vec<Case>) -> Vec<(String, Cost)> {
    let start =
        [("start/first_result", Cost::FirstResult), ("start/resident_memory", Cost::FirstMemory)];
    let probes = probes().map(|&(name, _)| (name, Cost::Probe(name.to_owned())));
    let builds = cases.into_iter().filter_map(|case| {
        Some((format!("build/{}", case.name.strip_suffix("/small")?), Cost::Build(case)))
    });
    start
        .into_iter()
        .chain(probes)
        .map(|(name, cost)| (name.to_owned(), cost))
        .chain(builds)
        .collect()
}

/// The parent's part: the lowest figure of each driver over `rounds`.
pub fn measure(
    name: &str,
    cost: &Cost,
    workers: &mut [Worker],
    rounds: u32,
    budget: Duration,
) -> Row {
    if matches!(cost, Cost::Probe(_)) {
        // What an earlier row left in the heap would change the cost of allocating.
        workers.iter_mut().for_each(Worker::stop);
    }
    let mut cells: Vec<_> = workers.iter().map(|_| Cell::Measured(f64::MAX)).collect();
    for _ in 0..rounds {
        for (worker, cell) in workers.iter_mut().zip(&mut cells) {
            if let Cell::Measured(best) = *cell {
                let figure = sample(cost, worker, budget);
                *cell = figure.map_or_else(Cell::Failed, |figure| Cell::Measured(best.min(figure)));
            }
        }
    }
    let unit = if matches!(cost, Cost::FirstMemory) { Unit::Bytes } else { Unit::Seconds };
    Row { name: name.to_owned(), unit, bytes: None, flops: None, cells }
}

fn sample(cost: &Cost, worker: &mut Worker, budget: Duration) -> Result<f64, String> {
    if matches!(cost, Cost::FirstResult | Cost::FirstMemory) {
        worker.stop();
    }
    let figure = worker.ask(&Request::Cost(cost.clone(), budget))?;
    Ok(if matches!(cost, Cost::FirstResult) { worker.age().as_secs_f64() } else { figure })
}

/// The child's part.
pub fn execute(session: &Session, cost: Cost, budget: Duration) -> Result<f64> {
    let rig = Rig::new(session, budget)?;
    match cost {
        Cost::FirstResult | Cost::FirstMemory => {
            rig.counter(64)?.verify()?;
            resident_bytes()
        }
        Cost::Probe(name) => {
            probes().find(|(known, _)| *known == name).context("no such probe")?.1(&rig)
        }
        Cost::Build(case) => {
            // The first build of a process also loads the compiler, which `FirstResult` counts.
            rig.counter(64)?.verify()?;
            let prepared = Prepared::new(session, case)?;
            let first = prepared.build_time + prepared.best_time(Duration::ZERO)?;
            Ok(first.saturating_sub(prepared.best_time(budget)?).as_secs_f64())
        }
    }
}

fn resident_bytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    Ok(field.context("no VmRSS in /proc/self/status")?.trim().parse::<f64>()? * 1024.0)
}
