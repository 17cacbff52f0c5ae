//! The table of a run. It is Markdown with aligned columns, so it reads well in a terminal too.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

/// Enough of a failure to show the first error of a build log.
const REASON_LINES: usize = 2;

const CELL_WIDTH: usize = 9;

#[derive(Serialize)]
pub struct Column {
    pub name: String,
    pub is_peer: bool,
    /// The driver's version and device.
    pub description: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Seconds,
    Bytes,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cell {
    Measured(f64),
    /// No other driver ran, so the result could not be checked.
    Unchecked(f64),
    Failed(String),
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub unit: Unit,
    /// The size of all buffers, and the arithmetic done: they show how near a limit the time is.
    pub bytes: Option<f64>,
    pub flops: Option<f64>,
    /// One for each column.
    pub cells: Vec<Cell>,
}

pub struct Report {
    columns: Vec<Column>,
    rows: Vec<Row>,
    name_width: usize,
    shows_rates: bool,
}

impl Report {
    pub fn new(columns: Vec<Column>, name_width: usize, shows_rates: bool) -> Self {
        Self { columns, rows: Vec::new(), name_width, shows_rates }
    }

    /// The indices of Gantry's columns.
    fn ours(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&index| !self.columns[index].is_peer)
    }

    pub fn gantry_failed(&self) -> bool {
        let failed = |row: &Row| self.ours().any(|c| matches!(row.cells[c], Cell::Failed(_)));
        self.rows.iter().any(failed)
    }

    /// The better peer's figure over that in `column`: above 1, Gantry wins.
    fn ratio(&self, row: &Row, column: usize) -> Option<f64> {
        let peers = self.columns.iter().zip(&row.cells).filter(|(column, _)| column.is_peer);
        let best = peers.filter_map(|(_, cell)| cell.measured()).reduce(f64::min)?;
        Some(best / row.cells[column].measured()?)
    }

    /// The geometric mean of a column's ratios, over all rows and over each group of them.
    fn means(&self, column: usize) -> (Option<f64>, BTreeMap<&str, f64>) {
        let mean = |logs: &[f64]| (logs.iter().sum::<f64>() / logs.len() as f64).exp();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            if let Some(ratio) = self.ratio(row, column) {
                let group = row.name.split('/').next().unwrap_or_default();
                groups.entry(group).or_default().push(ratio.ln());
            }
        }
        let all: Vec<_> = groups.values().flatten().copied().collect();
        let by_group = groups.iter().map(|(&group, logs)| (group, mean(logs))).collect();
        ((!all.is_empty()).then(|| mean(&all)), by_group)
    }

    fn headings(&self) -> Vec<String> {
        let names = self.columns.iter().map(|column| column.name.clone());
        let suffix = |index: usize| self.columns[index].name.split_once(' ').map(|(_, rest)| rest);
        let ratios =
            self.ours().map(|c| suffix(c).map_or("Ratio".into(), |s| format!("Ratio {s}")));
        let rates = ["GB/s", "GFLOP/s"].map(String::from).into_iter().filter(|_| self.shows_rates);
        names.chain(ratios).chain(rates).collect()
    }

    fn line(&self, name: &str, cells: impl IntoIterator<Item = String>) -> String {
        let mut line = format!("| {name:0$} |", self.name_width);
        for (heading, cell) in self.headings().iter().zip(cells) {
            let _ = write!(line, " {cell:>0$} |", heading.len().max(CELL_WIDTH));
        }
        line
    }

    pub fn header(&self) -> String {
        let rules =
            self.headings().into_iter().map(|h| "-".repeat(h.len().max(CELL_WIDTH) - 1) + ":");
        self.line("", self.headings()) + "\n" + &self.line(&"-".repeat(self.name_width), rules)
    }

    /// Adds `row` and gives its line.
    pub fn push(&mut self, row: Row) -> String {
        let figures = row.cells.iter().map(|cell| match cell {
            Cell::Measured(value) => row.unit.format(*value),
            Cell::Unchecked(value) => row.unit.format(*value) + "?",
            Cell::Failed(_) => "failed".to_owned(),
        });
        let ratios = self.ours().map(|column| self.ratio(&row, column));
        let seconds = self.ours().next().and_then(|column| row.cells[column].measured());
        let rates = [row.bytes, row.flops].map(|amount| Some(amount? / seconds? / 1e9));
        let derived = ratios.chain(rates).map(|value| value.map(three_digits).unwrap_or_default());
        let line = self.line(&row.name, figures.chain(derived));
        self.rows.push(row);
        line
    }

    pub fn summary(&self) -> String {
        let mut notes = Vec::new();
        for index in self.ours() {
            let (Some(mean), groups) = self.means(index) else { continue };
            let rated =
                self.rows.iter().filter_map(|row| Some((self.ratio(row, index)?, &row.name)));
            let rated: Vec<_> = rated.collect();
            let (lowest, name) = rated.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a mean");
            let groups: Vec<_> =
                groups.iter().map(|(group, mean)| format!("{group} {mean:.2}")).collect();
            notes.push(format!(
                "{}: geometric mean {mean:.2} times the better peer, over {} of {} rows. \
                 Lowest: {lowest:.2} ({name}). By group: {}.",
                self.columns[index].name,
                rated.len(),
                self.rows.len(),
                groups.join(", ")
            ));
        }
        for (index, Column { name, description, .. }) in self.columns.iter().enumerate() {
            notes.extend(description.as_ref().map(|text| format!("{name} is version {text}.")));
            for row in &self.rows {
                if let Cell::Failed(reason) = &row.cells[index] {
                    let reason = Vec::from_iter(reason.lines().take(REASON_LINES)).join("\n  ");
                    notes.push(format!("{name} failed on {}: {reason}", row.name));
                }
            }
        }
        if self.rows.iter().flat_map(|row| &row.cells).any(|c| matches!(c, Cell::Unchecked(_))) {
            notes.push("`?` marks a result that no other driver was there to confirm.".to_owned());
        }
        notes.iter().map(|note| format!("\n- {note}")).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        let ours = self.ours().map(|index| {
            let (mean, groups) = self.means(index);
            let ratios: BTreeMap<_, _> =
                self.rows.iter().map(|row| (&row.name, self.ratio(row, index))).collect();
            let summary = serde_json::json!({ "mean": mean, "groups": groups, "rows": ratios });
            (&self.columns[index].name, summary)
        });
        let ratios: BTreeMap<_, _> = ours.collect();
        serde_json::json!({ "columns": self.columns, "rows": self.rows, "ratios": ratios })
    }
}

impl Cell {
    fn measured(&self) -> Option<f64> {
        if let Self::Measured(value) = self { Some(*value) } else { None }
    }
}

impl Unit {
    fn format(self, value: f64) -> String {
        let (scale, suffix) = match self {
            Self::Bytes => (1e-6, "MB"),
            Self::Seconds if value >= 1.0 => (1.0, "s"),
            Self::Seconds if value >= 1e-3 => (1e3, "ms"),
            Self::Seconds if value >= 1e-6 => (1e6, "µs"),
            Self::Seconds => (1e9, "ns"),
        };
        format!("{} {suffix}", three_digits(value * scale))
    }
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}
