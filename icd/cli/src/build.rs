//! `gantry build`: a file of kernels, built with no host program.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use gantry_protocol::{Findings, Inquiry, Rehearsal};

use crate::explain;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const STAGES: [&str; 5] = ["item", "region", "packet", "legal", "asm"];

#[derive(Args)]
pub struct Build {
    /// Show the source with what the vectoriser does on each line
    #[arg(long)]
    explain: bool,
    /// Print these stages of the compiler
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',', value_parser = STAGES)]
    emit: Vec<String>,
    /// Explain or emit this kernel alone
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The global size to generate code for [default: about a million work-items]
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',')]
    global: Vec<usize>,
    /// The local size to generate code for
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',')]
    local: Vec<usize>,
    /// The value of an integer argument, or the bytes of a buffer, to generate code for
    #[arg(long = "arg", value_name = "NAME=NUMBER", value_parser = parse_argument)]
    arguments: Vec<(String, i64)>,
    /// OpenCL C, or SPIR-V if its name ends in .spv
    file: PathBuf,
    /// Options as for clBuildProgram, such as -D N=4 or -cl-std=CL3.0
    #[arg(allow_hyphen_values = true, value_name = "BUILD_OPTIONS")]
    options: Vec<OsString>,
}

/// Puts the command's own options first. Build options start with one hyphen and these with two,
/// so the user may mix them, but the parser takes all that follows a build option to be another.
pub fn reorder(words: Vec<OsString>) -> Vec<OsString> {
    let (mut own, mut others) = (Vec::new(), Vec::new());
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        match word.as_bytes() {
            b"--" => others.extend(words.by_ref()),
            b"-D" | b"-U" | b"-I" => others.extend([word].into_iter().chain(words.next())),
            [b'-', second, ..] if *second != b'-' && word != "-h" => others.push(word),
            _ => own.push(word),
        }
    }
    own.into_iter().chain(["--".into()]).chain(others).collect()
}

fn parse_argument(text: &str) -> Result<(String, i64)> {
    let (name, number) = text.split_once('=').context("there is no `=`")?;
    Ok((name.into(), number.parse()?))
}

impl Build {
    pub fn execute(&self, library: &Path) -> Result<ExitCode> {
        let text = fs::read(&self.file).with_context(|| format!("cannot read {:?}", self.file))?;
        let is_spirv = self.file.extension().is_some_and(|extension| extension == "spv");
        let rehearsal = (self.explain || !self.emit.is_empty()).then(|| Rehearsal {
            kernel: self.kernel.clone(),
            global: self.global.clone(),
            local: self.local.clone(),
            arguments: self.arguments.clone(),
            stages: self.emit.clone(),
        });
        let source = if is_spirv { text } else { self.named(&text) };
        let inquiry = Inquiry { source, is_spirv, options: self.option_text(), rehearsal };
        let Findings { log, kernels } = gantry_client::inspect(library, &inquiry)?;

        eprint!("{log}");
        let Some(kernels) = kernels else { return Ok(ExitCode::FAILURE) };
        let mut out = io::stdout().lock();
        for kernel in &kernels {
            if self.explain {
                explain::write(&mut out, kernel)?;
            }
            out.write_all(kernel.stages.as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The source after a line that gives it the file's name.
    fn named(&self, text: &[u8]) -> Vec<u8> {
        let name: String =
            self.file.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        [format!("#line 1 \"{name}\"\n").as_bytes(), text].concat()
    }

    /// The options as one string, in which each keeps its spaces and quotes. As for any compiler,
    /// the file's own folder is the first place to look for headers.
    fn option_text(&self) -> Vec<u8> {
        let folder = Path::new(".").join(self.file.parent().unwrap_or(Path::new("")));
        let words = ["-I".as_ref(), folder.as_os_str()].into_iter();
        let quote = |byte: &u8| match byte {
            b'"' => b"\\\"".to_vec(),
            _ if byte.is_ascii_whitespace() => vec![b'"', *byte, b'"'],
            _ => vec![*byte],
        };
        let words = words.chain(self.options.iter().map(OsString::as_os_str));
        words.flat_map(|word| word.as_bytes().iter().flat_map(quote).chain([b' '])).collect()
    }
}
