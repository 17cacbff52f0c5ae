//! Rules for floats. All are exact, with or without [`gantry_ir::Flags::RELAXED`]: which constants
//! are known depends on the variant of a kernel, and all variants must give the same bits.

use gantry_ir::eval::{float, float_bits};
use gantry_ir::{Binary, Cast, Compare, Op, Scalar, Type, Unary, Value};

use super::Folder;

impl Folder<'_> {
    fn float_constant(&self, value: Value) -> Option<f64> {
        self.func.as_const(value).map(|bits| float(self.ty(value), bits))
    }

    /// Whether `value` is this number, with this sign if it is zero.
    fn is_float(&self, value: Value, number: f64) -> bool {
        self.func.as_const(value).is_some_and(|bits| bits == float_bits(self.ty(value), number))
    }

    pub(super) fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.make(Op::Unary(op), self.ty(x), &[x])
    }

    fn as_float_negation(&self, value: Value) -> Option<Value> {
        self.args_of(Op::Unary(Unary::FNeg), value).map(|[x]| x)
    }

    pub(super) fn rewrite_unary(&mut self, op: Unary, x: Value) -> Option<Value> {
        use Unary::*;
        let is_whole = matches!(
            self.func[x].op,
            Op::Unary(FFloor | FCeil | FTrunc | FRint) | Op::Cast(Cast::SToF | Cast::UToF)
        );
        match op {
            Abs | FAbs if self.known(x).is_natural() => Some(x),
            FFloor | FCeil | FTrunc | FRint if is_whole => Some(x),
            FNeg => self.as_float_negation(x),
            FAbs => self.as_float_negation(x).map(|inner| self.unary(FAbs, inner)),
            _ => None,
        }
    }

    pub(super) fn rewrite_float(&mut self, op: Binary, x: Value, y: Value) -> Option<Value> {
        use Binary::{FAdd, FDiv, FMax, FMin, FMul, FSub};
        let ty = self.ty(x);
        match (op, self.as_float_negation(x), self.as_float_negation(y)) {
            (FAdd, ..) if self.is_float(y, -0.0) => Some(x),
            (FSub, ..) if self.is_float(y, 0.0) => Some(x),
            (FMul | FDiv, ..) if self.is_float(y, 1.0) => Some(x),
            (FMin | FMax, ..) if x == y => Some(x),
            (FAdd, _, Some(y)) => Some(self.binary(FSub, x, y)),
            (FAdd, Some(x), _) => Some(self.binary(FSub, y, x)),
            (FSub, _, Some(y)) => Some(self.binary(FAdd, x, y)),
            (FMul | FDiv, Some(x), Some(y)) => Some(self.binary(op, x, y)),
            (FMul | FDiv, Some(x), _) if self.is_constant(y) => {
                let y = self.unary(Unary::FNeg, y);
                Some(self.binary(op, x, y))
            }
            (FDiv, ..) => {
                // Only a power of two has an exact reciprocal.
                let divisor = self.float_constant(y)?;
                let (inverse, fraction) = (float_bits(ty, 1.0 / divisor), divisor.to_bits() << 12);
                let is_exact = fraction == 0 && float(ty, inverse) * divisor == 1.0;
                is_exact.then(|| self.binary_imm(FMul, x, inverse))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_fma(&mut self, x: Value, y: Value, z: Value) -> Option<Value> {
        if self.is_float(y, 1.0) {
            return Some(self.binary(Binary::FAdd, x, z));
        }
        if self.is_float(y, -1.0) {
            return Some(self.binary(Binary::FSub, z, x));
        }
        if self.is_float(z, -0.0) {
            return Some(self.binary(Binary::FMul, x, y));
        }
        let x = self.as_float_negation(x)?;
        (self.is_constant(y) || self.as_float_negation(y).is_some()).then(|| {
            let y = self.unary(Unary::FNeg, y);
            self.make(Op::Fma, self.ty(x), &[x, y, z])
        })
    }

    /// The `float` that `value` was widened from.
    pub(super) fn as_widened(&self, value: Value) -> Option<Value> {
        self.as_cast(Cast::FConvert, value).filter(|_| self.ty(value).scalar == Scalar::F64)
    }

    /// The `float` that equals the `double` `value`, if there is one at no cost.
    fn as_single(&mut self, value: Value) -> Option<Value> {
        self.as_widened(value).or_else(|| {
            let number = self.float_constant(value)?;
            let ty = self.ty(value).with_scalar(Scalar::F32);
            let bits = float_bits(ty, number);
            (float(ty, bits) == number).then(|| self.func.constant(ty, bits))
        })
    }

    /// Computes in `float` what an unsuffixed literal made the source compute in `double`. One
    /// operation on floats rounds to the same float either way.
    pub(super) fn narrow_float(&mut self, x: Value) -> Option<Value> {
        use Binary::{FAdd, FDiv, FMul, FSub};
        if self.ty(x).scalar != Scalar::F64 {
            return None;
        }
        let args = self.func[x].args.clone();
        match self.func[x].op {
            Op::Cast(Cast::FConvert) => Some(args[0]),
            Op::Cast(op @ (Cast::SToF | Cast::UToF)) if self.ty(args[0]).bits() == 32 => {
                Some(self.cast(op, Type::F32, args[0]))
            }
            Op::Unary(op) => self.as_single(args[0]).map(|x| self.unary(op, x)),
            Op::Binary(op @ (FAdd | FSub | FMul | FDiv)) => {
                let (a, b) = (self.as_single(args[0])?, self.as_single(args[1])?);
                Some(self.binary(op, a, b))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_float_compare(
        &mut self,
        op: Compare,
        x: Value,
        y: Value,
    ) -> Option<Value> {
        if self.ty(x).scalar != Scalar::F64 {
            return None;
        }
        self.as_widened(x).or(self.as_widened(y))?;
        // No float lies between a literal and its neighbours, so the right neighbour orders alike.
        let mut narrow = |operand: Value, upwards: bool| {
            self.as_single(operand).or_else(|| {
                let is_order = matches!(op, Compare::FLt | Compare::FLe);
                let number = self.float_constant(operand).filter(|_| is_order)?;
                let nearest = number as f32;
                let neighbour = match (upwards, f64::from(nearest) < number) {
                    (true, true) => nearest.next_up(),
                    (false, false) => nearest.next_down(),
                    _ => nearest,
                };
                let ty = self.ty(operand).with_scalar(Scalar::F32);
                Some(self.func.constant(ty, neighbour.to_bits().into()))
            })
        };
        let (x, y) = (narrow(x, op == Compare::FLe)?, narrow(y, op == Compare::FLt)?);
        Some(self.compare(op, x, y))
    }
}
