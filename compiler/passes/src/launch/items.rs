//! Emits the loops that run one region for every work-item of a tile.
//!
//! There are up to two versions of the region. The *main* one runs a whole gang with every lane on
//! and its assumptions met. Any other gang is run packet by packet by the *general* one, which
//! assumes nothing and masks the lanes that overhang the tile.

use gantry_ir::{Binary, Builder, Compare, Edge, Function, Op, Pos, Query, Space, Type, Value};

use super::prefix::{Prefix, active_prefix};
use super::streaming::outgrows_caches;
use super::turns::{Resumable, YIELD};
use super::{MAX_GROUP_ITEMS, Scratch, Shared, Tiling};
use crate::item::{Recompute, params};
use crate::scalar::{
    Effort, canonicalize_loops, drop_idle_pins, optimize_item, splice, unroll_partly,
};
use crate::vectorize::{
    Analysed, Assume, Choice, Context, Flow, Gang, Grid, Limits, Remark, Team, choose_gang,
    row_walks,
};

/// A box of work-items, as values in the launch function.
#[derive(Clone, Copy)]
pub struct Tile {
    pub start: [Value; 3],
    pub end: [Value; 3],
    pub group: [Value; 3],
    /// The end of the group, or under free tiling of the launch.
    pub extent: [Value; 3],
}

impl Tile {
    /// The same box, with its dimensions in another order.
    pub fn turned(self, from: [u8; 3], to: [u8; 3]) -> Self {
        let turn = |values: [Value; 3]| {
            to.map(|axis| values[from.iter().position(|&own| own == axis).expect("both have all")])
        };
        Self {
            start: turn(self.start),
            end: turn(self.end),
            group: turn(self.group),
            extent: turn(self.extent),
        }
    }
}

/// A region with the gang chosen for it.
pub struct Plan {
    func: Function,
    flow: Flow,
    pub choice: Choice,
    /// The share of a tile's work-items that have anything to do.
    share: f32,
    /// The gang of the general version: a packet or a sub-group, unless barriers need the group.
    general: Gang,
    /// The extent in each dimension, where known, without the items that have nothing to do.
    extent: [Option<u64>; 3],
    /// A bound on dimension 0 that is only known as the region starts.
    prefix: Option<Prefix>,
    grid: Grid,
    /// The only version, if sub-groups may wait for each other.
    resumable: Option<Resumable>,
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

    fn general_code(&self, shared: &Shared) -> Function {
        if self.general == Gang::SCALAR {
            return self.func.clone();
        }
        let clips = [0, 1].map(|dimension| self.overhangs(self.general, dimension));
        let clipped =
            clips.contains(&true).then(|| self.clipped(clips)).map(|func| (Flow::new(&func), func));
        let (flow, func) =
            clipped.as_ref().map_or((&self.flow, &self.func), |(flow, func)| (flow, func));
        Analysed::new(func, flow, self.general, self.grid, Assume::Nothing)
            .widen(&mut shared.context(None))
    }

    pub fn cycles_per_item(&self) -> f32 {
        self.choice.cycles_per_item * self.share
    }

    pub fn has_loops(&self) -> bool {
        self.flow.loops.inner_first().next().is_some()
    }

    /// Whether a step of `gang` can reach past the extent.
    fn overhangs(&self, gang: Gang, dimension: usize) -> bool {
        let step = u64::from(gang.extent(dimension));
        self.extent[dimension].map_or(step > 1, |extent| extent % step != 0)
    }

    /// A copy of the region that does nothing for work-items past the extent, in these dimensions.
    fn clipped(&self, dimensions: [bool; 2]) -> Function {
        let types: Vec<Type> =
            self.func.params().iter().map(|&param| self.func.ty(param)).collect();
        let mut func = Function::new(self.func.name.clone(), &types, Type::VOID);
        let args = func.params().to_vec();
        let mut b = Builder::new(&mut func, Function::ENTRY);
        let tests: Vec<Value> = (0..2)
            .filter(|&dimension| dimensions[dimension])
            .map(|dimension| {
                let known =
                    self.extent[dimension].map(|extent| b.func.constant(types[params::ID], extent));
                b.compare(
                    Compare::LtU,
                    args[params::ID + dimension],
                    known.unwrap_or(args[params::EXTENT + dimension]),
                )
            })
            .collect();
        let [body, done] = [(); 2].map(|()| b.func.add_block());
        let inside = all(&mut b, &tests).expect("some dimension is clipped");
        b.branch(inside, body, done);
        b.block = body;
        splice(&mut b, &self.func, &args);
        b.jump(done);
        canonicalize_loops(&mut func);
        func
    }

