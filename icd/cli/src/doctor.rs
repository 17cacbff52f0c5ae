//! `gantry doctor`: what OpenCL programs on this machine will find.
//!
//! Each library is opened in a process of its own, since a broken one may crash or hang.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use gantry_client::entry_points::open_library;
use gantry_client::{MANIFEST, SYSTEM_LOADER, Session, platform_names, sys};
use wait_timeout::ChildExt;

use crate::install::SYSTEM_VENDORS;
use crate::{demo, printable};

const PATIENCE: Duration = Duration::from_secs(30);
/// Prints PyOpenCL's platforms, or nothing if the package is absent.
const ASK_PYOPENCL: &str = "import importlib.util as u
if u.find_spec('pyopencl'):
    import pyopencl
    print(*(platform.name for platform in pyopencl.get_platforms()), sep='\\n')";

/// What the doctor does in another process. Each prints what it found.
#[derive(Subcommand)]
pub enum Probe {
    /// Open a library
    Load { file: OsString },
    /// List a loader's platforms
    List { file: OsString },
    /// Run a kernel on a driver
    Launch { file: OsString },
}

impl Probe {
    pub fn execute(&self) -> Result<()> {
        match self {
            Self::Load { file } => drop(open_library(file)?),
            Self::List { file } => platform_names(file)?.iter().for_each(|name| println!("{name}")),
            Self::Launch { file } => {
                let session = Session::open(file)?;
                demo::draw(&session)?;
                let version = session.platform_text(sys::CL_PLATFORM_VERSION)?;
                println!("{version} on {}", session.device_text(sys::CL_DEVICE_NAME)?);
            }
        }
        Ok(())
    }
}

struct Report {
    out: io::Stdout,
    advice: Vec<String>,
    /// Whether some loader lists Gantry.
    is_found: bool,
}

