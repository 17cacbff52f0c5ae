//! Rules for conversions. Narrow values fill fewer registers, so truncations move towards the
//! operands until they meet the extensions that cancel them.

use gantry_ir::{Binary, Cast, Op, Scalar, Type, Value};

use super::Folder;

/// How many operations deep to look for an operand that is free to truncate.
const NARROWING_DEPTH: u32 = 4;

impl Folder<'_> {
    pub(super) fn rewrite_cast(&mut self, op: Cast, ty: Type, x: Value) -> Option<Value> {
        match op {
            Cast::Bitcast => self.as_cast(Cast::Bitcast, x),
            Cast::Sext | Cast::Zext => self.rewrite_extension(op, ty, x),
            Cast::Trunc => self.rewrite_truncation(ty, x),
            Cast::SToF | Cast::UToF => self.cheaper_to_float(op, ty, x),
            Cast::FConvert => self.narrow_float(x),
            Cast::FToS | Cast::FToU => {
                let single = self.as_widened(x)?;
                Some(self.cast(op, ty, single))
            }
            Cast::FromHalf | Cast::ToHalf => None,
        }
    }

    /// `value` as an extension of an integer.
    fn as_extension(&self, value: Value) -> Option<(Cast, Value)> {
        let Op::Cast(op @ (Cast::Sext | Cast::Zext)) = self.func[value].op else { return None };
        Some((op, self.func[value].args[0]))
    }

    fn resize(&mut self, extension: Cast, ty: Type, x: Value) -> Value {
        self.cast(if ty.bits() < self.ty(x).bits() { Cast::Trunc } else { extension }, ty, x)
    }

    fn rewrite_extension(&mut self, op: Cast, ty: Type, x: Value) -> Option<Value> {
        if let Some((inner, source)) = self.as_extension(x) {
            return (inner == op || inner == Cast::Zext).then(|| self.cast(inner, ty, source));
        }
        let (narrow, source) = (self.ty(x), self.as_cast(Cast::Trunc, x)?);
        if self.known(source).fits(narrow, op == Cast::Sext) {
            return Some(self.resize(op, ty, source));
        }
        // An index that passes through `uint` keeps its casts, which shape analysis understands.
        (op == Cast::Zext && narrow.bits() < 32 && self.ty(source).bits() >= ty.bits()).then(|| {
            let resized = self.cast(Cast::Trunc, ty, source);
            self.binary_imm(Binary::And, resized, narrow.ones())
        })
    }

    fn rewrite_truncation(&mut self, ty: Type, x: Value) -> Option<Value> {
        if let Some((op, source)) = self.as_extension(x) {
            return Some(self.resize(op, ty, source));
        }
        let needed = self.as_cast(Cast::Trunc, x).unwrap_or_else(|| self.demand(x, ty.ones()));
        if needed != x {
            return Some(self.cast(Cast::Trunc, ty, needed));
        }
        if let Some(high) = self.high_product(ty, x) {
            return Some(high);
        }
        let op = self.narrowed_op(ty, x).filter(|_| self.pays_to_narrow(ty, x))?;
        let mut args = self.func[x].args.clone();
        for arg in args.iter_mut().skip(usize::from(op == Op::Select)) {
            *arg = self.cast(Cast::Trunc, ty, *arg);
        }
        Some(self.make(op, ty, &args))
    }

    /// The operation that gives the low bits of `value` from the low bits of its operands.
    fn narrowed_op(&self, ty: Type, value: Value) -> Option<Op> {
        use Binary::*;
        let inst = &self.func[value];
        let Op::Binary(op) = inst.op else { return (inst.op == Op::Select).then_some(inst.op) };
        let (x, y) = (self.known(inst.args[0]), self.known(inst.args[1]));
        let is_short_count = y.is_natural() && y.max < ty.bits().into();
        let holds = match op {
            Add | Sub | Mul | And | Or | Xor => true,
            Shl => is_short_count,
            ShrS | ShrU => is_short_count && x.fits(ty, op == ShrS),
            MinS | MaxS => x.or(y).fits(ty, true),
            MinU | MaxU => x.or(y).fits(ty, false),
            _ => false,
        };
        holds.then_some(inst.op)
    }

    fn pays_to_narrow(&self, ty: Type, value: Value) -> bool {
        let is_free = |&arg: &Value| {
            let source = self.as_extension(arg).map(|(_, source)| self.ty(source));
            self.is_constant(arg) || self.ty(arg).is_bool() || source == Some(ty)
        };
        // Targets compute in lanes of at least 32 bits.
        if ty.scalar != Scalar::I32 {
            return false;
        }
        // Small values are indices: the wide copy, if it stays, ends up in a scalar address.
        let is_spare = self.is_used_once(value) || self.known(value).fits(ty, true);
        self.func[value].args.iter().all(is_free)
            || (is_spare && self.has_narrow_leaf(ty, value, NARROWING_DEPTH))
    }

    fn has_narrow_leaf(&self, ty: Type, value: Value, depth: u32) -> bool {
        let inst = &self.func[value];
        let is_leaf = inst.op.is_constant()
            || matches!(inst.op, Op::Query(_) | Op::Splat | Op::Cast(Cast::Sext | Cast::Zext));
        is_leaf
            || (depth > 0
                && self.narrowed_op(ty, value).is_some()
                && inst.args.iter().any(|&arg| self.has_narrow_leaf(ty, arg, depth - 1)))
    }

    /// The upper half of a product of two values that fit in `ty`.
    fn high_product(&mut self, ty: Type, x: Value) -> Option<Value> {
        let logical = self.as_binary_imm(Binary::ShrU, x);
        let (product, count) = logical.or_else(|| self.as_binary_imm(Binary::ShrS, x))?;
        let (a, b) = self.as_binary(Binary::Mul, product)?;
        let both = self.known(a).or(self.known(b));
        let op = match ty.scalar {
            Scalar::I32 if count == 32 && both.fits(ty, false) => Binary::MulHiU,
            Scalar::I32 if count == 32 && both.fits(ty, true) => Binary::MulHiS,
            _ => return None,
        };
        let (a, b) = (self.cast(Cast::Trunc, ty, a), self.cast(Cast::Trunc, ty, b));
        Some(self.binary(op, a, b))
    }

    /// Targets convert signed 32-bit integers best.
    fn cheaper_to_float(&mut self, op: Cast, ty: Type, x: Value) -> Option<Value> {
        let known = self.known(x);
        let op_for_range = if known.is_natural() { Cast::SToF } else { op };
        if self.ty(x).scalar == Scalar::I64 {
            let narrow_op = match op_for_range {
                Cast::SToF if known.fits(Type::I32, true) => Some(Cast::SToF),
                _ => known.fits(Type::I32, false).then_some(Cast::UToF),
            };
            if let Some(op) = narrow_op {
                let narrow = self.cast(Cast::Trunc, Type::I32, x);
                return Some(self.cast(op, ty, narrow));
            }
        }
        (op_for_range != op).then(|| self.cast(op_for_range, ty, x))
    }
}
