//! A list of results: a line `SUITE/TEST VERDICT` for each test, in order of name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gantry_client::StagedFile;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString, serde::Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Skip,
    Fail,
    Crash,
    Timeout,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

#[derive(Default)]
pub struct Results(pub BTreeMap<String, Verdict>);

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let entry = |line: &str| {
            let (name, verdict) = line.trim().rsplit_once(' ')?;
            Some((name.trim_end().to_owned(), verdict.parse().ok()?))
        };
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let entries = lines.map(|(number, line)| {
            entry(line).with_context(|| {
                format!("{}:{number}: expected `SUITE/TEST VERDICT`", path.display())
            })
        });
        entries.collect::<Result<_>>().map(Self)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text: String =
            self.0.iter().map(|(name, verdict)| format!("{name} {verdict}\n")).collect();
        StagedFile::new(&std::path::absolute(path)?, text.as_bytes())?.commit()
    }

    /// A Markdown table with a row for each suite.
    pub fn table(&self) -> String {
        let mut suites = BTreeMap::<&str, [usize; 3]>::new();
        let mut total = [0; 3];
        for (name, verdict) in &self.0 {
            let suite = name.rsplit_once('/').map_or(name.as_str(), |(suite, _)| suite);
            let column = match verdict {
                Verdict::Pass => 0,
                Verdict::Skip => 1,
                Verdict::Fail | Verdict::Crash | Verdict::Timeout => 2,
            };
            suites.entry(suite).or_default()[column] += 1;
            total[column] += 1;
        }
        let rows = suites.into_iter().chain([("**Total**", total)]);
        let rows = rows
            .map(|(suite, [pass, skip, fail])| format!("| {suite} | {pass} | {skip} | {fail} |\n"));
        "| Suite | Pass | Skip | Fail |\n|---|--:|--:|--:|\n".to_owned() + &rows.collect::<String>()
    }
}
