//! Other forms of operations that the target has, which it runs more quickly.

use gantry_ir::Binary::*;
use gantry_ir::eval::float_bits;
use gantry_ir::{Cast, Compare, Op, Target, Type, Value};

use super::expand::Expander;

impl Expander<'_> {
    /// Another way to get a result, which suits the target better.
    pub fn cheaper_form(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        match (op, args) {
            _ if !ty.is_packet() => None,
            (Op::Binary(Add), &[x, y]) => self.add_if(x, y).or_else(|| self.add_if(y, x)),
            // Adders are idle more often than multipliers, and quicker.
            (Op::Binary(FMul), &[x, y])
                if self.func().as_const(y) == Some(float_bits(ty.lane(), 2.0)) =>
            {
                Some(self.binary(FAdd, x, x))
            }
            (Op::Binary(Mul), &[x, y]) => self.multiply_by_shifting(x, y),
            (Op::Compare(op @ (Compare::Eq | Compare::Ne)), &[x, y]) => self.test_longs(op, x, y),
            _ => self.editor.lift_negations(op, ty, args),
        }
    }

    /// `x + y`, where `y` is zero in the lanes that a mask leaves out.
    fn add_if(&mut self, x: Value, y: Value) -> Option<Value> {
        let inst = &self.func()[y];
        let (Op::Select, &[mask, step, otherwise]) = (inst.op, &inst.args[..]) else { return None };
        let step =
            self.func().as_signed(step).filter(|_| self.func().as_const(otherwise) == Some(0))?;
        if self.target.has_mask_registers() {
            let sum = self.binary(Add, x, step);
            return Some(self.select(mask, sum, x));
        }
        (step == 1).then(|| {
            let minus_one = self.cast(Cast::Sext, self.ty(x), mask);
            self.binary(Sub, x, minus_one)
        })
    }

    /// Tests the low bits of 64-bit lanes where they are, since truncating moves lanes.
    fn test_longs(&mut self, op: Compare, x: Value, y: Value) -> Option<Value> {
        let func = self.func();
        let (Op::Binary(And), &[short, bits]) = (func[x].op, &func[x].args[..]) else {
            return None;
        };
        let (Op::Cast(Cast::Trunc), &[long]) = (func[short].op, &func[short].args[..]) else {
            return None;
        };
        let (bits, wanted) = (func.as_const(bits)? as i64, func.as_const(y)? as i64);
        let tested = self.binary(And, long, bits);
        Some(self.compare(op, tested, wanted))
    }

    /// Without AVX-512, a product of 64-bit lanes takes at least five instructions.
    fn multiply_by_shifting(&mut self, x: Value, y: Value) -> Option<Value> {
        let is_slow = self.target != Target::Avx512 && self.ty(x).bits() == 64;
        let factor = self.func().as_const(y).filter(|_| is_slow)?;
        let near = [(Add, factor.wrapping_sub(1)), (Sub, factor.wrapping_add(1))];
        let (op, power) = near.into_iter().find(|(_, power)| power.is_power_of_two())?;
        let shifted = self.binary(Shl, x, i64::from(power.ilog2()));
        Some(self.binary(op, shifted, x))
    }
}
