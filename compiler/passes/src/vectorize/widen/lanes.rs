//! Emits what has no packet form: atomics and `printf`.
//!
//! In general the operands go to scratch memory, and a loop runs the instruction for each active
//! lane. Atomics on one address first combine the lanes, and then run once.

use gantry_ir::{Args, AtomicOp, Binary, Cast, Compare, Edge, Inst, Op, Space, Type, Unary, Value};
use smallvec::SmallVec;

use super::memory::Scattered;
use super::route::shuffle;
use super::{Packets, Widener};
use crate::launch::Scratch;

/// Where the loop finds an operand.
pub enum Operand {
    Scalar(Value),
    /// In this scratch buffer.
    Lanes(usize, Type),
    /// As `Lanes`, to be added to an address.
    Offset(Value, usize, Type),
}

impl Widener<'_, '_> {
    pub(super) fn emit_atomic(&mut self, value: Value) {
        let inst = &self.func[value];
        let Op::Atomic(op, _) = inst.op else { unreachable!("only atomics come here") };
        let is_used = self.flow.is_used(value);
        let combining =
            op.arithmetic().filter(|_| inst.ty.is_int() && (!is_used || op == AtomicOp::Add));
        let Some(combine) = combining.filter(|_| self.shape(inst.args[0]).is_uniform()) else {
            return self.emit_per_lane(value);
        };
        self.remark(|| "atomic combined across lanes".into());
        let neutral = combine.identity(inst.ty).expect("atomic arithmetic has an identity");
        let neutral = self.b.func.constant(self.packet_type(inst.ty), neutral);
        let operands = self.packets(inst.args[1]);
        let operands = self
            .each_packet(|this, at| this.b.select(this.mask.packets[at], operands[at], neutral));
        let address = self.base(inst.args[0]);
        let last = Op::Extract(self.lanes() as u8 - 1);
        if !is_used {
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

    pub(super) fn emit_per_lane(&mut self, value: Value) {
        let inst = &self.func[value];
        self.remark(|| {
            format!("{} per lane", if inst.op == Op::Printf { "printf" } else { "atomic" })
        });
        let operands: SmallVec<[Operand; 3]> = inst
            .args
            .iter()
            .enumerate()
            .map(|(buffer, &arg)| self.set_out(inst, buffer, arg))
            .collect();
        let results = self.flow.is_used(value).then_some(operands.len());

        if matches!(inst.op, Op::Atomic(_, Space::Global)) && !self.shape(inst.args[0]).is_uniform()
        {
            // Locked instructions run one at a time, so their cache misses would not overlap.
            for lane in 0..self.gang.lanes() {
                let lane = self.b.int(Type::I64, lane as i64);
                let address = self.pick(&operands[0], lane);
                self.b.push(Op::Prefetch(0), Type::VOID, &[address]);
            }
        }

        let masks = self.mask.packets.clone();
        let per_word = 64 / self.lanes();
        for (word, masks) in masks.chunks(per_word).enumerate() {
            let active = self.mask_word(masks);
            self.for_each_bit(active, |this, bit| {
                let lane = this.b.binary_imm(Binary::Add, bit, word as i64 * 64);
                let args: Args = operands.iter().map(|operand| this.pick(operand, lane)).collect();
                let result = this.b.push(inst.op, inst.ty, &args);
                if let Some(buffer) = results {
                    let address = this.lane_address(lane, inst.ty);
                    this.b.store(Scratch::lane_buffer(buffer, 0), address, result);
                }
            });
        }
        if let Some(buffer) = results {
            let (ty, scratch) = (self.packet_type(inst.ty), Scratch::base(&mut self.b));
            let bytes = self.lanes() * ty.bytes() as usize;
            let packets = self.each_packet(|this, at| {
                this.b.load(ty, Scratch::lane_buffer(buffer, at * bytes), scratch)
            });
            self.define(value, packets);
        }
    }

    fn set_out(&mut self, inst: &Inst, buffer: usize, arg: Value) -> Operand {
        if self.shape(arg).is_uniform() {
            return Operand::Scalar(self.base(arg));
        }
        if buffer == 0 && matches!(inst.op, Op::Atomic(..)) {
            let Scattered { base, offsets } = self.scattered(arg);
            return Operand::Offset(base, buffer, self.spill(buffer, &offsets));
        }
        let packets = self.packets(arg);
        Operand::Lanes(buffer, self.spill(buffer, &packets))
    }

    pub(super) fn spill(&mut self, buffer: usize, packets: &Packets) -> Type {
        let (lane, scratch) = (self.b.ty(packets[0]).lane(), Scratch::base(&mut self.b));
        for (at, &packet) in packets.iter().enumerate() {
            let mem = Scratch::lane_buffer(buffer, at * self.lanes() * lane.bytes() as usize);
            self.b.store(mem, scratch, packet);
        }
        lane
    }

    fn lane_address(&mut self, lane: Value, ty: Type) -> Value {
        let (scratch, bytes) = (
            Scratch::base(&mut self.b),
            self.b.binary_imm(Binary::Shl, lane, ty.bytes().ilog2().into()),
        );
        self.b.ptr_add(scratch, bytes)
    }

    pub(super) fn pick(&mut self, operand: &Operand, lane: Value) -> Value {
        match *operand {
            Operand::Scalar(value) => value,
            Operand::Lanes(buffer, ty) => {
                let address = self.lane_address(lane, ty);
                self.b.load(ty, Scratch::lane_buffer(buffer, 0), address)
            }
            Operand::Offset(base, buffer, ty) => {
                let offset = self.pick(&Operand::Lanes(buffer, ty), lane);
                let offset = self.b.cast(Cast::Sext, Type::I64, offset);
                self.b.ptr_add(base, offset)
            }
        }
    }

    /// An `i64` with a bit for each lane of up to 64.
    pub(super) fn mask_word(&mut self, masks: &[Value]) -> Value {
        let part = |(at, &mask): (usize, &Value)| {
            let bits = self.b.push(Op::MaskBits, Type::I32, &[mask]);
            let bits = self.b.cast(Cast::Zext, Type::I64, bits);
            self.b.binary_imm(Binary::Shl, bits, (at * self.lanes()) as i64)
        };
        let parts: Packets = masks.iter().enumerate().map(part).collect();
        self.fold(Binary::Or, &parts)
    }

    /// Loops over the numbers of the set bits, lowest first.
    fn for_each_bit(&mut self, bits: Value, body: impl FnOnce(&mut Self, Value)) {
        let [again, done] = [(); 2].map(|()| self.b.func.add_block());
        let remaining = self.b.func.add_param(again, Type::I64);
        let go_on = |this: &mut Self, bits| {
            let any = this.b.compare_imm(Compare::Ne, bits, 0);
            this.b.branch(any, Edge::new(again, &[bits]), done);
        };
        go_on(self, bits);
        self.b.block = again;
        let bit = self.b.unary(Unary::Ctz, remaining);
        body(self, bit);
        let lower = self.b.binary_imm(Binary::Add, remaining, -1);
        let rest = self.b.binary(Binary::And, remaining, lower);
        go_on(self, rest);
        self.b.block = done;
    }
}
