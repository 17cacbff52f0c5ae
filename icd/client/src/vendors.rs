//! Where the driver is, and how a loader is told about it.

use std::env;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::StagedFile;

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

/// The absolute path of the driver: `given`, or else the one beside this executable, or
/// in the `lib` folder beside its own.
pub fn locate_library(given: Option<&Path>) -> Result<PathBuf> {
    let path = match given {
        Some(path) => std::path::absolute(path)?,
        None => {
            let program = env::current_exe()?;
            let beside = program.with_file_name(&MANIFEST.library);
            let prefix = program.ancestors().nth(2).filter(|_| !beside.is_file());
            let installed = prefix.map(|prefix| prefix.join("lib").join(&MANIFEST.library));
            installed.filter(|path| path.is_file()).unwrap_or(beside)
        }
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

/// The user's cache folder, as the XDG base directory specification defines it.
pub fn cache_folder() -> Result<PathBuf> {
    let given = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = given.or_else(|| Some(env::home_dir()?.join(".cache")));
    folder.context("neither XDG_CACHE_HOME nor HOME is set")
}

/// Makes `library` the only driver that `command` finds.
///
/// The vendors folder is kept in the user's cache, since the command may outlive this process.
pub fn show_only<'a>(library: &Path, command: &'a mut Command) -> Result<&'a mut Command> {
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(library);
    let folder = cache_folder()?.join(format!("gantry/vendors/{key:016x}"));
    StagedFile::new(&folder.join(&MANIFEST.icd_file), &icd_file_contents(library)?)?.commit()?;
    // The Khronos loader adds the drivers in `OCL_ICD_FILENAMES` to those of the folder.
    Ok(command.env("OCL_ICD_VENDORS", folder).env_remove("OCL_ICD_FILENAMES"))
}
