//! Walks the parts of an aggregate in the order in which a braced list fills them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gantry_cpp::{Loc, Symbol};

use super::convert::Purpose;
use super::{Checker, Result};
use crate::tree::{ExprId, ExprKind, Initializer};
use crate::types::{Kind, Scalar, Type, UNSIZED};

/// The type and offset of a piece of the object that is being initialised.
pub type Part = (Type, u64);

/// A value's offset, and its size if it is an aggregate. A whole sorts before its parts.
type Key = (u64, Reverse<u64>);

/// The values read so far.
#[derive(Default)]
pub struct Values {
    all: BTreeMap<Key, ExprId>,
    /// No aggregate that one expression gave reaches past this offset.
    wholes_end: u64,
}

impl From<Values> for Initializer {
    fn from(values: Values) -> Self {
        Self(values.all.into_iter().map(|((offset, _), value)| (offset, value)).collect())
    }
}

/// The part that the next item of one braced list goes to. Inner braces may be left out, so it
/// is a path down from the list's own aggregate.
pub struct Cursor {
    path: Vec<Step>,
    /// How many parts of the list's own aggregate have been reached.
    reached: u32,
}

#[derive(Clone, Copy)]
struct Step {
    aggregate: Type,
    offset: u64,
    index: u32,
}

impl Cursor {
    pub fn new((aggregate, offset): Part) -> Self {
        Self { path: vec![Step { aggregate, offset, index: 0 }], reached: 0 }
    }

    /// Returns to the list's own aggregate, as a designation does.
    pub fn rewind(&mut self) {
        self.path.truncate(1);
    }

    fn last(&mut self) -> &mut Step {
        self.path.last_mut().expect("the path starts at the list's aggregate")
    }
}

