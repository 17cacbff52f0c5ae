//! Decides how a kernel's work-items are laid over lanes: the tiling, the dimension that lanes run
//! along, the shape of a packet, the regions, and a gang for each.

use gantry_ir::{Function, Inst, Op, Query, Type};

use super::plan::Plan;
use super::sub_groups::SubGroups;
use super::turns::YIELD;
use super::{Request, SHORT_PACKETS, id_type, streaming};
use crate::Facts;
use crate::barriers::{Schedule, drop_idle_saves, sink_restores, split_barriers};
use crate::item::{Frame, Tiling, bind_ids, choose_tiling, lower_addresses};
use crate::scalar::{self, Effort, LimitError};
use crate::vectorize::{Flow, Gang, Remark, needs_scalar};

/// The most packets, and instructions in them, with which a whole group runs as one gang.
const MAX_WHOLE_GROUP_PACKETS: u64 = 4;
const MAX_WHOLE_GROUP_INSTS: u64 = 20_000;
/// Lanes leave dimension 0 only for this much gain, since the model does not see the caches.
const REQUIRED_GAIN: f32 = 1.25;

/// What all regions of a kernel have in common.
#[derive(Clone)]
pub struct Shared<'a> {
    pub facts: &'a Facts<'a>,
    pub request: Request<'a>,
    pub tiling: Tiling,
    /// The dimension of the launch that each of a tile's is. All else here is in the tile's order.
    pub axes: [u8; 3],
    /// The type of positions.
    pub id: Type,
    /// The size of a group, or under free tiling of the launch, where known.
    pub extent: [Option<u64>; 3],
    pub packet: [u32; 2],
    /// Present if the kernel has their operations.
    pub sub_groups: Option<SubGroups>,
    /// Whether each item of a group has its own private memory, rather than each item of a gang.
    pub keeps_state: bool,
    /// The words of scratch memory. If sub-groups take turns, the last says whether any is waiting.
    pub scratch_words: u32,
    /// The offsets of the buffer arguments that are written past the caches.
    pub streamed: Vec<u32>,
}

pub struct Arrangement<'a> {
    pub shared: Shared<'a>,
    pub frame: Frame,
    pub plans: Vec<Plan>,
    /// The regions whose lanes run along another dimension than the rest, with how.
    pub turned: Vec<(usize, Shared<'a>)>,
    pub schedule: Schedule,
    pub remarks: Option<Vec<Remark>>,
}

impl<'a> Arrangement<'a> {
    pub fn cycles_per_item(&self) -> f32 {
        self.plans.iter().map(Plan::cycles_per_item).sum()
    }

    /// Whether the regions may take their dimensions in different orders, as they can if they pass
    /// nothing on for each work-item.
    fn can_mix_with(&self, other: &Self) -> bool {
        let is_stateless = self.frame.bytes == 0 && self.schedule.saved_bytes == 0;
        is_stateless && self.plans.len() > 1 && self.schedule == other.schedule
    }

    /// Takes each region that `other` runs much quicker.
    fn mix_with(&mut self, other: Self) {
        for (index, plan) in other.plans.into_iter().enumerate() {
            if plan.cycles_per_item() * REQUIRED_GAIN < self.plans[index].cycles_per_item() {
                self.plans[index] = plan;
                self.turned.retain(|&(region, _)| region != index);
                self.turned.push((index, other.shared.clone()));
            }
        }
    }

    /// The rival of the region that takes most of the time.
    pub fn rival(&self) -> Option<u8> {
        let half = self.cycles_per_item() / 2.0;
        self.plans.iter().find(|plan| plan.cycles_per_item() > half)?.choice.rival
    }
}

