//! Replacing a file in one step.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// New contents, written beside their destination. Committing renames them into place, so that
/// no reader sees half a file, and a program that has the old library mapped keeps running.
pub struct StagedFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    /// Creates missing folders. Every user may read the file.
    pub fn new(destination: &Path, contents: &[u8]) -> Result<Self> {
        let folder = destination.parent().unwrap_or(destination);
        let stage = || -> io::Result<_> {
            fs::DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(contents)?;
            file.as_file().set_permissions(Permissions::from_mode(0o644))?;
            Ok(file)
        };
        let file = stage().with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { file, destination: destination.to_owned() })
    }

    pub fn commit(self) -> Result<()> {
        let renamed = self.file.persist(&self.destination).map_err(io::Error::from);
        renamed.map(drop).with_context(|| format!("cannot write {}", self.destination.display()))
    }
}
