//! The checker: the parser hands it each construct, and it builds the typed tree.
//!
//! A method that fails has reported why. The parser then skips to the next statement, so each
//! mistake gives one error.

mod access;
mod attributes;
mod call;
mod constant;
mod convert;
mod function;
mod initializer;
mod intrinsic;
mod kernel;
mod operator;
mod overload;
mod primary;
mod record;
mod scope;
mod statement;
mod variable;

use gantry_cpp::{Config, Diagnostics, Loc, Symbol, Symbols, Version};
use gantry_ir::{FuncId, Space};

pub use self::attributes::{Alias, Attributes, Declaration, Parameter, Storage, VectorSize};
pub use self::initializer::{Cursor, Part, Values};
pub use self::kernel::ARGUMENT_BYTES;
pub use self::scope::{Binding, Scopes, Tag};
use self::statement::FunctionState;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, ExprList, Program};
use crate::types::Type;

/// An error that is in the diagnostics already.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Result<T> = std::result::Result<T, Reported>;

/// The variety of the language that is being read.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub version: Version,
    pub is_library: bool,
    pub relaxed_math: bool,
    pub single_precision_constant: bool,
}

impl Dialect {
    pub fn of_program(config: &Config) -> Self {
        Self {
            version: config.version,
            is_library: false,
            relaxed_math: config.unsafe_math,
            single_precision_constant: config.single_precision_constant,
        }
    }

    pub fn of_library(relaxed_math: bool) -> Self {
        Self {
            version: Version::LATEST,
            is_library: true,
            relaxed_math,
            single_precision_constant: false,
        }
    }

    /// Whether there are generic pointers and program-scope variables in global memory.
    pub fn has_generic(self) -> bool {
        self.version >= Version::V2_0
    }

    /// Where a pointer that names no address space points.
    pub fn default_space(self) -> Space {
        if self.has_generic() { Space::Generic } else { Space::Private }
    }
}

pub struct Checker<'a> {
    pub symbols: &'a Symbols,
    pub program: &'a mut Program,
    pub scopes: &'a mut Scopes,
    pub diagnostics: &'a mut Diagnostics,
    pub dialect: Dialect,
    /// Whether `FP_CONTRACT` is on.
    pub contract: bool,
    /// In the library, the built-in that the next definition is for.
    pub defining: Option<FuncId>,
    function: Option<FunctionState>,
}

impl<'a> Checker<'a> {
    pub fn new(
        symbols: &'a Symbols,
        program: &'a mut Program,
        scopes: &'a mut Scopes,
        diagnostics: &'a mut Diagnostics,
        dialect: Dialect,
    ) -> Self {
        scopes.learn(symbols, dialect);
        let contract = !dialect.is_library;
        Self {
            symbols,
            program,
            scopes,
            diagnostics,
            dialect,
            contract,
            defining: None,
            function: None,
        }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Reported {
        self.diagnostics.error(loc, message);
        Reported
    }

    pub fn fail<T>(&mut self, loc: Loc, message: impl Into<String>) -> Result<T> {
        Err(self.error(loc, message))
    }

    /// An error with a note that points to an earlier declaration.
    pub fn clash(&mut self, loc: Loc, message: String, earlier: Loc) -> Reported {
        self.error(loc, message);
        self.diagnostics.note(earlier, "the earlier one is here");
        Reported
    }

    fn redefinition(&mut self, name: Symbol, loc: Loc, earlier: Loc) -> Reported {
        self.clash(loc, format!("redefinition of {}", self.quote(name)), earlier)
    }

    fn conflict(&mut self, name: Symbol, loc: Loc, earlier: Loc) -> Reported {
        self.clash(loc, format!("conflicting types for {}", self.quote(name)), earlier)
    }

    /// A name in quotes.
    pub fn quote(&self, name: Symbol) -> String {
        format!("'{}'", self.symbols.text(name))
    }

    /// A type in quotes.
    pub fn show(&self, ty: Type) -> String {
        format!("'{}'", self.program.types.name(ty))
    }

    pub fn ty(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    pub fn loc(&self, expr: ExprId) -> Loc {
        self.program[expr].loc
    }

    fn list(&mut self, exprs: &[ExprId]) -> ExprList {
        ExprList::from_slice(exprs, &mut self.program.lists)
    }

    /// Adds an expression, working out what its operands imply about it.
    fn add(&mut self, kind: ExprKind, ty: Type, loc: Loc) -> ExprId {
        use ExprKind::*;
        let program = &*self.program;
        let of = |own: u8, operands: &[ExprId]| {
            operands.iter().map(|&id| &program[id]).fold(
                (true, own),
                |(constant, cost), operand| {
                    (constant && operand.is_constant, cost.saturating_add(operand.cost))
                },
            )
        };
        let (is_constant, cost) = match kind {
            Const(_) => (true, 0),
            Var(var) | Literal(var, _) if program.variables[var].global.is_some() => {
                (true, u8::MAX)
            }
            Var(_) if ty.is_aggregate() => (false, u8::MAX),
            Var(_) | Held(_) => (false, 0),
            Vector(list) => of(0, program.list(&list)),
            Deref(x) | Member(x, _) => of(u8::MAX, &[x]),
            Item(x, y) | Lane(x, y) => of(u8::MAX, &[x, y]),
            Swizzle(x, _) | Convert(x) | Reinterpret(x) | Expect(x, _) | AddressOf(x) => {
                of(0, &[x])
            }
            Load(x) => (false, program[x].cost),
            Unary(_, x) => of(1, &[x]),
            Binary(BinaryOp::Divide | BinaryOp::Remainder, x, y) => of(8, &[x, y]),
            Binary(_, x, y) | Offset(x, y) | Logical(_, x, y) | Comma(x, y) => of(1, &[x, y]),
            Conditional(condition, x, y) => of(1, &[condition, x, y]),
            Instruction(op, list) if op.is_pure() => (false, of(2, program.list(&list)).1),
            _ => (false, u8::MAX),
        };
        let is_lvalue = match kind {
            Var(_) | Literal(..) | Deref(_) | Member(..) | Item(..) => true,
            Swizzle(vector, _) | Lane(vector, _) => program[vector].is_lvalue,
            _ => false,
        };
        let ty = if is_lvalue { ty } else { ty.unqualified() };
        let expr = Expr { kind, ty, loc, is_lvalue, is_constant, cost, parenthesized: false };
        self.program.exprs.push(expr)
    }
}