/// `func` is optimised item code.
pub fn arrange<'a>(
    func: &Function,
    facts: &'a Facts<'a>,
    request: Request<'a>,
) -> Result<Arrangement<'a>, LimitError> {
    let must_halve = request.packets == Some(SHORT_PACKETS);
    let request = Request { packets: request.packets.filter(|_| !must_halve), ..request };
    let shared = |axes| Shared::new(func, facts, request, axes);
    let mut best = shared([0, 1, 2]).plan(func.clone())?;

    // Where `get_global_id(0)` is the row, neighbours in memory lie along another dimension.
    let is_awkward = best.shared.sub_groups.is_none()
        && (best.shared.packet[1] > 1 || best.plans.iter().any(|plan| plan.choice.is_strided));
    let mut to_beat = best.cycles_per_item() / REQUIRED_GAIN;
    for other in [[1, 0, 2], [2, 1, 0]].into_iter().filter(|_| is_awkward).map(shared) {
        if !other.is_quick()
            && other.extent[0].is_some_and(|extent| extent >= request.target.lanes().into())
        {
            let other = other.plan(func.clone())?;
            if best.can_mix_with(&other) {
                best.mix_with(other);
            } else if other.cycles_per_item() < to_beat {
                (to_beat, best) = (other.cycles_per_item(), other);
            }
        }
    }

    // Code on 64-bit values may do better with packets of half the lanes, each in one register.
    let [width, height] = best.shared.packet;
    let can_halve =
        width * height > 4 && !best.shared.is_quick() && best.shared.sub_groups.is_none();
    if can_halve && (must_halve || (request.packets.is_none() && is_mostly_wide(func))) {
        let packet = if height > 1 { [width, height / 2] } else { [width / 2, 1] };
        let short = Shared { packet, ..best.shared.clone() }.plan(func.clone())?;
        if must_halve || short.cycles_per_item() < best.cycles_per_item() {
            best = short;
        }
    }

    let is_scalar = best.plans.iter().all(|plan| plan.choice.gang == Gang::SCALAR);
    let has_loops = best.plans.iter().any(Plan::has_loops);
    if is_scalar && (best.frame.bytes > 0 || has_loops) && best.shared.packet != [1, 1] {
        // Interleaving private memory would only spread it over more cache lines, and unrolling
        // walks along rows would only add branches.
        let rival = best.rival();
        best = Shared { packet: [1, 1], ..best.shared }.plan(func.clone())?;
        best.plans.iter_mut().for_each(|plan| plan.choice.rival = rival);
    }
    Ok(best)
}

/// Whether most arithmetic is on 64 bits, without that of addresses.
fn is_mostly_wide(func: &Function) -> bool {
    let is_arithmetic = |inst: &&Inst| {
        matches!(inst.op, Op::Binary(_) | Op::Unary(_) | Op::Fma) && !inst.ty.is_bool()
    };
    let arithmetic = || func.insts.values().filter(is_arithmetic);
    let wide = arithmetic().filter(|inst| inst.ty.bits() == 64).count();
    let addresses = func.insts.values().filter(|inst| inst.op == Op::PtrAdd).count();
    2 * wide > arithmetic().count() + addresses
}

impl<'a> Shared<'a> {
    fn new(func: &Function, facts: &'a Facts<'a>, request: Request<'a>, axes: [u8; 3]) -> Self {
        let lanes = u32::from(request.target.lanes());
        let sub_groups = SubGroups::of(func, facts, lanes);
        let tiling = match sub_groups {
            Some(sub_groups) if !sub_groups.are_aligned => Tiling::Groups,
            _ => choose_tiling(func, facts),
        };
        let size = if tiling == Tiling::Groups { Query::LocalSize } else { Query::GlobalSize };
        let mut extent = axes.map(|dimension| facts.known(size(dimension)));
        if let Some(sub_groups) = sub_groups.filter(|sub_groups| sub_groups.is_straightened) {
            let items = extent.into_iter().product::<Option<u64>>();
            extent = [items.map(|items| sub_groups.positions(items)), Some(1), Some(1)];
        }
        // Rows that are shorter than a register are folded into it.
        let packet = match extent {
            _ if sub_groups.is_some() => [lanes, 1],
            _ if request.packets == Some(0) => [1, 1],
            [None, ..] if request.few_items => [1, 1],
            [Some(width), Some(height), _] if width < lanes.into() && height > 1 => {
                let width = (width as u32).next_power_of_two();
                [width, lanes / width]
            }
            _ => [lanes, 1],
        };
        Self {
            facts,
            request,
            tiling,
            axes,
            id: id_type(facts),
            extent,
            packet,
            sub_groups,
            keeps_state: false,
            scratch_words: 0,
            streamed: Vec::new(),
        }
    }

