//! From a kernel's item code to the packet code that a launch calls. [`lower_kernel`] is the order
//! of the passes.

mod arrange;
mod bind;
mod header;
mod items;
mod plan;
mod prefix;
mod scratch;
mod streaming;
mod sub_groups;
mod tiles;
mod turns;

use gantry_ir::{Function, Op, Query, Space, Target, Type};

use arrange::{Arrangement, Shared, arrange};
pub use header::{
    ARENA_PADDING_BYTES, LaunchHeader, MAX_GROUP_ITEMS, MAX_GROUP_PRIVATE_BYTES, MAX_PRIVATE_BYTES,
    TABLE_PADDING_BYTES,
};
use plan::contends;
pub(crate) use scratch::{Scratch, from_word, to_word, word_type};

use crate::Facts;
use crate::item::{Tally, Tiling, privatize_group, privatize_tallies, reshape};
use crate::scalar::{self, Effort, LimitError};
use crate::vectorize::Remark;

/// How a kernel is to be compiled.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub target: Target,
    pub effort: Effort,
    /// The packets in a gang, if the cost model is not to choose. 0 gives scalar code.
    pub packets: Option<u8>,
    /// How many threads share a launch.
    pub threads: usize,
    /// Whether launches have too few work-items to give each thread half a register of them.
    pub few_items: bool,
    /// The size of the last level of cache; 0 if unknown.
    pub cache_bytes: u64,
    /// The address of each program-scope variable, by its number.
    pub addresses: &'a [u64],
    /// Whether the code has the checks of [`crate::check`].
    pub is_checked: bool,
    pub wants_remarks: bool,
    /// Is shown the code at each named stage.
    pub observe: &'a dyn Fn(&str, &Function),
}

/// For [`Request::packets`]: packets of half the lanes, as many as the cost model likes.
pub const SHORT_PACKETS: u8 = u8::MAX;

/// Packet code, and what its launches must provide.
pub struct Lowered {
    pub func: Function,
    pub layout: Layout,
    pub tallies: Vec<Tally>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub tiling: Tiling,
    /// The global size to run in place of the launch's own.
    pub global: Option<[u64; 3]>,
    /// The launch's dimensions in the order of tiles and gangs, starting with that of the lanes.
    pub axes: [usize; 3],
    /// The width and height that a free tile must be a multiple of.
    pub gang: [u32; 2],
    pub scratch_bytes: usize,
    /// The size of the local variables.
    pub local_bytes: u64,
    /// The largest alignment of a local or private variable.
    pub align: u32,
    /// A guess, for before any launch has been timed.
    pub cycles_per_item: f32,
    /// Another value for [`Request::packets`] that only a trial can judge.
    pub rival: Option<u8>,
    /// Whether threads may spend their time taking cache lines from each other, and nothing waits
    /// for another thread, so that one alone is worth a trial.
    pub contends: bool,
    packet: [u32; 2],
    /// Whether each item of a group has its own private memory, rather than each item of a gang.
    keeps_state: bool,
    frame_bytes: u32,
    saved_bytes: u32,
}

impl Layout {
    /// The bytes of private variables, and of values saved at barriers, for groups of this size.
    pub fn private_bytes(&self, local: [u64; 3]) -> [u64; 2] {
        let local = self.axes.map(|axis| local[axis]);
        let padded = |d: usize| local[d].next_multiple_of(self.packet[d].into());
        let gang = self.gang[0].max(self.packet[0]) * self.gang[1].max(self.packet[1]);
        let items = if self.keeps_state { padded(0) * padded(1) * local[2] } else { gang.into() };
        [self.frame_bytes, self.saved_bytes].map(|bytes| u64::from(bytes) * items)
    }
}

/// Whether a kernel's entry, with every call inlined, uses its sub-groups.
pub fn sees_sub_groups(func: &Function) -> bool {
    func.insts
        .values()
        .any(|inst| inst.op.is_sub_group() || inst.op == Op::Query(Query::SubGroupSize))
}

