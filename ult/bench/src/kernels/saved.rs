//! Peers' results from earlier runs, which let a quick run time Gantry alone.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use gantry_client::StagedFile;

use super::Outcome;
use super::workload::Case;
use crate::drivers::Driver;

/// The file that holds one peer's outcome for one exact text of a case.
pub struct Saved(PathBuf);

impl Saved {
    pub fn new(case: &Case, peer: &Driver) -> Result<Self> {
        let version = crc32fast::hash(&serde_json::to_vec(&(case, &peer.library))?);
        let file = format!("{}-{}-{version:08x}.json", case.name.replace('/', "-"), peer.name);
        Ok(Self(crate::drivers::peers_folder()?.join("saved").join(file)))
    }

    pub fn load(&self) -> Option<Outcome> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    /// Keeps the best time seen, so that a run on a busy machine never flatters Gantry later.
    pub fn store(&self, outcome: &Outcome) -> Result<()> {
        if let Some(Ok(old)) = self.load()
            && outcome.as_ref().map_or(true, |new| new.seconds >= old.seconds)
        {
            return Ok(());
        }
        StagedFile::new(&self.0, &serde_json::to_vec(outcome)?)?.commit()
    }
}
