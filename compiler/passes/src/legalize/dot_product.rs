//! Expansions of the dot products of bytes.

use gantry_ir::Binary::*;
use gantry_ir::{Binary, Value};

use super::expand::Expander;

/// The top bit of each byte: 128 if the bytes are unsigned, and -128 if they are signed.
const TOP_BITS: i64 = 0x8080_8080;

impl Expander<'_> {
    pub fn dot_product(&mut self, op: Binary, x: Value, y: Value) -> Value {
        if self.ty(x).is_packet() && self.target.has_dot_product() {
            return self.biased_dot_product(op, x, y);
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| {
            let (x, y) = (self.byte(x, index, op == DotSS), self.byte(y, index, op != DotUU));
            self.binary(Mul, x, y)
        });
        let (low, high) = (self.binary(Add, a, b), self.binary(Add, c, d));
        self.binary(Add, low, high)
    }

    /// The instruction takes only mixed signs. Flipping a byte's top bit moves it by 128 into the
    /// other sign's range, and a second product takes that bias out again.
    fn biased_dot_product(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let (flipped, bias) = (self.binary(Xor, x, TOP_BITS), self.constant(self.ty(x), TOP_BITS));
        let [biased, excess] = [flipped, bias].map(|moved| match op {
            DotSS => self.binary(DotUS, moved, y),
            _ => self.binary(DotUS, y, moved),
        });
        self.binary(Sub, biased, excess)
    }

    fn byte(&mut self, word: Value, index: i64, signed: bool) -> Value {
        let raised = if index == 3 { word } else { self.binary(Shl, word, 24 - 8 * index) };
        self.binary(if signed { ShrS } else { ShrU }, raised, 24)
    }
}
