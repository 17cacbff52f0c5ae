//! Turns legal code into machine code and loads it.
//!
//! There are two lowerings. `cranelift` serves every CPU with 128-bit registers, and `wide` is a
//! small code generator for AVX2 and AVX-512. Both are thin, since the legaliser has already
//! expanded whatever a target lacks.

mod code;
mod cranelift;
mod layout;
mod wide;

use gantry_ir::{Function, Target};

pub use code::{Code, Entry};

/// How hard to work on the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For code that may run only once.
    Quick,
    Full,
}

/// Why there is no code.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this CPU cannot run {0} code")]
    Unavailable(Target),
    #[error("Cranelift does not support this CPU: {0}")]
    Host(&'static str),
    #[error("cannot generate or load code: {0}")]
    Module(#[from] Box<cranelift_module::ModuleError>),
    #[error("cannot allocate registers: {0}")]
    Registers(#[from] regalloc2::RegAllocError),
    #[error("cannot encode an instruction: {0}")]
    Encoding(#[from] iced_x86::IcedError),
}

/// Compiles `func`, which is legal code for `target`.
pub fn compile(
    func: &Function,
    target: Target,
    effort: Effort,
    want_assembly: bool,
) -> Result<Code, Error> {
    let effort = if is_small(func) { Effort::Full } else { effort };
    match target {
        _ if !target.is_available() => Err(Error::Unavailable(target)),
        Target::Cranelift => cranelift::compile(func, effort, want_assembly),
        Target::Avx2 | Target::Avx512 => wide::compile(func, target, effort, want_assembly),
    }
}

/// Whether full effort costs under half a millisecond more than a quick one, which spills every
/// value that crosses a block.
fn is_small(func: &Function) -> bool {
    func.blocks.values().map(|block| block.insts.len()).sum::<usize>() <= 500
}
