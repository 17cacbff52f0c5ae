//! Lvalues: `*`, `&`, subscripts, members and swizzles.

use gantry_cpp::{Loc, Symbol};
use gantry_ir::Space;
use smallvec::SmallVec;

use super::{Checker, Reported, Result};
use crate::tree::{ExprId, ExprKind, Swizzle, Variable};
use crate::types::{Kind, Qualifiers, Scalar, Type};

/// A longer vector that is indexed by a variable lives in memory.
const MOST_LANES_TO_SELECT: u8 = 4;

impl Checker<'_> {
    /// The variable that an lvalue is or is a part of.
    pub(super) fn root_variable(&mut self, mut lvalue: ExprId) -> Option<&mut Variable> {
        use ExprKind::*;
        loop {
            match self.program[lvalue].kind {
                Var(var) | Literal(var, _) => return Some(&mut self.program.variables[var]),
                Member(whole, _)
                | Item(whole, _)
                | Swizzle(whole, _)
                | Lane(whole, _)
                | Load(whole) => lvalue = whole,
                _ => return None,
            }
        }
    }

    pub fn dereference(&mut self, operand: ExprId, loc: Loc) -> Result<ExprId> {
        let pointer = self.value(operand)?;
        match self.program.types.target(self.ty(pointer)) {
            Some(target) => Ok(self.add(ExprKind::Deref(pointer), target, loc)),
            None => {
                self.fail(loc, format!("'*' needs a pointer, not {}", self.show(self.ty(pointer))))
            }
        }
    }

    pub fn address_of(&mut self, operand: ExprId, loc: Loc) -> Result<ExprId> {
        let (expr, ty) = (self.program[operand], self.ty(operand));
        let what = match (expr.kind, ty.kind) {
            _ if !expr.is_lvalue => format!("an rvalue of type {}", self.show(ty)),
            (ExprKind::Swizzle(..) | ExprKind::Lane(..), _) => "a vector's element".into(),
            (_, Kind::Image(..) | Kind::Sampler) => self.show(ty.unqualified()),
            _ => return Ok(self.address(operand, ty, loc)),
        };
        self.fail(loc, format!("cannot take the address of {what}"))
    }

    pub fn subscript(&mut self, mut base: ExprId, mut index: ExprId, loc: Loc) -> Result<ExprId> {
        if self.ty(base).is_integer() && (self.ty(index).is_pointer() || self.ty(index).is_array())
        {
            (base, index) = (index, base);
        }
        let (ty, index) = (self.ty(base), self.value(index)?);
        if !ty.is_vector() && !ty.is_array() && !ty.is_pointer() {
            let shown = self.show(ty.unqualified());
            return self.fail(loc, format!("{shown} is not an array, a pointer or a vector"));
        }
        if !self.ty(index).is_integer() {
            let shown = self.show(self.ty(index));
            return self
                .fail(self.loc(index), format!("a subscript must be an integer, not {shown}"));
        }
        let index = self.convert(index, Scalar::Long);
        if let Some(item) = self.program.types.item(ty) {
            Ok(self.add(ExprKind::Item(base, index), item, loc))
        } else if ty.is_vector() {
            Ok(self.lane(base, index, loc))
        } else {
            let pointer = self.value(base)?;
            let moved = self.offset(pointer, index, loc)?;
            self.dereference(moved, loc)
        }
    }

    fn lane(&mut self, vector: ExprId, index: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(vector);
        let lane = Type::from(ty.representation()).within(ty);
        if let Some(index) = self.integer_value(index) {
            let index = index as u8 % ty.lanes().next_power_of_two();
            return self.add(ExprKind::Swizzle(vector, [index].into_iter().collect()), lane, loc);
        }
        if ty.lanes() > MOST_LANES_TO_SELECT
            && let Some(variable) = self.root_variable(vector)
        {
            variable.address_taken = true;
        }
        self.add(ExprKind::Lane(vector, index), lane, loc)
    }

    pub fn member(
        &mut self,
        mut base: ExprId,
        arrow: bool,
        name: Symbol,
        loc: Loc,
    ) -> Result<ExprId> {
        let written = self.ty(base);
        if arrow != (written.is_pointer() || written.is_array()) {
            let (shown, what) =
                (self.show(written.unqualified()), if arrow { "not a" } else { "a" });
            self.error(
                loc,
                format!("cannot reach member {}: {shown} is {what} pointer", self.quote(name)),
            );
            self.diagnostics.help(format!("did you mean '{}'?", if arrow { "." } else { "->" }));
            return Err(Reported);
        }
        if arrow {
            base = self.dereference(base, loc)?;
        }
        let mut ty = self.ty(base);
        if ty.is_vector() {
            return self.swizzle(base, name, loc);
        }
        if !self.program[base].is_lvalue {
            ty = Type { qualifiers: Qualifiers::CONST, ..ty.in_space(Space::Private) };
        }
        let mut offset = 0;
        loop {
            let (_, field) = self.field(ty, name, loc)?;
            (ty, offset) = (field.ty.within(ty), offset + field.offset);
            if field.name.is_some() {
                return Ok(self.add(ExprKind::Member(base, offset), ty, loc));
            }
        }
    }

    fn swizzle(&mut self, vector: ExprId, name: Symbol, loc: Loc) -> Result<ExprId> {
        let ty = self.ty(vector);
        match swizzle_lanes(&self.symbols[name], ty.lanes()) {
            Ok(swizzle) => {
                let result = Type::numeric(ty.representation(), swizzle.lanes().len() as u8);
                Ok(self.add(ExprKind::Swizzle(vector, swizzle), result.within(ty), loc))
            }
            Err(why) => {
                let (name, shown) = (self.quote(name), self.show(ty.unqualified()));
                self.fail(loc, format!("invalid component {name} of {shown}: {why}"))
            }
        }
    }

    /// Checks that an expression can be assigned to, and notes that it is.
    pub(super) fn modifiable(&mut self, target: ExprId, loc: Loc) -> Result<()> {
        let (expr, ty) = (self.program[target], self.ty(target));
        let repeats = |lanes: &[u8]| (1..lanes.len()).any(|end| lanes[..end].contains(&lanes[end]));
        let why = match (expr.kind, ty.kind) {
            _ if !expr.is_lvalue => "the expression is not assignable".into(),
            _ if ty.is_read_only() => format!("cannot assign to read-only type {}", self.show(ty)),
            (_, Kind::Array(..) | Kind::Image(..) | Kind::Sampler | Kind::Atomic(_)) => {
                format!("type {} is not assignable", self.show(ty.unqualified()))
            }
            (ExprKind::Swizzle(_, swizzle), _) if repeats(swizzle.lanes()) => {
                "cannot assign to components that repeat".into()
            }
            _ => {
                if let Some(variable) = self.root_variable(target) {
                    variable.assigned = true;
                }
                return self.require_complete(ty, loc, "the assignment's target");
            }
        };
        Err(self.error(loc, why))
    }
}