    pub fn emit(
        &self,
        b: &mut Builder,
        shared: &Shared,
        tile: Tile,
        uniforms: &[Value],
        mut remarks: Option<&mut Vec<Remark>>,
    ) {
        let gang = self.choice.gang;
        let runner = Runner { plan: self, shared, tile, uniforms };
        if let Some(remarks) = &mut remarks {
            let [width, height] = [0, 1].map(|dimension| gang.extent(dimension));
            let turns = if self.resumable.is_some() { ", in turns" } else { "" };
            let text = format!("runs {width} by {height} work-items at a time{turns}");
            remarks.push(Remark { pos: Pos::NONE, text });
        }
        if let Some(resumable) = &self.resumable {
            return runner.run_in_turns(b, resumable);
        }
        if gang == Gang::SCALAR {
            return runner.for_each_gang(b, |b, position| runner.run(b, &self.func, position));
        }
        // Where no whole gang fits, or code is to be small, the main version masks lanes itself.
        let clips = [0, 1].map(|dimension| {
            let is_only_gang = self.extent[dimension]
                .is_some_and(|extent| extent <= gang.extent(dimension).into());
            self.overhangs(gang, dimension) && (is_only_gang || shared.is_quick())
        });
        let clipped =
            clips.contains(&true).then(|| self.clipped(clips)).map(|func| (Flow::new(&func), func));
        let (flow, func) =
            clipped.as_ref().map_or((&self.flow, &self.func), |(flow, func)| (flow, func));
        let main = Analysed::new(func, flow, gang, self.grid, self.choice.assume);
        let main_code = main.widen(&mut shared.context(remarks));

        runner.for_each_gang(b, |b, position| {
            let args = runner.args(b, position);
            let mut tests: Vec<Value> = (0..2)
                .filter(|&dimension| self.overhangs(gang, dimension) && !clips[dimension])
                .map(|dimension| {
                    let end = b.binary_imm(
                        Binary::Add,
                        position[dimension],
                        gang.extent(dimension).into(),
                    );
                    let extent = runner.extent(b, dimension);
                    b.compare(Compare::LeU, end, extent)
                })
                .collect();
            tests.extend((!main.assumes_nothing()).then(|| main.emit_guard(b, &args)));
            let Some(is_regular) = all(b, &tests) else {
                return runner.run(b, &main_code, position);
            };
            let [regular, irregular, done] = [(); 3].map(|()| b.func.add_block());
            b.func[irregular].cold = true;
            b.branch(is_regular, regular, irregular);
            b.block = regular;
            splice(b, &main_code, &args);
            b.jump(done);
            b.block = irregular;
            runner.run_general(b, position);
            b.jump(done);
            b.block = done;
        });
    }
}

