//! Cuts a kernel at its barriers, so that one thread can run a whole work-group.
//!
//! A *region* is all code reachable from the entry or from a barrier without passing another
//! barrier. It ends by naming the region to run next.
//!
//!     v1 = load v0            r0: v1 = load v0; save v1; next r1
//!     barrier          =>
//!     store v2, v1            r1: v3 = restore; store v2, v3; done
//!
//! Needs: readied item code, with loops in canonical form.
//! Gives: functions without barriers, to be run for every work-item in turn.
//!
//! Where all work-items provably reach the same barrier, one word names the next region. Where they
//! may not (some have returned, or a loop's trip count differs), each work-item records where it
//! waits, a region runs only those that wait for it, and the earliest awaited region runs first.
//!
//! Cost: a block is copied into each region that reaches it. Never declines a kernel.

mod crossing;
mod region;
mod saves;

use gantry_ir::cfg::Cfg;
use gantry_ir::{Block, Function, Op, Pos, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use crate::launch::Scratch;
use crate::vectorize::{Flow, Linear, Remark, group_shapes};
pub use crossing::live_values;
use crossing::{Crossing, is_wide};
pub use saves::{drop_idle_saves, sink_restores};

/// As the number of the next region: the work-item has returned. Nothing leads back to region 0.
pub const DONE: usize = 0;

/// What running a region takes.
#[derive(PartialEq)]
pub struct Region {
    /// The type and scratch word of each group-wide value that the region starts with. Its function
    /// takes them after the usual parameters.
    pub uniforms: Vec<(Type, u32)>,
    /// The regions that can come next, or [`DONE`].
    pub exits: Vec<usize>,
}

/// How the regions follow each other.
#[derive(PartialEq)]
pub struct Schedule {
    pub regions: Vec<Region>,
    /// Whether work-items may wait at different barriers. If so, scratch word `r` is not zero
    /// while any waits for region `r`. If not, word 0 names the next region.
    pub divergent: bool,
    /// The bytes that each work-item saves.
    pub saved_bytes: u32,
    pub scratch_words: u32,
}

impl Schedule {
    /// For a function that is run as it is.
    pub fn single() -> Self {
        let region = Region { uniforms: Vec::new(), exits: vec![DONE] };
        Self { regions: vec![region], divergent: false, saved_bytes: 0, scratch_words: 0 }
    }
}

/// A kernel whose barriers have become edges, and where everything that crosses them is kept.
struct Cut<'a> {
    func: &'a Function,
    flow: &'a Flow,
    /// For each region, its first block and what it starts with.
    starts: Vec<(Block, Crossing)>,
    /// The region that each of those blocks starts.
    region_at: FxHashMap<Block, usize>,
    /// The scratch word of each group-wide value that crosses a barrier.
    words: FxHashMap<Value, u32>,
    divergent: bool,
    lanes: u32,
    /// How many 8-byte slots come before the 4-byte ones.
    wide_slots: u32,
    saved_bytes: u32,
}

/// `lanes` is how many work-items' saved values are interleaved.
pub fn split_barriers(
    mut func: Function,
    lanes: u32,
    remarks: Option<&mut Vec<Remark>>,
) -> (Vec<Function>, Schedule) {
    let mut barriers = cut_blocks(&mut func, Op::Barrier);
    let (func, flow) = (&func, &Flow::new(&func));
    barriers.sort_unstable_by_key(|&(resume, _)| flow.index(resume));
    let resumes: Vec<Block> = barriers.iter().map(|&(resume, _)| resume).collect();

    let shapes = group_shapes(func, flow);
    let linear = Linear::new(func, flow, &shapes);
    let owner = |block| linear.step(block).mask_owner;
    let divergent = resumes.iter().any(|&resume| owner(resume) != Function::ENTRY);
    let in_step = resumes.iter().all(|&resume| {
        flow.loops
            .enclosing(resume)
            .last()
            .is_none_or(|id| owner(resume) == owner(flow.preheader(id)))
    });
    let crossings = crossing::find(func, flow, &shapes, &resumes, in_step);
    if let Some(remarks) = remarks {
        remarks.extend(barriers.iter().zip(&crossings).map(|(&(_, pos), crossing)| Remark {
            pos,
            text: format!("saves {} values per work-item", crossing.varying.len()),
        }));
    }

    let slots = |wide: bool| {
        let saved = crossings.iter().flat_map(|crossing| &crossing.varying);
        saved
            .filter(|&&(value, _)| is_wide(func, value) == wide)
            .map(|&(_, slot)| slot + 1)
            .max()
            .unwrap_or(0)
    };
    let (wide_slots, narrow_slots) = (slots(true), slots(false) + u32::from(divergent));
    let mut starts = vec![(Function::ENTRY, Crossing::default())];
    starts.extend(resumes.into_iter().zip(crossings));
    let mut words = FxHashMap::default();
    for &value in starts.iter().flat_map(|(_, crossing)| &crossing.uniform) {
        let next = (starts.len() + words.len()) as u32;
        words.entry(value).or_insert(next);
    }
    let scratch_words = (starts.len() + words.len()) as u32;
    let saved_bytes = 8 * wide_slots + 4 * narrow_slots;
    let region_at = starts.iter().map(|start| start.0).zip(0..).collect();
    let cut =
        Cut { func, flow, starts, region_at, words, divergent, lanes, wide_slots, saved_bytes };
    let (functions, regions) =
        (0..cut.starts.len()).map(|index| region::build(&cut, index)).unzip();
    (functions, Schedule { regions, divergent, saved_bytes, scratch_words })
}

/// Replaces each `barrier` by a jump to a new block. Gives those blocks and the barriers' positions.
pub fn cut_blocks(func: &mut Function, barrier: Op) -> Vec<(Block, Pos)> {
    let mut barriers = Vec::new();
    for &block in Cfg::new(func).order() {
        while let Some(index) =
            func[block].insts.iter().rposition(|&value| func[value].op == barrier)
        {
            let (resume, mut rest) = (func.add_block(), func[block].insts.split_off(index));
            barriers.push((resume, func[rest.remove(0)].pos));
            func[resume].insts = rest;
            func[resume].term =
                std::mem::replace(&mut func[block].term, Terminator::Jump(resume.into()));
        }
    }
    barriers
}

/// Whether a store is one that a region makes for the whole group, so one work-item's suffices.
pub fn is_group_store(func: &Function, store: Value) -> bool {
    matches!(func[store].op, Op::Store(_)) && func[func[store].args[0]].op == Scratch::BASE
}
