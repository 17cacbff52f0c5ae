//! Declarations and function definitions.

use gantry_cpp::{Kind, Symbol};

use super::{Keyword, Parser};
use crate::check::{Binding, Declaration, Parameter, Reported, Result, Storage};
use crate::tree::{Stmt, StmtId};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        self.pragmas();
        if self.is(Kind::End) || self.eat(Kind::Semicolon) {
            return Ok(());
        }
        self.declaration(&mut Vec::new())
    }

    /// Two names in a row, or an unknown one before `* name`, are a declaration with a bad type.
    pub(super) fn starts_declaration(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        if !self.is_identifier(first) {
            return self.starts_type(first)
                || self.keyword() == Some(Keyword::StaticAssert)
                || (self.keyword() == Some(Keyword::Extension) && self.starts_type(second));
        }
        match self.check.scopes.binding(first.symbol) {
            Some(Binding::Typedef(_)) => true,
            None | Some(Binding::Poisoned) => {
                (second.kind == Kind::Name && !second.starts_line)
                    || (second.kind == Kind::Star && self.ahead(2).kind == Kind::Name)
            }
            Some(_) => false,
        }
    }

    /// Adds the statements that start the declared variables' lives to `out`.
    pub(super) fn declaration(&mut self, out: &mut Vec<StmtId>) -> Result<()> {
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        loop {
            if self.declares_printf() {
                self.skip_until(self.at, &[Kind::Semicolon]);
                return self.semicolon();
            }
            let start = self.at;
            let declaration =
                self.declarator(&specifiers).inspect_err(|_| self.poison_first_name(start))?;
            let name = declaration.name.ok_or_else(|| self.expected("a name"))?;
            if let (Some(params), true) = (&declaration.params, self.is(Kind::LeftBrace)) {
                return self.function_definition(name, &declaration, params);
            }
            let start = self.at;
            if self.declare(name, &declaration, out).is_err() {
                if self.check.scopes.own_binding(name).is_none() {
                    self.check.scopes.bind(name, Binding::Poisoned, declaration.loc);
                }
                self.skip_until(start, &[Kind::Comma, Kind::Semicolon]);
                if !self.is(Kind::Comma) && !self.is(Kind::Semicolon) {
                    return Err(Reported);
                }
            }
            if !self.eat(Kind::Comma) {
                return self.semicolon();
            }
        }
    }

    /// Old programs declare `printf` themselves, though no other function may be variadic.
    fn declares_printf(&self) -> bool {
        &self.check.symbols[self.peek().symbol] == b"printf"
            && self.ahead(1).kind == Kind::LeftParen
    }

    /// Silences the uses of what a declarator that had an error was to declare.
    fn poison_first_name(&mut self, start: usize) {
        if let Some(name) = self.tokens[start..self.at].iter().find(|&&it| self.is_identifier(it)) {
            self.check.scopes.bind(name.symbol, Binding::Poisoned, name.loc);
        }
    }

    fn declare(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        out: &mut Vec<StmtId>,
    ) -> Result<()> {
        if declaration.is_poisoned || declaration.params.iter().flatten().any(|it| it.is_poisoned) {
            return Err(Reported);
        }
        if declaration.attributes.storage == Storage::Typedef {
            return self.check.declare_typedef(name, declaration);
        }
        if let Some(params) = &declaration.params {
            return self.check.declare_function(name, declaration, params).map(drop);
        }
        let has_initializer = self.eat(Kind::Equal);
        let var = self.check.declare_variable(name, declaration, has_initializer)?;
        if has_initializer {
            let (ty, initializer) = self.initializer(self.check.program.variables[var].ty)?;
            out.extend(self.check.initialize(var, ty, initializer)?);
        } else if self.check.program.variables[var].global.is_none() {
            out.push(self.check.statement(Stmt::Declare(var, None)));
        }
        Ok(())
    }

    fn function_definition(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        params: &[Parameter],
    ) -> Result<()> {
        if !self.check.scopes.at_file_scope() {
            return self.check.fail(declaration.loc, "a function cannot be defined inside another");
        }
        let is_poisoned = declaration.is_poisoned || params.iter().any(|param| param.is_poisoned);
        let id = if is_poisoned {
            None
        } else {
            self.check.declare_function(name, declaration, params).ok()
        };
        if id.is_none() {
            self.check.scopes.bind(name, Binding::Poisoned, declaration.loc);
        }
        if declaration.is_poisoned {
            return Err(Reported);
        }
        self.scoped(|this| {
            this.check.begin_function(id, declaration, params);
            let statements = this.block_items();
            let block = this.check.statement(Stmt::Block(statements));
            this.check.end_function(block, this.tokens[this.at - 1].loc);
        });
        Ok(())
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let loc = self.next().loc;
        let (holds, text) = self.parenthesized(|this| {
            let holds = this.required_integer("the assertion")? != 0;
            Ok((holds, if this.eat(Kind::Comma) { this.string_bytes()? } else { Vec::new() }))
        })?;
        if !holds {
            self.check.error(
                loc,
                format!("static assertion failed: \"{}\"", String::from_utf8_lossy(&text)),
            );
        }
        self.semicolon()
    }
}
