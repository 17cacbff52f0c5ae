//! What the passes may assume about the launches that will run a function.

use std::ops::RangeInclusive;

use gantry_ir::{ArgInfo, ArgKind, Module, Query};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub struct Facts<'m> {
    pub module: &'m Module,
    /// The kernel's arguments. Empty for code that several kernels share.
    pub args: &'m [ArgInfo],
    /// Known words of the argument block, by their offset, which is a multiple of 4.
    pub arg_words: FxHashMap<u32, u32>,
    /// The values that a query can give. An absent one can give any.
    pub query_ranges: FxHashMap<Query, RangeInclusive<u64>>,
    /// Whether no two buffer or image arguments overlap, and none overlaps a variable.
    pub disjoint_buffers: bool,
    /// Whether every buffer and image argument is within [`Op::NEAR_BYTES`](gantry_ir::Op).
    pub near_buffers: bool,
    /// Whether every buffer and image argument starts on a cache line.
    pub aligned_buffers: bool,
}

impl<'m> Facts<'m> {
    /// What holds for every launch of every kernel.
    pub fn none(module: &'m Module) -> Self {
        Self {
            module,
            args: &[],
            arg_words: FxHashMap::default(),
            query_ranges: FxHashMap::default(),
            disjoint_buffers: false,
            near_buffers: false,
            aligned_buffers: false,
        }
    }

    /// The argument whose bytes in the argument block include `offset`.
    pub(crate) fn argument_at(&self, offset: u32) -> Option<&'m ArgInfo> {
        let arg = self.args[..self.args.partition_point(|arg| arg.offset <= offset)].last()?;
        (offset - arg.offset < arg.kind.block_bytes()).then_some(arg)
    }

    /// The index of the local argument at `offset`, if there is one.
    pub(crate) fn local_argument(&self, offset: u32) -> Option<usize> {
        self.args.iter().position(|arg| arg.offset == offset && arg.kind == ArgKind::Local)
    }

    /// The size of the buffer argument at `offset`, if that is known.
    pub fn buffer_bytes(&self, offset: u32) -> Option<u64> {
        let word = |at| self.arg_words.get(&(offset + at)).map(|&word| u64::from(word));
        let is_buffer =
            |arg: &ArgInfo| arg.offset == offset && matches!(arg.kind, ArgKind::Buffer(_));
        Some(word(8)? | word(12)? << 32)
            .filter(|&bytes| bytes != u64::MAX && self.args.iter().any(is_buffer))
    }

    /// The one value that a query gives, if there is just one.
    pub fn known(&self, query: Query) -> Option<u64> {
        let range = self.query_ranges.get(&query)?;
        (range.start() == range.end()).then_some(*range.start())
    }
}
