//! Kernel speed: times each case on every driver in alternating rounds, and checks the results.
//!
//! No driver is an oracle. A result counts as right when two implementations agree on it.

pub mod data;
mod digest;
pub mod execute;
mod saved;
mod spirv;
mod syntax;
pub mod workload;

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::digest::Digest;
use self::saved::Saved;
use self::workload::Case;
use crate::drivers::Driver;
use crate::report::{Cell, Row, Unit};
use crate::worker::{Request, Worker};

pub struct Plan {
    pub rounds: u32,
    /// How long each driver repeats a case in one round.
    pub budget: Duration,
    /// Take the peers' outcomes from earlier runs, where there are any.
    pub reuse_peers: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Measured {
    seconds: f64,
    /// The results of the first run and of the last, since a driver may recompile in between.
    first: Vec<Digest>,
    last: Vec<Digest>,
}

type Outcome = Result<Measured, String>;

impl Measured {
    fn agrees_with(&self, reference: &Self) -> bool {
        let same = |ours: &[Digest]| ours.iter().zip(&reference.last).all(|(a, b)| a.matches(b));
        same(&self.first) && same(&self.last)
    }
}

pub fn measure(case: &Case, workers: &mut [Worker], plan: &Plan) -> Result<Row> {
    let mut outcomes = Vec::new();
    for worker in workers.iter() {
        let reuse = plan.reuse_peers && worker.driver().is_peer;
        outcomes.push(if reuse { Saved::new(case, worker.driver())?.load() } else { None });
    }
    let mut live: Vec<_> =
        workers.iter_mut().zip(&mut outcomes).filter(|(_, o)| o.is_none()).collect();
    for (worker, outcome) in &mut live {
        let il = worker.driver().llvm.map(|llvm| spirv::compile(case, llvm)).transpose();
        let il = il.map_err(|error| format!("{error:#}"));
        let first = il.and_then(|il| worker.ask(&Request::Prepare(Case { il, ..case.clone() })));
        **outcome = Some(first.map(|first| Measured { seconds: f64::MAX, first, last: vec![] }));
    }
    for _ in 0..plan.rounds {
        for (worker, outcome) in &mut live {
            advance(outcome, |measured| {
                measured.seconds = measured.seconds.min(worker.ask(&Request::Time(plan.budget))?);
                Ok(())
            });
        }
    }
    for (worker, outcome) in &mut live {
        advance(outcome, |measured| worker.ask(&Request::Finish).map(|last| measured.last = last));
        if let (true, Some(outcome)) = (worker.driver().is_peer, outcome) {
            Saved::new(case, worker.driver())?.store(outcome)?;
        }
    }

    let outcomes: Vec<_> =
        workers.iter().map(Worker::driver).zip(outcomes.into_iter().flatten()).collect();
    let bytes: usize =
        case.buffers.iter().map(|buffer| buffer.count * buffer.element.bytes()).sum();
    Ok(Row {
        name: case.name.clone(),
        unit: Unit::Seconds,
        bytes: Some(bytes as f64),
        flops: case.flops,
        cells: judge(&outcomes),
    })
}

/// Takes the next step with a driver that has not failed yet.
fn advance(outcome: &mut Option<Outcome>, step: impl FnOnce(&mut Measured) -> Result<(), String>) {
    if let Some(Ok(measured)) = outcome
        && let Err(reason) = step(measured)
    {
        *outcome = Some(Err(reason));
    }
}

fn judge(outcomes: &[(&Driver, Outcome)]) -> Vec<Cell> {
    let finished = || outcomes.iter().filter_map(|(driver, o)| Some((*driver, o.as_ref().ok()?)));
    let confirmed = |&(peer, reference): &(&Driver, &Measured)| {
        finished().any(|(other, result)| other.name != peer.name && result.agrees_with(reference))
    };
    let peers = || finished().filter(|(driver, _)| driver.is_peer);
    let references: Vec<_> = peers().filter(confirmed).map(|(_, result)| result).collect();
    let cell = |(driver, outcome): &(&Driver, Outcome)| match outcome {
        Err(reason) => Cell::Failed(reason.clone()),
        Ok(result) if references.iter().any(|reference| result.agrees_with(reference)) => {
            Cell::Measured(result.seconds)
        }
        Ok(result) if peers().all(|(peer, _)| peer.name == driver.name) => {
            Cell::Unchecked(result.seconds)
        }
        Ok(_) if references.is_empty() => Cell::Failed("no two drivers agree on the result".into()),
        Ok(_) => Cell::Failed("wrong result".into()),
    };
    outcomes.iter().map(cell).collect()
}