impl Checker<'_> {
    /// `None` past the end.
    pub fn part(&self, cursor: &mut Cursor) -> Option<Part> {
        let (Step { aggregate, offset, index }, types) = (*cursor.last(), &self.program.types);
        let (ty, within) = match aggregate.kind {
            Kind::Array(item, length) if index < length => {
                (types[item], types.size(types[item]).saturating_mul(index.into()))
            }
            Kind::Record(id) => {
                types.records[id].fields.get(index as usize).map(|it| (it.ty, it.offset))?
            }
            _ => return None,
        };
        types.layout(ty)?;
        Some((ty, offset.checked_add(within).filter(|&offset| offset < 1 << 62)?))
    }

    /// Moves into the cursor's part.
    pub fn descend(&mut self, cursor: &mut Cursor, loc: Loc) -> Result<()> {
        let Some((aggregate, offset)) = self.part(cursor).filter(|part| part.0.is_aggregate())
        else {
            return self.fail(loc, "the designator is applied to something without parts");
        };
        cursor.path.push(Step { aggregate, offset, index: 0 });
        Ok(())
    }

    /// Moves past the cursor's part.
    pub fn advance(&self, cursor: &mut Cursor) {
        cursor.reached = cursor.reached.max(cursor.path[0].index.saturating_add(1));
        loop {
            let (step, records) = (cursor.last(), &self.program.types.records);
            let is_union = matches!(step.aggregate.kind, Kind::Record(id) if records[id].is_union);
            step.index = if is_union { u32::MAX } else { step.index.saturating_add(1) };
            if cursor.path.len() == 1 || self.part(cursor).is_some() {
                return;
            }
            cursor.path.pop();
        }
    }

    pub fn designate_member(&mut self, cursor: &mut Cursor, name: Symbol, loc: Loc) -> Result<()> {
        loop {
            let (index, field) = self.field(cursor.last().aggregate, name, loc)?;
            cursor.last().index = index as u32;
            if field.name.is_some() {
                return Ok(());
            }
            self.descend(cursor, loc)?;
        }
    }

    pub fn designate_item(&mut self, cursor: &mut Cursor, index: ExprId) -> Result<()> {
        let (value, step) = (self.required_integer(index, "a designator")?, cursor.last());
        if !matches!(step.aggregate.kind, Kind::Array(_, length) if (0..length.into()).contains(&value))
        {
            let shown = self.show(step.aggregate.unqualified());
            return self.fail(self.loc(index), format!("{shown} has no element {value}"));
        }
        step.index = value as u32;
        Ok(())
    }

    /// Moves down to the first part that `accepts`, or that is no aggregate.
    pub fn seek(&self, cursor: &mut Cursor, accepts: impl Fn(Type) -> bool) -> Option<Part> {
        loop {
            let (aggregate, offset) = self.part(cursor)?;
            if !aggregate.is_aggregate() || accepts(aggregate) {
                return Some((aggregate, offset));
            }
            cursor.path.push(Step { aggregate, offset, index: 0 });
        }
    }

    /// The type of a list's aggregate, once the list has ended.
    pub fn completed(&mut self, cursor: &Cursor, loc: Loc) -> Result<Type> {
        self.with_length(cursor.path[0].aggregate, cursor.reached, loc)
    }

    fn with_length(&mut self, ty: Type, length: u32, loc: Loc) -> Result<Type> {
        let Kind::Array(item, UNSIZED) = ty.kind else { return Ok(ty) };
        self.array_type(self.program.types[item].within(ty), length.min(UNSIZED - 1), loc)
    }

    pub fn is_character_array(&self, ty: Type) -> bool {
        matches!(
            self.program.types.item(ty).and_then(Type::scalar),
            Some(Scalar::Char | Scalar::UChar)
        )
    }

    fn key(&self, (ty, offset): Part) -> Key {
        (offset, Reverse(if ty.is_aggregate() { self.program.types.size(ty) } else { 0 }))
    }

    /// Undoes what earlier designators put in a part, also as a piece of a larger value.
    pub fn clear_part(&mut self, part @ (ty, offset): Part, out: &mut Values, loc: Loc) {
        let (start, size) = (self.key(part), self.program.types.size(ty));
        if size > 0 && out.all.last_key_value().is_some_and(|(&last, _)| last >= start) {
            let end = (offset + size, Reverse(u64::MAX));
            out.all.extract_if(start..end, |_, _| true).for_each(drop);
        }
        if ty.is_aggregate() && offset < out.wholes_end {
            out.all.insert(start, self.add(ExprKind::Const(0), ty, loc));
        }
    }

    /// Fills an array from a string, and gives its completed type.
    pub fn initialize_text(
        &mut self,
        (ty, offset): Part,
        text: &[u8],
        out: &mut Values,
        loc: Loc,
    ) -> Result<Type> {
        let ty = self.with_length(ty, text.len() as u32 + 1, loc)?;
        let room = self.program.types.size(ty) as usize;
        if text.len() > room {
            self.diagnostics.warning(loc, "the string is too long for the array");
        }
        for (at, &byte) in (offset..).zip(text).take(room) {
            out.all.insert((at, Reverse(0)), self.constant(Scalar::Char, byte.into(), loc));
        }
        Ok(ty)
    }

    /// Fills a part from one expression.
    pub fn initialize_part(
        &mut self,
        (ty, offset): Part,
        expr: ExprId,
        out: &mut Values,
    ) -> Result<()> {
        let ty = match ty.kind {
            Kind::Array(..) => {
                return self
                    .fail(self.loc(expr), "an array's initializer must be a list in braces");
            }
            Kind::Atomic(scalar) => scalar.into(),
            _ => ty,
        };
        self.clear_part((ty, offset), out, self.loc(expr));
        let key @ (_, Reverse(size)) = self.key((ty, offset));
        out.all.insert(key, self.coerce(expr, ty, Purpose::Initializing)?);
        if size > 0 {
            out.wholes_end = out.wholes_end.max(offset + size);
        }
        Ok(())
    }
}
