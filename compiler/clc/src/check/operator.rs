//! Unary, binary, conditional and assignment operators.

use gantry_cpp::{Kind as Operator, Loc};

use super::convert::{Fit, Purpose};
use super::{Checker, Reported, Result};
use crate::tree::{BinaryOp, ExprId, ExprKind, LogicalOp, UnaryOp};
use crate::types::{Kind, Scalar, Type};

/// The type of a comparison of two values of this type.
fn truth_type(ty: Type) -> Type {
    match ty.kind {
        Kind::Vector(element, lanes) => {
            Type::numeric(Scalar::integer(element.bytes(), true), lanes)
        }
        _ => Scalar::Int.into(),
    }
}

fn promoted(ty: Type) -> Type {
    ty.scalar().map_or(ty, |scalar| scalar.promoted().into())
}

fn is_integral(ty: Type) -> bool {
    ty.element().is_some_and(|element| !element.is_float())
}

fn is_testable(ty: Type) -> bool {
    ty.scalar().is_some() || ty.is_pointer()
}

fn binary_op(operator: Operator) -> BinaryOp {
    use Operator::*;
    match operator {
        Plus | PlusEqual | PlusPlus => BinaryOp::Add,
        Minus | MinusEqual | MinusMinus => BinaryOp::Subtract,
        Star | StarEqual => BinaryOp::Multiply,
        Slash | SlashEqual => BinaryOp::Divide,
        Percent | PercentEqual => BinaryOp::Remainder,
        Amp | AmpEqual => BinaryOp::And,
        Pipe | PipeEqual => BinaryOp::Or,
        Caret | CaretEqual => BinaryOp::Xor,
        ShiftLeft | ShiftLeftEqual => BinaryOp::ShiftLeft,
        ShiftRight | ShiftRightEqual => BinaryOp::ShiftRight,
        EqualEqual => BinaryOp::Equal,
        BangEqual => BinaryOp::NotEqual,
        Less => BinaryOp::Less,
        LessEqual => BinaryOp::LessEqual,
        Greater => BinaryOp::Greater,
        GreaterEqual => BinaryOp::GreaterEqual,
        _ => unreachable!("the parser passes only binary operators"),
    }
}

