//! Emits atomics, with as few instructions for single lanes as their addresses allow.
//!
//! Atomics on one address first combine the lanes, and then run once. The arena belongs to one
//! thread, so atomics on distinct addresses in it are a load, an operation and a store.

use gantry_ir::{AtomicOp, Binary, Cast, Compare, Edge, Mem, Op, Space, Type, Value};
use smallvec::smallvec;

use super::lanes::Operand;
use super::memory::{Accesses, Scattered};
use super::route::shuffle;
use super::{Mask, Widener};

impl Widener<'_, '_> {
    pub(super) fn emit_atomic(&mut self, value: Value) {
        let inst = &self.func[value];
        let Op::Atomic(op, space) = inst.op else { unreachable!("only atomics come here") };
        let Some(combine) = op.arithmetic() else { return self.emit_per_lane(value) };
        let (is_used, shape) = (self.flow.is_used(value), self.shape(inst.args[0]));
        let is_own = matches!(space, Space::Local | Space::Private);
        let offsets = shape.offsets().map(|offsets| self.shapes.table.list(offsets).clone());
        match (op, offsets) {
            (AtomicOp::FAdd, _) if shape.is_uniform() && !is_used => {
                self.add_in_order(value, space)
            }
            (AtomicOp::FAdd, _) if shape.is_uniform() => self.emit_per_lane(value),
            _ if shape.is_uniform() && (!is_used || op == AtomicOp::Add) => {
                self.combine_lanes(value, combine);
            }
            (_, Some(offsets)) if is_own && offsets.is_sorted_by(|a, b| a < b) => {
                self.update_in_place(value, combine, space, &offsets);
            }
            (AtomicOp::Add | AtomicOp::Xor | AtomicOp::FAdd, _) => self.emit_per_lane(value),
            _ if is_used || is_own => self.emit_per_lane(value),
            _ => self.update_where_needed(value, combine, space),
        }
    }

    fn combine_lanes(&mut self, value: Value, combine: Binary) {
        let inst = &self.func[value];
        self.remark(|| "atomic combined across lanes".into());
        let neutral = combine.identity(inst.ty).expect("atomic arithmetic has an identity");
        let operands = self.active_or(inst.args[1], neutral);
        let neutral = self.b.func.constant(self.packet_type(inst.ty), neutral);
        let address = self.base(inst.args[0]);
        let last = Op::Extract(self.lanes() as u8 - 1);
        if !self.flow.is_used(value) {
            let folded = self.fold(combine, &operands);
            let running = self.scan(combine, folded, neutral);
            let total = self.b.push(last, inst.ty, &[running]);
            self.b.push(inst.op, inst.ty, &[address, total]);
            return;
        }
        let mut total = self.b.int(inst.ty, 0);
        let before = self.each_packet(|this, at| {
            let (running, carried) = (this.scan(combine, operands[at], neutral), this.splat(total));
            let running = this.b.binary(Binary::Add, running, carried);
            total = this.b.push(last, inst.ty, &[running]);
            this.b.binary(Binary::Sub, running, operands[at])
        });
        let old = self.b.push(inst.op, inst.ty, &[address, total]);
        let old = self.splat(old);
        let results = self.each_packet(|this, at| this.b.binary(Binary::Add, old, before[at]));
        self.define(value, results);
    }

    /// Each lane combined with all the lanes before it.
    fn scan(&mut self, op: Binary, mut packet: Value, neutral: Value) -> Value {
        let width = self.lanes();
        for step in (0..width.ilog2()).map(|power| 1 << power) {
            let earlier = shuffle(
                &mut self.b,
                [neutral, packet],
                (0..width).map(|lane| Some(width + lane - step)),
            );
            packet = self.b.binary(op, packet, earlier);
        }
        packet
    }

    /// Adds the lanes to a float one after another, since a sum in any other way rounds differently,
    /// and exchanges the result once.
    fn add_in_order(&mut self, value: Value, space: Space) {
        let (address, ty) = (self.base(self.func[value].args[0]), self.func.ty(value));
        self.remark(|| "atomic combined across lanes".into());
        let minus_zero = 1 << (ty.bits() - 1);
        let operands = self.active_or(self.func[value].args[1], minus_zero);
        self.spill(0, &operands);
        let first = self.b.push(Op::Atomic(AtomicOp::Load, space), ty.as_int(), &[address]);
        let [attempt, done] = [(); 2].map(|()| self.b.func.add_block());
        self.b.jump(Edge::new(attempt, &[first]));
        self.b.block = attempt;
        let expected = self.b.func.add_param(attempt, ty.as_int());
        let mut sum = self.b.cast(Cast::Bitcast, ty, expected);
        for lane in 0..self.gang.lanes() {
            let lane = self.b.int(Type::I64, lane as i64);
            let operand = self.pick(&Operand::Lanes(0, ty), lane);
            sum = self.b.binary(Binary::FAdd, sum, operand);
        }
        let args = [address, expected, self.b.cast(Cast::Bitcast, ty.as_int(), sum)];
        let seen = self.b.push(Op::Atomic(AtomicOp::CompareExchange, space), ty.as_int(), &args);
        let is_stored = self.b.compare(Compare::Eq, seen, expected);
        self.b.branch(is_stored, done, Edge::new(attempt, &[seen]));
        self.b.block = done;
    }

    fn update_in_place(&mut self, value: Value, combine: Binary, space: Space, offsets: &[i64]) {
        let inst = &self.func[value];
        let mut accesses = Accesses {
            // Memory passes leave it alone, as they would the atomic.
            mem: Mem { volatile: true, ..Mem::new(space) },
            ty: self.packet_type(inst.ty),
            offsets: smallvec![0],
            data: Vec::new(),
            address: inst.args[0],
            members: smallvec![],
        };
        let (base, operands) = (self.base(inst.args[0]), self.packets(inst.args[1]));
        let old = self.indexed(&accesses, base, offsets).remove(0);
        let new = self.each_packet(|this, at| this.b.binary(combine, old[at], operands[at]));
        accesses.data.push(new);
        self.indexed(&accesses, base, offsets);
        self.define(value, old);
    }

    /// For an operation that soon stops changing anything, as a maximum does. A load leaves the
    /// cache line with all the cores, where a locked instruction would take it from them.
    fn update_where_needed(&mut self, value: Value, combine: Binary, space: Space) {
        let inst = &self.func[value];
        let Scattered { base, offsets } = self.scattered(inst.args[0]);
        let (operands, all) = (self.packets(inst.args[1]), self.mask.clone());
        let gather = Op::Gather(Mem { volatile: true, ..Mem::new(space) });
        let packets = self.each_packet(|this, at| {
            let args = [base, offsets[at], all.packets[at]];
            let old = this.b.push(gather, this.packet_type(inst.ty), &args);
            let new = this.b.binary(combine, old, operands[at]);
            let changes = this.b.compare(Compare::Ne, old, new);
            this.b.binary(Binary::And, all.packets[at], changes)
        });
        let [update, done] = [(); 2].map(|()| self.b.func.add_block());
        let any = self.any(&packets);
        self.b.branch(any, update, done);
        (self.b.block, self.mask) = (update, Mask { packets, full: false });
        self.emit_per_lane(value);
        self.b.jump(done);
        (self.b.block, self.mask) = (done, all);
    }
}
