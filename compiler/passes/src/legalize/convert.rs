//! Expansions of the conversions between integers, floats and halves.

use gantry_ir::Binary::*;
use gantry_ir::{Cast, Compare, Type, Unary, Value};

use super::expand::Expander;
use super::integer::sign_bit;

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// A double whose last digit is worth 1, so that its low bits read as an integer.
const UNITS: f64 = power_of_two(52);
/// A double whose last digit is worth 2^32.
const WORDS: f64 = power_of_two(84);
/// How much larger the exponent field of a float is than that of the same `half`.
const HALF_REBIAS: i64 = (127 - 15) << 23;
const FLOAT_INFINITY: i64 = 0x7f80_0000;
const HALF_INFINITY: i64 = 0x7c00;

impl Expander<'_> {
    pub fn expand_cast(&mut self, op: Cast, to: Type, x: Value) -> Value {
        let signed = op == Cast::SToF;
        match (op, self.ty(x).bits(), to.bits()) {
            (Cast::Zext, ..) => {
                let one = self.constant(to, 1);
                self.select(x, one, 0)
            }
            (Cast::FToS, ..) => self.float_to_long(x),
            (Cast::FToU, ..) => self.float_to_unsigned(to, x),
            (_, 32, _) if !to.is_packet() => {
                let long = self.cast(Cast::Zext, Type::I64, x);
                self.cast(Cast::SToF, to, long)
            }
            (_, 32, 32) => self.uint_to_float(x),
            (_, 32, _) => {
                let centred = self.binary(Xor, x, 1 << 31);
                let centred = self.cast(Cast::SToF, to, centred);
                self.binary(FAdd, centred, power_of_two(31))
            }
            (_, _, 32) => self.long_to_float(signed, x),
            _ => self.long_to_double(signed, x),
        }
    }

    /// Only the final sum rounds.
    fn uint_to_float(&mut self, x: Value) -> Value {
        let parts = [self.binary(And, x, 0xffff), self.binary(ShrU, x, 16)];
        let [low, high] = parts.map(|part| self.cast(Cast::SToF, Type::F32, part));
        let high = self.binary(FMul, high, power_of_two(16));
        self.binary(FAdd, high, low)
    }

    /// Plants each word in the digits of a double. Only the final sum rounds.
    fn long_to_double(&mut self, signed: bool, x: Value) -> Value {
        let (flip, bias) = if signed { (1 << 31, power_of_two(63)) } else { (0, 0.0) };
        let low = self.steps(x, [(And, 0xffff_ffff), (Or, UNITS.to_bits() as i64)]);
        let high = self.steps(x, [(ShrU, 32), (Xor, WORDS.to_bits() as i64 | flip)]);
        let [low, high] = [low, high].map(|bits| self.cast(Cast::Bitcast, Type::F64, bits));
        let high = self.binary(FSub, high, WORDS + bias + UNITS);
        self.binary(FAdd, high, low)
    }

    /// Goes through a double. The bits that it would drop are first gathered into one sticky
    /// bit, so that the value is rounded only once.
    fn long_to_float(&mut self, signed: bool, x: Value) -> Value {
        let sticky = self.steps(x, [(And, 0x7ff), (Add, 0x7ff)]);
        let sticky = self.binary(Or, x, sticky);
        let coarse = self.binary(And, sticky, !0x7ff);
        let raised = if signed { self.binary(Add, x, 1 << 52) } else { x };
        let excess = self.binary(ShrU, raised, 53);
        let exact = self.compare(Compare::Eq, excess, 0);
        let x = self.select(exact, x, coarse);
        let double = self.long_to_double(signed, x);
        self.cast(Cast::FConvert, Type::F32, double)
    }

    /// Cuts the whole part into two words, and reads each from the digits of a double.
    fn float_to_long(&mut self, x: Value) -> Value {
        let x = self.cast(Cast::FConvert, Type::F64, x);
        let whole = self.unary(Unary::FTrunc, x);
        let high = self.binary(FMul, whole, power_of_two(-32));
        let high = self.unary(Unary::FFloor, high);
        let covered = self.binary(FMul, high, power_of_two(32));
        let low = self.binary(FSub, whole, covered);
        let [low, high] = [low, high].map(|word| {
            let planted = self.binary(FAdd, word, 1.5 * UNITS);
            self.cast(Cast::Bitcast, Type::I64, planted)
        });
        let (low, high) = (self.binary(And, low, 0xffff_ffff), self.binary(Shl, high, 32));
        let long = self.binary(Or, low, high);
        let magnitude = self.unary(Unary::FAbs, x);
        let fits = self.compare(Compare::FLt, magnitude, power_of_two(63));
        self.select(fits, long, i64::MIN)
    }

    fn float_to_unsigned(&mut self, to: Type, x: Value) -> Value {
        let middle = power_of_two(to.bits() as i32 - 1);
        // From the middle up, the first conversion gives just the top bit and the second the rest.
        let lower = self.cast(Cast::FToS, to, x);
        let reduced = self.binary(FSub, x, middle);
        let rest = self.cast(Cast::FToS, to, reduced);
        let upper = self.binary(Or, rest, sign_bit(to));
        let is_upper = self.compare(Compare::LtS, lower, 0);
        let result = self.select(is_upper, upper, lower);

        let minus_one = self.constant(self.ty(x), -1.0);
        let above = self.compare(Compare::FLt, minus_one, x);
        let below = self.compare(Compare::FLt, x, 2.0 * middle);
        let fits = self.binary(And, above, below);
        self.select(fits, result, -1)
    }

    /// The float for the `half` in the low bits of an `i32`.
    pub fn decode_half(&mut self, half: Value) -> Value {
        let fields = self.steps(half, [(And, 0x7fff), (Shl, 13)]);
        let normal = self.binary(Add, fields, HALF_REBIAS);
        let special = self.binary(Or, fields, FLOAT_INFINITY);
        // Converting a denormal's digits avoids float denormals, which are slow.
        let digits = self.cast(Cast::SToF, Type::F32, fields);
        let denormal = self.binary(FMul, digits, power_of_two(-24 - 13));
        let denormal = self.cast(Cast::Bitcast, Type::I32, denormal);

        let is_finite = self.compare(Compare::LtS, fields, HALF_INFINITY << 13);
        let is_denormal = self.compare(Compare::LtS, fields, 1 << 23);
        let magnitude = self.select(is_finite, normal, special);
        let magnitude = self.select(is_denormal, denormal, magnitude);
        let sign = self.steps(half, [(And, 0x8000), (Shl, 16)]);
        let bits = self.binary(Or, magnitude, sign);
        self.cast(Cast::Bitcast, Type::F32, bits)
    }

    /// The `half` nearest to a float, zero-extended to an `i32`.
    pub fn encode_half(&mut self, x: Value) -> Value {
        let bits = self.cast(Cast::Bitcast, Type::I32, x);
        let magnitude = self.binary(And, bits, 0x7fff_ffff);
        let odd = self.steps(magnitude, [(ShrU, 13), (And, 1)]);
        let tied_to_even = self.binary(Add, magnitude, odd);
        let normal = self
            .steps(tied_to_even, [(Add, 0xfff - HALF_REBIAS), (ShrU, 13), (MinS, HALF_INFINITY)]);
        // Beside 0.5, a float's last digit is worth that of a denormal half.
        let positive = self.cast(Cast::Bitcast, Type::F32, magnitude);
        let aligned = self.binary(FAdd, positive, 0.5);
        let aligned = self.cast(Cast::Bitcast, Type::I32, aligned);
        let denormal = self.binary(And, aligned, 0x7ff);
        let nan = self.steps(magnitude, [(ShrU, 13), (And, 0x3ff), (Or, 0x7e00)]);

        let is_denormal = self.compare(Compare::LtS, magnitude, HALF_REBIAS + (1 << 23));
        let is_nan = self.compare(Compare::FUnordered, x, x);
        let half = self.select(is_denormal, denormal, normal);
        let half = self.select(is_nan, nan, half);
        let sign = self.steps(bits, [(ShrU, 16), (And, 0x8000)]);
        self.binary(Or, half, sign)
    }
}
