//! `gantry install` and `gantry uninstall`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use gantry_client::{MANIFEST, StagedFile, icd_file_contents};

/// The one folder that the system's loader reads unasked.
pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";

/// Where the files of an installation are.
pub struct Layout {
    library: PathBuf,
    vendors: PathBuf,
    /// What stands for `/` while the files are written.
    root: PathBuf,
}

impl Layout {
    pub fn new(prefix: &Path, root: &Path) -> Result<Self> {
        let prefix = std::path::absolute(prefix).context("bad prefix")?;
        let is_system = ["/usr", "/usr/local"].iter().any(|system| prefix == Path::new(system));
        Ok(Self {
            root: root.into(),
            library: prefix.join("lib").join(&MANIFEST.library),
            vendors: if is_system {
                SYSTEM_VENDORS.into()
            } else {
                prefix.join("etc/OpenCL/vendors")
            },
        })
    }

    /// Where the `.icd` file and the library are written.
    fn files(&self) -> [PathBuf; 2] {
        let paths = [&self.vendors.join(&MANIFEST.icd_file), &self.library];
        paths.map(|path| self.root.join(path.strip_prefix("/").unwrap_or(path)))
    }

    pub fn install(&self, built: &Path) -> Result<()> {
        let bytes = fs::read(built).with_context(|| format!("cannot read {}", built.display()))?;
        let line = icd_file_contents(&self.library)?;
        // Both are staged first, so that a folder without permission leaves nothing half installed.
        let [icd_path, library_path] = self.files();
        let library = StagedFile::new(&library_path, &bytes).map_err(advise)?;
        let icd_file = StagedFile::new(&icd_path, &line).map_err(advise)?;
        library.commit()?;
        icd_file.commit()?;
        println!("Installed {}\nInstalled {}", library_path.display(), icd_path.display());
        if self.vendors != Path::new(SYSTEM_VENDORS) {
            println!("Programs find it when OCL_ICD_VENDORS is {}", self.vendors.display());
        }
        Ok(())
    }

    pub fn uninstall(&self) -> Result<()> {
        // The `.icd` file goes first, so that it never names a missing library.
        for path in &self.files() {
            match fs::remove_file(path) {
                Ok(()) => println!("Removed {}", path.display()),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    println!("Not installed: {}", path.display());
                }
                Err(error) => {
                    let what = format!("cannot remove {}", path.display());
                    return Err(advise(Error::new(error).context(what)));
                }
            }
        }
        Ok(())
    }
}

/// Adds what to do about a lack of permission.
fn advise(error: Error) -> Error {
    match error.downcast_ref().map(io::Error::kind) {
        Some(ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => Error::msg(format!(
            "{error:#}\nRun this as root, or give a --prefix of your own. \
             `gantry run -- PROGRAM` needs no installation."
        )),
        _ => error,
    }
}