/// `func` is a kernel's entry with every call inlined.
pub fn lower_kernel(
    mut func: Function,
    facts: &Facts,
    request: Request,
) -> Result<Lowered, LimitError> {
    let has_sub_groups = sees_sub_groups(&func);
    privatize_group(&mut func, facts);
    scalar::optimize_item(&mut func, facts, request.effort);
    let tallies = privatize_tallies(&mut func, facts, request.threads);
    let may_reshape = request.effort == Effort::Full && !request.is_checked && !has_sub_groups;
    let reshaped = may_reshape.then(|| reshape(&mut func, facts)).flatten();
    let items = |facts: &Facts| {
        (0..3)
            .filter_map(|d| facts.known(Query::GlobalSize(d)))
            .map(|it| it as f32)
            .product::<f32>()
    };
    let growth = reshaped.as_ref().map_or(1.0, |(_, new)| items(new) / items(facts));
    let facts = reshaped.as_ref().map_or(facts, |(_, facts)| facts);
    if reshaped.is_some() {
        scalar::optimize_item(&mut func, facts, Effort::Full);
    }
    if has_sub_groups {
        turns::mark_polls(&mut func);
        func = scalar::compacted(&func);
    }
    (request.observe)("item", &func);
    let arrangement = arrange(&func, facts, request)?;
    let (cycles_per_item, rival) = (arrangement.cycles_per_item() * growth, arrangement.rival());
    let contends =
        request.effort == Effort::Full && !has_sub_groups && contends(&arrangement.plans);
    let Arrangement { shared, frame, plans, turned, schedule, mut remarks } = arrangement;

    let mut func =
        tiles::assemble(&func.name, &shared, &plans, &turned, &schedule, remarks.as_mut());
    if request.is_checked {
        crate::check::lower_checks(&mut func, facts);
    }
    if plans.len() > 2 {
        scalar::make_reducible(&mut func);
    }
    let is_whole = shared.packet[0] * shared.packet[1] == request.target.lanes().into();
    if request.effort == Effort::Full && request.target != Target::Cranelift && is_whole {
        scalar::pack_narrow_values(&mut func, facts);
    }
    scalar::optimize_packets(&mut func, facts, request.effort);
    (request.observe)("packet", &func);
    let local_bytes = bind::bind(&mut func, facts, request.addresses);
    let locals = facts.module.globals.values().filter(|global| global.space == Space::Local);
    let (padding, stretch) = shared.straightened().map_or((1, 1), |it| (it.size, it.stretch));
    let turn_bytes = plans.iter().map(|plan| plan.turn_bytes(&shared)).max().unwrap_or(0);
    let layout = Layout {
        global: reshaped.as_ref().map(|&(global, _)| global),
        axes: shared.axes.map(usize::from),
        tiling: shared.tiling,
        gang: [0, 1].map(|dimension| plans[0].choice.gang.extent(dimension)),
        scratch_bytes: Scratch::bytes(schedule.scratch_words) + turn_bytes,
        local_bytes,
        align: locals.map(|global| global.align).fold(frame.align, u32::max),
        cycles_per_item,
        rival,
        packet: [shared.packet[0].max(padding), shared.packet[1]],
        contends,
        keeps_state: shared.keeps_state,
        frame_bytes: frame.bytes * stretch,
        saved_bytes: schedule.saved_bytes * stretch,
    };
    Ok(Lowered { func, layout, tallies, remarks: remarks.unwrap_or_default() })
}

/// The type of positions in the launch.
fn id_type(facts: &Facts) -> Type {
    let is_small = |dimension| {
        let ids = facts.query_ranges.get(&Query::GlobalId(dimension));
        ids.is_some_and(|ids| *ids.end() <= i32::MAX as u64)
    };
    if (0..3).all(is_small) { Type::I32 } else { Type::I64 }
}
