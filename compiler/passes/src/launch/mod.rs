//! From a kernel's item code to the packet code that a launch calls. [`lower_kernel`] is the order
//! of the passes.

mod bind;
mod header;
mod items;
mod prefix;
mod scratch;
mod streaming;
mod tiles;

use gantry_ir::{Builder, Function, Op, Query, Space, Target, Type, Value};

pub use header::{
    ARENA_PADDING_BYTES, LaunchHeader, MAX_GROUP_PRIVATE_BYTES, MAX_PRIVATE_BYTES,
    TABLE_PADDING_BYTES,
};
use items::Plan;
pub(crate) use scratch::{Scratch, from_word, to_word, word_type};

use crate::Facts;
use crate::barriers::{Schedule, drop_idle_saves, split_barriers};
use crate::item::{Frame, Tiling, bind_ids, choose_tiling, lower_addresses, privatize_group};
use crate::scalar::{self, Effort, LimitError};
use crate::vectorize::{Flow, Gang, Remark, needs_scalar};

/// The most packets, and instructions in them, with which a whole group runs as one gang.
const MAX_WHOLE_GROUP_PACKETS: u64 = 4;
const MAX_WHOLE_GROUP_INSTS: u64 = 20_000;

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
    pub wants_remarks: bool,
    /// Is shown the code at each named stage.
    pub observe: &'a dyn Fn(&str, &Function),
}

/// Packet code, and what its launches must provide.
pub struct Lowered {
    pub func: Function,
    pub layout: Layout,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub tiling: Tiling,
    /// The width and height that a free tile must be a multiple of.
    pub gang: [u32; 2],
    pub scratch_bytes: usize,
    /// The size of the local variables.
    pub local_bytes: u64,
    /// The largest alignment of a local or private variable.
    pub align: u32,
    /// A guess, for before any launch has been timed.
    pub cycles_per_item: f32,
    packet: [u32; 2],
    /// Whether each item of a group has its own private memory, rather than each item of a gang.
    keeps_state: bool,
    frame_bytes: u32,
    saved_bytes: u32,
}

impl Layout {
    /// The bytes of private variables, and of values saved at barriers, for groups of this size.
    pub fn private_bytes(&self, local: [u64; 3]) -> [u64; 2] {
        let padded = |d: usize| local[d].next_multiple_of(self.packet[d].into());
        let gang = self.gang[0].max(self.packet[0]) * self.gang[1].max(self.packet[1]);
        let items = if self.keeps_state { padded(0) * padded(1) * local[2] } else { gang.into() };
        [self.frame_bytes, self.saved_bytes].map(|bytes| u64::from(bytes) * items)
    }
}

/// What all regions of a kernel have in common.
struct Shared<'a> {
    facts: &'a Facts<'a>,
    request: Request<'a>,
    tiling: Tiling,
    /// The type of positions.
    id: Type,
    /// The size of a group, or under free tiling of the launch, where known.
    extent: [Option<u64>; 3],
    packet: [u32; 2],
    /// The offsets of the buffer arguments that are written past the caches.
    streamed: Vec<u32>,
}

/// `func` is a kernel's entry with every call inlined.
pub fn lower_kernel(
    mut func: Function,
    facts: &Facts,
    request: Request,
) -> Result<Lowered, LimitError> {
    privatize_group(&mut func, facts);
    scalar::optimize_item(&mut func, facts, request.effort);
    (request.observe)("item", &func);
    let mut shared = Shared::new(&func, facts, request);
    bind_ids(&mut func, shared.tiling, shared.id);

    let mut remarks = request.wants_remarks.then(Vec::new);
    let (mut frame, mut plans, mut schedule) = shared.plan(func.clone(), remarks.as_mut())?;
    if frame.bytes > 0
        && shared.packet != [1, 1]
        && plans.iter().all(|plan| plan.choice.gang == Gang::SCALAR)
    {
        // Interleaving private memory would only spread it over more cache lines.
        shared.packet = [1, 1];
        (frame, plans, schedule) = shared.plan(func.clone(), None)?;
    }

    let mut func = tiles::assemble(&func.name, &shared, &plans, &schedule, remarks.as_mut());
    if plans.len() > 2 {
        scalar::make_reducible(&mut func);
    }
    scalar::optimize_packets(&mut func, facts, request.effort);
    (request.observe)("packet", &func);
    let local_bytes = bind::bind(&mut func, facts, request.addresses);
    let layout = Layout {
        tiling: shared.tiling,
        gang: [0, 1].map(|dimension| plans[0].choice.gang.extent(dimension)),
        scratch_bytes: Scratch::bytes(schedule.scratch_words),
        local_bytes,
        align: facts
            .module
            .globals
            .values()
            .filter(|global| global.space == Space::Local)
            .map(|global| global.align)
            .fold(frame.align, u32::max),
        cycles_per_item: plans.iter().map(|plan| plan.choice.cycles_per_item).sum(),
        packet: shared.packet,
        keeps_state: plans.len() > 1,
        frame_bytes: frame.bytes,
        saved_bytes: schedule.saved_bytes,
    };
    Ok(Lowered { func, layout, remarks: remarks.unwrap_or_default() })
}

