//! Expansions of integer arithmetic and comparisons.

use gantry_ir::Binary::*;
use gantry_ir::{Binary, Cast, Compare, Op, Target, Type, Unary, Value};

use super::abilities::is_below;
use super::expand::Expander;

/// The lane with only its top bit set.
pub fn sign_bit(ty: Type) -> i64 {
    1 << (ty.bits() - 1)
}

impl Expander<'_> {
    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.emit(Op::Unary(op), self.ty(x), &[x])
    }

    pub fn expand_unary(&mut self, op: Unary, x: Value) -> Value {
        let ty = self.ty(x);
        match op {
            Unary::Abs => {
                let negated = self.subtract_from(0, x);
                let negative = self.compare(Compare::LtS, x, 0);
                self.select(negative, negated, x)
            }
            Unary::Clz if ty.bits() == 32 => self.leading_zeros(x),
            Unary::Clz => {
                let [low, high] = self.words(x).map(|word| self.unary(Unary::Clz, word));
                let empty = self.compare(Compare::Eq, high, 32);
                let more = self.select(empty, low, 0);
                let count = self.binary(Add, high, more);
                self.cast(Cast::Zext, ty, count)
            }
            Unary::Ctz => {
                let (less, flipped) = (self.binary(Add, x, -1), self.not(x));
                let trailing = self.binary(And, less, flipped);
                let others = self.unary(Unary::Clz, trailing);
                self.subtract_from(ty.bits().into(), others)
            }
            _ => self.popcount(x),
        }
    }

    /// Reads the count from the exponent of `x` as a float.
    fn leading_zeros(&mut self, x: Value) -> Value {
        // A zero eight places below the leading one stops rounding from carrying into it.
        let gaps = self.steps(x, [(ShrU, 8), (Xor, -1)]);
        let x = self.binary(And, x, gaps);
        let float = self.cast(Cast::SToF, Type::F32, x);
        let bits = self.cast(Cast::Bitcast, Type::I32, float);
        let sign_and_exponent = self.binary(ShrU, bits, 23);
        let count = self.subtract_from(127 + 31, sign_and_exponent);
        self.steps(count, [(MaxS, 0), (MinS, 32)])
    }

    /// Sums neighbouring fields, doubling their width each time.
    fn popcount(&mut self, x: Value) -> Value {
        let odd = self.steps(x, [(ShrU, 1), (And, 0x5555_5555_5555_5555)]);
        let pairs = self.binary(Sub, x, odd);
        let low = self.binary(And, pairs, 0x3333_3333_3333_3333);
        let high = self.steps(pairs, [(ShrU, 2), (And, 0x3333_3333_3333_3333)]);
        let mut sums = self.binary(Add, low, high);
        for width in [4, 8, 16, 32] {
            if width < self.ty(x).bits().into() {
                let upper = self.binary(ShrU, sums, width);
                sums = self.binary(Add, sums, upper);
            }
            if width == 4 {
                sums = self.binary(And, sums, 0x0f0f_0f0f_0f0f_0f0f);
            }
        }
        self.binary(And, sums, 0x7f)
    }

    pub fn expand_binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        match op {
            MinS | MinU | MaxS | MaxU => {
                let order = if matches!(op, MinS | MaxS) { Compare::LtS } else { Compare::LtU };
                let less = self.compare(order, x, y);
                let (yes, no) = if matches!(op, MinS | MinU) { (x, y) } else { (y, x) };
                self.select(less, yes, no)
            }
            MulHiS | MulHiU => self.high_product(op == MulHiS, x, y),
            DotUU | DotSS | DotUS => self.dot_product(op, x, y),
            Shl | ShrS | ShrU => self.shift(op, x, y),
            Rotl => {
                let back = self.on_count(y, |this, count| this.subtract_from(0, count));
                let (left, right) = (self.binary(Shl, x, y), self.binary(ShrU, x, back));
                self.binary(Or, left, right)
            }
            _ if !self.ty(x).is_packet() => self.divide_scalars(op, x, y),
            _ if self.ty(x).bits() == 32 => self.divide_as_floats(op, Type::F64, false, x, y),
            _ => self.divide_longs(op, x, y),
        }
    }

    /// Changes a shift count, as a scalar if it is the same in every lane.
    pub fn on_count(&mut self, count: Value, change: impl Fn(&mut Self, Value) -> Value) -> Value {
        if self.func()[count].op != Op::Splat {
            return change(self, count);
        }
        // Beside the scalar's definition, so that no loop repeats the work.
        let scalar = self.func()[count].args[0];
        let current = self.editor.visit_home(scalar);
        let changed = change(self, scalar);
        let count = self.emit(Op::Splat, self.ty(count), &[changed]);
        self.editor.block = current;
        count
    }

    fn shift(&mut self, op: Binary, x: Value, count: Value) -> Value {
        let ty = self.ty(x);
        let uniform = matches!(self.func()[count].op, Op::Const(_) | Op::Splat);
        if self.target == Target::Cranelift && !uniform {
            if op != Shl || ty.bits() != 32 {
                return self.lane_by_lane(op, x, count);
            }
            // 2^31 does not fit, and so converts to the right bits.
            let power = self.steps(count, [(And, 31), (Add, 127), (Shl, 23)]);
            let power = self.cast(Cast::Bitcast, Type::F32, power);
            let power = self.cast(Cast::FToS, ty, power);
            return self.binary(Mul, x, power);
        }
        if !is_below(self.func(), count, ty.bits().into()) {
            let last = i64::from(ty.bits() - 1);
            let count = self.on_count(count, |this, count| this.binary(And, count, last));
            return self.binary(op, x, count);
        }
        // An arithmetic shift is a logical one whose result is extended from the moved sign.
        let sign = self.constant(ty, sign_bit(ty));
        let (sign, shifted) = (self.binary(ShrU, sign, count), self.binary(ShrU, x, count));
        let flipped = self.binary(Xor, shifted, sign);
        self.binary(Sub, flipped, sign)
    }

    fn lane_by_lane(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let (xs, ys) = (self.unpack(x), self.unpack(y));
        self.pack(self.ty(x), |this, lane| this.binary(op, xs[lane], ys[lane]))
    }

    /// Long multiplication in 32-bit digits.
    fn high_product(&mut self, signed: bool, x: Value, y: Value) -> Value {
        let digits =
            |this: &mut Self, x| [this.binary(And, x, 0xffff_ffff), this.binary(ShrU, x, 32)];
        let ([x0, x1], [y0, y1]) = (digits(self, x), digits(self, y));
        let multiply_add = |this: &mut Self, x, y, carry| {
            let product = this.binary(Mul, x, y);
            this.binary(Add, product, carry)
        };
        let lowest = self.binary(Mul, x0, y0);
        let carry = self.binary(ShrU, lowest, 32);
        let middle = multiply_add(self, x1, y0, carry);
        let [middle, first_carry] = digits(self, middle);
        let middle = multiply_add(self, x0, y1, middle);
        let second_carry = self.binary(ShrU, middle, 32);
        let high = multiply_add(self, x1, y1, first_carry);
        let mut high = self.binary(Add, high, second_carry);
        if signed {
            for (factor, other) in [(x, y), (y, x)] {
                let negative = self.compare(Compare::LtS, factor, 0);
                let excess = self.select(negative, other, 0);
                high = self.binary(Sub, high, excess);
            }
        }
        high
    }

    fn nonzero_divisor(&mut self, y: Value) -> Value {
        let zero = self.compare(Compare::Eq, y, 0);
        let one = self.constant(self.ty(y), 1);
        self.select(zero, one, y)
    }

    fn divide_scalars(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        let mut y = self.nonzero_divisor(y);
        if matches!(op, DivS | RemS) && self.func().as_signed(y).is_none_or(|y| y == -1) {
            // Zero only for `MIN / -1`, whose results are those of `MIN / 1`.
            let (from_min, from_minus_one) = (self.binary(Xor, x, sign_bit(ty)), self.not(y));
            let distance = self.binary(Or, from_min, from_minus_one);
            let fits = self.compare(Compare::Ne, distance, 0);
            y = self.select(fits, y, 1);
        }
        self.editor.push(Op::Binary(op), ty, &[x, y])
    }

    /// Exact when `float` holds the operands, as a quotient then never rounds up to an integer.
    /// `small` says that unsigned operands are below 2^31.
    pub fn divide_as_floats(
        &mut self,
        op: Binary,
        float: Type,
        small: bool,
        x: Value,
        y: Value,
    ) -> Value {
        let signed = small || matches!(op, DivS | RemS);
        let (to, back) = if signed { (Cast::SToF, Cast::FToS) } else { (Cast::UToF, Cast::FToU) };
        let y = self.nonzero_divisor(y);
        let (dividend, divisor) = (self.cast(to, float, x), self.cast(to, float, y));
        let quotient = self.binary(FDiv, dividend, divisor);
        let quotient = self.cast(back, self.ty(x), quotient);
        if matches!(op, DivS | DivU) {
            return quotient;
        }
        let product = self.binary(Mul, quotient, y);
        self.binary(Sub, x, product)
    }

    /// Most 64-bit divisions are of indices, which are small.
    fn divide_longs(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let both = self.binary(Or, x, y);
        let high = self.binary(And, both, -1 << 31);
        let large = self.compare(Compare::Ne, high, 0);
        let as_ints = |this: &mut Self| {
            let [x, y] = [x, y].map(|long| this.cast(Cast::Trunc, Type::I32, long));
            let result = this.divide_as_floats(op, Type::F64, true, x, y);
            this.cast(Cast::Zext, Type::I64, result)
        };
        self.guarded(large, as_ints, |this| this.lane_by_lane(op, x, y))
    }

    pub fn expand_compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        let ty = self.ty(x);
        if ty.is_bool() {
            let [x, y] = [x, y].map(|condition| self.cast(Cast::Sext, Type::I32, condition));
            return self.compare(op, x, y);
        }
        let opposite = match op {
            Compare::Ne => self.compare(Compare::Eq, x, y),
            Compare::LeS => self.compare(Compare::LtS, y, x),
            Compare::LeU if ty.bits() == 32 => {
                let least = self.binary(MinU, x, y);
                return self.compare(Compare::Eq, least, x);
            }
            Compare::LeU => self.compare(Compare::LtU, y, x),
            _ => {
                let [x, y] = [x, y].map(|unsigned| self.binary(Xor, unsigned, sign_bit(ty)));
                return self.compare(Compare::LtS, x, y);
            }
        };
        self.not(opposite)
    }
}