/// Succeeds if the driver runs a kernel, and a loader finds Gantry.
pub fn examine(library: Result<PathBuf>) -> Result<ExitCode> {
    let mut report = Report { out: io::stdout(), advice: Vec::new(), is_found: false };
    let works = report.gantry(library)?;
    report.drivers()?;
    report.loaders()?;
    report.settings()?;
    let Report { mut out, advice, is_found } = report;
    if !advice.is_empty() {
        writeln!(out, "What to do")?;
        advice.iter().try_for_each(|advice| writeln!(out, "  - {advice}"))?;
    }
    let verdict = match (works, is_found) {
        (true, true) => "Gantry works, and a loader finds it.",
        (true, false) => "Gantry works, but no loader finds it.",
        (false, _) => "Gantry does not work.",
    };
    writeln!(out, "\n{verdict}")?;
    Ok(if works && is_found { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    /// Writes a finding, and says whether it is a good one.
    fn line(&mut self, subject: &str, finding: &Result<String>) -> io::Result<bool> {
        let (mark, text) = match finding {
            Ok(text) => ("ok  ", text.lines().collect::<Vec<_>>().join(", ")),
            Err(error) => ("FAIL", format!("{error:#}")),
        };
        writeln!(self.out, "  {mark}  {}: {}", printable(subject), printable(&text))?;
        Ok(finding.is_ok())
    }

    fn gantry(&mut self, library: Result<PathBuf>) -> io::Result<bool> {
        writeln!(self.out, "Gantry {}", env!("CARGO_PKG_VERSION"))?;
        let subject =
            library.as_ref().map_or(MANIFEST.library.clone(), |it| it.display().to_string());
        let ran = library.and_then(|library| probe("launch", library.into()));
        let works = self.line(&subject, &ran.map(|on| format!("runs a kernel, as {on}")))?;
        if !works {
            self.advice
                .push("Install Gantry again, or name the right driver with --library.".into());
        }
        Ok(works)
    }

    fn drivers(&mut self) -> io::Result<()> {
        let place = given_vendors().unwrap_or(SYSTEM_VENDORS.into());
        writeln!(self.out, "Drivers in {}", printable(&place.to_string_lossy()))?;
        let entries =
            fs::read_dir(&place).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_icd =
            |path: &PathBuf| path.extension().is_some_and(|it| it == "icd") && path.is_file();
        let mut files: Vec<PathBuf> = entries.chain([place.clone()]).filter(is_icd).collect();
        files.sort();
        for file in &files {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if !self.line(&name, &load_driver(file))? {
                self.advice.push(format!("Remove {file:?}, or install the driver that it names."));
            }
        }
        if files.is_empty() { writeln!(self.out, "  none") } else { Ok(()) }
    }

    fn loaders(&mut self) -> io::Result<()> {
        writeln!(self.out, "Loaders, and their platforms")?;
        let system = probe("list", SYSTEM_LOADER.into());
        let advice = match &system {
            Err(_) if probe("load", SYSTEM_LOADER.into()).is_err() => {
                "Most programs need the system's loader. On Debian and Ubuntu: \
                 sudo apt install ocl-icd-libopencl1"
            }
            _ if given_vendors().is_some() => {
                "OCL_ICD_VENDORS hides every driver that is not in its folder. Unset it, or use \
                 `gantry run -- PROGRAM`."
            }
            _ => {
                "For every program to find Gantry, run `sudo gantry install`. \
                 `gantry run -- PROGRAM` needs no root."
            }
        };
        self.loader(SYSTEM_LOADER, &system, advice)?;

        let python = python();
        let found = output(Command::new(&python).args(["-c", ASK_PYOPENCL]));
        let is_absent = |error: &anyhow::Error| error.downcast_ref::<io::Error>().is_some();
        if found.as_ref().map_or_else(is_absent, String::is_empty) {
            return Ok(());
        }
        let advice = "For PyOpenCL to find Gantry, install Gantry's wheel in the same environment.";
        self.loader(&format!("PyOpenCL in {}", python.display()), &found, advice)
    }

    fn loader(
        &mut self,
        subject: &str,
        platforms: &Result<String>,
        advice: &str,
    ) -> io::Result<()> {
        self.line(subject, platforms)?;
        if platforms.as_ref().is_ok_and(|names| names.lines().any(|name| name == MANIFEST.name)) {
            self.is_found = true;
        } else {
            self.advice.push(advice.into());
        }
        Ok(())
    }

    fn settings(&mut self) -> io::Result<()> {
        let all =
            env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
        let matters = |it: &String| {
            ["GANTRY_", "OCL_ICD_", "OPENCL_"].iter().any(|start| it.starts_with(start))
        };
        let settings: Vec<String> = all.filter(matters).collect();
        if !settings.is_empty() {
            writeln!(self.out, "Settings")?;
        }
        settings.iter().try_for_each(|setting| writeln!(self.out, "  {}", printable(setting)))
    }
}

/// What loaders read in place of the system's folder.
fn given_vendors() -> Option<PathBuf> {
    env::var_os("OCL_ICD_VENDORS").filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn load_driver(icd_file: &Path) -> Result<String> {
    let text = fs::read(icd_file)?;
    let name = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    ensure!(!name.is_empty(), "it names no library");
    probe("load", OsString::from_vec(name.to_vec()))?;
    Ok(format!("{} loads", String::from_utf8_lossy(name)))
}

/// The interpreter of the virtual environment that this program is in, or else the usual one.
fn python() -> PathBuf {
    let program = env::current_exe().unwrap_or_default();
    let environment = program.ancestors().find(|folder| folder.join("pyvenv.cfg").is_file());
    environment.map_or("python3".into(), |folder| folder.join("bin/python3"))
}

fn probe(action: &str, file: OsString) -> Result<String> {
    output(Command::new(env::current_exe()?).args(["probe", action, "--"]).arg(file))
}

/// What a command prints. The error of one that fails is the last line of its complaint.
fn output(command: &mut Command) -> Result<String> {
    let [mut out, mut err] = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut child =
        command.stdin(Stdio::null()).stdout(out.try_clone()?).stderr(err.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill()?;
        child.wait()?;
        bail!("no answer in {PATIENCE:?}");
    };
    let (file, mut bytes) = (if status.success() { &mut out } else { &mut err }, Vec::new());
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    if status.success() {
        return Ok(text.trim_end().into());
    }
    let last = text.lines().last().filter(|_| status.code().is_some());
    bail!(
        "{}",
        last.with_context(|| format!("it ended with {status}"))?.trim_start_matches("gantry: ")
    )
}