impl<'a> Shared<'a> {
    fn new(func: &Function, facts: &'a Facts<'a>, request: Request<'a>) -> Self {
        let tiling = choose_tiling(func, facts);
        let size = if tiling == Tiling::Groups { Query::LocalSize } else { Query::GlobalSize };
        let extent = [0, 1, 2].map(|dimension| facts.known(size(dimension)));
        let is_small = |dimension| {
            facts
                .query_ranges
                .get(&Query::GlobalId(dimension))
                .is_some_and(|ids| *ids.end() <= i32::MAX as u64)
        };
        let id = if (0..3).all(is_small) { Type::I32 } else { Type::I64 };
        // Rows that are shorter than a register are folded into it.
        let lanes = u32::from(request.target.lanes());
        let packet = match extent {
            _ if request.packets == Some(0) => [1, 1],
            [None, ..] if tiling == Tiling::Free && request.few_items => [1, 1],
            [Some(width), Some(height), _] if width < lanes.into() && height > 1 => {
                let width = (width as u32).next_power_of_two();
                [width, lanes / width]
            }
            _ => [lanes, 1],
        };
        Self { facts, request, tiling, id, extent, packet, streamed: Vec::new() }
    }

    fn is_quick(&self) -> bool {
        self.request.effort == Effort::Quick
    }

    /// Cuts the kernel into regions and chooses a gang for each.
    fn plan(
        &mut self,
        mut func: Function,
        remarks: Option<&mut Vec<Remark>>,
    ) -> Result<(Frame, Vec<Plan>, Schedule), LimitError> {
        let lanes = self.packet[0] * self.packet[1];
        let frame = lower_addresses(&mut func, self.facts, lanes)?;
        scalar::simplify(&mut func, self.facts);
        scalar::canonicalize_loops(&mut func);
        let flow = Flow::new(&func);
        self.streamed =
            streaming::streamed_buffers(&func, &flow, self.facts, self.request.cache_bytes);
        let has_barrier = flow.insts(&func).any(|(_, _, op)| op == Op::Barrier);
        let whole = has_barrier.then(|| self.whole_group(&func, &flow)).flatten();
        if !has_barrier || whole.is_some() {
            (self.request.observe)("region", &func);
            return Ok((frame, vec![Plan::new(self, func, false, whole)], Schedule::single()));
        }
        let (regions, schedule) = split_barriers(func, lanes, remarks);
        let plan = |mut region: Function| {
            scalar::make_reducible(&mut region);
            scalar::simplify(&mut region, self.facts);
            drop_idle_saves(&mut region);
            scalar::simplify(&mut region, self.facts);
            (self.request.observe)("region", &region);
            Plan::new(self, region, true, None)
        };
        Ok((frame, regions.into_iter().map(plan).collect(), schedule))
    }

    /// The gang that runs a small group in lock step, where barriers cost nothing.
    fn whole_group(&self, func: &Function, flow: &Flow) -> Option<Gang> {
        let [Some(width), Some(height), Some(1)] = self.extent else { return None };
        let packets =
            [width.div_ceil(self.packet[0].into()), height.div_ceil(self.packet[1].into())];
        let count = packets[0] * packets[1];
        let is_small = count <= self.request.packets.map_or(MAX_WHOLE_GROUP_PACKETS, u64::from)
            && (count == 1 || count * flow.insts(func).count() as u64 <= MAX_WHOLE_GROUP_INSTS);
        (is_small && self.packet != [1, 1] && !needs_scalar(func, flow))
            .then(|| Gang { packet: self.packet, packets: packets.map(|count| count as u32) })
    }
}

/// A fact of the launch, in type `ty`.
fn query(b: &mut Builder, query: Query, ty: Type) -> Value {
    let wide = b.push(Op::Query(query), Type::I64, &[]);
    b.resize(ty, false, wide)
}
