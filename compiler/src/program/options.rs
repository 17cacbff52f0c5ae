//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use gantry_clc::{Config, MacroOption, Version, Warnings};

/// Which call an option string was given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Build,
    Compile,
    Link,
}

/// Parsed build options.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) text: Vec<u8>,
    pub(super) config: Config,
    pub(super) create_library: bool,
    /// Whether `-cl-kernel-arg-info` was given.
    pub argument_info: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(String);

/// Options that allow what Gantry does not need, or ask for what it always does.
const WITHOUT_EFFECT: &[&str] = &[
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeroes",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-g",
    // These are not standard, but drivers that compile with clang take them.
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-Wall",
    "-Wextra",
];

const VERSIONS: [(&str, Version); 6] = [
    ("CL1.0", Version::V1_0),
    ("CL1.1", Version::V1_1),
    ("CL1.2", Version::V1_2),
    ("CL2.0", Version::V2_0),
    ("CL3.0", Version::V3_0),
    ("CL3.1", Version::V3_1),
];

impl Options {
    pub fn parse(text: &[u8], stage: Stage) -> Result<Self, OptionError> {
        let mut options = Self { text: text.to_vec(), ..Self::default() };
        let mut enable_link_options = false;
        let mut words = split(text)?.into_iter();
        while let Some(word) = words.next() {
            let name = String::from_utf8_lossy(&word);
            match (&word[..], stage) {
                (b"-cl-kernel-arg-info", _) => options.argument_info = true,
                (b"-create-library", Stage::Link) => options.create_library = true,
                (b"-enable-link-options", Stage::Link) => enable_link_options = true,
                (b"-create-library" | b"-enable-link-options", _) => {
                    return Err(OptionError(format!("{name:?} is only for linking")));
                }
                ([b'-', b'D' | b'U' | b'I', ..], Stage::Link) => {
                    return Err(OptionError(format!("{name:?} is not for linking")));
                }
                ([b'-', letter @ (b'D' | b'U' | b'I'), attached @ ..], _) => {
                    let value =
                        if attached.is_empty() { words.next() } else { Some(attached.into()) };
                    let value =
                        value.ok_or_else(|| OptionError(format!("{name} needs a value")))?;
                    options.add_to_preprocessor(*letter, value);
                }
                _ => options.set(&name)?,
            }
        }
        if enable_link_options && !options.create_library {
            return Err(OptionError("-enable-link-options needs -create-library".into()));
        }
        Ok(options)
    }

    fn add_to_preprocessor(&mut self, letter: u8, value: Vec<u8>) {
        match letter {
            b'D' => self.config.macros.push(MacroOption::Define(value)),
            b'U' => self.config.macros.push(MacroOption::Undefine(value)),
            _ => self.config.include_dirs.push(OsString::from_vec(value).into()),
        }
    }

    fn set(&mut self, name: &str) -> Result<(), OptionError> {
        let config = &mut self.config;
        if let Some(version) = name.strip_prefix("-cl-std=") {
            config.version = parse_version(version)?;
            return Ok(());
        }
        match name {
            "-w" => config.warnings = Warnings::Hidden,
            // A hidden warning is no error, in whichever order the two come.
            "-Werror" if config.warnings == Warnings::Hidden => {}
            "-Werror" => config.warnings = Warnings::Errors,
            "-cl-single-precision-constant" => config.single_precision_constant = true,
            "-cl-uniform-work-group-size" => config.uniform_groups = true,
            "-cl-denorms-are-zero" => config.flushes_denormals = true,
            "-cl-finite-math-only" => config.finite_math = true,
            "-cl-unsafe-math-optimizations" => config.unsafe_math = true,
            "-cl-fast-relaxed-math" => {
                (config.fast_relaxed_math, config.finite_math, config.unsafe_math) =
                    (true, true, true);
            }
            _ if WITHOUT_EFFECT.contains(&name) || name.starts_with("-Wno-") => {}
            _ => return Err(OptionError(format!("unknown option {name:?}"))),
        }
        Ok(())
    }
}

fn parse_version(name: &str) -> Result<Version, OptionError> {
    let known = VERSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    known.map(|&(_, version)| version).ok_or_else(|| {
        let known = VERSIONS.map(|(known, _)| known).join(", ");
        OptionError(format!("-cl-std names {name:?}, which is none of {known}"))
    })
}

/// Cuts `text` at white space outside double quotes, and drops the quotes. `\"` stands for a
/// quote, so that a macro can be a string. No other character is special.
fn split(text: &[u8]) -> Result<Vec<Vec<u8>>, OptionError> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quoted = false;
    let mut bytes = text.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if bytes.next_if_eq(&b'"').is_some() => word.get_or_insert_default().push(b'"'),
            b'"' => {
                quoted = !quoted;
                word.get_or_insert_default();
            }
            b' ' | b'\t'..=b'\r' if !quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    if quoted { Err(OptionError("a double quote is never closed".into())) } else { Ok(words) }
}
