//! Expressions.

use gantry_cpp::{Kind, Loc, Symbol, literal};
use gantry_ir::Space;
use smallvec::SmallVec;

use super::{Keyword, Parser};
use crate::check::Result;
use crate::tree::ExprId;
use crate::types::{Scalar, Type};

fn is_assignment(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Equal | PlusEqual | MinusEqual | StarEqual | SlashEqual | PercentEqual)
        || matches!(kind, AmpEqual | PipeEqual | CaretEqual | ShiftLeftEqual | ShiftRightEqual)
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.is(Kind::Comma) {
            let (loc, right) = (self.next().loc, self.assignment()?);
            left = self.check.comma(left, right, loc)?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        let target = self.conditional()?;
        if !is_assignment(self.peek().kind) {
            return Ok(target);
        }
        let (operator, value) = (self.next(), self.nested(Self::assignment)?);
        self.check.assign(operator.kind, target, value, operator.loc)
    }

    pub(super) fn required_integer(&mut self, what: &str) -> Result<i128> {
        let expr = self.conditional()?;
        self.check.required_integer(expr, what)
    }

    pub(super) fn conditional(&mut self) -> Result<ExprId> {
        let condition = self.binary(1)?;
        if !self.is(Kind::Question) {
            return Ok(condition);
        }
        let loc = self.next().loc;
        let yes = if self.is(Kind::Colon) { None } else { Some(self.nested(Self::expression)?) };
        self.expect(Kind::Colon)?;
        let no = self.nested(Self::conditional)?;
        self.check.conditional(condition, yes, no, loc)
    }

    fn binary(&mut self, lowest: u8) -> Result<ExprId> {
        let mut left = self.unary()?;
        while self.peek().kind.precedence() >= lowest {
            let operator = self.next();
            let right = self.binary(operator.kind.precedence() + 1)?;
            left = self.check.binary(operator.kind, left, right, operator.loc)?;
        }
        Ok(left)
    }

    fn is_type_in_parentheses(&self) -> bool {
        self.is(Kind::LeftParen) && self.starts_type(self.ahead(1))
    }

    fn unary(&mut self) -> Result<ExprId> {
        use Kind::*;
        let (kind, loc) = (self.peek().kind, self.loc());
        if let PlusPlus | MinusMinus | Amp | Star | Plus | Minus | Tilde | Bang = kind {
            self.next();
            let operand = self.nested(Self::unary)?;
            return match kind {
                PlusPlus | MinusMinus => self.check.step(kind, operand, false, loc),
                Amp => self.check.address_of(operand, loc),
                Star => self.check.dereference(operand, loc),
                _ => self.check.unary(kind, operand, loc),
            };
        }
        match self.keyword() {
            Some(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                self.next();
                let ty = self.nested(Self::measured_type)?;
                match keyword {
                    Keyword::VecStep => self.check.vec_step(ty, loc),
                    _ => self.check.measure(ty, keyword == Keyword::Alignof, loc),
                }
            }
            Some(Keyword::Extension) => {
                self.next();
                self.nested(Self::unary)
            }
            _ if self.is_type_in_parentheses() => {
                let ty = self.parenthesized(Self::type_name)?;
                self.nested(|this| this.after_type(ty, loc))
            }
            _ => self.primary().and_then(|primary| self.postfix(primary)),
        }
    }

    /// The type of the operand of `sizeof` or its kin.
    fn measured_type(&mut self) -> Result<Type> {
        let loc = self.loc();
        let operand = if self.is_type_in_parentheses() {
            let ty = self.parenthesized(Self::type_name)?;
            if !self.is(Kind::LeftBrace) && !self.is(Kind::LeftParen) {
                return Ok(ty);
            }
            self.after_type(ty, loc)?
        } else {
            self.unary()?
        };
        Ok(self.check.ty(operand))
    }

    /// A compound literal, a vector literal or a cast.
    fn after_type(&mut self, ty: Type, loc: Loc) -> Result<ExprId> {
        let literal = if self.is(Kind::LeftBrace) {
            let (ty, initializer) = self.initializer(ty)?;
            self.check.require_complete(ty, loc, "the literal")?;
            self.check.compound_literal(ty, initializer, loc)?
        } else if ty.is_vector()
            && self.is(Kind::LeftParen)
            && !self.is_type_in_parentheses()
            && self.ahead(1).kind != Kind::LeftBrace
        {
            match self.parenthesized(Self::arguments)?[..] {
                // As in clang, `(int4)(v).xxyy` applies the swizzle first if `v` is no scalar.
                [only] if self.check.ty(only).scalar().is_none() => {
                    let operand = self.postfix(only)?;
                    return self.check.cast(operand, ty, loc);
                }
                [only] => self.check.cast(only, ty, loc)?,
                ref parts => self.check.vector(ty, parts, false, loc)?,
            }
        } else {
            let operand = self.unary()?;
            return self.check.cast(operand, ty, loc);
        };
        self.postfix(literal)
    }

    fn arguments(&mut self) -> Result<SmallVec<[ExprId; 8]>> {
        let mut args = SmallVec::new();
        while if args.is_empty() { !self.is(Kind::RightParen) } else { self.eat(Kind::Comma) } {
            args.push(self.assignment()?);
        }
        Ok(args)
    }

    fn postfix(&mut self, operand: ExprId) -> Result<ExprId> {
        let depth = self.depth;
        let result = self.suffixes(operand);
        self.depth = depth;
        result
    }

    fn suffixes(&mut self, mut expr: ExprId) -> Result<ExprId> {
        loop {
            let (kind, loc) = (self.peek().kind, self.loc());
            expr = match kind {
                Kind::LeftBracket => {
                    self.next();
                    let index = self.nested(Self::expression)?;
                    self.expect(Kind::RightBracket)?;
                    self.check.subscript(expr, index, loc)?
                }
                Kind::Dot | Kind::Arrow => {
                    self.next();
                    self.member(expr, kind == Kind::Arrow)?
                }
                Kind::PlusPlus | Kind::MinusMinus => {
                    self.next();
                    self.check.step(kind, expr, true, loc)?
                }
                Kind::LeftParen => return self.check.fail(loc, "only a function can be called"),
                _ => return Ok(expr),
            };
            self.deepen()?;
        }
    }

    fn member(&mut self, base: ExprId, arrow: bool) -> Result<ExprId> {
        let (loc, name) = (self.loc(), self.identifier()?);
        self.check.member(base, arrow, name, loc)
    }

    /// Joins the strings that come next.
    pub(super) fn string_bytes(&mut self) -> Result<Vec<u8>> {
        if !self.is(Kind::String) {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.is(Kind::String) {
            let token = self.next();
            let piece = literal::unescape(&self.check.symbols[token.symbol]);
            bytes.extend(piece.map_err(|message| self.check.error(token.loc, message))?);
        }
        Ok(bytes)
    }

    fn primary(&mut self) -> Result<ExprId> {
        let token = self.peek();
        match token.kind {
            Kind::Name if let Some(keyword) = self.keyword() => self.keyword_expression(keyword),
            Kind::Name => {
                self.next();
                self.name_or_call(token.symbol, token.loc)
            }
            Kind::Number | Kind::Character => {
                self.next();
                if token.kind == Kind::Number {
                    self.check.number(token)
                } else {
                    self.check.character(token)
                }
            }
            Kind::String => self.string_bytes().map(|bytes| self.check.string(bytes, token.loc)),
            Kind::LeftParen => self.group(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn name_or_call(&mut self, name: Symbol, loc: Loc) -> Result<ExprId> {
        if !self.is(Kind::LeftParen) {
            return self.check.name(name, loc);
        }
        let mut args = self.parenthesized(Self::arguments)?;
        self.check.call(name, &mut args, loc)
    }

    /// What starts with `(` and is no cast.
    fn group(&mut self) -> Result<ExprId> {
        let (loc, first) = (self.loc(), self.ahead(1));
        // `(name)(arguments)` keeps a macro of that name from expanding.
        if self.is_identifier(first)
            && self.ahead(2).kind == Kind::RightParen
            && self.ahead(3).kind == Kind::LeftParen
        {
            self.at += 3;
            return self.name_or_call(first.symbol, first.loc);
        }
        let expr = self.parenthesized(|this| {
            if !this.is(Kind::LeftBrace) {
                return this.expression();
            }
            this.check.begin_statement_expression(loc)?;
            let statements = this.scoped(Self::block_items);
            Ok(this.check.end_statement_expression(statements, loc))
        })?;
        self.check.program.exprs[expr].parenthesized = true;
        Ok(expr)
    }

    fn keyword_expression(&mut self, keyword: Keyword) -> Result<ExprId> {
        let read: fn(&mut Self, Loc) -> Result<ExprId> = match keyword {
            Keyword::True | Keyword::False => {
                let loc = self.next().loc;
                return Ok(self.check.constant(
                    Scalar::Bool,
                    (keyword == Keyword::True).into(),
                    loc,
                ));
            }
            Keyword::FunctionName => {
                let loc = self.next().loc;
                return Ok(self.check.string(self.check.function_name(), loc));
            }
            Keyword::AsType => Self::as_type,
            Keyword::Offsetof => Self::offset_of,
            Keyword::TypesCompatible => Self::types_compatible,
            Keyword::Generic => Self::generic_selection,
            _ => return Err(self.expected("an expression")),
        };
        let loc = self.next().loc;
        self.parenthesized(|this| read(this, loc))
    }

    fn as_type(&mut self, loc: Loc) -> Result<ExprId> {
        let operand = self.assignment()?;
        let ty = self.expect(Kind::Comma).and_then(|()| self.type_name())?;
        self.check.reinterpret(operand, ty, loc)
    }

    fn offset_of(&mut self, loc: Loc) -> Result<ExprId> {
        let ty = self.type_name()?;
        self.expect(Kind::Comma)?;
        let pointer = self.check.program.types.pointer_to(ty.in_space(Space::Private));
        let null = self.check.constant(pointer, 0, loc);
        let member = self.member(null, true).and_then(|member| self.postfix(member))?;
        let address = self.check.address_of(member, loc)?;
        self.check.cast(address, Scalar::ULong.into(), loc)
    }

    fn types_compatible(&mut self, loc: Loc) -> Result<ExprId> {
        let first = self.type_name()?;
        let second = self.expect(Kind::Comma).and_then(|()| self.type_name())?;
        let answer = self.check.program.types.compatible(first, second);
        Ok(self.check.constant(Scalar::Int, answer.into(), loc))
    }

    fn generic_selection(&mut self, loc: Loc) -> Result<ExprId> {
        let control = self.assignment()?;
        let ty = self.check.value(control).map(|value| self.check.ty(value))?;
        let (mut chosen, mut default) = (None, None);
        while self.eat(Kind::Comma) {
            let label =
                if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            let expr = self.expect(Kind::Colon).and_then(|()| self.assignment())?;
            match label {
                None => default = Some(expr),
                Some(label) if self.check.program.types.compatible(label, ty) => {
                    chosen = Some(expr)
                }
                Some(_) => {}
            }
        }
        let missing =
            || self.check.error(loc, format!("'_Generic' has no case for {}", self.check.show(ty)));
        chosen.or(default).ok_or_else(missing)
    }
}
