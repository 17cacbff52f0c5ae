//! Operators and conversions, a lane at a time. `half` arithmetic is done in `float`, which gives
//! the correctly rounded result.

use gantry_ir::{self as ir, Binary, Cast, Compare, Flags, Op, Unary, Value};

use super::{Lanes, Lowerer, lane_type};
use crate::tree::{BinaryOp, UnaryOp};
use crate::types::{Scalar, Type};

impl Lowerer<'_, '_> {
    pub(super) fn op(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.builder().binary(op, x, y)
    }

    pub(super) fn op_imm(&mut self, op: Binary, x: Value, y: i64) -> Value {
        self.builder().binary_imm(op, x, y)
    }

    fn compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        self.builder().compare(op, x, y)
    }

    pub(super) fn compare_imm(&mut self, op: Compare, x: Value, y: i64) -> Value {
        self.builder().compare_imm(op, x, y)
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.builder().select(condition, yes, no)
    }

    fn cast(&mut self, op: Cast, to: ir::Type, x: Value) -> Value {
        self.builder().cast(op, to, x)
    }

    pub(super) fn resize(&mut self, to: ir::Type, signed: bool, x: Value) -> Value {
        self.builder().resize(to, signed, x)
    }

    /// The condition that an integer is an extension of.
    fn extended_condition(&self, mut x: Value, by: &[Cast]) -> Option<Value> {
        while matches!(self.func[x].op, Op::Cast(cast) if by.contains(&cast)) {
            x = self.func[x].args[0];
        }
        self.func.ty(x).is_bool().then_some(x)
    }

    pub(super) fn is_nonzero(&mut self, x: Value, scalar: Scalar) -> Value {
        if scalar.is_float() {
            let x = self.computable(x, scalar);
            return self.compare_imm(Compare::FNe, x, 0);
        }
        let condition = self.extended_condition(x, &[Cast::Zext, Cast::Sext]);
        condition.unwrap_or_else(|| self.compare_imm(Compare::Ne, x, 0))
    }

    /// Whether the top bit of an integer is set.
    pub(super) fn is_negative(&mut self, x: Value) -> Value {
        let condition = self.extended_condition(x, &[Cast::Sext]);
        condition.unwrap_or_else(|| self.compare_imm(Compare::LtS, x, 0))
    }

    /// A condition as a lane of `ty`: true is 1 in a scalar and -1 in a vector.
    pub(super) fn truth_value(&mut self, condition: Value, ty: Type) -> Value {
        self.resize(lane_type(ty), ty.is_vector(), condition)
    }

    pub(super) fn computable(&mut self, x: Value, scalar: Scalar) -> Value {
        if scalar == Scalar::Half { self.cast(Cast::FromHalf, ir::Type::F32, x) } else { x }
    }

    fn storable(&mut self, x: Value, scalar: Scalar) -> Value {
        if scalar == Scalar::Half { self.cast(Cast::ToHalf, ir::Type::I16, x) } else { x }
    }

    pub(super) fn convert(&mut self, x: Value, from: Scalar, to: Scalar) -> Value {
        if from == to {
            return x;
        }
        if to == Scalar::Bool {
            let condition = self.is_nonzero(x, from);
            return self.cast(Cast::Zext, to.ir(), condition);
        }
        let x = self.computable(x, from);
        let converted = match (from, to) {
            (Scalar::Double, Scalar::Half) => self.round_to_odd(x),
            (_, Scalar::Half) => self.builder().convert(x, from.is_signed(), ir::Type::F32, true),
            _ => self.builder().convert(x, from.is_signed(), to.ir(), to.is_signed()),
        };
        self.storable(converted, to)
    }

    /// A `float` that rounds to the same `half` as this `double` does.
    fn round_to_odd(&mut self, x: Value) -> Value {
        let nearest = self.cast(Cast::FConvert, ir::Type::F32, x);
        let back = self.cast(Cast::FConvert, ir::Type::F64, nearest);
        let [size, size_back] =
            [x, back].map(|it| self.emit(Op::Unary(Unary::FAbs), ir::Type::F64, &[it]));
        let (over, inexact) =
            (self.compare(Compare::FLt, size, size_back), self.compare(Compare::FNe, x, back));
        let (step, sticky) = (
            self.cast(Cast::Sext, ir::Type::I32, over),
            self.cast(Cast::Zext, ir::Type::I32, inexact),
        );
        let bits = self.cast(Cast::Bitcast, ir::Type::I32, nearest);
        let truncated = self.op(Binary::Add, bits, step);
        let odd = self.op(Binary::Or, truncated, sticky);
        self.cast(Cast::Bitcast, ir::Type::F32, odd)
    }

    /// The same bytes as lanes of another type. A vector of three is padded with zero.
    pub(super) fn reinterpret(&mut self, lanes: &[Value], to: Type) -> Lanes {
        self.builder().reinterpret(lanes, lane_type(to), to.lanes().into()).into()
    }

    fn flags(&self, ty: Type) -> Flags {
        match ty.representation() {
            scalar if scalar.is_float() => self.float_flags,
            scalar if scalar.is_signed() && !ty.is_vector() => Flags::NO_SIGNED_WRAP,
            _ => Flags::empty(),
        }
    }

    /// `ty` is the operand's type, and `result` the result's.
    pub(super) fn unary(&mut self, op: UnaryOp, x: Value, ty: Type, result: Type) -> Value {
        let (scalar, lane) = (ty.representation(), lane_type(ty));
        match op {
            UnaryOp::Complement => self.op_imm(Binary::Xor, x, -1),
            UnaryOp::Not => {
                let holds = self.is_nonzero(x, scalar);
                let fails = self.op_imm(Binary::Xor, holds, 1);
                self.truth_value(fails, result)
            }
            UnaryOp::Negate if scalar == Scalar::Half => self.op_imm(Binary::Xor, x, 0x8000),
            UnaryOp::Negate if scalar.is_float() => {
                self.emit_with(Op::Unary(Unary::FNeg), lane, &[x], self.float_flags)
            }
            UnaryOp::Negate => {
                let zero = self.int(lane, 0);
                self.emit_with(Op::Binary(Binary::Sub), lane, &[zero, x], self.flags(ty))
            }
        }
    }

    /// `ty` is the operands' type, and `result` the result's.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        operands: [Value; 2],
        ty: Type,
        result: Type,
    ) -> Value {
        use BinaryOp::*;
        let scalar = ty.representation();
        let [x, y] = operands.map(|operand| self.computable(operand, scalar));
        // For a float, a signed integer and an unsigned one.
        let column = if scalar.is_float() { 0 } else { 2 - usize::from(scalar.is_signed()) };
        if op.is_comparison() {
            let compare = match op {
                Equal => [Compare::FEq, Compare::Eq, Compare::Eq],
                NotEqual => [Compare::FNe, Compare::Ne, Compare::Ne],
                Less | Greater => [Compare::FLt, Compare::LtS, Compare::LtU],
                _ => [Compare::FLe, Compare::LeS, Compare::LeU],
            };
            let (x, y) = if matches!(op, Greater | GreaterEqual) { (y, x) } else { (x, y) };
            let condition = self.compare(compare[column], x, y);
            return self.truth_value(condition, result);
        }
        let binary = match op {
            Add => [Binary::FAdd, Binary::Add, Binary::Add],
            Subtract => [Binary::FSub, Binary::Sub, Binary::Sub],
            Multiply | FusibleMultiply => [Binary::FMul, Binary::Mul, Binary::Mul],
            Divide => [Binary::FDiv, Binary::DivS, Binary::DivU],
            Remainder => [Binary::RemS, Binary::RemS, Binary::RemU],
            ShiftRight => [Binary::ShrS, Binary::ShrS, Binary::ShrU],
            ShiftLeft => [Binary::Shl; 3],
            And => [Binary::And; 3],
            Or => [Binary::Or; 3],
            _ => [Binary::Xor; 3],
        };
        let has_flags = scalar.is_float() || matches!(op, Add | Subtract | Multiply);
        let flags = if has_flags { self.flags(ty) } else { Flags::empty() };
        let value = self.emit_with(Op::Binary(binary[column]), self.func.ty(x), &[x, y], flags);
        self.storable(value, scalar)
    }

    /// A sum or difference whose operand at `side` is a product, which is not rounded first.
    pub(super) fn fuse(
        &mut self,
        op: BinaryOp,
        operands: [Value; 2],
        side: usize,
        ty: Type,
    ) -> Option<Value> {
        let (scalar, mut product) = (ty.representation(), &self.func[operands[side]]);
        if scalar == Scalar::Half && product.op == Op::Cast(Cast::ToHalf) {
            product = &self.func[product.args[0]];
        }
        let (Op::Binary(Binary::FMul), &[x, y]) = (product.op, &product.args[..]) else {
            return None;
        };
        let (mut args, float) =
            ([x, y, self.computable(operands[1 - side], scalar)], self.func.ty(x));
        if op == BinaryOp::Subtract {
            let negated = if side == 0 { 2 } else { 0 };
            args[negated] =
                self.emit_with(Op::Unary(Unary::FNeg), float, &[args[negated]], self.float_flags);
        }
        let sum = self.emit_with(Op::Fma, float, &args, self.float_flags);
        Some(self.storable(sum, scalar))
    }
}
