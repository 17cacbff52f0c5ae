//! Kernels, their arguments, and their launches.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use gantry_compiler::{
    self as compiler, Arena, ArgKind, DefaultFloatMode, KernelInfo, Launch, NdRange,
};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::host::{thread, write_stdout};
use crate::schedule::{Crew, Load};
use crate::work::{Setback, is_light};
use crate::{Device, Memory, Program, Work};

/// A value for a kernel's parameter.
pub enum Argument<'a> {
    /// What the argument block holds for a value or a sampler.
    Bytes(&'a [u8]),
    Buffer(Option<&'a Arc<Memory>>),
    /// An address in shared virtual memory.
    Pointer(usize),
    /// The size of a block of local memory.
    Local(usize),
    /// What the argument block holds for an image, and the memory that it describes.
    Image {
        descriptor: &'a [u8],
        pixels: &'a Arc<Memory>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum KernelError {
    #[error("the program has no executable")]
    NoExecutable,
    #[error("the program has no kernel named {0:?}")]
    UnknownName(String),
    #[error("kernel {0:?} is not declared alike for all devices")]
    Inconsistent(String),
}

/// Why a kernel cannot be launched as it is.
#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("argument {0} has not been set")]
    Unset(usize),
    #[error("the memory object of argument {0} has been released")]
    Released(usize),
    #[error("the kernel needs {0} bytes of local memory; the limit is {limit}", limit = Device::LOCAL_MEMORY_BYTES)]
    LocalMemory(usize),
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
    arguments: Mutex<Arguments>,
}

/// The argument block. Words keep it aligned.
type Block = SmallVec<[u64; 12]>;

#[derive(Clone)]
struct Arguments {
    block: Block,
    bindings: Vec<Binding>,
}

#[derive(Clone)]
enum Binding {
    Unset,
    Plain,
    /// A kernel does not keep its arguments alive.
    Memory(Weak<Memory>),
    Local(usize),
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &[u8]) -> Result<Self, KernelError> {
        let mut state = program.state.lock();
        let find = |executable: &Arc<compiler::Executable>| {
            executable
                .kernels()
                .iter()
                .find(|kernel| kernel.info().name.as_bytes() == name)
                .cloned()
        };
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
        let arguments = Arguments {
            block: Block::from_elem(0, info.arg_block_bytes.div_ceil(8) as usize),
            bindings: vec![Binding::Unset; info.args.len()],
        };
        state.kernels += 1;
        let wrap = |compiled| Arc::new(Code { compiled, light_items: 0.into() });
        let code = found.into_iter().map(|kernel| kernel.flatten().map(wrap)).collect();
        Ok(Self { program: program.clone(), code, declared, arguments: Mutex::new(arguments) })
    }

    pub fn info(&self) -> &KernelInfo {
        self.declared.info()
    }

    /// The code for one of the program's devices, if it was built for that one.
    pub fn code_on(&self, device: usize) -> Option<&Arc<Code>> {
        self.code[device].as_ref()
    }

    /// The argument must be of the parameter's kind.
    pub fn set_argument(&self, index: usize, argument: Argument<'_>) {
        let parameter = &self.info().args[index];
        let mut arguments = self.arguments.lock();
        let Arguments { block, bindings } = &mut *arguments;
        let words = &mut block[parameter.offset as usize / 8..];
        let words = &mut words[..parameter.kind.block_bytes() as usize / 8];
        let binding = &mut bindings[index];
        match (argument, parameter.kind) {
            (Argument::Bytes(bytes), ArgKind::Value { .. } | ArgKind::Sampler) => {
                store_bytes(words, bytes);
                *binding = Binding::Plain;
            }
            (Argument::Buffer(Some(memory)), ArgKind::Buffer(_)) => {
                words.copy_from_slice(&[memory.address() as u64, memory.size() as u64]);
                binding.refer_to(memory);
            }
            (Argument::Buffer(None) | Argument::Pointer(0), ArgKind::Buffer(_)) => {
                words.fill(0);
                *binding = Binding::Plain;
            }
            (Argument::Pointer(address), ArgKind::Buffer(_)) => {
                words.copy_from_slice(&[address as u64, u64::MAX]);
                *binding = Binding::Plain;
            }
            (Argument::Local(size), ArgKind::Local) => {
                words[0] = size as u64;
                *binding = Binding::Local(size);
            }
            (Argument::Image { descriptor, pixels }, ArgKind::Image(..)) => {
                store_bytes(words, descriptor);
                binding.refer_to(pixels);
            }
            (_, kind) => panic!("argument {index} does not suit a parameter of kind {kind:?}"),
        }
    }

    /// The local memory of a group, with the arguments set so far.
    pub fn local_bytes(&self, code: &compiler::Kernel) -> usize {
        self.arguments.lock().local_bytes(code)
    }

    /// A launch of `code`, which is this kernel's, with the arguments as they are now. Without a
    /// range, it only checks them.
    ///
    /// # Safety
    /// Until the work is dropped, the kernel touches no memory but what it may.
    pub unsafe fn launch(
        &self,
        code: &Arc<Code>,
        range: Option<NdRange>,
    ) -> Result<Work, ArgumentError> {
        let arguments = self.arguments.lock();
        let mut memory = SmallVec::new();
        for (index, binding) in arguments.bindings.iter().enumerate() {
            match binding {
                Binding::Unset => return Err(ArgumentError::Unset(index)),
                Binding::Memory(weak) => {
                    memory.push(weak.upgrade().ok_or(ArgumentError::Released(index))?);
                }
                Binding::Plain | Binding::Local(_) => {}
            }
        }
        let local_bytes = arguments.local_bytes(code);
        if local_bytes > Device::LOCAL_MEMORY_BYTES {
            return Err(ArgumentError::LocalMemory(local_bytes));
        }
        let Some(range) = range else { return Ok(Work::nothing()) };
        let block = Block::from_slice(&arguments.block);
        Ok(Work::kernel(Dispatch { code: code.clone(), range, block, _memory: memory }))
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
            arguments: Mutex::new(self.arguments.lock().clone()),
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

fn store_bytes(words: &mut [u64], bytes: &[u8]) {
    for (word, chunk) in words.iter_mut().zip(bytes.chunks(8)) {
        *word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)).to_le();
    }
}

