//! Comparisons and what consumes them: flags, masks and selections.

use gantry_ir::{Binary, Compare, Op, Type, Value};
use iced_x86::Code::*;
use smallvec::{SmallVec, smallvec};

use super::Selector;
use super::scalar::{CMP, sized, word_immediate};
use crate::wide::machine::Operand::{self, Any, Use};
use crate::wide::machine::{Condition, MASK_REGISTERS, Reg, View};
use crate::wide::opcodes::{self as ops, conditional};

/// The furthest that an operation moves down to take the mask of a selection.
const MERGE_DISTANCE: u32 = 32;

/// The predicate of a vector comparison: as written, and with the operands swapped.
fn predicates(op: Compare) -> [u8; 2] {
    match op {
        Compare::Eq | Compare::FEq => [0, 0],
        Compare::Ne | Compare::FNe => [4, 4],
        Compare::LtS | Compare::LtU => [1, 6],
        Compare::LeS | Compare::LeU => [2, 5],
        Compare::FLt => [1, 14],
        Compare::FLe => [2, 13],
        Compare::FUnordered => [3, 3],
    }
}

/// The bit that negates a predicate.
const NEGATED: u8 = 4;

impl Selector<'_> {
    /// The value whose every bit `value` flips, if there is one.
    pub(super) fn flipped(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Binary::Xor).filter(|&(_, bits)| bits == -1).map(|(x, _)| x)
    }

    /// Where one of two values is a flipped one: what it flips, and the other.
    pub(super) fn one_flipped(&self, x: Value, y: Value) -> Option<(Value, Value)> {
        let flipped = |value| self.flipped(value).filter(|_| self.is_local(value));
        flipped(x).map(|x| (x, y)).or_else(|| flipped(y).map(|y| (y, x)))
    }

    /// Sets the flags from a scalar condition.
    pub(super) fn test(&mut self, condition: Value) -> Condition {
        let flipped = self.flipped(condition).filter(|_| self.is_local(condition));
        let value = flipped.unwrap_or(condition);
        let inst = &self.func[value];
        let holds = match inst.op {
            Op::Compare(op)
                if self.is_local(value) && !matches!(op, Compare::FEq | Compare::FNe) =>
            {
                self.compare_to_flags(op, inst.args[0], inst.args[1])
            }
            Op::AnyLane if self.is_local(value) => self.test_any_lane(inst.args[0]),
            _ => {
                let byte = self.reg(value);
                self.flags(Test_rm8_imm8, [Any(byte), Operand::byte(1)]);
                Condition::NotEqual
            }
        };
        if flipped.is_some() { !holds } else { holds }
    }

    /// For floats, `Equal` also holds when they are unordered.
    fn compare_to_flags(&mut self, op: Compare, x: Value, y: Value) -> Condition {
        use Condition::*;
        let ty = self.ty(x);
        let [straight, swapped] = match op {
            Compare::Eq | Compare::FEq => [Equal; 2],
            Compare::Ne | Compare::FNe => [NotEqual; 2],
            Compare::LtS => [Less, Greater],
            Compare::LeS => [LessOrEqual, GreaterOrEqual],
            Compare::LtU | Compare::FLt => [Below, Above],
            Compare::LeU | Compare::FLe => [BelowOrEqual, AboveOrEqual],
            Compare::FUnordered => [Parity; 2],
        };
        if ty.is_float() {
            // Only "above" is false for unordered operands.
            let operands = [Use(self.reg(y)), self.source(x)];
            self.flags(self.form(ops::COMPARE_SCALARS, ty), operands);
            return swapped;
        }
        let swap = self.is_memory(x) && !self.func[y].op.is_constant();
        let (x, y, condition) = if swap { (y, x, swapped) } else { (x, y, straight) };
        if self.func.as_const(y) == Some(0)
            && let Some([bits, mask]) = self.operands_of(x, Op::Binary(Binary::And))
            && let Some(mask) = self.immediate(mask).filter(|_| self.is_foldable(x))
        {
            let operands = [self.word_source(bits), word_immediate(ty, mask)];
            self.flags(sized(ty, [Test_rm32_imm32, Test_rm64_imm32]), operands);
        } else {
            let (x, (code, y)) = (self.word(x), self.alu_form(&CMP, y));
            self.flags(code, [Use(x), y]);
        }
        condition
    }

    pub(super) fn test_any_lane(&mut self, mask: Value) -> Condition {
        let is_half = self.ty(mask).lanes < self.machine.target.lanes();
        let (or_test, and_test) = match (self.evex, is_half) {
            (true, false) => (Some(VEX_Kortestw_kr_kr), VEX_Ktestw_kr_kr),
            (true, true) => (Some(VEX_Kortestb_kr_kr), VEX_Ktestb_kr_kr),
            (false, _) => (None, VEX_Vtestps_ymm_ymmm256),
        };
        let parts = |op| self.operands_of(mask, Op::Binary(op)).filter(|_| self.is_foldable(mask));
        if let Some(flipped) = self.flipped(mask) {
            // Both tests set the carry when every lane is true.
            let all = Use(self.reg(flipped));
            let ones = || self.splat_constant(Type::I32, u64::MAX);
            let other = or_test.is_none().then(ones).map_or(all, Operand::Constant);
            self.flags(or_test.unwrap_or(and_test), [all, other]);
            return Condition::AboveOrEqual;
        }
        let (code, operands) = match (or_test, parts(Binary::Or), parts(Binary::And)) {
            (Some(or_test), Some(parts), _) => (or_test, parts),
            (None, _, Some(parts)) => (and_test, parts),
            _ => (or_test.unwrap_or(and_test), [mask; 2]),
        };
        let operands = operands.map(|operand| Use(self.reg(operand)));
        self.flags(code, operands);
        Condition::NotEqual
    }

    /// A condition of the flags, as a byte.
    pub(super) fn set(&mut self, condition: Condition) -> Reg {
        self.def(conditional(condition)[2], View::Byte, [])
    }

    pub(super) fn scalar_compare(&mut self, op: Compare, x: Value, y: Value) -> Reg {
        let condition = self.compare_to_flags(op, x, y);
        let result = self.set(condition);
        let (parity, combine) = match op {
            Compare::FEq => (Condition::NoParity, And_r8_rm8),
            Compare::FNe => (Condition::Parity, Or_r8_rm8),
            _ => return result,
        };
        let parity = self.set(parity);
        self.update(combine, result, [Any(parity)])
    }

    pub(super) fn conditional_move(&mut self, condition: Value, yes: Value, no: Value) -> Reg {
        let swap = self.overwrite_rank(yes) > self.overwrite_rank(no);
        let (moved, kept) = if swap { (no, yes) } else { (yes, no) };
        let (moved, kept) = (self.word_source(moved), self.word(kept));
        let holds = self.test(condition);
        let [.., short, long] = conditional(if swap { !holds } else { holds });
        self.update(sized(self.ty(yes), [short, long]), kept, [moved])
    }

    /// A mask from comparing whole registers.
    pub(super) fn compare(&mut self, op: Compare, x: Value, y: Value, negated: bool) -> Reg {
        let (ty, view) = (self.ty(x), self.view(Type::BOOL.with_lanes(2)));
        if !self.evex && ty.is_int() {
            let swap = op == Compare::LtS || self.is_memory(x);
            let (x, y) = if swap { (y, x) } else { (x, y) };
            let operands = [Use(self.reg(x)), self.source(y)];
            let forms = if op == Compare::Eq { ops::EQUAL } else { ops::COMPARE };
            return self.def(self.form(forms, ty), view, operands);
        }
        if matches!(op, Compare::Eq | Compare::Ne) && self.func.as_const(y) == Some(0) {
            let parts =
                self.operands_of(x, Op::Binary(Binary::And)).filter(|_| self.is_foldable(x));
            let operands = match parts {
                Some([bits, mask]) => [Use(self.reg(bits)), self.source(mask)],
                None => [Use(self.reg(x)); 2],
            };
            let forms = if (op == Compare::Eq) == negated { ops::TEST_ANY } else { ops::TEST_NONE };
            return self.def(self.form(forms, ty), view, operands);
        }
        let forms = match op {
            _ if ty.is_float() => ops::COMPARE_F,
            Compare::LtU | Compare::LeU => ops::COMPARE_U,
            _ => ops::COMPARE,
        };
        let swap = self.memory_rank(x) > self.memory_rank(y);
        let (x, y) = if swap { (y, x) } else { (x, y) };
        let predicate = predicates(op)[usize::from(swap)] ^ if negated { NEGATED } else { 0 };
        let operands = [Use(self.vector(x)), self.vector_source(y), Operand::byte(predicate)];
        self.def(self.form(forms, ty), view, operands)
    }

    /// The comparison that `mask` is or negates, and which, if nothing else needs either.
    fn lone_compare(&self, mask: Value) -> Option<(Compare, [Value; 2], bool)> {
        let flipped = self.flipped(mask).filter(|_| self.is_foldable(mask));
        let compare = flipped.unwrap_or(mask);
        let inst = &self.func[compare];
        let Op::Compare(op) = inst.op else { return None };
        let can_negate = self.evex || self.ty(inst.args[0]).is_float();
        (self.is_foldable(compare) && can_negate)
            .then(|| (op, [inst.args[0], inst.args[1]], flipped.is_some()))
    }

    /// Makes `mask`, or its negation, again as the last instruction, if it is a lone comparison.
    fn compare_again(&mut self, mask: Value, negate: bool) -> Option<Reg> {
        let (op, [x, y], negated) = self.lone_compare(mask)?;
        Some(self.compare(op, x, y, negated != negate))
    }

    /// The register of a mask. One from far back is compared again, as there are few such registers.
    fn nearby_mask(&mut self, mask: Value) -> Reg {
        let distance = (self.now.time - self.info[mask].time) as usize;
        let is_crowded =
            self.evex && (MASK_REGISTERS..=MERGE_DISTANCE as usize).contains(&distance);
        is_crowded
            .then(|| self.compare_again(mask, false))
            .flatten()
            .unwrap_or_else(|| self.reg(mask))
    }

    /// `x & y` as a comparison that takes the other factors as its write mask. That needs no
    /// mask register for the comparison alone.
    fn compare_under_mask(&mut self, x: Value, y: Value) -> Option<Reg> {
        let parts = |side| {
            self.operands_of(side, Op::Binary(Binary::And)).filter(|_| self.is_foldable(side))
        };
        let is_tested = |factor| self.lone_compare(factor).is_some();
        let mut factors: SmallVec<[Value; 3]> = match (parts(x), parts(y)) {
            _ if is_tested(x) || is_tested(y) => smallvec![x, y],
            (Some([a, b]), _) if is_tested(a) != is_tested(b) => smallvec![a, b, y],
            (_, Some([a, b])) if is_tested(a) != is_tested(b) => smallvec![a, b, x],
            _ => return None,
        };
        let latest = (0..factors.len())
            .filter(|&i| is_tested(factors[i]))
            .max_by_key(|&i| self.info[factors[i]].time)?;
        let tested = factors.swap_remove(latest);
        let mask = match factors[..] {
            [x, y] => {
                let operands = [x, y].map(|factor| Use(self.reg(factor)));
                self.def(VEX_Kandw_kr_kr_kr, View::Mask, operands)
            }
            _ => self.reg(factors[0]),
        };
        let result = self.compare_again(tested, false)?;
        self.last().mask = Some(mask.vreg);
        Some(result)
    }

    pub(super) fn mask_logic(&mut self, op: Binary, x: Value, y: Value) -> Reg {
        let is_not = op == Binary::Xor && self.func.as_const(y) == Some(1);
        if is_not && let Some(negated) = self.compare_again(x, true) {
            return negated;
        }
        if !self.evex {
            return self.bitwise(op, Type::I32, x, y);
        }
        if op == Binary::And
            && let Some(result) = self.compare_under_mask(x, y)
        {
            return result;
        }
        let (code, operands) = match (op, self.one_flipped(x, y)) {
            _ if is_not => (VEX_Knotw_kr_kr, &[x][..]),
            (Binary::And, Some((flipped, other))) => (VEX_Kandnw_kr_kr_kr, &[flipped, other][..]),
            (Binary::And, None) => (VEX_Kandw_kr_kr_kr, &[x, y][..]),
            (Binary::Or, _) => (VEX_Korw_kr_kr_kr, &[x, y][..]),
            _ => (VEX_Kxorw_kr_kr_kr, &[x, y][..]),
        };
        let operands: SmallVec<[_; 2]> = operands.iter().map(|&it| Use(self.reg(it))).collect();
        self.def(code, View::Mask, operands)
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> Reg {
        let mask = Use(self.reg(mask));
        self.def(self.pair([VEX_Vmovmskps_r32_ymm, VEX_Kmovw_r32_kr]), View::Dword, [mask])
    }

    /// A mask with a scalar condition in every lane.
    pub(super) fn spread(&mut self, condition: Value) -> Reg {
        let byte = self.reg(condition);
        let bit = self.def(Movzx_r32_rm8, View::Dword, [Any(byte)]);
        let bits = self.update(Neg_rm32, bit, []);
        if self.evex {
            return self.def(VEX_Kmovw_kr_r32, View::Mask, [Use(bits)]);
        }
        self.broadcast_integer(Type::I32, bits)
    }

    /// A selection between packets or floats.
    pub(super) fn select(&mut self, mut condition: Value, mut yes: Value, mut no: Value) -> Reg {
        let (ty, full) = (self.ty(yes), self.full());
        // With mask registers, a negated comparison is as cheap and may allow a merge.
        if let Some(flipped) = self.flipped(condition)
            && !(self.evex && self.is_foldable(flipped))
        {
            (condition, yes, no) = (flipped, no, yes);
        }
        let inst = &self.func[condition];
        let mask = match inst.op {
            Op::Lanes(list) => {
                let (on, words) = (&self.func[list], usize::from(self.machine.target.lanes()));
                if !self.evex {
                    let (no, yes) = (self.reg(no), self.source(yes));
                    return self.blend_words(no, yes, |word| on[word * on.len() / words] != 0);
                }
                self.reg(condition)
            }
            _ if ty.is_packet() => self.nearby_mask(condition),
            Op::Compare(op) if self.is_local(condition) && self.ty(inst.args[0]) == ty => {
                self.compare(op, inst.args[0], inst.args[1], false)
            }
            _ => self.spread(condition),
        };
        let [yes_is_zero, no_is_zero] = [yes, no].map(|side| self.func.as_const(side) == Some(0));
        if !self.evex {
            if yes_is_zero || no_is_zero {
                let (forms, kept) = if no_is_zero { (ops::AND, yes) } else { (ops::AND_NOT, no) };
                let kept = self.vector_source(kept);
                return self.def(self.form(forms, ty), full, [Use(mask), kept]);
            }
            let operands = [Use(self.vector(no)), self.vector_source(yes), Use(mask)];
            return self.def(self.form(ops::BLEND, ty), full, operands);
        }
        let result = match self.merge(yes, Some(no).filter(|_| !no_is_zero)) {
            Some(result) => result,
            None if no_is_zero => {
                let yes =
                    if ty.is_packet() { self.plain_source(yes) } else { Any(self.vector(yes)) };
                self.def(self.form(ops::MOVE, ty), full, [yes])
            }
            None => {
                let operands = [Use(self.vector(no)), self.vector_source(yes)];
                self.def(self.form(ops::BLEND, ty), full, operands)
            }
        };
        let last = self.last();
        (last.mask, last.zeroing) = (Some(mask.vreg), no_is_zero);
        result
    }

    /// Makes `value` again as the last instruction, in a form that can take a write mask and
    /// that leaves `old`, if there is one, in the other lanes.
    fn merge(&mut self, value: Value, old: Option<Value>) -> Option<Reg> {
        let lane_wise = match self.func[value].op {
            Op::Binary(op) => !matches!(op, Binary::MulHiS | Binary::MulHiU),
            Op::Splat => !matches!(self.func[self.func[value].args[0]].op, Op::Extract(_)),
            op => matches!(op, Op::Unary(_) | Op::Fma | Op::Permute),
        };
        let is_near = self.now.time - self.info[value].time <= MERGE_DISTANCE;
        if !(lane_wise && is_near && self.is_foldable(value) && self.ty(value).is_packet()) {
            return None;
        }
        let kept = old.map(|old| self.reg(old).vreg);
        self.merged = old;
        let result = self.inst(value);
        self.merged = None;
        let first = &mut self.last().operands[0];
        match (*first, kept) {
            (Operand::Def(new), Some(old)) => *first = Operand::Update { new, old },
            (Operand::Update { old, .. }, Some(kept)) if old != kept => return None,
            _ => {}
        }
        result
    }
}
