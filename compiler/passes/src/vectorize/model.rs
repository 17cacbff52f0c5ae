//! Estimates the cycles that a work-item takes in a given gang.
//!
//! Each loop takes the longer of the time that its instructions occupy the processor and the time
//! that its longest chain waits, roughly. The figures are those of a Zen 5 core. Only their
//! proportions matter, since they serve to rank gangs.

use cranelift_entity::SecondaryMap;
use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Function, Inst, Op, Space, Type, Unary, Value};
use rustc_hash::FxHashMap;

use super::choice::{Limits, Team};
use super::widen::{LINE_BYTES, Pattern, row_step};
use super::{Analysed, Assume, Flow, Gang, sub_group};

/// How often a loop is taken to repeat.
const LOOP_TRIPS: f32 = 16.0;
/// About how many instructions the processor looks ahead, overlapping one gang with the next.
const WINDOW_INSTS: f32 = 100.0;
/// What an instruction on a spilled value costs besides. Most reloads fold into it.
const SPILL_CYCLES: f32 = 0.15;
/// What a loop needs besides the values that it carries, and the load and store of one that spills.
const WORKING_REGISTERS: f32 = 6.0;
const CARRIED_SPILL_CYCLES: f32 = 1.0;
/// Rows of global memory this far apart are separate streams. For each in a gang, an access costs
/// this much more, as they outnumber the prefetchers and the ways of the cache.
const STREAM_BYTES: u64 = 1024;
const CYCLES_PER_STREAM: f32 = 0.04;
/// An atomic instruction on a line that the core has to itself.
const LOCKED_CYCLES: f32 = 8.0;
/// The wait for a load from an unforeseeable address, which often misses the nearest cache.
const GATHER_LATENCY: f32 = 50.0;
/// What a branch on data costs scalar code on average.
const MISPREDICTION_CYCLES: f32 = 2.5;
/// The lanes of a packet that spans more than this are far apart.
const STRIDED_BYTES: i64 = 256;

/// The stretch of one loop's own instructions, or those of no loop, in which a value is wanted.
struct LiveRange {
    value: Value,
    scope: Option<Loop>,
    start: usize,
    end: usize,
    /// Whether it comes from outside the loop, so that it can be a memory operand.
    is_input: bool,
}

fn live_ranges(func: &Function, flow: &Flow) -> Vec<LiveRange> {
    let mut ranges = FxHashMap::<(Option<Loop>, Value), LiveRange>::default();
    let mut position = 0;
    for &block in &flow.order {
        let scope = flow.loops.innermost(block);
        let mut touch = |value: Value, position: usize| {
            let Some(home) = flow.home(value) else { return };
            let is_input = scope.is_some_and(|id| !flow.is_inside(id, home));
            let start = if is_input { 0 } else { position };
            let range = ranges.entry((scope, value)).or_insert(LiveRange {
                value,
                scope,
                start,
                end: 0,
                is_input,
            });
            range.end = if is_input { usize::MAX } else { position };
        };
        for &value in func[block].params.iter().chain(&func[block].insts) {
            position += 1;
            func[value].args.iter().for_each(|&arg| touch(arg, position));
            touch(value, position);
        }
        position += 1;
        func[block].term.uses().for_each(|value| touch(value, position));
    }
    ranges.into_values().collect()
}

/// How a function uses its values, whatever the gang.
pub struct Usage {
    ranges: Vec<LiveRange>,
    /// How many loads, and how many stores, each address has. Neighbouring ones share the work.
    accesses: SecondaryMap<Value, [u32; 2]>,
}

impl Usage {
    pub fn new(func: &Function, flow: &Flow) -> Self {
        let mut accesses = SecondaryMap::<Value, [u32; 2]>::new();
        for (_, value, op) in flow.insts(func).filter(|(_, _, op)| op.mem().is_some()) {
            accesses[func[value].args[0]][usize::from(matches!(op, Op::Store(_)))] += 1;
        }
        Self { ranges: live_ranges(func, flow), accesses }
    }
}

pub struct Model<'a> {
    pub code: &'a Analysed<'a>,
    pub limits: Limits,
    pub usage: &'a Usage,
}

/// One iteration of a loop without its inner loops, or the code in no loop.
#[derive(Clone, Copy, Default)]
struct Work {
    cycles: f32,
    insts: f32,
    latency: f32,
    is_masked: bool,
    /// The most registers that a comparison of packets takes.
    mask_parts: f32,
}