fn unroll_row_walks(shared: &Shared, func: &mut Function) {
    let flow = Flow::new(func);
    if flow.loops.inner_first().next().is_none() {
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

fn all(b: &mut Builder, conditions: &[Value]) -> Option<Value> {
    conditions.iter().copied().reduce(|x, y| b.binary(Binary::And, x, y))
}

struct Runner<'a> {
    plan: &'a Plan,
    shared: &'a Shared<'a>,
    tile: Tile,
    uniforms: &'a [Value],
}

impl Runner<'_> {
    fn extent(&self, b: &mut Builder, dimension: usize) -> Value {
        let extent = self.tile.extent[dimension];
        self.plan.extent[dimension].map_or(extent, |known| b.func.constant(b.ty(extent), known))
    }

    /// The region's arguments for the work-item at `position`.
    fn args(&self, b: &mut Builder, position: [Value; 3]) -> Vec<Value> {
        let mut place = [b.int(Type::I32, 0); 2];
        if self.plan.grid.packets_per_row.is_some() {
            place[0] = b.resize(Type::I32, false, position[2]);
            for dimension in [1, 0] {
                let step = i64::from(self.shared.packet[dimension]);
                let size = super::query(
                    b,
                    Query::EnqueuedLocalSize(self.shared.axes[dimension]),
                    Type::I32,
                );
                let padded = b.binary_imm(Binary::Add, size, step - 1);
                let at = b.resize(Type::I32, false, position[dimension]);
                let counts = [b.binary_imm(Binary::DivU, padded, step), b.int(Type::I32, step)];
                let digits = [Binary::DivU, Binary::RemU].map(|op| b.binary_imm(op, at, step));
                for ((number, count), digit) in place.iter_mut().zip(counts).zip(digits) {
                    let scaled = b.binary(Binary::Mul, *number, count);
                    *number = b.binary(Binary::Add, scaled, digit);
                }
            }
        }
        [&position[..], &place, &self.tile.group, &self.tile.extent, self.uniforms].concat()
    }

    fn run(&self, b: &mut Builder, code: &Function, position: [Value; 3]) {
        let args = self.args(b, position);
        splice(b, code, &args);
    }

    fn for_each_gang(&self, b: &mut Builder, body: impl FnOnce(&mut Builder, [Value; 3])) {
        let (plan, Tile { start, mut end, .. }) = (self.plan, self.tile);
        if self.shared.tiling == Tiling::Groups {
            end[0] = self.extent(b, 0);
        }
        if let Some(Prefix { limit, extra }) = plan.prefix {
            let args = self.args(b, start);
            let limit = Recompute::with_params(&plan.func, &args).value(b, limit);
            let [limit, whole] = [limit, end[0]].map(|value| b.resize(Type::I64, false, value));
            let within = b.binary(Binary::MinU, limit, whole);
            let last = b.binary_imm(Binary::Add, within, extra as i64);
            let bound = b.binary(Binary::MinU, last, whole);
            end[0] = b.resize(b.ty(end[0]), false, bound);
        }
        let steps = [plan.choice.gang.extent(0), plan.choice.gang.extent(1), 1];
        let spans = [0, 1, 2].map(|d| {
            match plan.extent[d].is_some_and(|extent| extent <= steps[d].into()) {
                true => Span { start: b.int(b.ty(start[d]), 0), end: None, step: steps[d] },
                false => Span { start: start[d], end: Some(end[d]), step: steps[d] },
            }
        });
        repeat(b, spans[2], |b, z| {
            repeat(b, spans[1], |b, y| repeat(b, spans[0], |b, x| body(b, [x, y, z])))
        });
    }

    /// Goes round the sub-groups of a straightened group until each has reached the region's end.
    fn run_in_turns(&self, b: &mut Builder, resumable: &Resumable) {
        let state = |b: &mut Builder, position: [Value; 3]| {
            let number =
                b.binary_imm(Binary::DivU, position[0], self.plan.general.extent(0).into());
            resumable.state(b, self.shared.scratch_words, number)
        };
        self.for_each_gang(b, |b, position| {
            let state = state(b, position);
            Resumable::reset(b, state);
        });
        let [round, done] = [(); 2].map(|()| b.func.add_block());
        b.jump(round);
        b.block = round;
        let flag = self.shared.scratch_words - 1;
        let none = b.int(Type::BOOL, 0);
        Scratch::store(b, flag, none);
        self.for_each_gang(b, |b, position| {
            let (args, state) = (self.args(b, position), state(b, position));
            let (stopped, earlier) =
                (resumable.run(b, &args, state), Scratch::load(b, flag, Type::BOOL));
            let any = b.binary(Binary::Or, stopped, earlier);
            Scratch::store(b, flag, any);
        });
        let again = Scratch::load(b, flag, Type::BOOL);
        b.branch(again, round, done);
        b.block = done;
    }

    /// Runs the gang at `position` with the general version.
    fn run_general(&self, b: &mut Builder, position: [Value; 3]) {
        let (plan, gang) = (self.plan, self.plan.choice.gang);
        let (general, code) = (plan.general, plan.general_code(self.shared));
        let spans = [0, 1].map(|d| {
            let end = (gang.packets[d] > general.packets[d]).then(|| {
                let (end, extent) = (
                    b.binary_imm(Binary::Add, position[d], gang.extent(d).into()),
                    self.extent(b, d),
                );
                b.binary(Binary::MinU, end, extent)
            });
            Span { start: position[d], end, step: general.extent(d) }
        });
        repeat(b, spans[1], |b, y| {
            repeat(b, spans[0], |b, x| self.run(b, &code, [x, y, position[2]]));
        });
    }
}

impl Shared<'_> {
    fn grid(&self, extent: [Option<u64>; 2], packets_per_row: Option<u32>) -> Grid {
        Grid { extent, packets_per_row, sub_group_size: self.sub_groups.map_or(1, |it| it.size) }
    }

    fn context<'a>(&'a self, remarks: Option<&'a mut Vec<Remark>>) -> Context<'a> {
        Context {
            facts: self.facts,
            target: self.request.target,
            streamed: &self.streamed,
            outgrows_caches: outgrows_caches(self.facts, self.request.cache_bytes),
            remarks,
        }
    }
}

/// The values of a loop's counter. Without an end, it takes just the first.
#[derive(Clone, Copy)]
struct Span {
    start: Value,
    end: Option<Value>,
    step: u32,
}

/// Emits a loop that runs at least once.
fn repeat(b: &mut Builder, span: Span, body: impl FnOnce(&mut Builder, Value)) {
    let Some(end) = span.end else { return body(b, span.start) };
    let [again, done] = [(); 2].map(|()| b.func.add_block());
    let counter = b.func.add_param(again, b.ty(span.start));
    b.jump(Edge::new(again, &[span.start]));
    b.block = again;
    body(b, counter);
    let next = b.binary_imm(Binary::Add, counter, span.step.into());
    let goes_on = b.compare(Compare::LtU, next, end);
    b.branch(goes_on, Edge::new(again, &[next]), done);
    b.block = done;
}
