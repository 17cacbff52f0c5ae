//! Implicit conversions, casts and vector literals.

use gantry_cpp::Loc;
use gantry_ir::Space;

use super::{Checker, Result};
use crate::tree::{ExprId, ExprKind, UnaryOp};
use crate::types::{Kind, Qualifiers, Scalar, Type};

/// How well a value suits a type that it is assigned to, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// A pointer gains qualifiers.
    Qualified,
    Promoted,
    Converted,
    /// A scalar becomes a vector of its own type.
    Widened,
    WidenedAndConverted,
    // The next three give a warning.
    LosesQualifiers,
    OtherTarget,
    IntegerAndPointer,
    // The last two are errors.
    OtherSpace,
    Impossible,
}

/// Why a value is converted.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assigning,
    Initializing,
    Passing,
    Returning,
}

impl Checker<'_> {
    /// The value of an expression: what an lvalue holds, or the address of an array.
    pub fn value(&mut self, expr: ExprId) -> Result<ExprId> {
        let (ty, loc) = (self.ty(expr), self.loc(expr));
        if !self.program[expr].is_lvalue {
            return Ok(expr);
        }
        if let Some(item) = self.program.types.item(ty) {
            return Ok(self.address(expr, item, loc));
        }
        match self.program[expr].kind {
            ExprKind::Var(var) if let Some(constant) = self.program.variables[var].constant => {
                return Ok(self.copy_at(constant, loc));
            }
            ExprKind::Swizzle(vector, swizzle)
                if let ExprKind::Var(var) = self.program[vector].kind
                    && let Some(constant) = self.program.variables[var].constant =>
            {
                return Ok(self.add(ExprKind::Swizzle(constant, swizzle), ty, loc));
            }
            ExprKind::Deref(pointer) if ty.is_void() => return Ok(self.convert(pointer, ty)),
            _ => {}
        }
        self.require_complete(ty, loc, "a value")?;
        Ok(self.add(ExprKind::Load(expr), ty, loc))
    }

    /// A pointer to `target` that holds the address of an lvalue.
    pub(super) fn address(&mut self, lvalue: ExprId, target: Type, loc: Loc) -> ExprId {
        if let Some(variable) = self.root_variable(lvalue) {
            variable.address_taken = true;
        }
        let pointer = self.program.types.pointer_to(target);
        self.add(ExprKind::AddressOf(lvalue), pointer, loc)
    }

    pub fn require_complete(&mut self, ty: Type, loc: Loc, what: &str) -> Result<()> {
        match self.program.types.layout(ty) {
            Some(_) => Ok(()),
            None => self.fail(loc, format!("{what} has incomplete type {}", self.show(ty))),
        }
    }

    /// Converts a value, which the caller knows to be allowed.
    pub(super) fn convert(&mut self, expr: ExprId, to: impl Into<Type>) -> ExprId {
        let (to, from, loc) = (to.into(), self.ty(expr), self.loc(expr));
        match (self.program[expr].kind, from.kind, to.kind) {
            _ if from.kind == to.kind => expr,
            (_, Kind::Scalar(_), Kind::Vector(element, _)) => {
                let lane = self.convert(expr, element);
                self.add(ExprKind::Convert(lane), to, loc)
            }
            // Tables hold thousands of these.
            (ExprKind::Const(bits), Kind::Scalar(source), Kind::Scalar(target))
                if from.is_integer() && to.is_integer() && target != Scalar::Bool =>
            {
                self.constant(to, source.value(bits) as u64, loc)
            }
            _ => self.add(ExprKind::Convert(expr), to, loc),
        }
    }

    /// Whether the value is a constant 0, or one cast to `void *`.
    pub(super) fn is_null(&self, expr: ExprId) -> bool {
        let is_void_pointer = self.program.types.target(self.ty(expr)).is_some_and(|target| {
            target.is_void() && target.space == Some(self.dialect.default_space())
        });
        match self.program[expr].kind {
            ExprKind::Convert(operand) if is_void_pointer => self.integer_value(operand) == Some(0),
            _ => self.integer_value(expr) == Some(0),
        }
    }

    /// Whether a pointer to `inner` is also one to `outer`.
    pub(super) fn space_contains(&self, outer: Option<Space>, inner: Option<Space>) -> bool {
        let is_apart = inner == Some(Space::Constant) && !self.dialect.is_library;
        outer == inner || (outer == Some(Space::Generic) && !is_apart)
    }

    pub(super) fn fit(&self, expr: ExprId, to: Type) -> Fit {
        let from = self.ty(expr);
        match (from.kind, to.kind) {
            (Kind::Void, _) => Fit::Impossible,
            (a, b) if a == b => Fit::Exact,
            (Kind::Scalar(a), Kind::Scalar(b)) => {
                let promoted = match (a, b) {
                    (Scalar::Half, Scalar::Float) | (Scalar::Float, Scalar::Double) => true,
                    _ => b == Scalar::Int && a < b,
                };
                if promoted { Fit::Promoted } else { Fit::Converted }
            }
            (Kind::Scalar(a), Kind::Vector(b, _)) if a == b => Fit::Widened,
            (Kind::Scalar(_), Kind::Vector(..)) => Fit::WidenedAndConverted,
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => Fit::Converted,
            (_, Kind::Pointer(_) | Kind::Event) if self.is_null(expr) => Fit::Converted,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                self.target_fit(self.program.types[a], self.program.types[b])
            }
            (Kind::Pointer(_), _) if to.is_integer() => Fit::IntegerAndPointer,
            (_, Kind::Pointer(_)) if from.is_integer() => Fit::IntegerAndPointer,
            (_, Kind::Sampler) if from.is_integer() => Fit::Converted,
            (Kind::Image(a, _), Kind::Image(b, None)) if a == b => Fit::Qualified,
            _ => Fit::Impossible,
        }
    }

    /// How well a pointer to `from` suits a pointer to `to`.
    fn target_fit(&self, from: Type, to: Type) -> Fit {
        // Constant memory is read-only whether or not the type says so.
        let implied = if to.is_read_only() { Qualifiers::CONST } else { Qualifiers::empty() };
        let same = self.program.types.compatible(from, to);
        if !self.space_contains(to.space, from.space) {
            Fit::OtherSpace
        } else if !same && !from.is_void() && !to.is_void() {
            Fit::OtherTarget
        } else if !(to.qualifiers | implied).contains(from.qualifiers) {
            Fit::LosesQualifiers
        } else if !same {
            Fit::Converted
        } else if from.space != to.space {
            Fit::Promoted
        } else {
            Fit::Qualified
        }
    }

    /// Converts an expression as assignment does.
    pub(super) fn coerce(&mut self, expr: ExprId, to: Type, purpose: Purpose) -> Result<ExprId> {
        let expr = self.value(expr)?;
        let fit = self.fit(expr, to);
        if fit >= Fit::LosesQualifiers {
            let (source, target) = (self.show(self.ty(expr)), self.show(to.unqualified()));
            let action = match purpose {
                Purpose::Assigning => format!("assigning {source} to {target}"),
                Purpose::Initializing => format!("initializing {target} with {source}"),
                Purpose::Passing => format!("passing {source} to a parameter of type {target}"),
                Purpose::Returning => format!("returning {source} as {target}"),
            };
            let message = match fit {
                Fit::LosesQualifiers => format!("{action} discards qualifiers"),
                Fit::OtherTarget => format!("incompatible pointer types {action}"),
                Fit::IntegerAndPointer => format!("{action} mixes an integer and a pointer"),
                Fit::OtherSpace => format!("{action} changes the pointer's address space"),
                _ => format!("incompatible types {action}"),
            };
            if fit >= Fit::OtherSpace {
                return self.refuse_conversion(expr, to, message);
            }
            self.diagnostics.warning(self.loc(expr), message);
        }
        Ok(self.convert(expr, to))
    }

    fn refuse_conversion(&mut self, expr: ExprId, to: Type, message: String) -> Result<ExprId> {
        let reported = self.error(self.loc(expr), message);
        if to.is_vector() && self.ty(expr).lanes() == to.lanes() {
            let name = self.program.types.name(to.unqualified());
            self.diagnostics.help(format!("use 'convert_{name}' to convert each lane"));
        }
        Err(reported)
    }

    pub fn cast(&mut self, operand: ExprId, to: Type, loc: Loc) -> Result<ExprId> {
        let mut expr = self.value(operand)?;
        let (from, types) = (self.ty(expr), &self.program.types);
        let allowed = match (types.target(from), types.target(to)) {
            _ if to.is_void() => true,
            (Some(a), Some(b)) if !self.is_null(expr) => {
                self.space_contains(a.space, b.space) || self.space_contains(b.space, a.space)
            }
            _ => self.fit(expr, to) < Fit::OtherSpace,
        };
        if !allowed {
            let (source, target) = (self.show(from), self.show(to.unqualified()));
            let why = if from.is_pointer() && to.is_pointer() {
                ": the address spaces differ"
            } else {
                ""
            };
            return self.refuse_conversion(
                expr,
                to,
                format!("cannot cast {source} to {target}{why}"),
            );
        }
        if from.kind == Kind::Scalar(Scalar::Bool) && to.is_vector() {
            // A true lane is -1.
            let one = self.convert(expr, Scalar::Int);
            expr = self.add(ExprKind::Unary(UnaryOp::Negate, one), Scalar::Int.into(), loc);
        }
        Ok(self.convert(expr, to))
    }

    /// `(type)(parts)`. With `padded`, missing lanes are zero, as they are between braces.
    pub fn vector(&mut self, ty: Type, parts: &[ExprId], padded: bool, loc: Loc) -> Result<ExprId> {
        let (element, wanted) = (ty.representation(), usize::from(ty.lanes()));
        let (mut values, mut lanes) = (Vec::with_capacity(wanted), 0);
        for &part in parts {
            let own = self.ty(part).lanes();
            values.push(self.coerce(part, Type::numeric(element, own), Purpose::Initializing)?);
            lanes += usize::from(own);
        }
        if lanes > wanted || (lanes < wanted && !padded) {
            let shown = self.show(ty.unqualified());
            return self.fail(loc, format!("{shown} needs {wanted} elements, but has {lanes}"));
        }
        values.extend((lanes..wanted).map(|_| self.constant(element, 0, loc)));
        let list = self.list(&values);
        Ok(self.add(ExprKind::Vector(list), ty, loc))
    }

    /// The bits of a value, as another type of the same size.
    pub fn reinterpret(&mut self, operand: ExprId, to: Type, loc: Loc) -> Result<ExprId> {
        let expr = self.value(operand)?;
        let (from, types) = (self.ty(expr), &self.program.types);
        let plain = |ty: Type| !ty.is_aggregate() && !ty.is_void();
        if !plain(from) || !plain(to) || types.size(from) != types.size(to) {
            let (source, target) = (self.show(from), self.show(to));
            return self
                .fail(loc, format!("cannot reinterpret {source} as {target}: sizes must match"));
        }
        Ok(self.add(ExprKind::Reinterpret(expr), to, loc))
    }
}
