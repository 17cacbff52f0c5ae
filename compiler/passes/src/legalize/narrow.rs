//! Does 8- and 16-bit arithmetic in 32-bit lanes.
//!
//! The upper bits of a promoted value are left as they fall, and are put right only for an
//! operation that reads them. [`Extension`] records when they are right already.

use gantry_ir::Binary::*;
use gantry_ir::{Args, Binary, Cast, Compare, Op, Scalar, Type, Unary, Value};

use super::abilities::has_half_conversions;
use super::expand::Expander;

pub fn is_narrow(ty: Type) -> bool {
    matches!(ty.scalar, Scalar::I8 | Scalar::I16)
}

/// The type in which values of `ty` are computed.
pub fn promoted(ty: Type) -> Type {
    if is_narrow(ty) { ty.with_scalar(Scalar::I32) } else { ty }
}

/// What the upper bits of a promoted value are known to be. Both may hold.
#[derive(Clone, Copy, Default)]
pub struct Extension {
    zeros: bool,
    sign: bool,
}

impl Extension {
    const UNKNOWN: Self = Self { zeros: false, sign: false };
    const BOTH: Self = Self { zeros: true, sign: true };

    fn of(signed: bool) -> Self {
        Self { zeros: !signed, sign: signed }
    }

    fn common(self, other: Self) -> Self {
        Self { zeros: self.zeros && other.zeros, sign: self.sign && other.sign }
    }
}

