//! Conversions.

use gantry_ir::{Cast, Op, Type, Value};
use iced_x86::Code::*;

use super::Selector;
use super::scalar::{sized, word_view};
use crate::wide::machine::Operand::{self, Any, Use};
use crate::wide::machine::{Reg, View};
use crate::wide::opcodes::{self as ops, conversion};

/// The rounding mode of `vcvtps2ph` that is to nearest whatever the control register says.
const TO_NEAREST: u8 = 0;

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: Cast, to: Type, x: Value) -> Reg {
        if to.is_packet() { self.cast_packet(op, to, x) } else { self.cast_scalar(op, to, x) }
    }

    fn cast_scalar(&mut self, op: Cast, to: Type, x: Value) -> Reg {
        let (from, view, full) = (self.ty(x), self.view(to), self.full());
        let half = self.view(Type::I16.with_lanes(self.machine.target.lanes()));
        match op {
            Cast::Trunc => return self.reg(x),
            // A load has cleared the rest of its register, and so has most 32-bit arithmetic.
            Cast::Zext
                if from.is_int() && matches!(self.func[x].op, Op::Load(_) | Op::Binary(_)) =>
            {
                return self.reg(x);
            }
            Cast::Zext | Cast::Sext if from.is_bool() => {
                let byte = self.reg(x);
                let bit = self.def(Movzx_r32_rm8, View::Dword, [Any(byte)]).view(word_view(to));
                return if op == Cast::Zext {
                    bit
                } else {
                    self.update(sized(to, [Neg_rm32, Neg_rm64]), bit, [])
                };
            }
            Cast::Bitcast if to.is_float() => {
                let bits = self.plain_source(x);
                return self.def(self.form(ops::FROM_INTEGER, to), view, [bits]);
            }
            Cast::Bitcast => {
                let float = self.reg(x);
                return self.def(self.form(ops::TO_INTEGER, to), view, [Use(float)]);
            }
            Cast::FromHalf => {
                let bits = self.word(x);
                let bits = self.def(self.form(ops::FROM_INTEGER, to), View::Xmm, [Any(bits)]);
                return self.def(self.pair(ops::FROM_HALF), full, [Any(bits.view(half))]);
            }
            Cast::ToHalf => {
                let operands = [Use(self.vector(x)), Operand::byte(TO_NEAREST)];
                let halves = self.def(self.pair(ops::TO_HALF), half, operands).view(View::Xmm);
                return self.def(self.form(ops::TO_INTEGER, from), View::Dword, [Use(halves)]);
            }
            _ => {}
        }
        // A float result takes its upper lanes from a register. Zero depends on nothing.
        let upper = to.is_float().then(|| Use(self.cached(None).view(View::Xmm)));
        let (x, view) = (self.plain_source(x), if op == Cast::Zext { View::Dword } else { view });
        let code = self.pair(conversion(op, from.bits(), to.bits())[0]);
        self.def(code, view, upper.into_iter().chain([x]))
    }

    fn cast_packet(&mut self, op: Cast, to: Type, x: Value) -> Reg {
        let (from, view) = (self.ty(x), self.view(to));
        let code = match op {
            Cast::Sext if from.is_bool() && self.evex => self.form(ops::MASK_TO_LANES, to),
            Cast::Sext if from.is_bool() => return self.reg(x),
            Cast::Bitcast => return self.reg(x),
            Cast::Trunc if !self.evex => return self.truncate(from, to, x),
            Cast::FromHalf => self.pair(ops::FROM_HALF),
            Cast::ToHalf => self.pair(ops::TO_HALF),
            _ => self.pair(conversion(op, from.bits(), to.bits())[1]),
        };
        // These can write memory, but not read it.
        let needs_register = from.is_bool() || matches!(op, Cast::Trunc | Cast::ToHalf);
        let x = if needs_register { Use(self.reg(x)) } else { self.plain_source(x) };
        let mode = (op == Cast::ToHalf).then_some(Operand::byte(TO_NEAREST));
        self.def(code, view, [x].into_iter().chain(mode))
    }

    /// Packs the lanes within each 128 bits, then brings the two parts together.
    fn truncate(&mut self, from: Type, to: Type, x: Value) -> Reg {
        let x = self.reg(x);
        if from.bits() == 64 {
            return self.even_words([x; 2]);
        }
        let size = to.bytes() as usize;
        let packed = self.shuffle_bytes(x, |byte| byte / size * 4 + byte % size);
        let words = size as u8;
        self.shuffle_words([packed; 2], |word| {
            (word < 2 * words).then(|| word / words * 4 + word % words)
        })
    }
}
