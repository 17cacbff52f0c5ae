//! Kernels: their programs' storage, the code generated for them, and their launches.

mod arena;
mod check;
mod executable;
mod launch;
mod local_size;
mod outline;
mod pipeline;
mod rehearsal;
mod signature;
mod tally;
mod tiers;
mod variant;
mod workload;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use gantry_ir::{KernelInfo, Target};
pub use gantry_passes::check::Allowed;
pub use gantry_passes::{MAX_GROUP_ITEMS, MAX_PRIVATE_BYTES, Remark, SHORT_PACKETS};
use parking_lot::Mutex;

pub use arena::Arena;
pub use check::Reach;
pub use executable::Executable;
use executable::Loaded;
pub use launch::Launch;
use outline::{Footprint, Outline};
use signature::Signature;
use tiers::History;
use variant::Variant;

/// What overrides the compiler's own choices.
#[derive(Clone, Debug, Default)]
pub struct CodegenSettings {
    /// Use this lowering, specialised, for every launch.
    pub target: Option<Target>,
    /// Use this many registers for a value; 0 gives scalar code.
    pub packets: Option<u8>,
    /// Never specialise on a launch.
    pub general: bool,
    /// Add the checks of [`gantry_passes::check`], but for these faults.
    pub check: Option<Allowed>,
    /// The size of the last level of cache. Outputs of half that bypass it. With 0, none does.
    pub cache_bytes: u64,
    /// Stages to print on standard error, by name.
    pub dump: Vec<String>,
    /// Where they go instead.
    pub dump_into: Option<Arc<Mutex<String>>>,
}

/// The work-items of a launch. Unused dimensions have offset 0 and size 1. No size is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// `None` lets the compiler choose.
    pub local: Option<[usize; 3]>,
}

impl NdRange {
    /// Those of `sizes` that are for the dimensions in use.
    pub fn used(&self, sizes: [usize; 3]) -> Vec<usize> {
        sizes[..self.dimensions as usize].to_vec()
    }

    fn items(&self) -> f64 {
        self.global.iter().map(|&size| size as f64).product()
    }
}

/// Why a kernel cannot run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct LaunchError(String);

impl LaunchError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// A kernel and the code generated for it so far. It keeps its program's variables alive.
pub struct Kernel {
    program: Arc<Loaded>,
    index: usize,
    footprint: OnceLock<Footprint>,
    outline: OnceLock<Result<Outline, LaunchError>>,
    history: Mutex<History>,
    /// The threads that the latest launch had.
    threads: AtomicUsize,
}

impl Kernel {
    fn new(program: Arc<Loaded>, index: usize) -> Self {
        Self {
            program,
            index,
            footprint: OnceLock::new(),
            outline: OnceLock::new(),
            history: Mutex::default(),
            threads: AtomicUsize::new(1),
        }
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        &self.program.module().kernels[self.index]
    }

    fn footprint(&self) -> &Footprint {
        self.footprint.get_or_init(|| Footprint::new(self.program.module(), self.info()))
    }

    fn outline(&self) -> Result<&Outline, LaunchError> {
        let make = || pipeline::guarded(|| Outline::new(&self.program, self.info()));
        self.outline.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// The local memory that the kernel declares, without its arguments.
    pub fn local_bytes(&self) -> usize {
        self.footprint().local_bytes
    }

    /// The private memory that one work-item declares.
    pub fn private_bytes(&self) -> usize {
        self.footprint().private_bytes
    }

    /// The most stack that any code generated so far takes, which is where registers spill.
    pub fn spill_bytes(&self) -> usize {
        self.history.lock().variants().map(|variant| variant.code.frame_bytes()).max().unwrap_or(0)
    }

    /// Whether the kernel is known to have no loop, which it is only after its first launch.
    pub fn is_loop_free(&self) -> bool {
        matches!(self.outline.get(), Some(Ok(outline)) if !outline.has_loops)
    }

    /// The local size of a launch that gives none, when `threads` threads run it.
    pub fn choose_local_size(&self, global: [usize; 3], threads: usize) -> [usize; 3] {
        self.info().implied_local_size().unwrap_or_else(|| local_size::choose(global, threads))
    }

    #[inline(always)]
    fn signature(
        &self,
        outline: &Outline,
        range: &NdRange,
        args: &[u8],
        threads: usize,
    ) -> Signature {
        let local = match range.local {
            _ if !outline.sees_groups => [1; 3],
            Some(local) => local,
            None => self.choose_local_size(range.global, threads),
        };
        Signature::new(self.info(), outline, range, local, args, threads)
    }

    /// The time that the launch would take on one thread, going by earlier ones. `None` if it
    /// would generate code first.
    pub fn estimate_nanos(&self, range: &NdRange, args: &[u8]) -> Option<u64> {
        let outline = self.outline.get()?.as_ref().ok()?;
        // Another thread may be generating code, and the caller is not to wait for that.
        let history = self.history.try_lock()?;
        let signature = self.signature(outline, range, args, self.threads.load(Relaxed));
        let variant =
            history.choose(&self.program.settings, outline, &signature, range.items()).ok()?;
        Some(variant.estimate_nanos(range.items()) as u64)
    }

    /// Finds or generates the code for a launch on `threads` threads. `args` is the argument
    /// block, as [`ArgKind`](gantry_ir::ArgKind) describes it.
    pub fn prepare<'a>(
        &'a self,
        range: &NdRange,
        args: &'a [u8],
        threads: usize,
    ) -> Result<Launch<'a>, LaunchError> {
        let outline = self.outline()?;
        let signature = self.signature(outline, range, args, threads);
        let mut history = self.history.lock();
        self.threads.store(threads, Relaxed);
        let mut is_new = false;
        let variant =
            match history.choose(&self.program.settings, outline, &signature, range.items()) {
                Ok(variant) => variant.clone(),
                Err(tier) => {
                    let variant = Arc::new(Variant::compile(
                        self,
                        outline,
                        history.key(tier, &signature),
                        tier,
                    )?);
                    history.add(variant.clone());
                    is_new = true;
                    variant
                }
            };
        history.record(&signature, &variant, range.items());
        drop(history);
        Launch::new(self, variant, is_new, range, signature.local(), args, threads)
    }
}
