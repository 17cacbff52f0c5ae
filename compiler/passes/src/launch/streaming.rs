//! Finds the launches that outgrow the caches, and the buffers that are best written past them.
//!
//! An ordinary store first reads its cache line. That is wasted on an output that is only written,
//! and too large to be still in the cache when the next kernel wants it.

use gantry_ir::{Function, Op, Query, Space};
use rustc_hash::FxHashMap;

use crate::Facts;
use crate::vectorize::Flow;

/// A generous guess at what a work-item reads and writes, since a needless prefetch costs little.
const BYTES_PER_ITEM: u64 = 64;

/// Zero if it is not known.
fn item_count(facts: &Facts) -> u64 {
    let sizes = (0..3).map(|dimension| facts.known(Query::GlobalSize(dimension)));
    sizes.fold(1, |items, size| items.saturating_mul(size.unwrap_or(0)))
}

pub fn outgrows_caches(facts: &Facts, cache_bytes: u64) -> bool {
    cache_bytes != 0 && item_count(facts) >= cache_bytes / 2 / BYTES_PER_ITEM
}

/// The offsets of such arguments. Needs: addresses are lowered.
pub fn streamed_buffers(func: &Function, flow: &Flow, facts: &Facts, cache_bytes: u64) -> Vec<u32> {
    let items = item_count(facts);
    if !facts.aligned_buffers || !facts.disjoint_buffers || cache_bytes == 0 {
        return Vec::new();
    }
    // The bytes that an item surely stores to each buffer, unless the buffer is also read.
    let mut written = FxHashMap::<u32, Option<u64>>::default();
    for (block, value, op) in flow.insts(func) {
        let Some(address) = func[value].args.first().map(|&address| &func[address]) else {
            continue;
        };
        let Some(Op::Arg(buffer)) = (address.op == Op::PtrNear).then(|| func[address.args[0]].op)
        else {
            continue;
        };
        let total = written.entry(buffer).or_insert(Some(0));
        *total = match op {
            Op::Store(mem) if mem.space == Space::Global && !mem.volatile => {
                let is_per_item =
                    flow.origin(func[value].args[0]).position[0] && flow.loops.depth(block) == 0;
                total.map(|total| {
                    total + u64::from(is_per_item) * u64::from(func.ty(func.moved(value)).bytes())
                })
            }
            _ => None,
        };
    }
    written.retain(|_, bytes| {
        bytes.is_some_and(|bytes| bytes.saturating_mul(items) >= cache_bytes / 2)
    });
    written.into_keys().collect()
}