impl Binding {
    fn refer_to(&mut self, memory: &Arc<Memory>) {
        if !matches!(self, Self::Memory(weak) if weak.as_ptr() == Arc::as_ptr(memory)) {
            *self = Self::Memory(Arc::downgrade(memory));
        }
    }
}

impl Arguments {
    fn local_bytes(&self, code: &compiler::Kernel) -> usize {
        self.bindings.iter().fold(code.local_bytes(), |total, binding| match binding {
            Binding::Local(size) => total.saturating_add(*size),
            _ => total,
        })
    }
}

/// A launch with its own copy of the arguments.
pub(crate) struct Dispatch {
    code: Arc<Code>,
    range: NdRange,
    block: Block,
    _memory: SmallVec<[Arc<Memory>; 4]>,
}

impl Dispatch {
    fn block_bytes(&self) -> &[u8] {
        // SAFETY: any words can be read as bytes.
        unsafe { self.block.align_to().1 }
    }

    fn items(&self) -> usize {
        self.range.global.iter().product()
    }

    pub fn is_light(&self) -> bool {
        if self.items() <= self.code.light_items.load(Relaxed) {
            return true;
        }
        let _mode = DefaultFloatMode::enter();
        is_light(self.estimate_nanos())
    }

    fn estimate_nanos(&self) -> Option<u64> {
        self.code.estimate_nanos(&self.range, self.block_bytes())
    }

    pub fn run(&self, crew: Crew<'_>, begin: impl FnOnce()) -> Result<(), Setback> {
        // Estimates are floating-point arithmetic, which must not trap or set the host's flags.
        let _mode = DefaultFloatMode::enter();
        if thread::stack_left() < thread::ROOMY_STACK_BYTES && self.estimate_nanos().is_none() {
            return Err(Setback::NeedsWorker);
        }
        let describe = |why| format!("kernel {:?}: {why}", self.code.info().name);
        let launch = self.code.prepare(&self.range, self.block_bytes(), crew.size());
        let launch = launch.map_err(describe)?;
        let nanos = launch.estimate_nanos();
        let light_items = if is_light(nanos) { self.items() } else { 0 };
        if self.code.light_items.load(Relaxed) != light_items {
            self.code.light_items.store(light_items, Relaxed);
        }
        let load = Load { units: launch.units(), nanos, stack_bytes: launch.stack_bytes() };
        if !load.fits_this_stack() {
            return Err(Setback::NeedsWorker);
        }
        begin();
        let result = crew.run(load, &|units| run_units(&launch, units).map_err(describe));
        let printed = launch.finish();
        if !printed.is_empty() {
            write_stdout(&printed);
        }
        Ok(result?)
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
