//! Emits the loops that run one region for every work-item of a tile.
//!
//! There are up to two versions of the region. The *main* one runs a whole gang with every lane on
//! and its assumptions met. Any other gang is run packet by packet by the *general* one, which
//! assumes nothing and masks the lanes that overhang the tile.

use gantry_ir::{Binary, Builder, Compare, Edge, Function, Pos, Query, Type, Value};

use super::plan::Plan;
use super::prefix::Prefix;
use super::streaming::outgrows_caches;
use super::turns::Resumable;
use super::{Scratch, Shared, Tiling};
use crate::edit::{Recompute, query};

use crate::item::params;
use crate::scalar::{canonicalize_loops, splice};
use crate::vectorize::{Analysed, Assume, Context, Flow, Gang, Remark};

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

impl Plan {
    pub fn general_code(&self, shared: &Shared) -> Function {
        if self.general == Gang::SCALAR {
            return self.func.clone();
        }
        let clips = [0, 1].map(|dimension| self.overhangs(self.general, dimension));
        let clipped = self.clipped(clips);
        self.analyse(clipped.as_ref(), self.general, Assume::Nothing)
            .widen(&mut shared.context(None))
    }

    /// Whether a step of `gang` can reach past the extent.
    fn overhangs(&self, gang: Gang, dimension: usize) -> bool {
        let step = u64::from(gang.extent(dimension));
        self.extent[dimension].map_or(step > 1, |extent| extent % step != 0)
    }

    /// Analyses the clipped copy of the region if there is one, and otherwise the region.
    fn analyse<'a>(
        &'a self,
        clipped: Option<&'a (Flow, Function)>,
        gang: Gang,
        assume: Assume,
    ) -> Analysed<'a> {
        let (flow, func) = clipped.map_or((&self.flow, &self.func), |(flow, func)| (flow, func));
        Analysed::new(func, flow, gang, self.grid, assume)
    }

    /// A copy of the region that does nothing for work-items past the extent, in these dimensions.
    /// `None` if there are none.
    fn clipped(&self, dimensions: [bool; 2]) -> Option<(Flow, Function)> {
        dimensions.contains(&true).then_some(())?;
        let types = self.func.param_types();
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
        Some((Flow::new(&func), func))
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
        let clipped = self.clipped(clips);
        let main = self.analyse(clipped.as_ref(), gang, self.choice.assume);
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
                let size =
                    query(b, Query::EnqueuedLocalSize(self.shared.axes[dimension]), Type::I32);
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
