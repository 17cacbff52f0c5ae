//! The arguments that a kernel has been given.
//!
//! OpenCL lets only one thread at a time set a kernel's arguments, so most settings take no lock.
//! An application that breaks that rule gets a mixture of values, but never a freed buffer: a
//! memory object's address is stored and read only under the lock that guards its reference.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Weak};

use gantry_compiler::{ArgInfo, ArgKind, KernelInfo};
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

/// The bindings that are not the address of a [`Memory`].
const UNSET: usize = 0;
const PLAIN: usize = 1;

pub(crate) struct Arguments {
    /// The argument block. Words keep it aligned.
    block: Box<[AtomicU64]>,
    /// For each parameter: [`UNSET`], [`PLAIN`], or the address of what `memory` refers to.
    bindings: Box<[AtomicUsize]>,
    /// For each parameter. A kernel does not keep its arguments alive.
    memory: Mutex<Box<[Weak<Memory>]>>,
}

/// A launch's own copy of the arguments.
pub(crate) struct Snapshot {
    block: SmallVec<[u64; 12]>,
    memory: SmallVec<[Arc<Memory>; 4]>,
}

impl Arguments {
    pub fn new(info: &KernelInfo) -> Self {
        Self {
            block: (0..info.arg_block_bytes.div_ceil(8)).map(|_| 0.into()).collect(),
            bindings: info.args.iter().map(|_| UNSET.into()).collect(),
            memory: Mutex::new(info.args.iter().map(|_| Weak::new()).collect()),
        }
    }

    /// The argument must be of the parameter's kind.
    #[inline(always)]
    pub fn set(&self, index: usize, parameter: &ArgInfo, argument: Argument<'_>) {
        let words = &self.block[parameter.offset as usize / 8..];
        let binding = &self.bindings[index];
        let bind_range = |address: usize, size: u64, memory| {
            let range = [address as u64, size].map(u64::to_ne_bytes);
            self.bind(index, words, range.as_flattened(), memory);
        };
        match (argument, parameter.kind) {
            (Argument::Bytes(bytes), ArgKind::Value { .. } | ArgKind::Sampler) => {
                store_bytes(words, bytes);
                binding.store(PLAIN, Relaxed);
            }
            (Argument::Local(size), ArgKind::Local) => {
                words[0].store(size as u64, Relaxed);
                binding.store(PLAIN, Relaxed);
            }
            (Argument::Buffer(Some(memory)), ArgKind::Buffer(_)) => {
                // The weak reference keeps any other object from having this address.
                if binding.load(Relaxed) != Arc::as_ptr(memory).addr() {
                    bind_range(memory.address(), memory.size() as u64, Some(memory));
                }
            }
            (Argument::Buffer(None) | Argument::Pointer(0), ArgKind::Buffer(_)) => {
                bind_range(0, 0, None);
            }
            (Argument::Pointer(address), ArgKind::Buffer(_)) => bind_range(address, u64::MAX, None),
            (Argument::Image { descriptor, pixels }, ArgKind::Image(..)) => {
                self.bind(index, words, descriptor, Some(pixels));
            }
            (_, kind) => panic!("argument {index} does not suit a parameter of kind {kind:?}"),
        }
    }

    fn bind(&self, index: usize, words: &[AtomicU64], bytes: &[u8], memory: Option<&Arc<Memory>>) {
        let mut references = self.memory.lock();
        store_bytes(words, bytes);
        references[index] = memory.map_or_else(Weak::new, Arc::downgrade);
        self.bindings[index].store(memory.map_or(PLAIN, |it| Arc::as_ptr(it).addr()), Relaxed);
    }

    /// The local memory of the arguments set so far.
    pub fn local_bytes(&self, info: &KernelInfo) -> usize {
        local_bytes(info, |word| self.block[word].load(Relaxed))
    }

    /// The indices of the memory objects that kernels may only read.
    pub fn read_only(&self) -> Vec<usize> {
        let references = self.memory.lock();
        let is_read_only = |&index: &usize| {
            references[index].upgrade().is_some_and(|memory| memory.read_only.load(Relaxed))
        };
        (0..references.len()).filter(is_read_only).collect()
    }

    /// Copies the arguments, for a kernel that declares `own_local_bytes` itself.
    #[inline]
    pub fn snapshot(
        &self,
        info: &KernelInfo,
        own_local_bytes: usize,
    ) -> Result<Snapshot, ArgumentError> {
        let block = SmallVec::from_elem(0, self.block.len());
        let mut snapshot = Snapshot { block, memory: SmallVec::new() };
        let references = self.memory.lock();
        for (index, binding) in self.bindings.iter().enumerate() {
            match binding.load(Relaxed) {
                UNSET => return Err(ArgumentError::Unset(index)),
                PLAIN => {}
                _ => {
                    let memory = references[index].upgrade();
                    snapshot.memory.push(memory.ok_or(ArgumentError::Released(index))?);
                }
            }
        }
        for (copy, word) in snapshot.block.iter_mut().zip(&self.block) {
            *copy = word.load(Relaxed);
        }
        drop(references);
        match local_bytes(info, |word| snapshot.block[word]).saturating_add(own_local_bytes) {
            ..=Device::LOCAL_MEMORY_BYTES => Ok(snapshot),
            too_many => Err(ArgumentError::LocalMemory(too_many)),
        }
    }
}

impl Clone for Arguments {
    fn clone(&self) -> Self {
        let references = self.memory.lock();
        Self {
            block: self.block.iter().map(|word| word.load(Relaxed).into()).collect(),
            bindings: self.bindings.iter().map(|binding| binding.load(Relaxed).into()).collect(),
            memory: Mutex::new(references.clone()),
        }
    }
}

impl Snapshot {
    pub fn block(&self) -> &[u8] {
        // SAFETY: any words can be read as bytes.
        unsafe { self.block.align_to().1 }
    }
}

/// The sum of the local arguments' sizes, given the words of an argument block.
fn local_bytes(info: &KernelInfo, word: impl Fn(usize) -> u64) -> usize {
    let locals = info.args.iter().filter(|arg| arg.kind == ArgKind::Local);
    locals.map(|arg| word(arg.offset as usize / 8) as usize).fold(0, usize::saturating_add)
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
