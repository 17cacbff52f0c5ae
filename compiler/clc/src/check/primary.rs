//! Names and literals.

use gantry_cpp::literal::{self, FloatSuffix, Integer, Number};
use gantry_cpp::{Loc, Symbol, Token};
use gantry_ir::Space;

use super::{Binding, Checker, Reported, Result};
use crate::tree::{ExprId, ExprKind, VarId};
use crate::types::{Scalar, Type};

/// The least number that rounds to an infinite `half`.
const HALF_OVERFLOW: f64 = 65520.0;

impl Checker<'_> {
    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64, loc: Loc) -> ExprId {
        let ty = ty.into();
        self.add(ExprKind::Const(bits & ty.representation().ir().ones()), ty, loc)
    }

    pub(super) fn float_constant(&mut self, scalar: Scalar, value: f64, loc: Loc) -> ExprId {
        if scalar == Scalar::Half {
            let wide = self.float_constant(Scalar::Double, value, loc);
            let rounded = self.convert(wide, scalar);
            return self.folded(rounded).unwrap_or(rounded);
        }
        self.constant(scalar, gantry_ir::eval::float_bits(scalar.ir(), value), loc)
    }

    pub fn number(&mut self, token: Token) -> Result<ExprId> {
        let single = self.dialect.single_precision_constant;
        let plain = if single { FloatSuffix::Single } else { FloatSuffix::Double };
        let number = literal::number(&self.symbols[token.symbol], plain);
        match number.map_err(|message| self.error(token.loc, message))? {
            Number::Integer(integer) => {
                Ok(self.constant(integer_type(&integer), integer.value, token.loc))
            }
            Number::Float(value, suffix) => {
                let scalar = match suffix {
                    FloatSuffix::Half => Scalar::Half,
                    FloatSuffix::Single => Scalar::Float,
                    FloatSuffix::Double => Scalar::Double,
                };
                if value.is_infinite() || (scalar == Scalar::Half && value >= HALF_OVERFLOW) {
                    let message = format!("the constant is too large for '{}'", scalar.name());
                    self.diagnostics.warning(token.loc, message);
                }
                Ok(self.float_constant(scalar, value, token.loc))
            }
        }
    }

    pub fn character(&mut self, token: Token) -> Result<ExprId> {
        let value = literal::character(&self.symbols[token.symbol]);
        let value = value.map_err(|message| self.error(token.loc, message))?;
        Ok(self.constant(Scalar::Int, value as u64, token.loc))
    }

    /// An array in constant memory that holds `bytes` and a terminator.
    pub fn string(&mut self, bytes: Vec<u8>, loc: Loc) -> ExprId {
        let element = Type::from(Scalar::Char).in_space(Space::Constant);
        let ty = self.program.types.array_of(element, bytes.len() as u32 + 1);
        let var = self.new_variable(ty, loc);
        let global = self.new_global("string".into(), var, Space::Constant);
        self.program.globals[global].init = bytes;
        self.program.variables[var].global = Some(global);
        self.variable(var, loc)
    }

    fn variable(&mut self, var: VarId, loc: Loc) -> ExprId {
        self.add(ExprKind::Var(var), self.program.variables[var].ty, loc)
    }

    /// A name that no `(` follows.
    pub fn name(&mut self, name: Symbol, loc: Loc) -> Result<ExprId> {
        match self.scopes.binding(name) {
            Some(Binding::Variable(var)) => Ok(self.variable(var, loc)),
            Some(Binding::Enumerator(value)) => Ok(self.copy_at(value, loc)),
            Some(Binding::Poisoned) => Err(Reported),
            Some(Binding::Typedef(_)) => self
                .fail(loc, format!("expected an expression, but {} is a type", self.quote(name))),
            None if self.dialect.is_library && &self.symbols[name] == b"__RELAXED_MATH" => {
                Ok(self.constant(Scalar::Int, self.dialect.relaxed_math.into(), loc))
            }
            None if self.builtin_candidates(name).is_empty() => {
                self.error(loc, format!("use of undeclared identifier {}", self.quote(name)));
                self.suggest_name(name, |it| {
                    matches!(it, Binding::Variable(_) | Binding::Enumerator(_))
                });
                self.scopes.bind(name, Binding::Poisoned, loc);
                Err(Reported)
            }
            Some(Binding::Functions) | None => {
                self.fail(loc, format!("function {} can only be called", self.quote(name)))
            }
        }
    }

    pub(super) fn copy_at(&mut self, expr: ExprId, loc: Loc) -> ExprId {
        self.add(self.program[expr].kind, self.ty(expr), loc)
    }
}

fn integer_type(integer: &Integer) -> Scalar {
    let allowed = |scalar: &Scalar| {
        let sign_fits = if scalar.is_signed() {
            !integer.unsigned
        } else {
            integer.unsigned || !integer.decimal
        };
        sign_fits && scalar.holds(integer.value.into()) && (scalar.bytes() == 8 || !integer.long)
    };
    [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(allowed).unwrap_or(Scalar::ULong)
}
