//! Kernels, their arguments, and their launches.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use gantry_compiler::{
    self as compiler, Arena, ArgKind, DefaultFloatMode, KernelInfo, Launch, NdRange, Reach,
};
use gantry_protocol::Activity;

use crate::arguments::{Argument, ArgumentError, Arguments, Snapshot};
use crate::host::{thread, write_stdout};
use crate::log::log_check;
use crate::profile::Stopwatch;
use crate::schedule::{Crew, Load};
use crate::settings::SETTINGS;
use crate::work::{Setback, is_light};
use crate::{Program, Work};

#[derive(Debug, thiserror::Error)]
pub enum KernelError {
    #[error("the program has no executable")]
    NoExecutable,
    #[error("the program has no kernel named {0:?}")]
    UnknownName(String),
    #[error("kernel {0:?} is not declared alike for all devices")]
    Inconsistent(String),
}

/// A kernel as it is built for one device.
pub struct Code {
    compiled: Arc<compiler::Kernel>,
    /// The items of the last launch if that was light, and otherwise 0. It spares enqueueing a
    /// question to the compiler, whose state the thread that runs launches is busy with.
    light_items: AtomicUsize,
}

impl std::ops::Deref for Code {
    type Target = compiler::Kernel;

    fn deref(&self) -> &compiler::Kernel {
        &self.compiled
    }
}

/// While one exists, its program cannot be rebuilt.
pub struct Kernel {
    program: Arc<Program>,
    /// For each of the program's devices that has an executable.
    code: Vec<Option<Arc<Code>>>,
    /// One of those. All are declared alike.
    declared: Arc<compiler::Kernel>,
    arguments: Arguments,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &[u8]) -> Result<Self, KernelError> {
        let mut state = program.state.lock();
        let find = |executable: &Arc<compiler::Executable>| executable.kernel(name).cloned();
        let found: Vec<_> =
            state.builds.iter().map(|build| build.executable.as_ref().map(find)).collect();
        let name = || String::from_utf8_lossy(name).into_owned();
        let mut built = found.iter().flatten();
        let Some(declared) = built.clone().flatten().next().cloned() else {
            let unknown = |_| KernelError::UnknownName(name());
            return Err(built.next().map_or(KernelError::NoExecutable, unknown));
        };
        let info = declared.info();
        if !built.all(|kernel| kernel.as_ref().is_some_and(|k| alike(k.info(), info))) {
            return Err(KernelError::Inconsistent(name()));
        }
        let arguments = Arguments::new(info);
        state.kernels += 1;
        let wrap = |compiled| Arc::new(Code { compiled, light_items: 0.into() });
        let code = found.into_iter().map(|kernel| kernel.flatten().map(wrap)).collect();
        Ok(Self { program: program.clone(), code, declared, arguments })
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        self.declared.info()
    }

    /// The code for one of the program's devices, if it was built for that one.
    pub fn code_on(&self, device: usize) -> Option<&Arc<Code>> {
        self.code[device].as_ref()
    }

    /// As in [`Self::info`], but without the long way there.
    #[inline]
    pub fn parameter_kind(&self, index: usize) -> Option<ArgKind> {
        self.arguments.kind(index)
    }

    /// The argument must be of the parameter's kind.
    #[inline(always)]
    pub fn set_argument(&self, index: usize, argument: Argument<'_>) {
        self.arguments.set(index, argument);
    }

    /// The local memory of a group, with the arguments set so far.
    pub fn local_bytes(&self, code: &compiler::Kernel) -> usize {
        self.arguments.local_bytes().saturating_add(code.local_bytes())
    }

    /// A launch of `code`, which is this kernel's, with the arguments as they are now. Without a
    /// range, it only checks them.
    ///
    /// # Safety
    /// Until the work is dropped, the kernel touches no memory but what it may.
    #[inline(always)]
    pub unsafe fn launch(
        &self,
        code: &Arc<Code>,
        range: Option<NdRange>,
    ) -> Result<Work, ArgumentError> {
        let mut arguments = Snapshot::default();
        self.arguments.copy_to(&mut arguments, code.local_bytes())?;
        let Some(range) = range else { return Ok(Work::nothing()) };
        let reach = SETTINGS.codegen.check.map(|_| {
            let shared = self.program.context.shared_allocations();
            Box::new(Reach { read_only: self.arguments.read_only(), shared })
        });
        Ok(Work::kernel(Dispatch { code: code.clone(), range, arguments, reach }))
    }
}

