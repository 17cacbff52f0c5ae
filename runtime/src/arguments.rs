//! The arguments that a kernel has been given.
//!
//! OpenCL lets only one thread at a time set a kernel's arguments, so most settings take no lock.
//! An application that breaks that rule gets a mixture of values, but never a freed buffer: a
//! launch takes each address from the memory object that it keeps alive.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};
use std::sync::{Arc, Weak};

use gantry_compiler::{ArgKind, KernelInfo};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::{Device, Memory};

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

/// The bindings that are not an index into a parameter's [`Recent`].
const PLAIN: u8 = 2;
const UNSET: u8 = 3;

/// The last two memory objects of a parameter, since hosts often swap two back and forth. A kernel
/// does not keep them alive.
type Recent = [Weak<Memory>; 2];

pub(crate) struct Arguments {
    parameters: Box<[Parameter]>,
    /// The argument block. Words keep it aligned.
    block: Box<[AtomicU64]>,
    /// For each parameter. The lock also guards the descriptors of images.
    recent: Mutex<Box<[Recent]>>,
}

struct Parameter {
    kind: ArgKind,
    /// Where it starts in the block.
    word: usize,
    binding: AtomicU8,
    /// Where its [`Recent`] point. While they do, no other object can have those addresses.
    identities: [AtomicUsize; 2],
}

/// A launch's own copy of the arguments.
#[derive(Default)]
pub(crate) struct Snapshot {
    block: SmallVec<[u64; 12]>,
    memory: SmallVec<[Arc<Memory>; 4]>,
}

impl Arguments {
    pub fn new(info: &KernelInfo) -> Self {
        let parameters = info.args.iter().map(|arg| Parameter {
            kind: arg.kind,
            word: arg.offset as usize / 8,
            binding: UNSET.into(),
            identities: Default::default(),
        });
        Self {
            parameters: parameters.collect(),
            block: (0..info.arg_block_bytes.div_ceil(8)).map(|_| 0.into()).collect(),
            recent: Mutex::new(info.args.iter().map(|_| Recent::default()).collect()),
        }
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Option<ArgKind> {
        self.parameters.get(index).map(|parameter| parameter.kind)
    }

    /// The argument must be of the parameter's kind.
    #[inline(always)]
    pub fn set(&self, index: usize, argument: Argument<'_>) {
        let parameter = &self.parameters[index];
        let plain = |bytes: &[u8]| {
            store_bytes(&self.block[parameter.word..], bytes);
            PLAIN
        };
        let range = |address, size| plain([address, size].map(usize::to_ne_bytes).as_flattened());
        let binding = match (argument, parameter.kind) {
            (Argument::Bytes(bytes), ArgKind::Value { .. } | ArgKind::Sampler) => plain(bytes),
            (Argument::Local(size), ArgKind::Local) => plain(&size.to_ne_bytes()),
            (Argument::Buffer(Some(memory)), ArgKind::Buffer(_)) => {
                let is_it = |known: &AtomicUsize| known.load(Relaxed) == Arc::as_ptr(memory).addr();
                let known = parameter.identities.iter().position(is_it);
                known.map_or_else(|| self.remember(index, memory, &[]), |place| place as u8)
            }
            (Argument::Buffer(None) | Argument::Pointer(0), ArgKind::Buffer(_)) => range(0, 0),
            (Argument::Pointer(address), ArgKind::Buffer(_)) => range(address, usize::MAX),
            (Argument::Image { descriptor, pixels }, ArgKind::Image(..)) => {
                self.remember(index, pixels, descriptor);
                return;
            }
            (_, kind) => panic!("argument {index} does not suit a parameter of kind {kind:?}"),
        };
        parameter.binding.store(binding, Relaxed);
    }

    /// Binds `memory` in place of the older of the recent ones, and gives that binding.
    #[inline(never)]
    fn remember(&self, index: usize, memory: &Arc<Memory>, descriptor: &[u8]) -> u8 {
        let (parameter, mut recent) = (&self.parameters[index], self.recent.lock());
        let place = usize::from(parameter.binding.load(Relaxed) == 0);
        parameter.identities[place].store(Arc::as_ptr(memory).addr(), Relaxed);
        recent[index][place] = Arc::downgrade(memory);
        store_bytes(&self.block[parameter.word..], descriptor);
        parameter.binding.store(place as u8, Relaxed);
        place as u8
    }

    /// The local memory of the arguments set so far.
    pub fn local_bytes(&self) -> usize {
        self.sum_locals(|word| self.block[word].load(Relaxed))
    }

    /// The indices of the memory objects that kernels may only read.
    pub fn read_only(&self) -> Vec<usize> {
        let recent = self.recent.lock();
        let is_read_only = |&index: &usize| {
            let bound =
                recent[index].get(usize::from(self.parameters[index].binding.load(Relaxed)));
            bound.and_then(Weak::upgrade).is_some_and(|memory| memory.read_only.load(Relaxed))
        };
        (0..recent.len()).filter(is_read_only).collect()
    }

    fn sum_locals(&self, word: impl Fn(usize) -> u64) -> usize {
        let locals = self.parameters.iter().filter(|parameter| parameter.kind == ArgKind::Local);
        locals.map(|parameter| word(parameter.word) as usize).fold(0, usize::saturating_add)
    }

    /// Copies the arguments into an empty snapshot, for a kernel that declares `own_local_bytes`.
    /// Filling it where it lies spares a launch several moves.
    pub fn copy_to(
        &self,
        copy: &mut Snapshot,
        own_local_bytes: usize,
    ) -> Result<(), ArgumentError> {
        let recent = self.recent.lock();
        copy.block.reserve(self.block.len());
        self.block.iter().for_each(|word| copy.block.push(word.load(Relaxed)));
        for (index, parameter) in self.parameters.iter().enumerate() {
            let memory = match parameter.binding.load(Relaxed) {
                UNSET => return Err(ArgumentError::Unset(index)),
                PLAIN => continue,
                place => recent[index][usize::from(place)].upgrade(),
            };
            let memory = memory.ok_or(ArgumentError::Released(index))?;
            if matches!(parameter.kind, ArgKind::Buffer(_)) {
                let range = [memory.address() as u64, memory.size() as u64];
                copy.block[parameter.word..][..2].copy_from_slice(&range);
            }
            copy.memory.push(memory);
        }
        drop(recent);
        match self.sum_locals(|word| copy.block[word]).saturating_add(own_local_bytes) {
            ..=Device::LOCAL_MEMORY_BYTES => Ok(()),
            too_many => Err(ArgumentError::LocalMemory(too_many)),
        }
    }
}

impl Clone for Arguments {
    fn clone(&self) -> Self {
        let recent = self.recent.lock();
        let parameters = self.parameters.iter().map(|parameter| Parameter {
            binding: parameter.binding.load(Relaxed).into(),
            identities: parameter.identities.each_ref().map(|it| it.load(Relaxed).into()),
            ..*parameter
        });
        Self {
            parameters: parameters.collect(),
            block: self.block.iter().map(|word| word.load(Relaxed).into()).collect(),
            recent: Mutex::new(recent.clone()),
        }
    }
}

impl Snapshot {
    pub fn block(&self) -> &[u8] {
        // SAFETY: any words can be read as bytes.
        unsafe { self.block.align_to().1 }
    }
}

#[inline(always)]
fn store_bytes(words: &[AtomicU64], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    for (word, &chunk) in words.iter().zip(whole) {
        word.store(u64::from_ne_bytes(chunk), Relaxed);
    }
    let last = match *rest {
        [] => return,
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    words[whole.len()].store(u64::to_le(last), Relaxed);
}
