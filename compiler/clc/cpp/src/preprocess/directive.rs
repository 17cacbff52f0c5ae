//! Directives: conditionals, definitions, `#line` and `#error`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::expand::{Macro, Parameters};
use crate::{Kind, Loc, Symbol, Token, literal, spell};

/// An `#if` that has not ended.
pub struct Conditional {
    loc: Loc,
    /// Whether one of its groups has been chosen.
    taken: bool,
    seen_else: bool,
}

/// What was wrong with a directive, and where.
pub type Failure = (Loc, String);

impl Preprocessor {
    /// Runs the directive whose `#` has just been read.
    pub(super) fn directive(&mut self, hash: Loc) {
        let name = self.lex(false);
        let line = self.rest_of_line();
        let text = |this: &Self| String::from_utf8_lossy(&spell(&line, &this.symbols)).into_owned();
        let outcome = match self.word(&name) {
            b"" if name.kind == Kind::End => Ok(()),
            b"" if name.kind == Kind::Number => {
                self.line_marker(name.loc, &[&[name], &line[..]].concat())
            }
            b"line" => self.line_marker(name.loc, &line),
            b"pragma" => {
                self.pragma(hash, line);
                Ok(())
            }
            _ if self.config.is_none() => Err((hash, "directive in preprocessed text".into())),
            b"define" => self.define(name.loc, line),
            b"undef" => self.macro_name(name.loc, &line).map(|name| self.set_macro(name, None)),
            b"include" => self.include(name.loc, &line),
            b"if" | b"ifdef" | b"ifndef" => {
                let taken = self.test(name, &line);
                self.conditionals().push(Conditional { loc: name.loc, taken, seen_else: false });
                if !taken {
                    self.skip_group();
                }
                Ok(())
            }
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => {
                if !self.next_group(name, &line) {
                    self.skip_group();
                }
                Ok(())
            }
            b"error" => Err((name.loc, format!("#error {}", text(self)))),
            b"warning" => {
                self.diagnostics.warning(name.loc, format!("#warning {}", text(self)));
                Ok(())
            }
            b"ident" | b"sccs" => Ok(()),
            _ => Err((name.loc, "invalid preprocessing directive".into())),
        };
        self.report(outcome);
    }

    pub(super) fn report<T: Default>(&mut self, outcome: Result<T, Failure>) -> T {
        outcome.unwrap_or_else(|(loc, message)| {
            self.diagnostics.error(loc, message);
            T::default()
        })
    }

    fn conditionals(&mut self) -> &mut Vec<Conditional> {
        &mut self.files.last_mut().expect("a directive is in a file").conditionals
    }

    pub(super) fn close_conditionals(&mut self) {
        for open in self.files.last_mut().into_iter().flat_map(|file| file.conditionals.drain(..)) {
            self.diagnostics.error(open.loc, "unterminated conditional directive");
        }
    }

    fn test(&mut self, directive: Token, line: &[Token]) -> bool {
        let outcome = if self.word(&directive).ends_with(b"def") {
            let wanted = !self.word(&directive).ends_with(b"ndef");
            self.macro_name(directive.loc, line).map(|name| self.is_defined(name) == wanted)
        } else {
            self.condition(directive.loc, line)
        };
        self.report(outcome)
    }

    /// Handles a directive that ends a group, and says whether the text after it is live.
    fn next_group(&mut self, directive: Token, line: &[Token]) -> bool {
        let name = self.symbols.text(directive.symbol).into_owned();
        let Some(mut open) = self.conditionals().pop() else {
            self.diagnostics.error(directive.loc, format!("#{name} without #if"));
            return true;
        };
        if name == "endif" {
            return true;
        }
        if open.seen_else {
            self.diagnostics.error(directive.loc, format!("#{name} after #else"));
        }
        open.seen_else = name == "else";
        let live = !open.taken && (open.seen_else || self.test(directive, line));
        open.taken |= live;
        self.conditionals().push(open);
        live
    }

