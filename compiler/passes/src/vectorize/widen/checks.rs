//! Emits the checks of checked mode. A failed one ends the launch, so the gang's mask stays as it
//! is, and the check that is left has the scalar operands of the first lane that fails.

use gantry_ir::{Args, Binary, Block, Compare, Op, Type, Unary, Value};

use super::lanes::Operand;
use super::{Packets, Widener};

impl Widener<'_, '_> {
    pub(super) fn emit_check(&mut self, check: Value) {
        let inst = &self.func[check];
        let [failed, passed] = [(); 2].map(|()| self.b.func.add_block());
        self.b.func[failed].cold = true;
        self.b.func[passed].cold = self.b.func[self.b.block].cold;
        let lanes = if self.shape(inst.args[0]).is_uniform() {
            let passes = self.base(inst.args[0]);
            self.b.branch(passes, passed, failed);
            self.mask.packets.clone()
        } else {
            let passes = self.test_extremes(inst.args[0], passed);
            let passes = passes.unwrap_or_else(|| self.packets(inst.args[0]));
            let lanes = self.each_packet(|this, at| {
                let fails = this.b.not(passes[at]);
                this.b.binary(Binary::And, this.mask.packets[at], fails)
            });
            let any = self.any(&lanes);
            self.b.branch(any, failed, passed);
            lanes
        };

        self.b.block = failed;
        let lane = self.first_lane(&lanes);
        let mut args = Args::from_slice(&[self.b.int(Type::BOOL, 0)]);
        args.extend(inst.args[1..].iter().map(|&detail| self.lane_of(detail, lane)));
        self.b.push(inst.op, Type::VOID, &args);
        self.b.block = passed;
    }

    /// If `condition` compares an indexed value with a uniform limit, one scalar test of its lowest
    /// and highest lanes leads to `passed`. Gives each lane's own answer, for when that fails.
    fn test_extremes(&mut self, condition: Value, passed: Block) -> Option<Packets> {
        let inst = &self.func[condition];
        let Op::Compare(compare @ (Compare::LtU | Compare::LeU)) = inst.op else { return None };
        let (index, limit) = (inst.args[0], inst.args[1]);
        let offsets = self.shape(index).offsets().filter(|_| self.shape(limit).is_uniform())?;
        let offsets = self.shapes.table.list(offsets);
        let (least, most) = (*offsets.iter().min()?, *offsets.iter().max()?);
        let span = most.checked_sub(least)?;

        let (base, end) = (self.base(index), self.base(limit));
        let lowest = self.b.binary_imm(Binary::Add, base, least);
        let end = self.b.binary_imm(Binary::MaxU, end, span);
        let end = self.b.binary_imm(Binary::Sub, end, span);
        let (all_pass, suspect) =
            (self.b.compare(Compare::LtU, lowest, end), self.b.func.add_block());
        self.b.func[suspect].cold = true;
        self.b.branch(all_pass, passed, suspect);
        self.b.block = suspect;
        let (indices, limits) = (self.packets(index), self.packets(limit));
        Some(self.each_packet(|this, at| this.b.compare(compare, indices[at], limits[at])))
    }

    /// The number of the first lane that is on. There is one.
    fn first_lane(&mut self, masks: &[Value]) -> Value {
        let mut first = self.b.int(Type::I64, 0);
        for (word, masks) in masks.chunks(64 / self.lanes()).enumerate().rev() {
            let bits = self.mask_word(masks);
            let bit = self.b.unary(Unary::Ctz, bits);
            let lane = self.b.binary_imm(Binary::Add, bit, word as i64 * 64);
            let is_here = self.b.compare_imm(Compare::Ne, bits, 0);
            first = self.b.select(is_here, lane, first);
        }
        first
    }

    fn lane_of(&mut self, value: Value, lane: Value) -> Value {
        if self.shape(value).is_uniform() {
            return self.base(value);
        }
        let packets = self.packets(value);
        let operand = Operand::Lanes(0, self.spill(0, &packets));
        self.pick(&operand, lane)
    }
}
