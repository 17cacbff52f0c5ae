//! Kernels and their launches.

use std::ops::Range;
use std::sync::Arc;

use gantry_ir::KernelInfo;

use crate::Program;

/// The most work-items in a group.
pub const MAX_GROUP_ITEMS: usize = 4096;

/// A way to generate code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Cranelift,
    Avx2,
    Avx512,
}

impl Target {
    /// Whether this CPU can run the target's code.
    pub fn is_available(self) -> bool {
        todo!()
    }
}

impl std::str::FromStr for Target {
    type Err = String;

    fn from_str(_name: &str) -> Result<Self, String> {
        todo!()
    }
}

/// What overrides the compiler's own choices.
#[derive(Clone, Debug, Default)]
pub struct CodegenSettings {
    /// Use this lowering, specialised, for every launch.
    pub target: Option<Target>,
    /// Use this many registers for a value; 0 gives scalar code.
    pub packets: Option<u8>,
    /// Never specialise on a launch.
    pub general: bool,
    /// Stages to print on standard error, by name.
    pub dump: Vec<String>,
}

/// A linked program with storage for its variables.
pub struct Executable {}

impl Executable {
    /// Fails if the variables cannot be allocated.
    pub fn new(_program: Program, _settings: CodegenSettings) -> Result<Self, LaunchError> {
        todo!()
    }

    pub fn kernels(&self) -> &[Arc<Kernel>] {
        todo!()
    }

    /// The size of the program-scope variables in global memory.
    pub fn variable_bytes(&self) -> usize {
        todo!()
    }
}

/// A kernel and the code generated for it so far. It keeps its program's variables alive.
pub struct Kernel {}

/// The work-items of a launch. Unused dimensions have offset 0 and size 1. No size is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// `None` lets the compiler choose.
    pub local: Option<[usize; 3]>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LaunchError(String);

impl Kernel {
    pub fn info(&self) -> &KernelInfo {
        todo!()
    }

    /// The local memory that the kernel declares, without its arguments.
    pub fn local_bytes(&self) -> usize {
        todo!()
    }

    /// The private memory that one work-item declares.
    pub fn private_bytes(&self) -> usize {
        todo!()
    }

    /// The local size of a launch that gives none, when `threads` threads run it.
    pub fn choose_local_size(&self, _global: [usize; 3], _threads: usize) -> [usize; 3] {
        todo!()
    }

    /// The time that the launch would take on one thread, going by earlier ones. `None` if it
    /// would generate code first.
    pub fn estimate_nanos(&self, _range: &NdRange, _args: &[u8]) -> Option<u64> {
        todo!()
    }

    /// Finds or generates the code for a launch on `threads` threads. `args` is the argument
    /// block, as [`ArgKind`](gantry_ir::ArgKind) describes it.
    pub fn prepare<'a>(
        &'a self,
        _range: &NdRange,
        _args: &'a [u8],
        _threads: usize,
    ) -> Result<Launch<'a>, LaunchError> {
        todo!()
    }
}

/// A thread's memory for local and private variables. It grows as launches need.
#[derive(Default)]
pub struct Arena {}

/// A launch, cut into units that any threads may run in any order.
pub struct Launch<'a> {
    _args: &'a [u8],
}

impl Launch<'_> {
    pub fn units(&self) -> usize {
        todo!()
    }

    /// The most stack that [`Self::run`] uses.
    pub fn stack_bytes(&self) -> usize {
        todo!()
    }

    /// Runs some units on this thread, whatever its floating-point mode.
    ///
    /// # Safety
    /// The addresses in the argument block are valid for all that the kernel does with them.
    pub unsafe fn run(&self, _units: Range<usize>, _arena: &mut Arena) -> Result<(), LaunchError> {
        todo!()
    }

    /// Ends the launch, giving what it printed.
    pub fn finish(self) -> Vec<u8> {
        todo!()
    }
}