    fn skip_group(&mut self) {
        let mut depth = 0usize;
        while self.files.last_mut().is_some_and(|file| file.skip_to_directive()) {
            let name = self.lex(false);
            match self.word(&name) {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                    let line = self.rest_of_line();
                    if self.next_group(name, &line) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }

    fn macro_name(&self, directive: Loc, line: &[Token]) -> Result<Symbol, Failure> {
        match line.first() {
            None => Err((directive, "macro name missing".into())),
            Some(name) if self.word(name) == b"defined" => {
                Err((name.loc, "'defined' cannot be used as a macro name".into()))
            }
            Some(name) if name.kind == Kind::Name => Ok(name.symbol),
            Some(other) => Err((other.loc, "macro name must be an identifier".into())),
        }
    }

    fn define(&mut self, directive: Loc, mut line: Vec<Token>) -> Result<(), Failure> {
        let (name, loc) = (self.macro_name(directive, &line)?, line[0].loc);
        let (mut parameters, mut body_start) = (None, 1);
        if line.get(1).is_some_and(|open| open.kind == Kind::LeftParen && !open.spaced) {
            let close = line.iter().position(|token| token.kind == Kind::RightParen);
            let close = close.ok_or((loc, "missing ')' in macro parameter list".into()))?;
            let (names, variadic) = self.parameters(&line[2..close], line[close].loc)?;
            for token in line[close..].iter_mut().filter(|token| token.kind == Kind::Name) {
                if let Some(&index) = names.get(&token.symbol) {
                    (token.kind, token.symbol) = (Kind::Parameter, Symbol::new(index));
                }
            }
            (parameters, body_start) =
                (Some(Parameters { count: names.len(), variadic }), close + 1);
        }
        line.drain(..body_start);
        check_operators(&line, parameters.is_some())?;
        let definition = Macro::new(loc, parameters, line);
        if let Some(old) = self.slot(name).and_then(|slot| slot.definition.clone())
            && old.loc.offset >= self.first_user_offset
            && !old.is_same_as(&definition)
        {
            self.diagnostics.warning(loc, format!("'{}' macro redefined", self.symbols.text(name)));
            self.diagnostics.note(old.loc, "previous definition is here");
        }
        self.set_macro(name, Some(Arc::new(definition)));
        Ok(())
    }

    /// The index of each parameter, and whether the last takes any number of arguments.
    fn parameters(
        &mut self,
        list: &[Token],
        close: Loc,
    ) -> Result<(FxHashMap<Symbol, usize>, bool), Failure> {
        let (mut names, mut variadic) = (FxHashMap::default(), false);
        for item in list.split(|token| token.kind == Kind::Comma).filter(|_| !list.is_empty()) {
            let loc = item.first().map_or(close, |token| token.loc);
            let was_variadic = variadic;
            variadic = item.last().is_some_and(|last| last.kind == Kind::Ellipsis);
            let name = match &item[..item.len() - usize::from(variadic)] {
                [] if variadic && !was_variadic => self.symbols.intern(b"__VA_ARGS__"),
                [name] if name.kind == Kind::Name && !was_variadic => name.symbol,
                _ => return Err((loc, "invalid token in macro parameter list".into())),
            };
            if names.insert(name, names.len()).is_some() {
                let name = self.symbols.text(name);
                return Err((loc, format!("duplicate macro parameter name '{name}'")));
            }
        }
        Ok((names, variadic))
    }

    fn line_marker(&mut self, directive: Loc, line: &[Token]) -> Result<(), Failure> {
        let line = self.expand_all(line);
        let number = line.first().filter(|token| token.kind == Kind::Number);
        let number = number.and_then(|token| self.symbols.text(token.symbol).parse().ok());
        let number = number.ok_or((directive, "#line needs a decimal line number".into()))?;
        let name = match line.get(1) {
            None => None,
            Some(name) if name.kind == Kind::String => {
                let bytes = literal::unescape(&self.symbols[name.symbol]);
                Some(self.symbols.intern(&bytes.map_err(|message| (name.loc, message))?))
            }
            Some(other) => return Err((other.loc, "invalid file name for #line".into())),
        };
        let line_end = self.lex(false).loc;
        let at_file_end = self.files.last().is_some_and(|file| file.at == file.text.bytes.len());
        if !at_file_end {
            self.sources.renumber(line_end, number, name);
        }
        Ok(())
    }
}

fn check_operators(body: &[Token], has_parameters: bool) -> Result<(), Failure> {
    for (index, token) in body.iter().enumerate() {
        let next = body.get(index + 1).map(|next| next.kind);
        match token.kind {
            Kind::Hash if has_parameters && next != Some(Kind::Parameter) => {
                return Err((token.loc, "'#' is not followed by a macro parameter".into()));
            }
            Kind::HashHash if index == 0 || next.is_none() => {
                return Err((token.loc, "'##' cannot be at either end of a macro".into()));
            }
            _ => {}
        }
    }
    Ok(())
}
