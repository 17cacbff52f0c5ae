//! Chooses the gang for a function: the candidate with the fewest cycles by [`super::model`].
//!
//! More packets hide latency and share loads, until their values no longer fit the registers.
//! Scalar code is a candidate too, since gathers and per-lane work can lose to it.

use std::cell::LazyCell;

use gantry_ir::{AtomicOp, Function, Op, Target};

use super::model::{Model, Usage};
use super::{Analysed, Assume, Flow, Gang, Grid};

/// The most instructions, over all packets, that a gang of several packets may have.
const MAX_GANG_INSTS: usize = 24_000;
/// A larger gang must be this much quicker, to pay for its code and its longer tail.
const REQUIRED_GAIN: f32 = 1.03;

/// A gang that the model finds this much slower than the best is not worth a trial.
const MAX_RIVAL_RATIO: f32 = 4.0;
/// The most lanes in a gang.
const MAX_LANES: u64 = 256;
/// Past this share of gangs that break an assumption, code that makes none is weighed as well.
const MAX_IRREGULAR_SHARE: f32 = 0.15;

/// The threads that share the gangs of `slices` grids between them.
#[derive(Clone, Copy)]
pub struct Team {
    pub threads: usize,
    pub slices: u64,
}

/// What the choice is made within.
#[derive(Clone, Copy)]
pub struct Limits {
    pub target: Target,
    pub packet: [u32; 2],
    pub grid: Grid,
    pub team: Option<Team>,
    pub assume: Assume,
    /// The number of packets to use, whatever it costs.
    pub forced: Option<u8>,
    /// The only gang that will do.
    pub whole: Option<Gang>,
    /// The packets that a sub-group takes, if the function has its operations.
    pub sub_group_packets: Option<u32>,
}