impl Expander<'_> {
    /// Rewrites an operation with a narrow result or operand. `args` are the original ones.
    pub fn promote(&mut self, op: Op, ty: Type, args: &[Value]) -> (Value, Extension) {
        match (op, args) {
            (Op::Unary(op), &[x]) => (self.promote_unary(op, x), Extension::of(false)),
            (Op::Binary(op), &[x, y]) => self.promote_binary(op, x, y),
            (Op::Compare(op), &[x, y]) => {
                let signed = match op {
                    Compare::LtS | Compare::LeS => true,
                    Compare::LtU | Compare::LeU => false,
                    _ => !self.extension(x).zeros && self.extension(x).sign,
                };
                let [x, y] = [x, y].map(|side| self.extended(side, signed));
                // Zero-extended values are in the same order as signed ones, which are cheaper.
                let op = match op {
                    Compare::LtU => Compare::LtS,
                    Compare::LeU => Compare::LeS,
                    _ => op,
                };
                (self.compare(op, x, y), Extension::UNKNOWN)
            }
            (Op::Cast(op), &[x]) => self.promote_cast(op, ty, x),
            _ => {
                let narrow = || args.iter().copied().filter(|&arg| is_narrow(self.ty(arg)));
                let in_memory = narrow().next().map_or(ty, |stored| self.ty(stored));
                let known =
                    narrow().fold(Extension::BOTH, |all, arg| all.common(self.extension(arg)));
                let args: Args = args.iter().map(|&arg| self.replacement(arg)).collect();
                match op.mem() {
                    Some(_) => (self.access(op, in_memory, &args), Extension::of(false)),
                    None => (self.emit(op, promoted(ty), &args), known),
                }
            }
        }
    }

    fn extension(&self, narrow: Value) -> Extension {
        if !self.func()[narrow].op.is_constant() {
            return self.extensions[narrow];
        }
        Extension { zeros: true, sign: self.func().as_signed(narrow).is_some_and(|x| x >= 0) }
    }

    /// The promoted form of a narrow value, with its upper bits right.
    fn extended(&mut self, narrow: Value, signed: bool) -> Value {
        let (ty, known) = (self.ty(narrow), self.extension(narrow));
        let (x, wide) = (self.replacement(narrow), promoted(ty));
        if if signed { known.sign } else { known.zeros } {
            return x;
        }
        if !signed {
            let ones = self.constant(wide, ty.ones() as i64);
            return self.editor.derive(Op::Binary(And), wide, &[x, ones]);
        }
        if let Some(packed) = self.packed_source(ty, x) {
            return self.editor.derive(Op::Cast(Cast::Sext), wide, &[packed]);
        }
        let spare = self.constant(wide, i64::from(32 - ty.bits()));
        let raised = self.editor.derive(Op::Binary(Shl), wide, &[x, spare]);
        self.editor.derive(Op::Binary(ShrS), wide, &[raised, spare])
    }

    /// The value of type `ty` that `x` extends, if it does.
    fn packed_source(&self, ty: Type, x: Value) -> Option<Value> {
        let inst = &self.func()[x];
        let extends = matches!(inst.op, Op::Cast(Cast::Zext | Cast::Sext));
        (extends && self.ty(inst.args[0]) == ty).then(|| inst.args[0])
    }

    /// A promoted value as the `ty` that memory and the half conversions take.
    pub fn demoted(&mut self, ty: Type, x: Value) -> Value {
        self.packed_source(ty, x).unwrap_or_else(|| self.cast(Cast::Trunc, ty, x))
    }

    fn promote_unary(&mut self, op: Unary, x: Value) -> Value {
        let bits = i64::from(self.ty(x).bits());
        let wide = match op {
            Unary::Ctz => {
                let x = self.replacement(x);
                self.binary(Or, x, 1 << bits)
            }
            _ => self.extended(x, op == Unary::Abs),
        };
        let result = self.unary(op, wide);
        if op == Unary::Clz { self.binary(Add, result, bits - 32) } else { result }
    }

    fn promote_binary(&mut self, op: Binary, x: Value, y: Value) -> (Value, Extension) {
        let bits = i64::from(self.ty(x).bits());
        let signed = matches!(op, MulHiS | DivS | RemS | ShrS | MinS | MaxS);
        let (left, right) = (self.extension(x), self.extension(y));
        let known = match op {
            Add | Sub | Mul | Shl | Rotl | DivS => Extension::UNKNOWN,
            And => Extension { zeros: left.zeros || right.zeros, ..left.common(right) },
            Or | Xor => left.common(right),
            _ => Extension::of(signed),
        };
        let x = match op {
            Add | Sub | Mul | And | Or | Xor | Shl => self.replacement(x),
            _ => self.extended(x, signed),
        };
        let y = match op {
            Add | Sub | Mul | And | Or | Xor => self.replacement(y),
            Shl | ShrS | ShrU | Rotl => {
                let count = self.replacement(y);
                self.on_count(count, |this, count| this.binary(And, count, bits - 1))
            }
            _ => self.extended(y, signed),
        };
        let result = match op {
            MulHiS | MulHiU => {
                let product = self.binary(Mul, x, y);
                self.binary(if signed { ShrS } else { ShrU }, product, bits)
            }
            DivS | DivU | RemS | RemU if self.ty(x).is_packet() => {
                self.divide_as_floats(op, Type::F32, true, x, y)
            }
            Rotl => {
                let shifted = self.binary(Shl, x, y);
                let wrapped = self.binary(ShrU, shifted, bits);
                self.binary(Or, shifted, wrapped)
            }
            _ => self.binary(op, x, y),
        };
        (result, known)
    }

    fn promote_cast(&mut self, op: Cast, to: Type, x: Value) -> (Value, Extension) {
        let (from, wide) = (self.ty(x), self.replacement(x));
        let native_halves = has_half_conversions(self.target);
        let result = match op {
            Cast::Sext | Cast::Zext => {
                let x = if is_narrow(from) { self.extended(x, op == Cast::Sext) } else { wide };
                let known = if op == Cast::Zext { Extension::BOTH } else { Extension::of(true) };
                return (self.cast(op, promoted(to), x), known);
            }
            Cast::FromHalf if native_halves => {
                let half = self.demoted(from, wide);
                self.cast(op, to, half)
            }
            Cast::FromHalf => self.decode_half(wide),
            Cast::ToHalf if native_halves => {
                let half = self.cast(op, to, wide);
                self.cast(Cast::Zext, Type::I32, half)
            }
            Cast::ToHalf => self.encode_half(wide),
            _ => return (self.cast(op, Type::I32, wide), Extension::UNKNOWN),
        };
        (result, Extension::of(false))
    }
}
