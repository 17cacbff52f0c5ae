//! Compiling and linking programs.

use gantry_ir::Module;

/// Which call an option string was given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Build,
    Compile,
    Link,
}

/// Parsed build options.
#[derive(Clone, Debug, Default)]
pub struct Options {}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(String);

impl Options {
    pub fn parse(_text: &[u8], _stage: Stage) -> Result<Self, OptionError> {
        todo!()
    }
}

/// A header given to `clCompileProgram`.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub text: &'a [u8],
}

/// The log, and the program unless there was an error.
#[derive(Debug)]
pub struct Outcome {
    pub log: String,
    pub program: Option<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}

/// An immutable compiled program. Clones share it.
#[derive(Clone, Debug)]
pub struct Program {}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BinaryError(String);

/// Compiles source to an object.
pub fn compile(_source: &[u8], _headers: &[Header<'_>], _options: &Options) -> Outcome {
    todo!()
}

/// Links programs to an executable, or to a library under `-create-library`.
pub fn link(_inputs: &[Program], _options: &Options) -> Outcome {
    todo!()
}

/// Compiles and links source to an executable.
pub fn build(_source: &[u8], _options: &Options) -> Outcome {
    todo!()
}

impl Program {
    pub fn kind(&self) -> ProgramKind {
        todo!()
    }

    pub fn module(&self) -> &Module {
        todo!()
    }

    pub fn to_binary(&self) -> Vec<u8> {
        todo!()
    }

    pub fn from_binary(_bytes: &[u8]) -> Result<Self, BinaryError> {
        todo!()
    }
}
