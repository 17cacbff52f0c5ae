//! Turns legal code into machine code and loads it.

use gantry_ir::{Function, Target};

/// How hard to work on the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For code that may run only once.
    Quick,
    Full,
}

/// Why there is no code.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A compiled function. It ignores the arguments for which it has no parameter.
pub type Entry = unsafe extern "C" fn(u64, u64, u64, u64);

/// Loaded machine code, which is freed on drop.
pub struct Code {
    entry: Entry,
    frame_bytes: usize,
    assembly: Option<String>,
}

impl Code {
    /// Valid for as long as `self` lives. It expects the default floating-point mode.
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// The most stack that a call uses, apart from the host functions that it calls.
    pub fn frame_bytes(&self) -> usize {
        self.frame_bytes
    }

    /// The code as text, if [`compile`] was asked for it.
    pub fn assembly(&self) -> Option<&str> {
        self.assembly.as_deref()
    }
}

/// Compiles `func`, which is legal code for `target`.
pub fn compile(
    _func: &Function,
    target: Target,
    _effort: Effort,
    _want_assembly: bool,
) -> Result<Code, Error> {
    Err(Error(format!("{target} has no lowering yet")))
}