impl Checker<'_> {
    /// The condition of a statement.
    pub fn condition(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        let (written, ty, loc) = (self.program[expr], self.ty(value), self.loc(expr));
        if !is_testable(ty) {
            self.error(loc, format!("a condition must be a scalar, not {}", self.show(ty)));
            if ty.is_vector() {
                self.diagnostics.help("use 'any' or 'all' to test a vector");
            }
            return Err(Reported);
        }
        if matches!(written.kind, ExprKind::Assign(..)) && !written.parenthesized {
            self.diagnostics.warning(loc, "the result of an assignment is used as a condition");
            self.diagnostics.help("use '==' to compare, or add parentheses to keep the assignment");
        }
        Ok(value)
    }

    /// `+`, `-`, `~` or `!`.
    pub fn unary(&mut self, operator: Operator, operand: ExprId, loc: Loc) -> Result<ExprId> {
        let operand = self.value(operand)?;
        let ty = self.ty(operand);
        let op = match operator {
            Operator::Bang if is_testable(ty) || ty.is_vector() => {
                return Ok(self.add(ExprKind::Unary(UnaryOp::Not, operand), truth_type(ty), loc));
            }
            Operator::Plus if ty.element().is_some() => {
                return Ok(self.convert(operand, promoted(ty)));
            }
            Operator::Minus if ty.element().is_some() => UnaryOp::Negate,
            Operator::Tilde if is_integral(ty) => UnaryOp::Complement,
            _ => return self.invalid_operand(operator, ty, loc),
        };
        let operand = self.convert(operand, promoted(ty));
        Ok(self.add(ExprKind::Unary(op, operand), promoted(ty), loc))
    }

    fn invalid_operand(&mut self, operator: Operator, ty: Type, loc: Loc) -> Result<ExprId> {
        self.fail(
            loc,
            format!("invalid operand to '{}' ({})", operator.punctuator(), self.show(ty)),
        )
    }

    pub fn binary(
        &mut self,
        operator: Operator,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> Result<ExprId> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let (a, b) = (self.ty(left), self.ty(right));
        let result = match operator {
            Operator::AmpAmp => self.logical(LogicalOp::And, left, right, loc),
            Operator::PipePipe => self.logical(LogicalOp::Or, left, right, loc),
            _ if a.is_pointer() || b.is_pointer() => {
                self.pointer_binary(binary_op(operator), left, right, loc)?
            }
            _ => self.arithmetic(binary_op(operator), left, right, loc),
        };
        result.ok_or_else(|| {
            let (operator, a, b) = (operator.punctuator(), self.show(a), self.show(b));
            self.error(loc, format!("invalid operands to '{operator}' ({a} and {b})"))
        })
    }

    /// The type that the usual arithmetic conversions give two values.
    fn common_type(&self, left: ExprId, right: ExprId) -> Option<Type> {
        let (a, b) = (self.ty(left), self.ty(right));
        // The specification refuses a scalar of greater rank. Constants are let through, as
        // programs write `2.0` and `1` beside any vector.
        let widens = |expr: ExprId, scalar: Scalar, element: Scalar| match (
            scalar.is_float(),
            element.is_float(),
        ) {
            (true, false) => false,
            (false, true) => true,
            _ => scalar.bytes() <= element.bytes() || self.program[expr].is_constant,
        };
        match (a.kind, b.kind) {
            (Kind::Scalar(a), Kind::Scalar(b)) => Some(a.max(b).promoted().into()),
            (Kind::Vector(..), Kind::Vector(..)) => (a == b).then_some(a),
            (Kind::Vector(element, _), Kind::Scalar(scalar)) => {
                widens(right, scalar, element).then_some(a)
            }
            (Kind::Scalar(scalar), Kind::Vector(element, _)) => {
                widens(left, scalar, element).then_some(b)
            }
            _ => None,
        }
    }

    fn arithmetic(
        &mut self,
        mut op: BinaryOp,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> Option<ExprId> {
        use BinaryOp::*;
        let (a, b) = (self.ty(left), self.ty(right));
        let ty = match op {
            ShiftLeft | ShiftRight => (is_integral(b)
                && (b.lanes() == a.lanes() || !b.is_vector()))
            .then(|| promoted(a))?,
            _ => self.common_type(left, right)?,
        };
        match (op, ty.element()) {
            (Remainder | And | Or | Xor | ShiftLeft | ShiftRight, _) if !is_integral(ty) => {
                return None;
            }
            (Multiply, Some(element)) if element.is_float() && self.contract => {
                op = FusibleMultiply
            }
            _ => {}
        }
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        let result = if op.is_comparison() { truth_type(ty) } else { ty };
        Some(self.add(ExprKind::Binary(op, left, right), result, loc))
    }

    fn logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId, loc: Loc) -> Option<ExprId> {
        if is_testable(self.ty(left)) && is_testable(self.ty(right)) {
            return Some(self.add(ExprKind::Logical(op, left, right), Scalar::Int.into(), loc));
        }
        // Vectors do not short-circuit.
        let ty = self.common_type(left, right)?;
        let zero = self.constant(ty.representation(), 0, loc);
        let [left, right] = [left, right].map(|operand| {
            let operand = self.convert(operand, ty);
            self.arithmetic(BinaryOp::NotEqual, operand, zero, loc)
        });
        let op = if op == LogicalOp::And { BinaryOp::And } else { BinaryOp::Or };
        self.arithmetic(op, left?, right?, loc)
    }

    fn pointer_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> Result<Option<ExprId>> {
        let (a, b) = (self.ty(left), self.ty(right));
        Ok(match op {
            BinaryOp::Add if a.is_integer() => Some(self.offset(right, left, loc)?),
            BinaryOp::Add if b.is_integer() => Some(self.offset(left, right, loc)?),
            BinaryOp::Subtract if b.is_integer() => {
                let count = self.convert(right, Scalar::Long);
                let negated = self.unary(Operator::Minus, count, loc)?;
                Some(self.offset(left, negated, loc)?)
            }
            BinaryOp::Subtract => self.difference(left, right, loc)?,
            _ if op.is_comparison() && self.common_pointer(left, right, loc).is_some() => {
                let [left, right] = [left, right].map(|it| self.convert(it, Scalar::ULong));
                self.arithmetic(op, left, right, loc)
            }
            _ => None,
        })
    }

    fn stride(&mut self, pointer: Type, loc: Loc) -> Result<u64> {
        if let Some(target) = self.program.types.target(pointer).filter(|it| !it.is_void()) {
            self.require_complete(target, loc, "the pointer's target")?;
        }
        Ok(self.program.types.stride(pointer))
    }

    pub(super) fn offset(&mut self, pointer: ExprId, count: ExprId, loc: Loc) -> Result<ExprId> {
        self.stride(self.ty(pointer), loc)?;
        let count = self.convert(count, Scalar::Long);
        Ok(self.add(ExprKind::Offset(pointer, count), self.ty(pointer), loc))
    }

    fn difference(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Result<Option<ExprId>> {
        let types = &self.program.types;
        let targets = types.target(self.ty(left)).zip(types.target(self.ty(right)));
        if !targets.is_some_and(|(a, b)| types.compatible(a, b))
            || self.common_pointer(left, right, loc).is_none()
        {
            return Ok(None);
        }
        let stride = self.stride(self.ty(left), loc)?;
        let [left, right] = [left, right].map(|it| self.convert(it, Scalar::Long));
        let bytes = self.arithmetic(BinaryOp::Subtract, left, right, loc);
        let (op, by) = match stride.is_power_of_two() {
            true => (BinaryOp::ShiftRight, stride.ilog2().into()),
            false => (BinaryOp::Divide, stride),
        };
        let by = self.constant(Scalar::Long, by, loc);
        Ok(bytes.and_then(|bytes| self.arithmetic(op, bytes, by, loc)))
    }

    /// The type in which two values meet, of which one at least is a pointer.
    fn common_pointer(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Option<Type> {
        let (first, second, types) = (self.ty(left), self.ty(right), &self.program.types);
        let (ty, mismatch) = match (types.target(first), types.target(second)) {
            (Some(_), _) if self.is_null(right) => (first, false),
            (_, Some(_)) if self.is_null(left) => (second, false),
            (Some(a), Some(b)) => {
                let widest = self.dialect.is_library.then_some(gantry_ir::Space::Generic);
                let holds_both =
                    |&it: &_| self.space_contains(it, a.space) && self.space_contains(it, b.space);
                let space = [a.space, b.space, widest].into_iter().find(holds_both)?;
                let same = types.compatible(a, b);
                let target = if same { a } else { Kind::Void.into() };
                let target = Type { qualifiers: a.qualifiers | b.qualifiers, space, ..target };
                (self.program.types.pointer_to(target), !same && !a.is_void() && !b.is_void())
            }
            (Some(_), None) if second.is_integer() => (first, true),
            (None, Some(_)) if first.is_integer() => (second, true),
            _ => return None,
        };
        if mismatch {
            let (first, second) = (self.show(first), self.show(second));
            self.diagnostics
                .warning(loc, format!("the operands' types differ ({first} and {second})"));
        }
        Some(ty)
    }

    /// `condition ? yes : no`. Without `yes`, the condition is its own result.
    pub fn conditional(
        &mut self,
        condition: ExprId,
        yes: Option<ExprId>,
        no: ExprId,
        loc: Loc,
    ) -> Result<ExprId> {
        let condition = self.value(condition)?;
        let Some(yes) = yes else {
            let held = self.held(condition);
            let choice = self.conditional(held, Some(held), no, loc)?;
            return Ok(self.add(ExprKind::Let(condition, choice), self.ty(choice), loc));
        };
        let (yes, no) = (self.value(yes)?, self.value(no)?);
        let (test, a, b) = (self.ty(condition), self.ty(yes), self.ty(no));
        if !is_testable(test) && !is_integral(test) {
            return self.invalid_operand(Operator::Question, test, loc);
        }
        let ty = match (a.scalar(), b.scalar()) {
            // With a vector condition, scalars are not promoted.
            (Some(a), Some(b)) if test.is_vector() => Some(Type::numeric(a.max(b), test.lanes())),
            _ if a.is_void() || b.is_void() => Some(Kind::Void.into()),
            _ if a.is_pointer() || b.is_pointer() => self.common_pointer(yes, no, loc),
            _ if a.element().is_some() => self.common_type(yes, no),
            _ => (self.fit(no, a) == Fit::Exact).then_some(a),
        };
        let Some(ty) = ty else {
            let (a, b) = (self.show(a), self.show(b));
            return self.fail(loc, format!("incompatible operands to '?:' ({a} and {b})"));
        };
        if test.is_vector() && truth_type(ty) != truth_type(test) {
            let (test, ty) = (self.show(test), self.show(ty));
            return self.fail(loc, format!("condition {test} and result {ty} differ in shape"));
        }
        let (yes, no) = (self.convert(yes, ty), self.convert(no, ty));
        Ok(self.add(ExprKind::Conditional(condition, yes, no), ty, loc))
    }

    pub(super) fn held(&mut self, expr: ExprId) -> ExprId {
        self.add(ExprKind::Held(expr), self.ty(expr), self.loc(expr))
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Result<ExprId> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(self.add(ExprKind::Comma(left, right), self.ty(right), loc))
    }

    /// `=`, or a compound assignment.
    pub fn assign(
        &mut self,
        operator: Operator,
        target: ExprId,
        operand: ExprId,
        loc: Loc,
    ) -> Result<ExprId> {
        self.modifiable(target, loc)?;
        if operator != Operator::Equal {
            return self.update(operator, target, operand, false, loc);
        }
        let value = self.coerce(operand, self.ty(target), Purpose::Assigning)?;
        Ok(self.add(ExprKind::Assign(target, value), self.ty(target), loc))
    }

    /// `++` or `--`.
    pub fn step(
        &mut self,
        operator: Operator,
        target: ExprId,
        postfix: bool,
        loc: Loc,
    ) -> Result<ExprId> {
        self.modifiable(target, loc)?;
        let ty = self.ty(target).unqualified();
        if ty.element().is_none() && !ty.is_pointer() {
            return self.invalid_operand(operator, ty, loc);
        }
        let one = self.constant(Scalar::Int, 1, loc);
        self.update(operator, target, one, postfix, loc)
    }

    fn update(
        &mut self,
        operator: Operator,
        target: ExprId,
        operand: ExprId,
        gives_old: bool,
        loc: Loc,
    ) -> Result<ExprId> {
        let (ty, operand) = (self.ty(target), self.value(operand)?);
        let old = self.held(target);
        let right = if self.program[operand].is_constant { operand } else { self.held(operand) };
        let result = self.binary(operator, old, right, loc)?;
        let value = self.coerce(result, ty, Purpose::Assigning)?;
        Ok(self.add(ExprKind::Update { target, operand, value, gives_old }, ty, loc))
    }

    /// `sizeof`, or with `alignment`, `_Alignof`.
    pub fn measure(&mut self, ty: Type, alignment: bool, loc: Loc) -> Result<ExprId> {
        if ty.is_void() {
            return Ok(self.constant(Scalar::ULong, 1, loc));
        }
        self.require_complete(ty, loc, "the operand")?;
        let types = &self.program.types;
        let bytes = if alignment { types.align(ty).into() } else { types.size(ty) };
        Ok(self.constant(Scalar::ULong, bytes, loc))
    }

    pub fn vec_step(&mut self, ty: Type, loc: Loc) -> Result<ExprId> {
        if ty.element().is_none() {
            return self.fail(
                loc,
                format!("'vec_step' needs a scalar or a vector, not {}", self.show(ty)),
            );
        }
        Ok(self.constant(Scalar::Int, ty.lanes().next_power_of_two().into(), loc))
    }
}
