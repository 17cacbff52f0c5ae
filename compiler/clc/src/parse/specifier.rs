//! Declaration specifiers, with the bodies of structs, unions and enumerations.

use gantry_cpp::{Kind as TokenKind, Loc};
use gantry_ir::{Access, Space};
use smallvec::SmallVec;

use super::keyword::Basic;
use super::{Keyword, Parser};
use crate::check::{Alias, Attributes, Binding, Declaration, Result, Storage, Tag};
use crate::types::{Kind, Scalar, Type};

pub struct Specifiers {
    pub ty: Type,
    pub attributes: Attributes,
    pub alias: Option<Alias>,
    /// Whether they name a type that does not exist.
    pub is_poisoned: bool,
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let loc = self.loc();
        let mut out = Specifiers {
            ty: Kind::Void.into(),
            attributes: Attributes::default(),
            alias: None,
            is_poisoned: false,
        };
        let (mut words, mut named, mut access) = (SmallVec::<[Basic; 4]>::new(), None, None);
        while self.is(TokenKind::Name) {
            match self.keyword() {
                None if named.is_some() || !words.is_empty() => break,
                None => named = Some(self.typedef_name(&mut out)?),
                Some(Keyword::Struct | Keyword::Union | Keyword::Enum | Keyword::Typeof)
                    if named.is_some() =>
                {
                    return Err(self.expected("';' after the type"));
                }
                Some(Keyword::Struct | Keyword::Union) => named = Some(self.nested(Self::record)?),
                Some(Keyword::Enum) => {
                    named = Some(self.nested(|this| this.enumeration(&mut out))?)
                }
                Some(Keyword::Typeof) => {
                    self.next();
                    named = Some(self.parenthesized(Self::type_or_expression)?);
                }
                Some(Keyword::Attribute) => self.attributes(&mut out.attributes)?,
                Some(Keyword::Alignas) => {
                    self.next();
                    let bytes = self.parenthesized(Self::alignment_or_type)?;
                    out.attributes.aligned = out.attributes.aligned.max(Some(bytes));
                }
                Some(keyword) if keyword.is_specifier() || keyword == Keyword::Extension => {
                    match keyword {
                        Keyword::Basic(word) => words.push(word),
                        Keyword::Access(written) => access = Some(written),
                        _ => self.apply_specifier(keyword, &mut out)?,
                    }
                    self.next();
                }
                Some(_) => break,
            }
        }
        let mut base = match (named, basic_type(&mut words)) {
            (Some(named), _) if words.is_empty() => named,
            (None, Some(kind)) => kind.into(),
            (None, None) if words.is_empty() => return Err(self.expected("a type")),
            _ => return self.check.fail(loc, "these type specifiers cannot be combined"),
        };
        self.apply_access(&mut base, access, loc)?;
        base.qualifiers |= out.ty.qualifiers;
        if let Some(space) = out.ty.space {
            self.apply_space(&mut base, space, loc)?;
        }
        Ok(Specifiers { ty: base, ..out })
    }

    fn apply_specifier(&mut self, keyword: Keyword, out: &mut Specifiers) -> Result<()> {
        match keyword {
            Keyword::Storage(storage)
                if ![Storage::None, storage].contains(&out.attributes.storage) =>
            {
                return self
                    .check
                    .fail(self.loc(), "a declaration can have only one storage class");
            }
            Keyword::Storage(storage) => out.attributes.storage = storage,
            Keyword::Qualifier(qualifier) => out.ty.qualifiers |= qualifier,
            Keyword::Space(space) => self.apply_space(&mut out.ty, space, self.loc())?,
            Keyword::Inline => out.attributes.is_inline = true,
            Keyword::Kernel => out.attributes.is_kernel = true,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn apply_space(&mut self, ty: &mut Type, space: Space, loc: Loc) -> Result<()> {
        match ty.space.replace(space) {
            Some(old) if old != space => {
                self.check.fail(loc, "a type can have only one address space")
            }
            _ => Ok(()),
        }
    }

    fn apply_access(&mut self, ty: &mut Type, access: Option<Access>, loc: Loc) -> Result<()> {
        let dialect = self.check.dialect;
        match (&mut ty.kind, access) {
            (Kind::Image(..), Some(Access::ReadWrite)) if !dialect.has_generic() => {
                return self.check.fail(loc, "'read_write' images need -cl-std=CL2.0 or later");
            }
            (Kind::Image(_, own), _) => {
                *own = access.or(*own).or((!dialect.is_library).then_some(Access::ReadOnly))
            }
            (_, Some(_)) => {
                return self.check.fail(loc, "only an image can have an access qualifier");
            }
            _ => {}
        }
        Ok(())
    }

    fn typedef_name(&mut self, out: &mut Specifiers) -> Result<Type> {
        let token = self.peek();
        let (name, quoted) = (token.symbol, |this: &Self| this.check.quote(token.symbol));
        match self.check.scopes.binding(name) {
            Some(Binding::Typedef(ty)) => {
                self.next();
                out.alias = Some(Alias { name, is_enum: false, ty });
                return Ok(ty);
            }
            Some(Binding::Poisoned) => {}
            _ if !matches!(self.ahead(1).kind, TokenKind::Name | TokenKind::Star) => {
                return Err(self.expected("a type"));
            }
            _ => {
                self.check.error(token.loc, format!("unknown type name {}", quoted(self)));
                if self.check.scopes.tag(name).is_some() {
                    self.check
                        .diagnostics
                        .help("a tag needs 'struct', 'union' or 'enum' before it");
                } else {
                    self.check.suggest_name(name, |binding| matches!(binding, Binding::Typedef(_)));
                }
                self.check.scopes.bind(name, Binding::Poisoned, token.loc);
            }
        }
        self.next();
        out.is_poisoned = true;
        Ok(Scalar::Int.into())
    }

    fn alignment_or_type(&mut self) -> Result<u32> {
        if !self.starts_type(self.peek()) {
            return self.alignment();
        }
        self.type_name().map(|ty| self.check.program.types.align(ty))
    }

    fn type_or_expression(&mut self) -> Result<Type> {
        if self.starts_type(self.peek()) {
            return self.type_name();
        }
        let ty = self.expression().map(|expr| self.check.ty(expr))?;
        Ok(Type { space: ty.space.filter(|&space| space != Space::Private), ..ty })
    }

    fn record(&mut self) -> Result<Type> {
        let is_union = self.keyword() == Some(Keyword::Union);
        let mut attributes = Attributes::default();
        self.next();
        self.attributes(&mut attributes)?;
        let (loc, tag) = (self.loc(), self.eat_identifier());
        let has_body = self.is(TokenKind::LeftBrace);
        if tag.is_none() && !has_body {
            return Err(self.expected("a tag or '{'"));
        }
        let id =
            self.check.record(tag, is_union, has_body || self.is(TokenKind::Semicolon), loc)?;
        if self.eat(TokenKind::LeftBrace) {
            let (pack, mut fields) = (self.pack, Vec::new());
            self.pragmas();
            while !self.is(TokenKind::RightBrace) && !self.is(TokenKind::End) {
                let start = self.at;
                if self.fields(&mut fields).is_err() {
                    self.skip_statement(start);
                }
                self.pragmas();
            }
            self.expect(TokenKind::RightBrace)?;
            self.attributes(&mut attributes)?;
            self.check.define_record(id, &fields, &attributes, pack, loc)?;
        }
        Ok(Kind::Record(id).into())
    }

    fn fields(&mut self, fields: &mut Vec<Declaration>) -> Result<()> {
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        loop {
            let field = self.declarator(&specifiers)?;
            if self.is(TokenKind::Colon) {
                return self.check.fail(self.loc(), "bit-fields are not supported in OpenCL C");
            }
            let records = &self.check.program.types.records;
            let is_anonymous =
                matches!(field.ty.kind, Kind::Record(id) if records[id].name.is_none());
            fields.extend((field.name.is_some() || is_anonymous).then_some(field));
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn enumeration(&mut self, out: &mut Specifiers) -> Result<Type> {
        let mut attributes = Attributes::default();
        self.next();
        self.attributes(&mut attributes)?;
        let (loc, tag) = (self.loc(), self.eat_identifier());
        let scalar = if self.eat(TokenKind::LeftBrace) {
            let values = self.enumerators()?;
            self.attributes(&mut attributes)?;
            self.check.define_enum(tag, &values, attributes.packed, loc)?
        } else {
            let tag = tag.ok_or_else(|| self.expected("a tag or '{'"))?;
            match self.check.scopes.tag(tag) {
                Some((Tag::Enum(scalar), ..)) => scalar,
                None if self.is(TokenKind::Semicolon)
                    || out.attributes.storage == Storage::Typedef =>
                {
                    Scalar::UInt
                }
                _ => {
                    return self
                        .check
                        .fail(loc, format!("{} is not an enumeration", self.check.quote(tag)));
                }
            }
        };
        out.alias = tag.map(|name| Alias { name, is_enum: true, ty: scalar.into() });
        Ok(scalar.into())
    }

    fn enumerators(&mut self) -> Result<Vec<i128>> {
        let mut values = Vec::new();
        loop {
            let (loc, name) = (self.loc(), self.identifier()?);
            self.attributes(&mut Attributes::default())?;
            let mut value = values.last().map_or(0, |last| last + 1);
            if self.eat(TokenKind::Equal) {
                value = self.required_integer("an enumerator's value")?;
            }
            self.check.enumerator(name, value, loc)?;
            values.push(value);
            if !self.eat(TokenKind::Comma) || self.is(TokenKind::RightBrace) {
                return self.expect(TokenKind::RightBrace).map(|()| values);
            }
        }
    }
}

/// `long long` is `long`, and `long double` is `double`.
fn basic_type(words: &mut [Basic]) -> Option<Kind> {
    use Basic::*;
    words.sort_unstable();
    let (signed, size) = match &*words {
        [] => return None,
        [Void] => return Some(Kind::Void),
        [Bool] => return Some(Kind::Scalar(Scalar::Bool)),
        [Float] => return Some(Kind::Scalar(Scalar::Float)),
        [Double] | [Long, Double] => return Some(Kind::Scalar(Scalar::Double)),
        [Unsigned, size @ ..] => (false, size),
        [Signed, size @ ..] | size => (true, size),
    };
    let bytes = match size {
        [Char] => 1,
        [Short] | [Short, Int] => 2,
        [] | [Int] => 4,
        [Long] | [Long, Int | Long] | [Long, Long, Int] => 8,
        _ => return None,
    };
    Some(Kind::Scalar(Scalar::integer(bytes, signed)))
}
