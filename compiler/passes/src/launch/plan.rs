//! Chooses the gang for one region, and the part of a tile that it has to cover.

use gantry_ir::{Function, Op, Query, Space};

use super::prefix::{Prefix, active_prefix};
use super::turns::{Resumable, YIELD};
use super::{MAX_GROUP_ITEMS, Shared, Tiling};
use crate::scalar::{Effort, canonicalize_loops, drop_idle_pins, optimize_item, unroll_partly};
use crate::vectorize::{
    Analysed, Assume, Choice, Flow, Gang, Grid, Limits, Team, choose_gang, row_walks,
};

/// A region with the gang chosen for it.
pub struct Plan {
    pub func: Function,
    pub flow: Flow,
    pub choice: Choice,
    /// The share of a tile's work-items that have anything to do.
    share: f32,
    /// The gang of the general version: a packet or a sub-group, unless barriers need the group.
    pub general: Gang,
    /// The extent in each dimension, where known, without the items that have nothing to do.
    pub extent: [Option<u64>; 3],
    /// A bound on dimension 0 that is only known as the region starts.
    pub prefix: Option<Prefix>,
    pub grid: Grid,
    /// The only version, if sub-groups may wait for each other.
    pub resumable: Option<Resumable>,
}

impl Plan {
    /// `whole` is the gang to use if the region needs to run as one.
    pub fn new(shared: &Shared, mut func: Function, mut whole: Option<Gang>) -> Self {
        canonicalize_loops(&mut func);
        if !shared.is_quick() && shared.packet != [1, 1] {
            unroll_row_walks(shared, &mut func);
        }
        let sub_group_packets = shared.sub_group_packets(&func);
        if sub_group_packets.is_some() && drop_idle_pins(&mut func) {
            canonicalize_loops(&mut func);
        }
        let flow = Flow::new(&func);
        let (mut extent, packet, keeps_state) = (shared.extent, shared.packet, shared.keeps_state);
        let least = Gang { packet, packets: [sub_group_packets.unwrap_or(1), 1] };
        let mut prefix = active_prefix(&func, &flow)
            .filter(|_| shared.tiling == Tiling::Groups && whole.is_none());
        if let Some(Prefix { limit, extra }) = prefix
            && let (Some(limit), Some(extent)) = (func.as_const(limit), &mut extent[0])
        {
            *extent = (limit.min(*extent) + extra)
                .max(1)
                .next_multiple_of(least.extent(0).into())
                .min(*extent);
            prefix = None;
        }
        let takes_turns = flow.insts(&func).any(|(_, _, op)| op == YIELD);
        if takes_turns {
            whole = Some(sub_group_packets.map_or(Gang::SCALAR, |_| least));
        }
        let per_row = shared.extent[0].map_or(0, |width| width.div_ceil(packet[0].into()) as u32);
        // Rows of packets can only be ganged if the distance between their frames is known.
        let height = extent[1].filter(|_| !keeps_state || shared.extent[0].is_some());
        let grid = shared.grid([extent[0], height], keeps_state.then_some(per_row));
        let assume = match shared.tiling {
            _ if shared.is_quick() => Assume::Nothing,
            Tiling::Groups => Assume::AcrossGroups,
            Tiling::Free => Assume::AcrossItems,
        };
        let forced = if packet == [1, 1] {
            Some(0)
        } else {
            shared.request.packets.or(shared.is_quick().then_some(1))
        };
        let slices = extent[2].filter(|_| shared.tiling == Tiling::Free);
        let team = slices.map(|slices| Team { threads: shared.request.threads, slices });
        let target = shared.request.target;
        let limits =
            Limits { target, packet, grid, team, assume, forced, whole, sub_group_packets };
        let choice = choose_gang(&func, &flow, limits);
        let general = whole.unwrap_or(least);
        let share =
            extent[0].zip(shared.extent[0]).map_or(1.0, |(own, all)| own as f32 / all as f32);
        let mut plan =
            Self { func, flow, choice, share, general, extent, prefix, grid, resumable: None };
        plan.resumable = takes_turns.then(|| Resumable::new(&plan.general_code(shared)));
        plan
    }

    /// The scratch memory in which sub-groups wait for their turns.
    pub fn turn_bytes(&self, shared: &Shared) -> usize {
        let (Some(resumable), Some(sub_groups)) = (&self.resumable, shared.sub_groups) else {
            return 0;
        };
        let most = |d| shared.facts.query_ranges.get(&Query::LocalSize(d)).map(|it| *it.end());
        let items = (0..3).map(most).product::<Option<u64>>().unwrap_or(u64::MAX);
        let positions = sub_groups.positions(items.min(MAX_GROUP_ITEMS as u64));
        positions.div_ceil(self.general.extent(0).into()) as usize * resumable.state_bytes as usize
    }

    pub fn cycles_per_item(&self) -> f32 {
        self.choice.cycles_per_item * self.share
    }

    pub fn has_loops(&self) -> bool {
        !self.flow.loops.is_empty()
    }
}

fn unroll_row_walks(shared: &Shared, func: &mut Function) {
    let flow = Flow::new(func);
    if flow.loops.is_empty() {
        return;
    }
    let grid = shared.grid([None; 2], None);
    let walks =
        row_walks(&Analysed::new(func, &flow, Gang::single(shared.packet), grid, Assume::Nothing));
    let (headers, factors): (Vec<_>, Vec<_>) = walks.into_iter().unzip();
    if factors.into_iter().min().is_some_and(|factor| unroll_partly(func, &headers, factor)) {
        optimize_item(func, shared.facts, Effort::Quick);
        canonicalize_loops(func);
    }
}

/// Whether some region has a global atomic, or a global store to an address from data, and none can
/// wait in a loop for what another thread writes.
pub fn contends(plans: &[Plan]) -> bool {
    let (mut writes, mut may_wait) = (false, false);
    for Plan { func, flow, .. } in plans {
        for (block, value, op) in flow.insts(func) {
            writes |= match op {
                Op::Atomic(_, space) => space == Space::Global,
                Op::Store(mem) => {
                    mem.space == Space::Global && flow.origin(func[value].args[0]).is_own_data()
                }
                _ => false,
            };
            let is_seen = matches!(op, Op::Atomic(_, Space::Global | Space::Generic))
                || op.mem().is_some_and(|mem| mem.volatile);
            // A loop around a barrier is no loop within a region.
            may_wait |=
                is_seen && flow.is_used(value) && (flow.loops.depth(block) > 0 || plans.len() > 1);
        }
    }
    writes && !may_wait
}

impl Shared<'_> {
    fn grid(&self, extent: [Option<u64>; 2], packets_per_row: Option<u32>) -> Grid {
        Grid { extent, packets_per_row, sub_group_size: self.sub_groups.map_or(1, |it| it.size) }
    }
}