impl Model<'_> {
    pub fn cycles_per_item(&self) -> f32 {
        let Analysed { func, flow, gang, shapes } = self.code;
        let mut scopes = FxHashMap::<Option<Loop>, Work>::default();
        let shares = self.block_shares();
        let mut ready = SecondaryMap::<Value, f32>::with_capacity(func.insts.len());
        for &block in flow.order.iter().filter(|&&block| !func[block].cold) {
            let scope = flow.loops.innermost(block);
            let work = scopes.entry(scope).or_default();
            let share = shares[block];
            for &value in &func[block].insts {
                let (cycles, latency) = self.instruction(block, value);
                let copies = self.copies(value);
                let is_local = |arg: &&Value| {
                    flow.home(**arg).is_some_and(|home| flow.loops.innermost(home) == scope)
                };
                let start = func[value]
                    .args
                    .iter()
                    .filter(is_local)
                    .map(|&arg| ready[arg])
                    .fold(0.0, f32::max);
                ready[value] = start + latency * share;
                work.cycles += cycles * copies * share;
                work.insts += copies * self.registers(func.ty(value));
                if matches!(func[value].op, Op::Compare(_)) && shapes.of(func, value).is_varying() {
                    work.mask_parts =
                        work.mask_parts.max(self.registers(func.ty(func[value].args[0])));
                }
                work.latency = work.latency.max(ready[value]);
            }
            work.cycles +=
                share * if self.is_unforeseeable(block) { MISPREDICTION_CYCLES } else { 0.5 };
            if shapes.is_divergent_branch(block) {
                // The halves of a wide comparison have to be joined.
                work.cycles +=
                    1.0 + 0.6 * gang.packet_count() as f32 * work.mask_parts.max(1.0).powi(2);
                work.latency += 4.0;
                work.is_masked = true;
            }
        }
        let spills = self.spilled_shares();
        let cycles = |(&scope, work): (&Option<Loop>, &Work)| {
            let enclosing = || std::iter::successors(scope, |&id| flow.loops[id].parent);
            let overlap = if scope.is_some() { 1.0 } else { (work.insts / WINDOW_INSTS).min(1.0) };
            let spill_cycles = spills.get(&scope).unwrap_or(&0.0) * work.insts * SPILL_CYCLES;
            let spill_cycles = spill_cycles + scope.map_or(0.0, |id| self.carried_spills(id));
            let out_of_masks =
                work.is_masked && gang.packet_count() as f32 * work.mask_parts.max(1.0) > 4.0;
            // Waiting hides behind other work, but never completely.
            let busy = (work.cycles + spill_cycles).hypot(work.latency * overlap);
            let once = busy * if out_of_masks { 1.5 } else { 1.0 };
            // A divergent loop runs until the gang's slowest lane is done.
            let idle = 1.0 + 0.025 * (gang.lanes() as f32).log2().powi(2);
            let trips = |id| LOOP_TRIPS * if shapes.is_divergent_loop(id) { idle } else { 1.0 };
            once * enclosing().take(4).map(trips).product::<f32>()
        };
        let per_gang = 2.0 + scopes.iter().map(cycles).sum::<f32>();
        per_gang / gang.lanes() as f32 * self.idleness()
    }

    /// The share of work-items that the general version runs: those of gangs that overhang the
    /// grid, or that break an assumption at its edges.
    pub fn irregular_share(&self) -> f32 {
        let Analysed { flow, gang, shapes, .. } = self.code;
        let regular = |dimension: usize| {
            let Some(extent) = self.limits.grid.extent[dimension] else { return 1.0 };
            let step = u64::from(gang.extent(dimension));
            let has_edges = self.limits.assume == Assume::AcrossItems
                && shapes.assumed.iter().any(|&value| flow.origin(value).position[dimension]);
            let overhang = if extent > step { extent % step } else { 0 };
            let edges =
                if has_edges && step > 1 { step + step * u64::from(overhang == 0) / 2 } else { 0 };
            (1.0 - (overhang + edges) as f32 / extent as f32).max(0.0)
        };
        1.0 - regular(0) * regular(1)
    }

    /// Whether scalar code ends the block with a branch on data.
    fn is_unforeseeable(&self, block: Block) -> bool {
        let condition = self.code.func[block].term.operand();
        self.code.gang == Gang::SCALAR
            && condition.is_some_and(|condition| self.code.flow.origin(condition).is_own_data())
    }

    /// How often each block runs for one trip of its loop. A gang runs both sides of a branch on
    /// data, and scalar code only one.
    fn block_shares(&self) -> SecondaryMap<Block, f32> {
        let Analysed { func, flow, .. } = self.code;
        let mut shares = SecondaryMap::with_default(1.0);
        for &block in &flow.order[1..] {
            let source = flow.dominators.parent(block).expect("only the entry has no dominator");
            let stays = |next| flow.loops_left(source, next).next().is_none();
            let is_side = flow.cfg.predecessors(block).len() == 1
                && func[source].term.successors().all(stays);
            shares[block] =
                shares[source] * if is_side && self.is_unforeseeable(source) { 0.5 } else { 1.0 };
        }
        shares
    }

    /// Whether some address that follows from ids has its lanes far apart.
    pub fn is_strided(&self) -> bool {
        let Analysed { func, flow, gang, shapes } = self.code;
        flow.insts(func).filter(|(_, _, op)| op.mem().is_some()).any(|(block, access, _)| {
            let address = func[access].args[0];
            let is_far = |offsets| {
                shapes.table.list(offsets)[..gang.packet_lanes()]
                    .last()
                    .is_some_and(|last| last.abs() > STRIDED_BYTES)
            };
            !flow.origin(address).memory
                && shapes.at(func, flow, address, block).likely().is_none_or(is_far)
        })
    }

    /// By how much lanes, and threads, that have nothing to do lengthen the launch.
    fn idleness(&self) -> f32 {
        let (gang, Limits { grid, team, .. }) = (self.code.gang, self.limits);
        let padding = |dimension: usize| {
            let step = gang.packet[dimension].into();
            grid.extent[dimension]
                .map_or(1.0, |extent| extent.next_multiple_of(step) as f32 / extent as f32)
        };
        let imbalance = || {
            let Team { threads, slices } = team?;
            let along = |dimension: usize| {
                Some(grid.extent[dimension]?.div_ceil(gang.extent(dimension).into()) as f32)
            };
            let rounds = along(0)? * along(1)? * slices as f32 / threads as f32;
            Some(rounds.ceil() / rounds)
        };
        padding(0) * padding(1) * imbalance().unwrap_or(1.0)
    }

    /// How many registers a packet takes.
    fn registers(&self, lane: Type) -> f32 {
        let is_whole = self.code.gang.packet_lanes() == self.limits.target.lanes().into();
        if lane.bits() == 64 && is_whole { 2.0 } else { 1.0 }
    }

    /// How many different packets, or scalars, a value has.
    fn copies(&self, value: Value) -> f32 {
        let Analysed { func, flow, gang, shapes } = self.code;
        if !shapes.of(func, value).is_varying() {
            return 1.0;
        }
        let position = flow.origin(value).position;
        let along = |dimension: usize| position[dimension] || !(position[0] || position[1]);
        (0..2)
            .filter(|&dimension| along(dimension))
            .map(|dimension| gang.packets[dimension] as f32)
            .product()
    }

    /// The cycles that a trip of a loop spends on carried values that do not fit the registers.
    fn carried_spills(&self, id: Loop) -> f32 {
        let Analysed { func, flow, shapes, .. } = self.code;
        let params = func[flow.loops[id].header].params.iter().copied();
        let carried =
            params.filter(|&it| shapes.of(func, it).is_varying() && !func.ty(it).is_bool());
        let registers: f32 = carried.map(|it| self.copies(it) * self.registers(func.ty(it))).sum();
        (registers + WORKING_REGISTERS - self.limits.target.registers() as f32).max(0.0)
            * CARRIED_SPILL_CYCLES
    }

    /// For each scope, the share of its values that do not fit the registers at its worst point.
    fn spilled_shares(&self) -> FxHashMap<Option<Loop>, f32> {
        let Analysed { func, shapes, .. } = self.code;
        let target = self.limits.target;
        let mut events = Vec::new();
        for range in
            self.usage.ranges.iter().filter(|range| shapes.of(func, range.value).is_varying())
        {
            let ty = func.ty(range.value);
            if func[range.value].op == Op::PtrNear || (ty.is_bool() && target.has_mask_registers())
            {
                continue;
            }
            let weight = self.copies(range.value)
                * self.registers(ty)
                * if range.is_input { 0.5 } else { 1.0 };
            events.extend([(range.scope, range.start, weight), (range.scope, range.end, -weight)]);
        }
        events.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        let share = |events: &[(Option<Loop>, usize, f32)]| {
            let running = events.iter().scan(0.0, |live, event| {
                *live += event.2;
                Some(*live)
            });
            let peak = running.fold(1.0, f32::max);
            (events[0].0, (1.0 - (target.registers() - 2) as f32 / peak).max(0.0))
        };
        events.chunk_by(|a, b| a.0 == b.0).map(share).collect()
    }

    /// The cycles that one copy of an instruction occupies, and its latency.
    fn instruction(&self, block: Block, value: Value) -> (f32, f32) {
        let Analysed { func, shapes, gang, .. } = self.code;
        let inst = &func[value];
        let lanes = gang.packet_lanes() as f32;
        let is_packet = shapes.of(func, value).is_varying() && *gang != Gang::SCALAR;
        let types = inst.args.iter().map(|&arg| func.ty(arg)).chain([inst.ty]);
        let registers = types.map(|ty| self.registers(ty)).fold(1.0, f32::max);
        let address = || shapes.at(func, self.code.flow, inst.args[0], block);
        let is_chased = matches!(inst.op, Op::Load(_))
            && self.code.flow.origin(inst.args[0]).memory
            && (address().likely().is_none() || !is_packet);
        let load_latency = if is_chased { GATHER_LATENCY } else { 0.0 };
        match inst.op {
            Op::Load(_) if is_packet => (self.access(block, value), load_latency),
            Op::Store(_) if is_packet => (self.access(block, value), 0.0),
            Op::Load(_) => (0.4, load_latency / 4.0),
            Op::Store(_) => (0.5, 0.0),
            Op::Atomic(..) if is_packet && address().is_uniform() => (2.0, 2.0 * GATHER_LATENCY),
            Op::Atomic(_, Space::Local | Space::Private) if is_packet => {
                match address().offsets() {
                    Some(_) => (2.0, 8.0),
                    None => (2.0 + lanes * 1.2, 20.0),
                }
            }
            Op::Atomic(..) | Op::Printf if is_packet => (2.0 + lanes * (LOCKED_CYCLES - 0.5), 20.0),
            Op::Atomic(_, Space::Local | Space::Private) => (2.0, 0.0),
            Op::Atomic(..) | Op::Printf => (LOCKED_CYCLES, 0.0),
            Op::PtrNear | Op::Barrier => (0.1, 0.0),
            Op::SubGroup(op) => sub_group::cost(self.code, block, value, op),
            _ if is_packet => {
                let (cycles, latency) = arithmetic(inst);
                (cycles * registers, latency.max(2.0))
            }
            _ if inst.ty.is_float() => arithmetic(inst),
            _ => (0.2, if *gang == Gang::SCALAR { 1.0 } else { 0.0 }),
        }
    }

    fn access(&self, block: Block, access: Value) -> f32 {
        let Analysed { func, flow, shapes, gang } = self.code;
        let inst = &func[access];
        let is_store = matches!(inst.op, Op::Store(_));
        let size = func.ty(func.moved(access)).bytes();
        // Global memory seldom comes from the nearest cache, so loads that rows share gain more.
        let is_global = inst.op.mem().is_some_and(|mem| mem.space == Space::Global);
        let direct = self.registers(func.ty(func.moved(access)))
            * if is_store || is_global { 1.0 } else { 0.5 };
        let neighbours = self.usage.accesses[inst.args[0]][usize::from(is_store)];
        let per_lane = match is_store {
            true if neighbours * size >= 16 => 0.3,
            true => 1.6,
            false => 0.8 / neighbours.min(4) as f32,
        };
        let scattered =
            2.0 + gang.packet_lanes() as f32 * per_lane * if size < 4 { 1.3 } else { 1.0 };
        let shape = shapes.at(func, flow, inst.args[0], block);
        let Some(offsets) = shape.likely() else { return scattered };
        let test = if shape.is_varying() { 1.5 } else { 0.0 };
        let lanes = shapes.table.list(offsets);
        let is_streams =
            is_global && lanes.get(1).is_some_and(|pitch| pitch.unsigned_abs() >= STREAM_BYTES);
        let row_bytes = size * gang.packets[1];
        if row_step(*gang, lanes, &[0], size.into()).is_some() && row_bytes >= 16 {
            // The rest of a cache line is likely to be gone before another gang wants it.
            let waste =
                if is_streams { (LINE_BYTES as u32 / row_bytes).max(1) as f32 } else { 1.0 };
            return test
                + 3.0 * direct.max(1.0) * waste * if is_streams && is_store { 3.0 } else { 1.0 };
        }
        let streams = if is_streams { CYCLES_PER_STREAM * gang.lanes() as f32 } else { 0.0 };
        test + streams
            + match Pattern::new(&lanes[..gang.packet_lanes()], &[0], size.into()) {
                Pattern::Uniform => 0.5,
                Pattern::Runs(runs) => direct * runs.len() as f32,
                // Neighbouring accesses usually share the windows.
                Pattern::Windows(windows) => direct + 1.0 + 0.25 * windows.len() as f32,
                Pattern::Scattered if is_store || shape.is_varying() => scattered,
                Pattern::Scattered => scattered / 2.0,
            }
    }
}

/// The cycles that one register's worth of arithmetic occupies, and its latency.
fn arithmetic(inst: &Inst) -> (f32, f32) {
    match inst.op {
        Op::Binary(Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU) => (4.0, 16.0),
        Op::Binary(Binary::FDiv) | Op::Unary(Unary::FSqrt) => (3.5, 12.0),
        Op::Binary(Binary::MulHiS | Binary::MulHiU) => (1.5, 8.0),
        Op::Fma => (0.5, 4.0),
        Op::Binary(Binary::Mul | Binary::FMul) | Op::Cast(_) | Op::Compare(_) => (0.4, 3.0),
        _ => (0.3, 2.0),
    }
}
