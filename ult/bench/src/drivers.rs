//! The drivers under test: Gantry, and the peers installed from conda-forge.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gantry_client::{MANIFEST, cache_folder, locate_library};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    Gantry,
    Pocl,
    Intel,
}

#[derive(Clone, Copy, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    /// Leave the choice to the driver.
    Auto,
    Cranelift,
    Avx2,
    Avx512,
}

#[derive(Clone)]
pub struct Driver {
    /// The heading of its column.
    pub name: String,
    pub is_peer: bool,
    /// The `CL_PLATFORM_NAME` that it must report.
    pub platform: String,
    pub library: PathBuf,
    pub environment: Vec<(&'static str, String)>,
    /// The version of LLVM that turns workloads into SPIR-V, if it is to get that.
    pub llvm: Option<u32>,
}

impl Driver {
    /// Makes every build a cold one. Of the three, only PoCL keeps compiled kernels on disk.
    pub fn disable_cache(&mut self) {
        self.environment.push(("POCL_KERNEL_CACHE", "0".to_owned()));
    }
}

/// The drivers of `kinds`, with Gantry once for each target.
pub fn select(kinds: &[Kind], library: Option<&Path>, targets: &[Target]) -> Result<Vec<Driver>> {
    let mut drivers = Vec::new();
    for kind in kinds {
        match kind {
            Kind::Gantry => {
                let library = locate_library(library)?;
                drivers.extend(targets.iter().map(|&target| gantry(&library, target)));
            }
            Kind::Pocl => drivers.push(peer("PoCL", "Portable Computing Language", "pocl.icd")?),
            Kind::Intel => drivers.push(peer("Intel", "Intel(R) OpenCL", "intel-ocl-cpu.icd")?),
        }
    }
    Ok(drivers)
}

/// Gantry on SPIR-V, with Gantry on source as its peer.
pub fn spirv_and_source(library: Option<&Path>, llvm: u32) -> Result<Vec<Driver>> {
    let source = gantry(&locate_library(library)?, Target::Auto);
    let spirv = Driver { name: "SPIR-V".into(), llvm: Some(llvm), ..source.clone() };
    Ok(vec![spirv, Driver { name: "Source".into(), is_peer: true, ..source }])
}

/// What checked mode is timed against.
#[derive(Clone, Copy, ValueEnum)]
pub enum Yardstick {
    Unchecked,
    /// From Debian's package, with its default checks.
    Oclgrind,
}

/// Gantry in checked mode, and its peer.
pub fn checked_and(yardstick: Yardstick, library: Option<&Path>) -> Result<Vec<Driver>> {
    let plain = gantry(&locate_library(library)?, Target::Auto);
    let environment = vec![("GANTRY_CHECK", "1".into())];
    let checked = Driver { name: "Checked".into(), environment, ..plain.clone() };
    let peer = match yardstick {
        Yardstick::Unchecked => Driver { name: "Unchecked".into(), is_peer: true, ..plain },
        Yardstick::Oclgrind => {
            let library = PathBuf::from("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
            ensure!(library.is_file(), "there is no {library:?}: install the package `oclgrind`");
            let (name, platform) = ("Oclgrind".into(), "Oclgrind".into());
            Driver { name, platform, library, is_peer: true, ..plain }
        }
    };
    Ok(vec![checked, peer])
}

fn gantry(library: &Path, target: Target) -> Driver {
    let platform = MANIFEST.name.clone();
    let (name, environment) = match target {
        Target::Auto => (platform.clone(), vec![]),
        _ => (format!("{platform} {target}"), vec![("GANTRY_TARGET", target.to_string())]),
    };
    Driver { name, is_peer: false, platform, library: library.to_owned(), environment, llvm: None }
}

fn peer(name: &str, platform: &str, icd_file: &str) -> Result<Driver> {
    let icd_file = peers_folder()?.join("etc/OpenCL/vendors").join(icd_file);
    let library = fs::read_to_string(&icd_file).with_context(|| {
        format!(
            "{name} is not installed (no {}): run `gantry-bench install-peers`",
            icd_file.display()
        )
    })?;
    Ok(Driver {
        name: name.to_owned(),
        is_peer: true,
        platform: platform.to_owned(),
        library: library.trim().into(),
        environment: vec![],
        llvm: None,
    })
}

pub fn peers_folder() -> Result<PathBuf> {
    Ok(cache_folder()?.join("gantry-peers"))
}

pub fn install_peers() -> Result<()> {
    let folder = peers_folder()?;
    let action = if folder.join("conda-meta").is_dir() { "install" } else { "create" };
    let status = Command::new("micromamba")
        .args([action, "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(&folder)
        .args(["pocl-cpu=7.1", "intel-opencl-rt"])
        .status()
        .context("cannot run `micromamba`, which must be on the PATH")?;
    ensure!(status.success(), "micromamba failed ({status})");
    println!("The peers are in {}", folder.display());
    Ok(())
}
