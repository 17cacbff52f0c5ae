//! `gantry-bench`: times Gantry beside PoCL and Intel's CPU runtime, through the system's loader.

mod costs;
mod drivers;
mod kernels;
mod math;
mod report;
mod worker;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};

use crate::drivers::{Driver, Kind, Target, Yardstick};
use crate::kernels::workload::{Case, load_all};
use crate::report::{Column, Report, Row};
use crate::worker::{Request, Worker};

/// Times Gantry beside PoCL and Intel's CPU runtime, and prints a Markdown table.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    selection: Selection,
    /// Run only Gantry, against the peers' saved results. Peers run only where none are saved
    #[arg(short, long)]
    quick: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Time start-up, builds, launches and transfers in place of kernels
    Costs(Selection),
    /// Install the peers from conda-forge into the user's cache folder, with micromamba
    InstallPeers,
    #[command(hide = true)]
    Worker { platform: String },
}

#[derive(Args)]
struct Selection {
    /// Keep the rows whose name contains one of these, such as `stencil/` or `saxpy/large`
    filters: Vec<String>,
    /// Drop the rows whose name contains one of these
    #[arg(long, value_name = "FILTERS", value_delimiter = ',')]
    skip: Vec<String>,
    /// Print the rows' names and run nothing
    #[arg(long)]
    list: bool,
    /// The drivers to run
    #[arg(short, long, value_delimiter = ',', default_value = "gantry,pocl,intel")]
    drivers: Vec<Kind>,
    /// Gantry's lowerings, a column for each
    #[arg(short, long, value_delimiter = ',', default_value = "auto")]
    targets: Vec<Target>,
    /// Gantry's library [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// How many times the drivers take turns on each row
    #[arg(short, long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How long a turn lasts
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u64).range(..=30_000))]
    turn_ms: u64,
    /// The folder of workloads, which holds GROUP/NAME.cl
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels"))]
    kernels: PathBuf,
    /// Time each math function, in place of the workloads
    #[arg(long, conflicts_with = "kernels")]
    math: bool,
    /// Time Gantry on SPIR-V from `clang-LLVM` and `llvm-spirv-LLVM`, against itself on source
    #[arg(long, value_name = "LLVM", conflicts_with_all = ["drivers", "targets"])]
    spirv: Option<u32>,
    /// Time Gantry's checked mode against this, in place of the drivers
    #[arg(long, value_name = "YARDSTICK", conflicts_with_all = ["drivers", "targets", "spirv"])]
    checked: Option<Yardstick>,
    /// Also write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    match cli.command {
        Some(Command::InstallPeers) => drivers::install_peers(),
        Some(Command::Worker { platform }) => worker::serve(&platform),
        Some(Command::Costs(selection)) => selection.time_costs(),
        None => cli.selection.time_kernels(cli.quick),
    }
}

/// What sets the two tables apart.
#[derive(Clone, Copy, PartialEq)]
enum Table {
    Kernels { quick: bool },
    Costs,
}

impl Selection {
    fn cases(&self) -> Result<Vec<Case>> {
        if self.math { Ok(math::cases()) } else { load_all(&self.kernels) }
    }

    fn time_kernels(&self, quick: bool) -> Result<()> {
        let budget = Duration::from_millis(self.turn_ms);
        let plan = kernels::Plan { rounds: self.rounds, budget, reuse_peers: quick };
        let cases = self.cases()?.into_iter().map(|case| (case.name.clone(), case));
        self.run(Table::Kernels { quick }, cases.collect(), |_, case, workers| {
            kernels::measure(case, workers, &plan)
        })
    }

    fn time_costs(&self) -> Result<()> {
        ensure!(self.spirv.is_none(), "`--spirv` is for kernels, not for costs");
        let budget = Duration::from_millis(self.turn_ms);
        self.run(Table::Costs, costs::all(self.cases()?), |name, cost, workers| {
            Ok(costs::measure(name, cost, workers, self.rounds, budget))
        })
    }

    fn keeps(&self, name: &str) -> bool {
        let matches = |filters: &[String]| filters.iter().any(|filter| name.contains(filter));
        (self.filters.is_empty() || matches(&self.filters)) && !matches(&self.skip)
    }

    /// Measures the chosen `items`, and prints each row as it is done.
    fn run<T>(
        &self,
        table: Table,
        mut items: Vec<(String, T)>,
        measure: impl Fn(&str, &T, &mut [Worker]) -> Result<Row>,
    ) -> Result<()> {
        items.retain(|(name, _)| self.keeps(name));
        let width = items.iter().map(|(name, _)| name.len()).max();
        let width = width.context("no row matches the filters: `--list` shows the names")?;
        let mut out = io::stdout();
        if self.list {
            return items.iter().try_for_each(|(name, _)| Ok(writeln!(out, "{name}")?));
        }

        let mut drivers = match (self.spirv, self.checked) {
            (Some(llvm), _) => drivers::spirv_and_source(self.library.as_deref(), llvm)?,
            (_, Some(yardstick)) => drivers::checked_and(yardstick, self.library.as_deref())?,
            _ => drivers::select(&self.drivers, self.library.as_deref(), &self.targets)?,
        };
        if table == Table::Costs {
            drivers.iter_mut().for_each(Driver::disable_cache);
        }
        let describe = table != Table::Kernels { quick: true };
        let mut workers: Vec<_> = drivers.into_iter().map(Worker::new).collect();
        let columns = workers.iter_mut().map(|worker| Column {
            description: describe.then(|| worker.ask(&Request::Describe).ok()).flatten(),
            name: worker.driver().name.clone(),
            is_peer: worker.driver().is_peer,
        });
        let mut report = Report::new(columns.collect(), width, table != Table::Costs);
        writeln!(out, "{}", report.header())?;
        for (name, item) in &items {
            writeln!(out, "{}", report.push(measure(name, item, &mut workers)?))?;
        }
        writeln!(out, "{}", report.summary())?;
        if let Some(path) = &self.json {
            fs::write(path, format!("{:#}\n", report.json()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        ensure!(!report.gantry_failed(), "Gantry failed on some rows");
        Ok(())
    }
}
