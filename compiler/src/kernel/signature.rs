//! The properties of a launch that code can be specialised on.

use gantry_ir::{ArgKind, KernelInfo, Module, Op, Query};
use gantry_passes::Facts;
use smallvec::SmallVec;

use super::outline::Outline;
use super::{MAX_GROUP_ITEMS, NdRange};

const FEW_ITEMS_PER_THREAD: usize = 8;
const CACHE_LINE_BYTES: u64 = 64;

/// Where each property stands. Three in a row are for the three dimensions.
mod at {
    /// Whether all ids fit an `int`.
    pub const SMALL_IDS: usize = 0;
    pub const NEAR_BUFFERS: usize = 1;
    pub const DISJOINT_BUFFERS: usize = 2;
    pub const ALIGNED_BUFFERS: usize = 3;
    pub const FEW_ITEMS: usize = 4;
    pub const DIMENSIONS: usize = 5;
    /// Whether the local size divides the global size.
    pub const UNIFORM: usize = DIMENSIONS + 1;
    pub const LOCAL: usize = UNIFORM + 3;
    pub const OFFSET: usize = LOCAL + 3;
    pub const GLOBAL: usize = OFFSET + 3;
    /// The outline's argument words.
    pub const WORDS: usize = GLOBAL + 3;
}

/// The value of every property for one launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature(pub SmallVec<[u64; 32]>);

/// The properties that a variant relies on, with their values.
#[derive(Clone, Debug)]
pub struct Key(Vec<Option<u64>>);

pub fn word<const N: usize>(args: &[u8], offset: u32) -> [u8; N] {
    *args[offset as usize..].first_chunk().expect("the argument block holds every argument")
}

impl Signature {
    /// Every launch pays for this, and moving its large vectors would be much of the cost.
    #[inline(always)]
    pub fn new(
        info: &KernelInfo,
        outline: &Outline,
        range: &NdRange,
        local: [usize; 3],
        args: &[u8],
        threads: usize,
    ) -> Self {
        let buffers = info
            .args
            .iter()
            .filter(|arg| matches!(arg.kind, ArgKind::Buffer(_) | ArgKind::Image(..)));
        let mut extents = SmallVec::<[[u64; 2]; 16]>::new();
        buffers
            .map(|arg| [0, 8].map(|field| u64::from_ne_bytes(word(args, arg.offset + field))))
            .filter(|&[address, _]| address != 0)
            .for_each(|extent| extents.push(extent));
        extents.sort_unstable();
        let near = extents.iter().all(|&[_, size]| size <= Op::NEAR_BYTES);
        let disjoint = extents.iter().all(|&[_, size]| size != u64::MAX)
            && extents.windows(2).all(|pair| pair[1][0] - pair[0][0] >= pair[0][1]);
        let aligned = extents.iter().all(|&[address, _]| address % CACHE_LINE_BYTES == 0);
        let few = range.items() < (FEW_ITEMS_PER_THREAD * threads) as f64;
        let small = (0..3).all(|d| {
            range.offset[d].saturating_add(range.global[d]) <= i32::MAX as usize - MAX_GROUP_ITEMS
        });
        let uniform = [0, 1, 2].map(|d| local[d] == 1 || range.global[d].is_multiple_of(local[d]));

        let mut values = SmallVec::from_buf([0; _]);
        values.resize(at::WORDS + outline.words.len(), 0);
        let (fixed, words) = values.split_at_mut(at::WORDS);
        fixed[..at::DIMENSIONS]
            .copy_from_slice(&[small, near, disjoint, aligned, few].map(u64::from));
        fixed[at::DIMENSIONS] = range.dimensions.into();
        for d in 0..3 {
            fixed[at::UNIFORM + d] = uniform[d].into();
            fixed[at::LOCAL + d] = local[d] as u64;
            fixed[at::OFFSET + d] = range.offset[d] as u64;
            fixed[at::GLOBAL + d] = range.global[d] as u64;
        }
        for (value, &offset) in words.iter_mut().zip(&outline.words) {
            *value = u32::from_ne_bytes(word(args, offset)).into();
        }
        Self(values)
    }

    /// Whether a property has two values, so that it at most doubles the variants to keep it.
    pub fn is_flag(index: usize) -> bool {
        index < at::DIMENSIONS
    }

