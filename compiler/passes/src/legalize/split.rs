//! Splits each packet of 64-bit lanes into two half packets.
//!
//!     v2: f64x16 = fconvert v1     v3: f32x8 = shuffle v1, [0..8]     v5: f64x8 = fconvert v3
//!                              =>  v4: f32x8 = shuffle v1, [8..16]    v6: f64x8 = fconvert v4
//!
//! An operation that touches a wide packet is done twice. Its other operands are cut in two, and
//! a result that is not wide is joined again only if something needs it whole. So the conditions
//! in code on doubles stay in halves throughout.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Args, Binary, Block, Function, LaneList, Mem, Op, Target, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::editor::Editor;

type Lanes = SmallVec<[u64; 16]>;

fn is_wide(ty: Type) -> bool {
    ty.is_packet() && ty.bits() == 64
}

/// `is_short` says that only the lower half of each packet matters.
pub fn split_wide_packets(func: &mut Function, target: Target, is_short: bool) {
    if !is_short && !func.insts.values().any(|inst| is_wide(inst.ty)) {
        return;
    }
    let cfg = Cfg::new(func);
    let half = target.lanes() / 2;
    let mut splitter = Splitter {
        editor: Editor::new(func),
        half,
        is_short,
        shortened: FxHashMap::default(),
        halves: SecondaryMap::new(),
        wholes: FxHashMap::default(),
    };
    for &block in cfg.order() {
        splitter.rewrite_block(block);
    }
}

struct Splitter<'f> {
    editor: Editor<'f>,
    /// The lanes of a half packet.
    half: u8,
    is_short: bool,
    /// What [`Self::cut_short`] gave before its operand was made whole.
    shortened: FxHashMap<Value, Value>,
    /// The values that have been replaced by two.
    halves: SecondaryMap<Value, Option<[Value; 2]>>,
    /// Those of them that have been joined again.
    wholes: FxHashMap<Value, Value>,
}