impl Limits {
    /// The smallest gang of packets. Any other is a number of these side by side.
    pub fn least(&self) -> Gang {
        Gang { packet: self.packet, packets: [self.sub_group_packets.unwrap_or(1), 1] }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub gang: Gang,
    pub assume: Assume,
    pub cycles_per_item: f32,
    /// Whether some access has its lanes far apart for no other reason than the packet's direction.
    pub is_strided: bool,
    /// The packets of a gang that may well be quicker, 0 for scalar code. The model cannot know how
    /// many lanes the data will keep busy.
    pub rival: Option<u8>,
}

pub fn choose_gang(func: &Function, flow: &Flow, limits: Limits) -> Choice {
    let usage = Usage::new(func, flow);
    let measure = |gang, assume| {
        let analysed = Analysed::new(func, flow, gang, limits.grid, assume);
        let model = Model { code: &analysed, limits, usage: &usage };
        let assume = if analysed.assumes_nothing() { Assume::Nothing } else { assume };
        (
            Choice {
                gang,
                assume,
                cycles_per_item: model.cycles_per_item(),
                is_strided: model.is_strided(),
                rival: None,
            },
            model.irregular_share(),
        )
    };
    let (least, is_convergent) = (limits.least(), limits.sub_group_packets.is_some());
    let general = LazyCell::new(|| measure(least, Assume::Nothing).0.cycles_per_item);
    let estimate = |gang, assume| {
        let (mut choice, irregular) = measure(gang, assume);
        if irregular > 0.0 {
            choice.cycles_per_item +=
                irregular * (general.max(choice.cycles_per_item) - choice.cycles_per_item);
        }
        (choice, irregular)
    };
    // Where many gangs would break an assumption, it may be better to make none.
    let options = |gang| {
        let (choice, irregular) = estimate(gang, limits.assume);
        let is_doubtful = choice.assume != Assume::Nothing && irregular > MAX_IRREGULAR_SHARE;
        is_doubtful.then(|| estimate(gang, Assume::Nothing).0).into_iter().chain([choice])
    };
    let size = flow.insts(func).count();
    let allowed = |gang: &Gang| match limits.forced {
        _ if !gang.packets[0].is_multiple_of(least.packets[0]) => false,
        Some(packets) => gang.packet_count() <= packets.into(),
        None => gang.packet_count() == 1 || gang.packet_count() * size <= MAX_GANG_INSTS,
    };
    let whole = whole_grid(limits).filter(|_| has_computed_gather(func, flow, limits));
    let mut candidates: Vec<Gang> = candidates(limits).chain(whole).filter(allowed).collect();
    if limits.forced.is_some() {
        let most = candidates.iter().map(|gang| gang.packet_count()).max();
        candidates.retain(|gang| Some(gang.packet_count()) == most);
    }
    if let Some(gang) = limits.whole {
        candidates = vec![gang];
    } else if needs_scalar(func, flow) || candidates.is_empty() {
        candidates = vec![if is_convergent { least } else { Gang::SCALAR }];
    } else if limits.forced.is_none() && !is_convergent {
        candidates.push(Gang::SCALAR);
    }
    let better = |best: Choice, next: Choice| {
        let is_strided = if next.gang.lanes() > 1 { next.is_strided } else { best.is_strided };
        let wins = next.cycles_per_item * REQUIRED_GAIN < best.cycles_per_item;
        Choice { is_strided, ..if wins { next } else { best } }
    };
    let mut choices: Vec<Choice> = candidates.into_iter().flat_map(options).collect();
    // A transposition goes on gaining until its rows fill cache lines.
    let square = Gang { packet: limits.packet, packets: [1, 16] };
    let is_tall = |choice: &Choice| {
        choice.gang.packets == [1, 8] && choice.is_strided && flow.loops.is_empty()
    };
    if choices.iter().any(is_tall)
        && allowed(&square)
        && limits.grid.extent[1] >= Some(square.extent(1).into())
    {
        choices.extend(options(square));
    }
    let best = choices.iter().copied().reduce(better).expect("there is a candidate");
    let is_scalar = |choice: &Choice| choice.gang == Gang::SCALAR;
    let rival =
        choices.into_iter().filter(|other| is_scalar(other) != is_scalar(&best)).reduce(better);
    let is_close = |rival: &Choice| rival.cycles_per_item < best.cycles_per_item * MAX_RIVAL_RATIO;
    let packets =
        |rival: Choice| if is_scalar(&rival) { 0 } else { rival.gang.packet_count() as u8 };
    // Fewer lanes skip more of what only a few of them want.
    let is_free = limits.whole.is_none() && limits.forced.is_none();
    let narrower = (best.gang.packet_count() > least.packet_count() && is_free).then_some(1);
    let rival = rival.filter(is_close).map(packets).or(narrower);
    Choice { rival: rival.filter(|_| branches_on_data(func, flow)), ..best }
}

/// Whether a loop has a branch that each work-item takes by its own data.
fn branches_on_data(func: &Function, flow: &Flow) -> bool {
    let in_loops = flow.order.iter().filter(|&&block| flow.loops.depth(block) > 0);
    in_loops
        .filter_map(|&block| func[block].term.operand())
        .any(|condition| flow.origin(condition).is_own_data())
}

/// Whether work-items may wait for each other in a loop. In lock step, the one that holds a lock
/// could not go on to release it, and of those that compare and swap only one a round would win.
pub fn needs_scalar(func: &Function, flow: &Flow) -> bool {
    flow.insts(func).any(|(block, value, op)| {
        matches!(op, Op::Atomic(AtomicOp::CompareExchange | AtomicOp::Exchange | AtomicOp::Load, _))
            && flow.is_used(value)
            && flow.loops.depth(block) > 0
    })
}

/// Whether an address varies though it follows from ids alone, as with `lid / 18` or
/// `max(lid - 1, 0)`. In a gang that is the whole grid, such values are constants.
fn has_computed_gather(func: &Function, flow: &Flow, limits: Limits) -> bool {
    let code = Analysed::new(func, flow, Gang::single(limits.packet), limits.grid, limits.assume);
    let mut addresses = flow
        .insts(func)
        .filter(|(_, _, op)| op.mem().is_some())
        .map(|(_, access, _)| func[access].args[0]);
    addresses.any(|address| {
        !flow.origin(address).execution && code.shapes.of(func, address).is_varying()
    })
}

fn whole_grid(limits: Limits) -> Option<Gang> {
    let along = |d: usize| {
        Some(limits.grid.extent[d]?.div_ceil(limits.packet[d].into()).min(MAX_LANES) as u32)
    };
    Some(Gang { packet: limits.packet, packets: [along(0)?, along(1)?] })
        .filter(|gang| gang.lanes() as u64 <= MAX_LANES)
}

/// The gangs that fit the grid, smallest first.
fn candidates(limits: Limits) -> impl Iterator<Item = Gang> {
    let room = [0, 1]
        .map(|d| limits.grid.extent[d].map(|extent| extent.div_ceil(limits.packet[d].into())));
    let shapes =
        [[1, 1], [2, 1], [1, 2], [3, 1], [4, 1], [2, 2], [1, 4], [8, 1], [4, 2], [2, 4], [1, 8]];
    let fits = move |&[columns, rows]: &[u32; 2]| {
        room[0]
            .map_or(columns != 3, |room| u64::from(columns) <= room && (columns != 3 || room == 3))
            && u64::from(rows) <= room[1].unwrap_or(1)
    };
    shapes.into_iter().filter(fits).map(move |packets| Gang { packet: limits.packet, packets })
}