    /// The argument word at `offset`, or 0 if it is not among the outline's.
    pub fn word(&self, outline: &Outline, offset: u32) -> u32 {
        outline.words.binary_search(&offset).map_or(0, |index| self.0[at::WORDS + index] as u32)
    }

    pub fn global(&self) -> [u64; 3] {
        [0, 1, 2].map(|d| self.0[at::GLOBAL + d])
    }

    pub fn local(&self) -> [u64; 3] {
        [0, 1, 2].map(|d| self.0[at::LOCAL + d])
    }

    /// Keeps the properties that all code relies on, and those at the indices that `keep` accepts.
    pub fn key(&self, keep: impl Fn(usize) -> bool) -> Key {
        let kept = |(index, &value)| {
            (matches!(index, at::SMALL_IDS | at::NEAR_BUFFERS | at::FEW_ITEMS) || keep(index))
                .then_some(value)
        };
        Key(self.0.iter().enumerate().map(kept).collect())
    }

    /// Keeps every property but the argument words at the offsets that are not known.
    pub fn key_knowing(&self, outline: &Outline, is_known: impl Fn(u32) -> bool) -> Key {
        self.key(|index| index.checked_sub(at::WORDS).is_none_or(|at| is_known(outline.words[at])))
    }
}

impl Key {
    pub fn admits(&self, signature: &Signature) -> bool {
        self.0
            .iter()
            .zip(&signature.0)
            .all(|(fixed, value)| fixed.is_none_or(|fixed| fixed == *value))
    }

    pub fn has_few_items(&self) -> bool {
        self.0[at::FEW_ITEMS] == Some(1)
    }

    /// How many properties are left open.
    pub fn openness(&self) -> usize {
        self.0.iter().filter(|fixed| fixed.is_none()).count()
    }

    pub fn facts<'m>(
        &self,
        module: &'m Module,
        info: &'m KernelInfo,
        outline: &Outline,
    ) -> Facts<'m> {
        let holds = |index: usize| self.0[index] == Some(1);
        let words = outline.words.iter().zip(&self.0[at::WORDS..]);
        let mut facts = Facts {
            args: &info.args,
            arg_words: words
                .filter_map(|(&offset, &value)| Some((offset, value? as u32)))
                .collect(),
            disjoint_buffers: holds(at::DISJOINT_BUFFERS),
            aligned_buffers: holds(at::ALIGNED_BUFFERS),
            near_buffers: holds(at::NEAR_BUFFERS),
            ..Facts::none(module)
        };
        let between =
            |fixed: Option<u64>, low, high| fixed.map_or(low..=high, |fixed| fixed..=fixed);
        let rank = self.0[at::DIMENSIONS];
        facts.query_ranges.insert(Query::WorkDim, between(rank, 1, 3));
        let sub_group_size = info.sub_group_size() as u64;
        facts.query_ranges.insert(Query::SubGroupSize, sub_group_size..=sub_group_size);
        let most_ids =
            if holds(at::SMALL_IDS) { i32::MAX as u64 - MAX_GROUP_ITEMS as u64 } else { u64::MAX };
        for (d, dimension) in (0..3u8).enumerate() {
            let is_unused = rank.is_some_and(|rank| d as u64 >= rank);
            let fixed = |first: usize, unused| self.0[first + d].or(is_unused.then_some(unused));
            let local = between(fixed(at::LOCAL, 1), 1, MAX_GROUP_ITEMS as u64);
            let offset = between(fixed(at::OFFSET, 0), 0, most_ids);
            let global = between(fixed(at::GLOBAL, 1), 1, most_ids);
            let groups =
                global.start().div_ceil(*local.end())..=global.end().div_ceil(*local.start());
            let least_local = if holds(at::UNIFORM + d) { *local.start() } else { 1 };
            facts.query_ranges.extend([
                (
                    Query::GlobalId(dimension),
                    *offset.start()..=offset.end().saturating_add(*global.end()).min(most_ids) - 1,
                ),
                (Query::LocalId(dimension), 0..=local.end() - 1),
                (Query::GroupId(dimension), 0..=groups.end() - 1),
                (Query::LocalSize(dimension), least_local..=*local.end()),
                (Query::GlobalOffset(dimension), offset),
                (Query::GlobalSize(dimension), global),
                (Query::EnqueuedLocalSize(dimension), local),
                (Query::NumGroups(dimension), groups),
            ]);
        }
        facts
    }
}