    /// The sub-groups, if a group runs as a single row for their sake.
    pub fn straightened(&self) -> Option<SubGroups> {
        self.sub_groups.filter(|sub_groups| sub_groups.is_straightened)
    }

    /// The packets that a sub-group takes, if `func` has an operation that needs them together.
    pub fn sub_group_packets(&self, func: &Function) -> Option<u32> {
        let is_joint = |op: Op| op.is_sub_group() && op != YIELD;
        let sub_groups =
            self.sub_groups.filter(|_| func.insts.values().any(|it| is_joint(it.op)))?;
        Some(sub_groups.size.div_ceil(self.packet[0]))
    }

    pub fn is_quick(&self) -> bool {
        self.request.effort == Effort::Quick
    }

    /// Cuts the kernel into regions and chooses a gang for each.
    fn plan(mut self, mut func: Function) -> Result<Arrangement<'a>, LimitError> {
        if let Some(sub_groups) = self.straightened() {
            sub_groups.straighten(&mut func, self.facts);
        }
        bind_ids(&mut func, self.tiling, self.id, self.axes);
        let lanes = self.packet[0] * self.packet[1];
        let frame = lower_addresses(&mut func, self.facts, lanes)?;
        scalar::simplify(&mut func, self.facts);
        scalar::canonicalize_loops(&mut func);
        let flow = Flow::new(&func);
        let takes_turns = flow.insts(&func).any(|(_, _, op)| op == YIELD);
        self.streamed =
            streaming::streamed_buffers(&func, &flow, self.facts, self.request.cache_bytes);
        let has_barrier = flow.insts(&func).any(|(_, _, op)| op == Op::Barrier);
        let whole = (has_barrier && !takes_turns).then(|| self.whole_group(&func, &flow)).flatten();
        let mut remarks = self.request.wants_remarks.then(Vec::new);
        let (mut regions, mut schedule) = (vec![func], Schedule::single());
        if has_barrier && whole.is_none() {
            (regions, schedule) = split_barriers(regions.remove(0), lanes, remarks.as_mut());
            for region in &mut regions {
                scalar::make_reducible(region);
                scalar::simplify(region, self.facts);
                drop_idle_saves(region);
                scalar::simplify(region, self.facts);
                if !self.is_quick() && region.blocks.len() > 1 {
                    scalar::canonicalize_loops(region);
                    sink_restores(region);
                }
            }
        }
        self.keeps_state = regions.len() > 1 || takes_turns;
        schedule.scratch_words += u32::from(takes_turns);
        self.scratch_words = schedule.scratch_words;
        let plan = |region: Function| {
            (self.request.observe)("region", &region);
            Plan::new(&self, region, whole)
        };
        let plans = regions.into_iter().map(plan).collect();
        Ok(Arrangement { shared: self, frame, plans, turned: Vec::new(), schedule, remarks })
    }

    /// The gang that runs a small group in lock step, where barriers cost nothing.
    fn whole_group(&self, func: &Function, flow: &Flow) -> Option<Gang> {
        let [Some(width), Some(height), Some(1)] = self.extent else { return None };
        let least = self.sub_group_packets(func).unwrap_or(1).into();
        let columns = width.div_ceil(self.packet[0].into()).next_multiple_of(least);
        let packets = [columns, height.div_ceil(self.packet[1].into())];
        let count = packets[0] * packets[1];
        let is_small = count <= self.request.packets.map_or(MAX_WHOLE_GROUP_PACKETS, u64::from)
            && (count == 1 || count * flow.insts(func).count() as u64 <= MAX_WHOLE_GROUP_INSTS);
        (is_small && self.packet != [1, 1] && !needs_scalar(func, flow))
            .then(|| Gang { packet: self.packet, packets: packets.map(|count| count as u32) })
    }
}
