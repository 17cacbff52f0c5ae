//! Declarators, parameter lists and type names.

use gantry_cpp::{Kind, Loc, Symbol};

use super::specifier::Specifiers;
use super::{Keyword, Parser};
use crate::check::{Attributes, Declaration, Parameter, Reported, Result, Storage};
use crate::types::{self, Type, UNSIZED};

/// One way in which a declarator builds on a type.
enum Derivation {
    /// With the qualifiers and address space of this type.
    Pointer(Type),
    Array(u32),
    Function(Vec<Parameter>),
}

impl Parser<'_> {
    /// Reads a declarator, which need not have a name.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declaration> {
        let (mut attributes, mut derivations) = (specifiers.attributes.clone(), Vec::new());
        let (name, loc) = self.derivations(&mut attributes, &mut derivations)?;
        let (mut ty, mut params) = (specifiers.ty, None);
        if let Some(size) = attributes.vector {
            ty = self.check.vector_type(ty, size, loc)?;
        }
        for derivation in derivations.into_iter().rev() {
            match derivation {
                _ if params.is_some() => {
                    return self
                        .check
                        .fail(loc, "pointers to functions are not allowed in OpenCL C");
                }
                Derivation::Pointer(own) => ty = self.check.pointer_type(ty, loc)?.within(own),
                Derivation::Array(length) => ty = self.check.array_type(ty, length, loc)?,
                Derivation::Function(list) => params = Some(list),
            }
        }
        Ok(Declaration { name, loc, ty, attributes, params, is_poisoned: specifiers.is_poisoned })
    }

    /// Adds the derivations from the name outwards.
    fn derivations(
        &mut self,
        attributes: &mut Attributes,
        out: &mut Vec<Derivation>,
    ) -> Result<(Option<Symbol>, Loc)> {
        let mut pointers = Vec::new();
        self.attributes(attributes)?;
        while self.eat(Kind::Star) {
            pointers.push(Derivation::Pointer(self.pointer_qualifiers(attributes)?));
        }
        let after = self.ahead(1);
        let groups = matches!(after.kind, Kind::Star | Kind::LeftParen)
            || (self.is_identifier(after) && !self.starts_type(after));
        let name = if self.is(Kind::LeftParen) && groups {
            self.parenthesized(|this| this.derivations(attributes, out))?
        } else {
            let loc = self.loc();
            (self.eat_identifier(), loc)
        };
        loop {
            out.push(match self.peek().kind {
                Kind::LeftBracket => {
                    Derivation::Array(self.nested(|this| this.array_suffix(attributes))?)
                }
                Kind::LeftParen => {
                    Derivation::Function(self.parenthesized(|this| this.scoped(Self::parameters))?)
                }
                _ => break,
            });
        }
        out.extend(pointers.into_iter().rev());
        self.attributes(attributes)?;
        Ok(name)
    }

    fn pointer_qualifiers(&mut self, attributes: &mut Attributes) -> Result<Type> {
        let mut own = Type::from(types::Kind::Void);
        loop {
            self.attributes(attributes)?;
            match self.keyword() {
                Some(Keyword::Qualifier(qualifier)) => own.qualifiers |= qualifier,
                Some(Keyword::Space(space)) => self.apply_space(&mut own, space, self.loc())?,
                _ => return Ok(own),
            }
            self.next();
        }
    }

    fn array_suffix(&mut self, attributes: &mut Attributes) -> Result<u32> {
        self.next();
        self.eat_keyword(Keyword::Storage(Storage::Static));
        self.pointer_qualifiers(attributes)?;
        if self.eat(Kind::RightBracket) {
            return Ok(UNSIZED);
        }
        let length = self.assignment()?;
        self.expect(Kind::RightBracket)?;
        self.check.array_length(length)
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        let mut params = Vec::new();
        while !self.is(Kind::RightParen) || !params.is_empty() {
            if self.is(Kind::Ellipsis) {
                return self
                    .check
                    .fail(self.loc(), "variadic functions are not allowed in OpenCL C");
            }
            let specifiers = self.specifiers()?;
            if specifiers.ty.is_void() && params.is_empty() && self.is(Kind::RightParen) {
                break;
            }
            let Declaration { name, loc, ty, params: own, is_poisoned, .. } =
                self.declarator(&specifiers)?;
            if own.is_some() || specifiers.attributes.storage != Storage::None {
                return self
                    .check
                    .fail(loc, "a parameter cannot be a function or have a storage class");
            }
            let adjusted = self.check.parameter_type(ty, loc);
            let (ty, is_poisoned) = (adjusted.unwrap_or(ty), is_poisoned || adjusted.is_err());
            params.push(Parameter { name, loc, ty, alias: specifiers.alias, is_poisoned });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(params)
    }

    pub(super) fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.specifiers()?;
        match self.declarator(&specifiers)? {
            Declaration { is_poisoned: true, .. } => Err(Reported),
            Declaration { name: None, params: None, ty, .. } => Ok(ty),
            Declaration { loc, .. } => {
                self.check.fail(loc, "expected a type without a name or parameters")
            }
        }
    }
}
