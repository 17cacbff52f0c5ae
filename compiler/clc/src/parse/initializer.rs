//! Initializers.

use gantry_cpp::Kind;

use super::Parser;
use crate::check::{Cursor, Part, Result, Values};
use crate::tree::{ExprId, Initializer};
use crate::types::Type;

impl Parser<'_> {
    /// Also gives the type, with the length that the initializer gives an unsized array.
    pub(super) fn initializer(&mut self, ty: Type) -> Result<(Type, Initializer)> {
        let mut out = Values::default();
        let ty = self.fill((ty, 0), &mut out)?;
        Ok((ty, out.into()))
    }

    /// Fills one part, from a list, a string or an expression.
    fn fill(&mut self, part: Part, out: &mut Values) -> Result<Type> {
        let (ty, loc) = (part.0, self.loc());
        self.check.clear_part(part, out, loc);
        if self.is_text() && self.check.is_character_array(ty) {
            let text = self.string_bytes()?;
            return self.check.initialize_text(part, &text, out, loc);
        }
        if !self.eat(Kind::LeftBrace) {
            let value = self.assignment()?;
            return self.check.initialize_part(part, value, out).map(|()| ty);
        }
        let ty = self.nested(|this| this.list(part, out))?;
        self.eat(Kind::Comma);
        self.expect(Kind::RightBrace).map(|()| ty)
    }

    /// Whether a string comes next that is a whole initializer.
    fn is_text(&self) -> bool {
        let length =
            (0..).take_while(|&distance| self.ahead(distance).kind == Kind::String).count();
        length > 0
            && matches!(self.ahead(length).kind, Kind::Comma | Kind::Semicolon | Kind::RightBrace)
    }

    /// What is between the braces.
    fn list(&mut self, part: Part, out: &mut Values) -> Result<Type> {
        let (ty, loc) = (part.0, self.loc());
        if ty.is_vector() {
            let lanes = self.lanes()?;
            let vector = self.check.vector(ty, &lanes, true, loc)?;
            return self.check.initialize_part(part, vector, out).map(|()| ty);
        }
        if !ty.is_aggregate() && self.is(Kind::RightBrace) {
            let zero = self.check.constant(ty.representation(), 0, loc);
            return self.check.initialize_part(part, zero, out).map(|()| ty);
        }
        if !ty.is_aggregate() || (self.is_text() && self.check.is_character_array(ty)) {
            return self.fill(part, out);
        }
        let mut cursor = Cursor::new(part);
        while !self.is(Kind::RightBrace) {
            self.designation(&mut cursor)?;
            self.item(&mut cursor, out)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.check.completed(&cursor, loc)
    }

    /// The expressions of a vector's list.
    fn lanes(&mut self) -> Result<Vec<ExprId>> {
        let mut lanes = Vec::new();
        while !self.is(Kind::RightBrace) {
            if self.eat(Kind::LeftBrace) {
                lanes.extend(self.nested(Self::lanes)?);
                self.expect(Kind::RightBrace)?;
            } else {
                lanes.push(self.assignment()?);
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(lanes)
    }

    fn designation(&mut self, cursor: &mut Cursor) -> Result<()> {
        let designates = |this: &Self| this.is(Kind::Dot) || this.is(Kind::LeftBracket);
        if !designates(self) {
            return Ok(());
        }
        cursor.rewind();
        loop {
            if self.next().kind == Kind::Dot {
                let (loc, name) = (self.loc(), self.identifier()?);
                self.check.designate_member(cursor, name, loc)?;
            } else {
                let index = self.conditional()?;
                self.expect(Kind::RightBracket)?;
                self.check.designate_item(cursor, index)?;
            }
            if !designates(self) {
                return self.expect(Kind::Equal);
            }
            self.check.descend(cursor, self.loc())?;
        }
    }

    fn item(&mut self, cursor: &mut Cursor, out: &mut Values) -> Result<()> {
        let (start, loc) = (self.at, self.loc());
        let filled = if self.is(Kind::LeftBrace) {
            self.check.part(cursor).map(|part| self.fill(part, out).map(drop))
        } else if self.is_text() {
            let part = self.check.seek(cursor, |ty| self.check.is_character_array(ty));
            part.map(|part| self.fill(part, out).map(drop))
        } else {
            let value = self.assignment()?;
            let value = self.check.value(value)?;
            let part = self.check.seek(cursor, |ty| ty.kind == self.check.ty(value).kind);
            part.map(|part| self.check.initialize_part(part, value, out))
        };
        if filled.transpose()?.is_none() {
            self.check.diagnostics.warning(loc, "the initializer has excess elements");
            self.skip_until(start, &[Kind::Comma]);
        }
        self.check.advance(cursor);
        Ok(())
    }
}
