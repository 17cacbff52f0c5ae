//! What `gantry run --profile` makes of the driver's records: a table, and a trace.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use gantry_protocol::{Activity, Record};
use serde::Serializer;
use serde_json::json;

use crate::printable;

pub struct Profile(Vec<Record>);

/// What one kernel name has cost.
#[derive(Default)]
struct Row<'a> {
    launches: u64,
    build_nanos: u64,
    run_nanos: u64,
    /// The run time of each lowering.
    lowerings: BTreeMap<&'a str, u64>,
}

impl Profile {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut records = Vec::new();
        for line in BufReader::new(File::open(path)?).split(b'\n') {
            // A process that is killed, or a full disk, may leave a line unfinished.
            records.extend(serde_json::from_slice::<Record>(&line?));
        }
        Ok(Self(records))
    }

    /// The kernels, those that ran longest first.
    pub fn table(&self) -> String {
        let (mut rows, mut programs) = (BTreeMap::<&str, Row>::new(), Vec::new());
        for Record { activity, nanos, .. } in &self.0 {
            match activity {
                Activity::Build { .. } => programs.push(*nanos),
                Activity::Generate { kernel, .. } => {
                    rows.entry(kernel).or_default().build_nanos += nanos
                }
                Activity::Launch { kernel, lowering, .. } => {
                    let row = rows.entry(kernel).or_default();
                    (row.launches, row.run_nanos) = (row.launches + 1, row.run_nanos + nanos);
                    *row.lowerings.entry(lowering).or_default() += nanos;
                }
            }
        }
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.run_nanos));
        let heading = ["Kernel", "Launches", "Build", "Run", "Mean", "Lowering"].map(String::from);
        let lines: Vec<_> = [heading].into_iter().chain(rows.iter().map(cells)).collect();
        let width = lines.iter().map(|[name, ..]| name.chars().count()).max().unwrap_or(0);
        let line = |[name, launches, build, run, mean, lowering]: &[String; 6]| {
            format!("{name:width$}  {launches:>8}  {build:>9}  {run:>9}  {mean:>9}  {lowering}\n")
        };
        let total = time(programs.iter().sum());
        let table: String = lines.iter().map(line).collect();
        format!("{table}Programs built: {}, in {total} before any launch\n", programs.len())
    }

    /// Writes the Trace Event Format, as an array of complete events.
    pub fn write_trace(&self, file: File) -> io::Result<()> {
        let origin = self.0.iter().map(|record| record.start_nanos).min().unwrap_or(0);
        let event = |record: &Record| {
            let (category, name, details) = match &record.activity {
                Activity::Build { kernels } => {
                    ("build", "build program".into(), json!({ "kernels": kernels }))
                }
                Activity::Generate { kernel, lowering } => {
                    ("generate", format!("generate {kernel}"), json!({ "lowering": lowering }))
                }
                Activity::Launch { kernel, lowering, global, local } => {
                    let details = json!({ "lowering": lowering, "global": global, "local": local });
                    ("launch", kernel.clone(), details)
                }
            };
            let [start, length] =
                [record.start_nanos - origin, record.nanos].map(|it| it as f64 / 1e3);
            json!({
                "name": name, "cat": category, "ph": "X", "ts": start, "dur": length,
                "pid": record.process, "tid": record.thread, "args": details,
            })
        };
        let mut out = BufWriter::new(file);
        serde_json::Serializer::new(&mut out).collect_seq(self.0.iter().map(event))?;
        out.flush()
    }
}

fn cells((name, row): &(&str, Row)) -> [String; 6] {
    let mut lowerings = Vec::from_iter(&row.lowerings);
    lowerings.sort_by_key(|&(_, nanos)| std::cmp::Reverse(nanos));
    [
        printable(name),
        row.launches.to_string(),
        time(row.build_nanos),
        time(row.run_nanos),
        time(row.run_nanos / row.launches.max(1)),
        lowerings.iter().map(|(name, _)| **name).collect::<Vec<_>>().join(", "),
    ]
}

fn time(nanos: u64) -> String {
    format!("{:.1?}", Duration::from_nanos(nanos))
}
