//! Emits what has no packet form: atomics, `printf` and calls of the host.
//!
//! The operands go to scratch memory, and a loop runs the instruction for each active lane.

use gantry_ir::{Args, Binary, Cast, Compare, Edge, Inst, Op, Space, Type, Unary, Value};
use smallvec::SmallVec;

use super::memory::Scattered;
use super::{Packets, Widener};
use crate::launch::Scratch;

const MAX_UNROLLED_LANES: usize = 64;

/// Where the loop finds an operand.
pub enum Operand {
    Scalar(Value),
    /// In this scratch buffer.
    Lanes(usize, Type),
    /// As `Lanes`, to be added to an address.
    Offset(Value, usize, Type),
}

impl Widener<'_, '_> {
    pub(super) fn emit_per_lane(&mut self, value: Value) {
        let inst = &self.func[value];
        self.remark(|| match inst.op {
            Op::Printf => "printf per lane".into(),
            Op::CallHost => "pointer check per lane".into(),
            _ => "atomic per lane".into(),
        });
        let operands: SmallVec<[Operand; 3]> = inst
            .args
            .iter()
            .enumerate()
            .map(|(buffer, &arg)| self.set_out(inst, buffer, arg))
            .collect();
        let results = self.flow.is_used(value).then_some(operands.len());

        if matches!(inst.op, Op::Atomic(_, Space::Global))
            && self.mask.full
            && self.shape(inst.args[0]).is_varying()
        {
            // Locked instructions run one at a time, so their cache misses would not overlap.
            for lane in 0..self.gang.lanes() {
                let lane = self.b.int(Type::I64, lane as i64);
                let address = self.pick(&operands[0], lane);
                self.b.push(Op::Prefetch { offset: 0, writes: true }, Type::VOID, &[address]);
            }
        }

        let run = |this: &mut Self, lane: Value| {
            let args: Args = operands.iter().map(|operand| this.pick(operand, lane)).collect();
            let result = this.b.push(inst.op, inst.ty, &args);
            if let Some(buffer) = results {
                let address = this.lane_address(lane, inst.ty);
                this.b.store(Scratch::lane_buffer(buffer, 0), address, result);
            }
        };
        let masks = self.mask.packets.clone();
        let in_loops = |this: &mut Self| {
            for (word, masks) in masks.chunks(64 / this.lanes()).enumerate() {
                let active = this.mask_word(masks);
                this.for_each_bit(active, |this, bit| {
                    let lane = this.b.binary_imm(Binary::Add, bit, word as i64 * 64);
                    run(this, lane);
                });
            }
            Vec::new()
        };
        let unrolled = |this: &mut Self| {
            for lane in 0..this.gang.lanes() {
                let lane = this.b.int(Type::I64, lane as i64);
                run(this, lane);
            }
            Vec::new()
        };
        // An atomic in the arena takes less time than a trip of the loop.
        let is_quick = matches!(inst.op, Op::Atomic(_, Space::Local | Space::Private));
        if !is_quick || self.gang.lanes() > MAX_UNROLLED_LANES {
            in_loops(self);
        } else if self.mask.full {
            unrolled(self);
        } else {
            let all = self.fold(Binary::And, &masks);
            let off = self.b.not(all);
            let any_off = self.any(&[off]);
            self.either(any_off, in_loops, unrolled);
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
