//! Rules for splats, shuffles and the other operations that cross lanes.

use gantry_ir::{Binary, Flags, Op, Type, Value};
use smallvec::SmallVec;

use super::{Expr, Folder};
use crate::scalar::known::low_bits;

/// Where a lane of a shuffle comes from: a packet and a lane of it, or nowhere in particular.
type Source = Option<(Value, usize)>;

impl Folder<'_> {
    fn is_uniform(&self, value: Value) -> bool {
        matches!(self.func[value].op, Op::Splat | Op::Const(_))
    }

    fn extract(&mut self, packet: Value, lane: usize) -> Value {
        self.make(Op::Extract(lane as u8), self.ty(packet).lane(), &[packet])
    }

    /// One lane of a lane-wise expression, computed on scalars.
    fn one_lane(&mut self, mut expr: Expr, flags: Flags, lane: usize) -> Value {
        for index in 0..expr.operands().len() {
            expr.args[index] = self.extract(expr.args[index], lane);
        }
        self.simplify(Expr { ty: expr.ty.lane(), ..expr }, flags, None)
    }

    /// Computes once what is the same in every lane.
    pub(super) fn on_splats(&mut self, expr: Expr, flags: Flags) -> Option<Value> {
        (expr.ty.is_packet() && expr.operands().iter().all(|&arg| self.is_uniform(arg))).then(
            || {
                let scalar = self.one_lane(expr, flags, 0);
                self.make(Op::Splat, expr.ty, &[scalar])
            },
        )
    }

    /// `mask` as some lanes and a *guard*: a splat condition that is anded with them.
    pub(super) fn as_guarded(&self, mask: Value) -> Option<(Value, Value)> {
        let (x, y) = self.as_binary(Binary::And, mask).filter(|_| self.ty(mask).is_bool())?;
        [(x, y), (y, x)].into_iter().find(|&(_, guard)| self.func[guard].op == Op::Splat)
    }

    /// Applies a guard last, so that it reaches the test of a branch and becomes scalar there.
    pub(super) fn move_guard_out(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        let is_movable = |guarded, other| self.is_used_once(guarded) && !self.is_uniform(other);
        let (x, y, guard) = match (op, self.as_guarded(x), self.as_guarded(y)) {
            (_, Some((x, guard)), Some((y, other))) if guard == other => (x, y, guard),
            (Binary::And, Some((lanes, guard)), None) if is_movable(x, y) => (lanes, y, guard),
            (Binary::And, None, Some((lanes, guard))) if is_movable(y, x) => (x, lanes, guard),
            _ => return None,
        };
        let lanes = self.binary(op, x, y);
        Some(self.binary(Binary::And, lanes, guard))
    }

    pub(super) fn rewrite_lanes(&mut self, expr: Expr) -> Option<Value> {
        let Expr { op, ty, args: [x, y, _] } = expr;
        match op {
            Op::Splat | Op::Extract(_) if self.func[x].op == Op::Undef => Some(self.func.undef(ty)),
            Op::Extract(lane) => self.rewrite_extract(x, lane.into()),
            Op::AnyLane | Op::MaskBits => self.rewrite_summary(op, ty, x),
            Op::Permute if self.is_uniform(x) && self.ty(x) == ty => Some(x),
            Op::Permute => {
                let count = u64::from(self.ty(x).lanes);
                let lanes = (0..ty.lanes.into())
                    .map(|lane| Some(self.func.constant_lane(y, lane)? % count));
                let list = lanes.collect::<Option<SmallVec<[u64; 16]>>>()?;
                let list = self.func.lane_list(&list);
                Some(self.make(Op::Shuffle(list), ty, &[x, x]))
            }
            Op::Shuffle(_) => self.rewrite_shuffle(expr),
            _ => None,
        }
    }

    fn rewrite_extract(&mut self, packet: Value, lane: usize) -> Option<Value> {
        let inst = &self.func[packet];
        if let Some(bits) = self.func.constant_lane(packet, lane) {
            return Some(self.func.constant(inst.ty.lane(), bits));
        }
        if !inst.op.is_pure() {
            return None;
        }
        let expr = Expr::new(inst.op, inst.ty, &inst.args);
        let is_free = |&arg: &Value| self.is_uniform(arg) || self.is_constant(arg);
        match expr.op {
            Op::Splat => Some(expr.args[0]),
            Op::Shuffle(_) => {
                self.shuffled_lane(expr, lane).map(|(source, lane)| self.extract(source, lane))
            }
            _ if expr.is_lanewise() && expr.operands().iter().all(is_free) => {
                Some(self.one_lane(expr, Flags::empty(), lane))
            }
            _ => None,
        }
    }

    fn rewrite_summary(&mut self, op: Op, ty: Type, mask: Value) -> Option<Value> {
        let lanes = usize::from(self.ty(mask).lanes);
        let summary = |bits: u64| if op == Op::AnyLane { u64::from(bits != 0) } else { bits };
        if self.is_constant(mask) {
            let bits =
                (0..lanes).map(|lane| self.func.constant_lane(mask, lane).unwrap_or(0) << lane);
            return Some(self.func.constant(ty, summary(bits.sum())));
        }
        if let Some((lanes, guard)) = self.as_guarded(mask).filter(|_| op == Op::AnyLane) {
            let (any, guard) = (self.make(op, ty, &[lanes]), self.extract(guard, 0));
            return Some(self.binary(Binary::And, any, guard));
        }
        let [condition] = self.args_of(Op::Splat, mask)?;
        let [all, none] =
            [summary(low_bits(lanes as u32)), 0].map(|bits| self.func.constant(ty, bits));
        Some(self.select(condition, all, none))
    }

    fn shuffled_lane(&self, shuffle: Expr, lane: usize) -> Source {
        let Op::Shuffle(list) = shuffle.op else { unreachable!("not a shuffle") };
        let entry = Some(self.func[list][lane]).filter(|&entry| entry != Op::ANY_LANE)? as usize;
        let [a, b, _] = shuffle.args;
        let (packet, lane) = match entry.checked_sub(self.ty(a).lanes.into()) {
            Some(lane) => (b, lane),
            None => (a, entry),
        };
        (self.func[packet].op != Op::Undef).then_some((packet, lane))
    }

    fn rewrite_shuffle(&mut self, shuffle: Expr) -> Option<Value> {
        let lanes = 0..usize::from(shuffle.ty.lanes);
        let direct: SmallVec<[Source; 16]> =
            lanes.map(|lane| self.shuffled_lane(shuffle, lane)).collect();
        let look_through = |source: &Source| {
            let (packet, lane) = (*source)?;
            let inst = &self.func[packet];
            match inst.op {
                Op::Shuffle(_) => self.shuffled_lane(Expr::new(inst.op, inst.ty, &inst.args), lane),
                _ => *source,
            }
        };
        let composed: SmallVec<[Source; 16]> = direct.iter().map(look_through).collect();
        let trivial = self.trivial_shuffle(shuffle.ty, &direct);
        if let Some(value) = trivial.or_else(|| self.trivial_shuffle(shuffle.ty, &composed)) {
            return Some(value);
        }
        if composed == direct {
            return None;
        }

        let mut packets = composed.iter().flatten().map(|&(packet, _)| packet);
        let a = packets.next()?;
        let b = packets.find(|&packet| packet != a).unwrap_or(a);
        if packets.any(|packet| packet != a && packet != b) || self.ty(a) != self.ty(b) {
            return None;
        }
        let entry = |source: &Source| match *source {
            Some((packet, lane)) if packet == a => lane as u64,
            Some((_, lane)) => lane as u64 + u64::from(self.ty(a).lanes),
            None => Op::ANY_LANE,
        };
        let list: SmallVec<[u64; 16]> = composed.iter().map(entry).collect();
        let list = self.func.lane_list(&list);
        Some(self.make(Op::Shuffle(list), shuffle.ty, &[a, b]))
    }

    /// The value with these lanes, if it is a constant, a splat or a packet as it stands.
    fn trivial_shuffle(&mut self, ty: Type, sources: &[Source]) -> Option<Value> {
        let Some(&filler @ (first, _)) = sources.iter().flatten().next() else {
            return Some(self.func.undef(ty));
        };
        let constant = |source: &Source| {
            let (packet, lane) = source.unwrap_or(filler);
            self.func.constant_lane(packet, lane)
        };
        if let Some(lanes) = sources.iter().map(constant).collect::<Option<SmallVec<[u64; 16]>>>() {
            return Some(self.func.constant_lanes(ty, &lanes));
        }
        if sources.iter().flatten().any(|&(packet, _)| packet != first) {
            return None;
        }
        if let Some([scalar]) = self.args_of(Op::Splat, first) {
            return Some(self.make(Op::Splat, ty, &[scalar]));
        }
        let in_place =
            |(index, source): (usize, &Source)| source.is_none_or(|(_, lane)| lane == index);
        (self.ty(first) == ty && sources.iter().enumerate().all(in_place)).then_some(first)
    }
}
