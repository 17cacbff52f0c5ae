//! Where the driver is, and how a loader is told about it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

/// The names under which the driver is built and installed.
#[derive(Deserialize)]
pub struct Manifest {
    /// `CL_PLATFORM_NAME`.
    pub name: String,
    pub library: String,
    pub icd_file: String,
}

pub static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../ocl-icd.json")).expect("ocl-icd.json is valid")
});

/// The absolute path of the driver: `given`, or else the one beside this executable.
pub fn locate_library(given: Option<&Path>) -> Result<PathBuf> {
    let path = match given {
        Some(path) => std::path::absolute(path)?,
        None => env::current_exe()?.with_file_name(&MANIFEST.library),
    };
    ensure!(
        path.is_file(),
        "no driver at {}: build the whole workspace, or name one with --library",
        path.display()
    );
    Ok(path)
}

/// The text of an `.icd` file, which is the library's path on one line.
pub fn icd_file_contents(library: &Path) -> Result<Vec<u8>> {
    let path = library.as_os_str().as_bytes();
    ensure!(!path.contains(&b'\n'), "an .icd file cannot name {library:?}: it has a line break");
    Ok([path, b"\n"].concat())
}

/// A temporary vendors folder that lists one driver.
pub struct SoleVendor(TempDir);

impl SoleVendor {
    pub fn new(library: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix("gantry-vendors-")
            .context("cannot create a temporary folder for the .icd file")?;
        fs::write(folder.path().join(&MANIFEST.icd_file), icd_file_contents(library)?)?;
        Ok(Self(folder))
    }

    /// Makes this driver the only one that `command` finds, for as long as `self` lives.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        // The Khronos loader adds the drivers in `OCL_ICD_FILENAMES` to those of the folder.
        command.env("OCL_ICD_VENDORS", self.0.path()).env_remove("OCL_ICD_FILENAMES")
    }
}