/// The copy has the same arguments.
impl Clone for Kernel {
    fn clone(&self) -> Self {
        self.program.state.lock().kernels += 1;
        Self {
            program: self.program.clone(),
            code: self.code.clone(),
            declared: self.declared.clone(),
            arguments: self.arguments.clone(),
        }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.state.lock().kernels -= 1;
    }
}

fn alike(one: &KernelInfo, other: &KernelInfo) -> bool {
    let mut pairs = one.args.iter().zip(&other.args);
    one.args.len() == other.args.len()
        && pairs.all(|(a, b)| a.kind == b.kind && a.type_name == b.type_name)
}

/// A launch with its own copy of the arguments.
pub(crate) struct Dispatch {
    code: Arc<Code>,
    range: NdRange,
    arguments: Snapshot,
    /// Present in checked mode.
    reach: Option<Box<Reach>>,
}

impl Dispatch {
    fn items(&self) -> usize {
        self.range.global.iter().product()
    }

    pub fn is_light(&self) -> bool {
        self.items() <= self.code.light_items.load(Relaxed) || self.has_light_estimate()
    }

    /// Without a loop, a kernel can neither wait for the host nor far outrun its estimate.
    pub fn is_surely_brief(&self) -> bool {
        self.code.is_loop_free() && self.has_light_estimate()
    }

    fn has_light_estimate(&self) -> bool {
        let _mode = DefaultFloatMode::enter();
        is_light(self.estimate_nanos())
    }

    fn estimate_nanos(&self) -> Option<u64> {
        self.code.estimate_nanos(&self.range, self.arguments.block())
    }

    pub fn run(&self, crew: Crew<'_>, begin: impl FnOnce()) -> Result<(), Setback> {
        // Estimates are floating-point arithmetic, which must not trap or set the host's flags.
        let _mode = DefaultFloatMode::enter();
        if thread::stack_left() < thread::ROOMY_STACK_BYTES && self.estimate_nanos().is_none() {
            return Err(Setback::NeedsWorker);
        }
        let describe = |why| format!("kernel {:?}: {why}", self.code.info().name);
        let watch = Stopwatch::start();
        let launch = self.code.prepare(&self.range, self.arguments.block(), crew.size());
        let mut launch = launch.map_err(describe)?;
        self.reach.iter().for_each(|reach| launch.set_reach(reach));
        let nanos = launch.estimate_nanos();
        if nanos.is_none() {
            watch.stop(|| Activity::Generate { kernel: self.name(), lowering: launch.lowering() });
        }
        let light_items = if is_light(nanos) { self.items() } else { 0 };
        if self.code.light_items.load(Relaxed) != light_items {
            self.code.light_items.store(light_items, Relaxed);
        }
        let load = Load { units: launch.units(), nanos, stack_bytes: launch.stack_bytes() };
        if !load.fits_this_stack() {
            return Err(Setback::NeedsWorker);
        }
        begin();
        let watch = Stopwatch::start();
        let result = crew.run(load, &|units| run_units(&launch, units).map_err(describe));
        watch.stop(|| self.activity(&launch));
        let verdict = launch.verdict().map_err(describe);
        let printed = launch.finish();
        if !printed.is_empty() {
            write_stdout(&printed);
        }
        Ok(result.and(verdict.inspect_err(|report| log_check(report)))?)
    }

    fn name(&self) -> String {
        self.code.info().name.clone()
    }

    fn activity(&self, launch: &Launch<'_>) -> Activity {
        let used = |sizes| self.range.used(sizes);
        let (global, local) = (used(self.range.global), self.range.local.map(used));
        Activity::Launch { kernel: self.name(), lowering: launch.lowering(), global, local }
    }
}

fn run_units(launch: &Launch<'_>, units: Range<usize>) -> Result<(), compiler::LaunchError> {
    thread_local!(static ARENA: RefCell<Arena> = RefCell::default());
    // SAFETY: the dispatch keeps its memory objects alive, and its maker vouched for the rest.
    let run = |arena: &mut Arena| unsafe { launch.run(units.clone(), arena) };
    // The thread's arena is gone if the host is calling from a destructor at exit.
    ARENA
        .try_with(|arena| run(&mut arena.borrow_mut()))
        .unwrap_or_else(|_| run(&mut Arena::default()))
}