fn swizzle_lanes(name: &[u8], length: u8) -> std::result::Result<Swizzle, &'static str> {
    let (padded, half) = (length.next_power_of_two(), length.div_ceil(2));
    let letters = |set: &[u8]| -> Option<SmallVec<[u8; 16]>> {
        name.iter().map(|&letter| memchr::memchr(letter, set).map(|lane| lane as u8)).collect()
    };
    let lanes = match name {
        b"lo" => return Ok((0..half).collect()),
        b"hi" => return Ok((half..padded).collect()),
        b"even" => return Ok((0..padded).step_by(2).collect()),
        b"odd" => return Ok((1..padded).step_by(2).collect()),
        [b's' | b'S', digits @ ..] => digits
            .iter()
            .map(|&digit| char::from(digit).to_digit(16).map(|lane| lane as u8))
            .collect(),
        _ => letters(b"xyzw").or_else(|| letters(b"rgba")),
    };
    let lanes = lanes.ok_or("there is no such name")?;
    if lanes.iter().any(|&lane| lane >= length) {
        return Err("the vector is too short");
    }
    if !matches!(lanes.len(), 1 | 2 | 3 | 4 | 8 | 16) {
        return Err("no vector has that many elements");
    }
    Ok(lanes.into_iter().collect())
}