impl Splitter<'_> {
    fn ty(&self, value: Value) -> Type {
        self.editor.func.ty(value)
    }

    fn rewrite_block(&mut self, block: Block) {
        for param in std::mem::take(&mut self.editor.func[block].params) {
            if is_wide(self.ty(param)) {
                let ty = self.ty(param).with_lanes(self.half);
                let low = self.editor.add_param(block, ty);
                let high = if self.is_short { low } else { self.editor.add_param(block, ty) };
                self.halves[param] = Some([low, high]);
            } else {
                self.editor.func[block].params.push(param);
            }
        }
        let (insts, mut term) = self.editor.open(block);
        for value in insts {
            self.editor.set_home(value);
            self.rewrite(value);
        }
        for edge in term.edges_mut() {
            for arg in std::mem::take(&mut edge.args) {
                if is_wide(self.ty(arg)) {
                    edge.args.extend(
                        self.halves_of(arg).into_iter().take(2 - usize::from(self.is_short)),
                    );
                } else {
                    edge.args.push(self.whole(arg));
                }
            }
        }
        self.editor.close(term);
    }

    fn rewrite(&mut self, value: Value) {
        let inst = &self.editor.func[value];
        let (op, ty, mut args) = (inst.op, inst.ty, inst.args.clone());
        let in_halves =
            |&arg: &Value| self.halves[arg].is_some() || self.editor.func[arg].op.is_constant();
        let touches_wide = is_wide(ty) || args.iter().any(|&arg| is_wide(self.ty(arg)));
        let joins_conditions = matches!(op, Op::Binary(_)) && ty.is_bool() && ty.is_packet();
        match op {
            Op::Extract(lane) if touches_wide => {
                let source = self.halves_of(args[0])[usize::from(lane / self.half)];
                self.editor.func[value].op = Op::Extract(lane % self.half);
                args[0] = source;
            }
            Op::AnyLane if let Some(mask) = self.cut_short(args[0]) => {
                args[0] = self.halves_of(mask)[0]
            }
            _ if self.cut_short(value).is_some() => {
                self.shortened.insert(value, args[0]);
                args[0] = self.whole(args[0]);
            }
            Op::AnyLane if in_halves(&args[0]) => {
                let halves = self.halves_of(args[0]);
                args[0] = self.editor.push(Op::Binary(Binary::Or), self.ty(halves[0]), &halves);
            }
            Op::LoadPieces(mem) if touches_wide => {
                let (low, high) = args.split_at(args.len() / 2);
                self.halves[value] = Some([low, high].map(|half| self.load_pieces(mem, ty, half)));
                return;
            }
            Op::Shuffle(list) if touches_wide => {
                self.halves[value] = Some(self.shuffle(list, &args));
                return;
            }
            _ if touches_wide || (joins_conditions && args.iter().all(in_halves)) => {
                self.halves[value] = Some(self.twice(op, ty, &args));
                return;
            }
            _ => args.iter_mut().for_each(|arg| *arg = self.whole(*arg)),
        }
        self.editor.func[value].args = args;
        self.editor.keep(value);
    }

    fn twice(&mut self, op: Op, ty: Type, args: &[Value]) -> [Value; 2] {
        let ty = if ty.is_void() { ty } else { ty.with_lanes(self.half) };
        let (low_args, high_args): (Args, Args) =
            args.iter().map(|&arg| self.halves_of(arg).into()).unzip();
        let low = self.editor.push(op, ty, &low_args);
        let mut high_op = op;
        match &mut high_op {
            _ if self.is_short => return [low, low],
            Op::Load(mem) | Op::Store(mem) => mem.offset += 8 * i32::from(self.half),
            _ if op.is_pure() && low_args == high_args => return [low, low],
            _ => {}
        }
        [low, self.editor.push(high_op, ty, &high_args)]
    }

    fn load_pieces(&mut self, mem: Mem, ty: Type, addresses: &[Value]) -> Value {
        let ty = ty.with_lanes(self.half);
        let &[address] = addresses else {
            return self.editor.push(Op::LoadPieces(mem), ty, addresses);
        };
        let everywhere = self.editor.func.constant(ty.mask(), 1);
        self.editor.push(Op::Load(mem), ty, &[address, everywhere])
    }

    /// The condition of which `value` keeps only the lower half, in code on short packets.
    fn cut_short(&self, value: Value) -> Option<Value> {
        let (func, inst) = (&self.editor.func, &self.editor.func[value]);
        let is_lower = |lane: u8| {
            func.constant_lane(inst.args[1], lane.into()) == Some((lane < self.half).into())
        };
        let is_cut = self.is_short
            && inst.op == Op::Binary(Binary::And)
            && inst.ty.is_bool()
            && inst.ty.is_packet();
        (is_cut && (0..2 * self.half).all(is_lower))
            .then(|| *self.shortened.get(&value).unwrap_or(&inst.args[0]))
    }

    /// A scalar serves both halves.
    fn halves_of(&mut self, value: Value) -> [Value; 2] {
        let value = self.cut_short(value).unwrap_or(value);
        if let Some(halves) = self.halves[value] {
            return halves;
        }
        let inst = &self.editor.func[value];
        let ty = inst.ty.with_lanes(self.half);
        if !inst.ty.is_packet() {
            return [value; 2];
        }
        if inst.op == Op::Splat {
            let scalar = inst.args[0];
            return [self.editor.derive(Op::Splat, ty, &[scalar]); 2];
        }
        [0, if self.is_short { 0 } else { self.half }].map(|start| {
            let op = self.run_of_lanes(start, self.half);
            self.editor.derive(op, ty, &[value, value])
        })
    }

    fn whole(&mut self, value: Value) -> Value {
        let Some(halves) = self.halves[value] else { return value };
        if let Some(&whole) = self.wholes.get(&value) {
            return whole;
        }
        let lane =
            |lane: u8| if lane < self.half || !self.is_short { lane.into() } else { Op::ANY_LANE };
        let lanes: Lanes = (0..2 * self.half).map(lane).collect();
        let op = Op::Shuffle(self.editor.func.lane_list(&lanes));
        // A half may have folded to something earlier, so only the value's own block has both.
        let current = self.editor.visit_home(value);
        let whole = self.editor.push(op, self.ty(value), &halves);
        self.editor.block = current;
        self.wholes.insert(value, whole);
        whole
    }

    fn run_of_lanes(&mut self, start: u8, count: u8) -> Op {
        let lanes: Lanes = (start..start + count).map(u64::from).collect();
        Op::Shuffle(self.editor.func.lane_list(&lanes))
    }

    fn shuffle(&mut self, list: LaneList, args: &[Value]) -> [Value; 2] {
        let ([a, b], [c, d]) = (self.halves_of(args[0]), self.halves_of(args[1]));
        let half = u64::from(self.half);
        let picks: Vec<_> = self.editor.func[list]
            .iter()
            .map(|&from| Some(([a, b, c, d].get((from / half) as usize).copied()?, from % half)))
            .collect();
        let (low, high) = picks.split_at(self.half.into());
        let low = self.collect_lanes(a, low);
        [low, if self.is_short { low } else { self.collect_lanes(a, high) }]
    }

    /// The half packet whose lanes are the given lanes of up to four others, which are brought
    /// in one at a time. With no lane to pick, `any` will do.
    fn collect_lanes(&mut self, any: Value, picks: &[Option<(Value, u64)>]) -> Value {
        let mut picks = picks.to_vec();
        let mut result = picks.iter().flatten().next().map_or(any, |&(source, _)| source);
        loop {
            let mut sources = picks.iter().flatten().map(|&(source, _)| source);
            let other = sources.find(|&source| source != result);
            let in_place = |(pick, lane): (&Option<(Value, u64)>, u64)| {
                pick.is_none_or(|(_, from)| from == lane)
            };
            if other.is_none() && picks.iter().zip(0..).all(in_place) {
                return result;
            }
            let other = other.unwrap_or(result);
            let lanes: Lanes = picks
                .iter()
                .map(|&pick| match pick {
                    Some((source, from)) if source == result => from,
                    Some((source, from)) if source == other => from + u64::from(self.half),
                    _ => Op::ANY_LANE,
                })
                .collect();
            let list = self.editor.func.lane_list(&lanes);
            result = self.editor.push(Op::Shuffle(list), self.ty(any), &[result, other]);
            for (lane, _) in lanes.iter().enumerate().filter(|&(_, &from)| from != Op::ANY_LANE) {
                picks[lane] = Some((result, lane as u64));
            }
        }
    }
}
