//! Arithmetic in vector registers: on packets, and on scalar floats.

use gantry_ir::{Binary, Cast, Op, Type, Unary, Value};

use super::Selector;
use crate::wide::machine::Operand::{self, Any, Use};
use crate::wide::machine::Reg;
use crate::wide::opcodes::{self as ops, Forms};

/// In a rounding mode, the bit that suppresses the inexact exception.
const QUIETLY: u8 = 8;

impl Selector<'_> {
    pub(super) fn unary(&mut self, op: Unary, ty: Type, x: Value) -> Reg {
        let sign = 1 << (ty.bits() - 1);
        let (code, mode) = match op {
            Unary::FNeg => return self.with_bits(ops::XOR, ty, x, sign),
            Unary::FAbs => return self.with_bits(ops::AND, ty, x, sign - 1),
            Unary::Abs => (self.form(ops::ABS, ty), None),
            Unary::Clz => (self.form(ops::CLZ, ty), None),
            Unary::Popcount => (self.form(ops::POPCOUNT, ty), None),
            Unary::FSqrt => (self.float_form(&ops::F_SQRT, ty), None),
            Unary::FRint => (self.float_form(&ops::F_ROUND, ty), Some(0)),
            Unary::FFloor => (self.float_form(&ops::F_ROUND, ty), Some(1)),
            Unary::FCeil => (self.float_form(&ops::F_ROUND, ty), Some(2)),
            Unary::FTrunc => (self.float_form(&ops::F_ROUND, ty), Some(3)),
            Unary::Ctz => unreachable!("{op:?} is not legal"),
        };
        let mode = mode.map(|mode| Operand::byte(mode | QUIETLY));
        // A scalar form also names the register that its upper lanes come from.
        let (upper, x) = match ty.is_packet() {
            true => (None, self.source(x)),
            false => (Some(Use(self.reg(x))), Use(self.reg(x))),
        };
        self.def(code, self.view(ty), upper.into_iter().chain([x]).chain(mode))
    }

    fn with_bits(&mut self, forms: Forms, ty: Type, x: Value, bits: u64) -> Reg {
        let operands = [Use(self.vector(x)), Operand::Constant(self.splat_constant(ty, bits))];
        self.def(self.form(forms, ty), self.full(), operands)
    }

    pub(super) fn binary(&mut self, value: Value, op: Binary, x: Value, y: Value) -> Reg {
        use Binary::*;
        let ty = self.ty(value);
        if let Some((sum, factors)) = self.as_dot_product(op, x, y) {
            return self.dot_product(sum, factors);
        }
        let (x, y) = if op.is_commutative() && op != Xor { self.memory_last(x, y) } else { (x, y) };
        let code = match op {
            And | Or | Xor => return self.logic(value, op, x, y),
            Shl | ShrS | ShrU | Rotl => return self.shift(op, ty, x, y),
            MulHiS | MulHiU => return self.high_products(op == MulHiS, x, y),
            Mul if ty.bits() == 64 => return self.long_products(x, y),
            Add => self.form(ops::ADD, ty),
            Sub => self.form(ops::SUB, ty),
            Mul => self.form(ops::MUL, ty),
            MinS => self.form(ops::MIN_S, ty),
            MinU => self.form(ops::MIN_U, ty),
            MaxS => self.form(ops::MAX_S, ty),
            MaxU => self.form(ops::MAX_U, ty),
            FAdd => self.float_form(&ops::F_ADD, ty),
            FSub => self.float_form(&ops::F_SUB, ty),
            FMul => self.float_form(&ops::F_MUL, ty),
            FDiv => self.float_form(&ops::F_DIV, ty),
            FMin => self.float_form(&ops::F_MIN, ty),
            FMax => self.float_form(&ops::F_MAX, ty),
            DivS | DivU | RemS | RemU | DotUU | DotSS | DotUS => {
                unreachable!("{op:?} is not legal")
            }
        };
        let operands = [Use(self.reg(x)), self.source(y)];
        self.def(code, self.view(ty), operands)
    }

    /// The operation as a dot product, and what that is added to.
    fn as_dot_product(
        &self,
        op: Binary,
        x: Value,
        y: Value,
    ) -> Option<(Option<Value>, [Value; 2])> {
        let added = |(sum, product)| {
            let factors = self.operands_of(product, Op::Binary(Binary::DotUS))?;
            self.is_foldable(product).then_some((Some(sum), factors))
        };
        match op {
            Binary::DotUS => Some((None, [x, y])),
            Binary::Add => [(x, y), (y, x)].into_iter().find_map(added),
            _ => None,
        }
    }

    fn dot_product(&mut self, sum: Option<Value>, [x, y]: [Value; 2]) -> Reg {
        self.now.carried = sum.is_some_and(|sum| self.info[sum].carried);
        let sum = match sum {
            Some(sum) => self.reg(sum),
            None => self.zero(),
        };
        let factors = [Use(self.reg(x)), self.source(y)];
        self.update(self.pair(ops::ADD_DOT_PRODUCT), sum, factors)
    }

    fn shift(&mut self, op: Binary, ty: Type, x: Value, count: Value) -> Reg {
        let [by_lanes, by_constant] = match op {
            Binary::Shl => [ops::SHL, ops::SHL_BY],
            Binary::ShrS => [ops::SHR_S, ops::SHR_S_BY],
            Binary::ShrU => [ops::SHR_U, ops::SHR_U_BY],
            _ => [ops::ROTL, ops::ROTL_BY],
        };
        let Some(count) = self.func.as_const(count) else {
            let operands = [Use(self.reg(x)), self.source(count)];
            return self.def(self.form(by_lanes, ty), self.full(), operands);
        };
        let count = (count % u64::from(ty.bits())) as u8;
        if op == Binary::Rotl && !self.evex {
            let (size, x) = (ty.bytes() as usize, self.reg(x));
            let back = size - usize::from(count / 8);
            return self.shuffle_bytes(x, |byte| byte / size * size + (byte + back) % size);
        }
        // Only AVX-512 shifts an operand in memory.
        let x = if self.evex { self.source(x) } else { Use(self.reg(x)) };
        self.def(self.form(by_constant, ty), self.full(), [x, Operand::byte(count)])
    }

    /// Moves the high word of each 64-bit lane to the low one.
    fn high_words(&mut self, x: Reg) -> Reg {
        self.def(self.pair(ops::SHUFFLE_WORDS), self.full(), [Any(x), Operand::byte(0b11_11_01_01)])
    }

    fn high_products(&mut self, signed: bool, x: Value, y: Value) -> Reg {
        let code = self.pair(if signed { ops::MUL_WORDS_S } else { ops::MUL_WORDS_U });
        let is_uniform = matches!(self.func[y].op, Op::Const(_) | Op::Splat);
        let (x, y) = (self.reg(x), self.reg(y));
        let (odd_x, odd_y) = (self.high_words(x), if is_uniform { y } else { self.high_words(y) });
        let [even, odd] =
            [(x, y), (odd_x, odd_y)].map(|(x, y)| self.def(code, self.full(), [Use(x), Any(y)]));
        let words = self.machine.target.lanes();
        self.shuffle_words([even, odd], |word| Some(word % 2 * words + (word | 1)))
    }

    /// A value with the same low words, if the high words of `value` are known to be zero.
    fn as_unsigned_word(&self, value: Value) -> Option<Value> {
        let fits = |bits: i64| u32::try_from(bits).is_ok();
        match self.with_constant(value, Binary::And) {
            Some((unmasked, 0xffff_ffff)) => Some(unmasked),
            Some((_, mask)) => fits(mask).then_some(value),
            None => (self.func[value].op == Op::Cast(Cast::Zext)
                || self.func.as_signed(value).is_some_and(fits)
                || self.with_constant(value, Binary::ShrU).is_some_and(|(_, count)| count >= 32))
            .then_some(value),
        }
    }

    fn long_products(&mut self, x: Value, y: Value) -> Reg {
        let (full, ty) = (self.full(), Type::I64);
        let is_signed_word = |value: Value| {
            self.func[value].op == Op::Cast(Cast::Sext) || self.immediate(value).is_some()
        };
        let words = [x, y].map(|factor| self.as_unsigned_word(factor));
        let single = match words {
            [Some(x), Some(y)] => Some((self.pair(ops::MUL_WORDS_U), x, y)),
            _ if is_signed_word(x) && is_signed_word(y) => {
                Some((self.pair(ops::MUL_WORDS_S), x, y))
            }
            _ => self.evex.then(|| (self.form(ops::MUL, ty), x, y)),
        };
        if let Some((code, x, y)) = single {
            let operands = [Use(self.reg(x)), self.source(y)];
            return self.def(code, full, operands);
        }
        let (multiply, add) = (self.pair(ops::MUL_WORDS_U), self.form(ops::ADD, ty));
        let (x, y) = (self.reg(x), self.reg(y));
        let mut cross = None;
        for ((long, other), _) in
            [(x, y), (y, x)].into_iter().zip(words).filter(|(_, word)| word.is_none())
        {
            let high = self.high_words(long);
            let product = self.def(multiply, full, [Use(high), Any(other)]);
            cross =
                Some(cross.map_or(product, |sum| self.def(add, full, [Use(sum), Any(product)])));
        }
        let cross = Use(cross.expect("a factor has a high word"));
        let cross = self.def(self.form(ops::SHL_BY, ty), full, [cross, Operand::byte(32)]);
        let low = self.def(multiply, full, [Use(x), Any(y)]);
        self.def(add, full, [Use(low), Any(cross)])
    }

    /// The result overwrites one operand and the last may be in memory, in any of three orders.
    pub(super) fn fma(&mut self, ty: Type, args: &[Value]) -> Reg {
        const ADDEND: usize = 2;
        let negation = |i: usize| self.operands_of(args[i], Op::Unary(Unary::FNeg)).map(|[x]| x);
        let values = [0, 1, 2].map(|i| negation(i).unwrap_or(args[i]));
        let [x_negated, y_negated, z_negated] = [0, 1, 2].map(|i| negation(i).is_some());

        let mut order = [0, 1, ADDEND];
        order.sort_by_key(|&i| (!self.is_memory(values[i]), self.overwrite_rank(values[i])));
        order[..2].sort_by_key(|&i| self.memory_rank(values[i]));
        let [middle, last, first] = order;
        let form = [middle, last, first].iter().position(|&i| i == ADDEND).expect("a permutation");

        let forms = &ops::FMA[usize::from(x_negated != y_negated)][usize::from(z_negated)][form];
        self.now.carried = self.info[values[first]].carried;
        let (first, middle) = (self.reg(values[first]), self.reg(values[middle]));
        let last = self.source(values[last]);
        self.update(self.float_form(forms, ty), first, [Use(middle), last])
    }
}
