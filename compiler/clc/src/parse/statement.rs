//! Statements.

use gantry_cpp::Kind;
use gantry_ir::Unroll;

use super::{Keyword, Parser};
use crate::check::{Attributes, Result};
use crate::tree::{ExprId, Loop, Stmt, StmtId};
use crate::types::Scalar;

impl Parser<'_> {
    /// Reads from `{` to `}`, in the current scope.
    pub(super) fn block_items(&mut self) -> Vec<StmtId> {
        let (open, mut items) = (self.next().loc, Vec::new());
        while !self.eat(Kind::RightBrace) {
            if self.is(Kind::End) {
                self.expected("'}'");
                self.check.diagnostics.note(open, "to match this '{'");
                self.check.diagnostics.stop();
                break;
            }
            self.block_item(&mut items);
        }
        items
    }

    /// A statement or a declaration, with the labels, pragmas and attributes before it.
    fn block_item(&mut self, out: &mut Vec<StmtId>) {
        let mut start = self.at;
        let outcome = self.nested(|this| {
            while this.prefix(out)? {
                start = this.at;
            }
            let unroll = this.unroll.take().unwrap_or_default();
            match this.peek().kind {
                Kind::RightBrace => Ok(()),
                _ if this.starts_declaration() => this.declaration(out),
                _ => this.unlabeled(unroll).map(|statement| out.push(statement)),
            }
        });
        if outcome.is_err() {
            self.skip_statement(start);
        }
    }

    /// Reads a label, a pragma or a statement's attribute, if one comes next.
    fn prefix(&mut self, out: &mut Vec<StmtId>) -> Result<bool> {
        let token = self.peek();
        let label = match self.keyword() {
            None if token.kind == Kind::Pragma => {
                self.pragmas();
                return Ok(true);
            }
            Some(Keyword::Attribute) if !self.attributes_start_declaration() => {
                let mut attributes = Attributes::default();
                self.attributes(&mut attributes)?;
                self.unroll = attributes.unroll.or(self.unroll);
                return Ok(true);
            }
            Some(Keyword::Case) => {
                self.next();
                let low = self.required_integer("a case")?;
                let high =
                    if self.eat(Kind::Ellipsis) { self.required_integer("a case")? } else { low };
                self.check.case(Some([low, high]), token.loc)
            }
            Some(Keyword::Default) => {
                self.next();
                self.check.case(None, token.loc)
            }
            None if token.kind == Kind::Name && self.ahead(1).kind == Kind::Colon => {
                self.next();
                self.check.label(token.symbol, token.loc)
            }
            _ => return Ok(false),
        };
        out.extend(label);
        self.expect(Kind::Colon).map(|()| true)
    }

    fn attributes_start_declaration(&mut self) -> bool {
        let start = self.at;
        while self.eat_keyword(Keyword::Attribute) && self.eat(Kind::LeftParen) {
            self.skip_until(self.at, &[]);
            self.next();
        }
        let answer = self.starts_declaration();
        self.at = start;
        answer
    }

    /// The body of a loop, a switch or a branch.
    fn statement(&mut self) -> StmtId {
        if self.is(Kind::RightBrace) || self.is(Kind::End) {
            self.expected("a statement");
        }
        let mut items = Vec::new();
        self.scoped(|this| this.block_item(&mut items));
        if let [only] = items[..] { only } else { self.check.statement(Stmt::Block(items)) }
    }

    fn unlabeled(&mut self, unroll: Unroll) -> Result<StmtId> {
        let loc = self.loc();
        let statement = match self.keyword() {
            None if self.is(Kind::LeftBrace) => {
                let items = self.scoped(Self::block_items);
                return Ok(self.check.statement(Stmt::Block(items)));
            }
            None if self.is(Kind::Semicolon) => self.check.statement(Stmt::Block(Vec::new())),
            Some(Keyword::If) => return self.if_chain(),
            Some(Keyword::Switch) => return self.switch(),
            Some(Keyword::For) => return self.scoped(|this| this.for_loop(unroll)),
            Some(Keyword::While) => {
                let condition = Some(self.header(Self::condition)?);
                let body = self.loop_body();
                let tests_first = true;
                return Ok(self.check.statement(Stmt::Loop(Loop {
                    condition,
                    step: None,
                    body,
                    tests_first,
                    unroll,
                })));
            }
            Some(Keyword::Do) => self.do_loop(unroll)?,
            Some(keyword @ (Keyword::Break | Keyword::Continue)) => {
                self.next();
                self.check.leave(keyword == Keyword::Break, loc)?
            }
            Some(Keyword::Goto) => {
                self.next();
                let (loc, name) = (self.loc(), self.identifier()?);
                self.check.goto(name, loc)
            }
            Some(Keyword::Return) => {
                self.next();
                let value = self.unless(Kind::Semicolon, Self::expression)?;
                self.check.return_statement(value, loc)?
            }
            Some(Keyword::Asm) => return self.check.fail(loc, "inline assembly is not supported"),
            _ => self.expression().and_then(|expr| self.check.expression_statement(expr))?,
        };
        self.semicolon().map(|()| statement)
    }

    fn unless(
        &mut self,
        end: Kind,
        read: fn(&mut Self) -> Result<ExprId>,
    ) -> Result<Option<ExprId>> {
        if self.is(end) { Ok(None) } else { read(self).map(Some) }
    }

    fn condition(&mut self) -> Result<ExprId> {
        self.expression().and_then(|expr| self.check.condition(expr))
    }

    /// Reads a keyword and what is in parentheses after it. That may have an error, and still the
    /// body is checked.
    fn recovering<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.next();
        self.expect(Kind::LeftParen)?;
        let start = self.at;
        match inside(self).and_then(|value| self.expect(Kind::RightParen).map(|()| value)) {
            Ok(value) => Ok(Some(value)),
            Err(reported) => {
                self.skip_until(start, &[Kind::LeftBrace]);
                if self.eat(Kind::RightParen) || self.is(Kind::LeftBrace) {
                    return Ok(None);
                }
                self.at = start;
                Err(reported)
            }
        }
    }

    fn header(&mut self, inside: fn(&mut Self) -> Result<ExprId>) -> Result<ExprId> {
        let (loc, value) = (self.loc(), self.recovering(inside)?);
        Ok(value.unwrap_or_else(|| self.check.constant(Scalar::Long, 0, loc)))
    }

    fn if_chain(&mut self) -> Result<StmtId> {
        let mut arms = Vec::new();
        let otherwise = loop {
            arms.push((self.header(Self::condition)?, self.statement()));
            if !self.eat_keyword(Keyword::Else) {
                break None;
            }
            if self.keyword() != Some(Keyword::If) {
                break Some(self.statement());
            }
        };
        Ok(self.check.statement(Stmt::If(arms, otherwise)))
    }

    fn switch(&mut self) -> Result<StmtId> {
        let value =
            self.header(|this| this.expression().and_then(|expr| this.check.switch_value(expr)))?;
        self.check.begin_switch(value);
        let body = self.statement();
        Ok(self.check.end_switch(body))
    }

    fn loop_body(&mut self) -> StmtId {
        self.check.begin_loop();
        let body = self.statement();
        self.check.end_loop();
        body
    }

    fn do_loop(&mut self, unroll: Unroll) -> Result<StmtId> {
        self.next();
        let body = self.loop_body();
        if self.keyword() != Some(Keyword::While) {
            return Err(self.expected("'while'"));
        }
        let condition = Some(self.header(Self::condition)?);
        Ok(self.check.statement(Stmt::Loop(Loop {
            condition,
            step: None,
            body,
            tests_first: false,
            unroll,
        })))
    }

    fn for_loop(&mut self, unroll: Unroll) -> Result<StmtId> {
        let mut items = Vec::new();
        let clauses = self.recovering(|this| {
            if this.starts_declaration() {
                this.declaration(&mut items)?;
            } else {
                if let Some(first) = this.unless(Kind::Semicolon, Self::expression)? {
                    items.push(this.check.expression_statement(first)?);
                }
                this.expect(Kind::Semicolon)?;
            }
            let condition = this.unless(Kind::Semicolon, Self::condition)?;
            this.expect(Kind::Semicolon)?;
            let step = this.unless(Kind::RightParen, Self::expression)?;
            Ok((condition, step.map(|step| this.check.value(step)).transpose()?))
        })?;
        let ((condition, step), body) = (clauses.unwrap_or_default(), self.loop_body());
        items.push(self.check.statement(Stmt::Loop(Loop {
            condition,
            step,
            body,
            tests_first: true,
            unroll,
        })));
        Ok(self.check.statement(Stmt::Block(items)))
    }
}
