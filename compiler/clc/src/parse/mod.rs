//! A recursive-descent parser that drives the checker as it reads.
//!
//! Chains of operators, of `else if` and of labels are read in loops. All else that nests counts
//! towards [`limits::NESTING`], which also bounds the recursion of lowering.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod keyword;
mod pragma;
mod specifier;
mod statement;

use gantry_cpp::{Kind, Loc, Symbol, Token, limits};
use gantry_ir::Unroll;

pub use self::keyword::Keyword;
use crate::check::{Binding, Checker, Reported, Result};

/// Reads and checks the declarations in `tokens`, which end with `End`.
pub fn parse(tokens: &[Token], check: Checker<'_>) {
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        check,
        unroll: None,
        pack: None,
        saved_packs: Vec::new(),
    };
    while !parser.is(Kind::End) {
        let start = parser.at;
        if parser.external_declaration().is_err() {
            parser.skip_statement(start);
            parser.at = parser.at.max(start + 1);
        }
    }
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: u32,
    check: Checker<'a>,
    /// The hint for the statement that comes next.
    unroll: Option<Unroll>,
    /// The alignment limit of `#pragma pack`.
    pack: Option<u32>,
    saved_packs: Vec<Option<u32>>,
}

impl Parser<'_> {
    /// Once the diagnostics say to stop, every token is the end.
    fn ahead(&self, distance: usize) -> Token {
        let last = self.tokens.len() - 1;
        self.tokens
            [if self.check.diagnostics.is_stopped() { last } else { last.min(self.at + distance) }]
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn loc(&self) -> Loc {
        self.peek().loc
    }

    fn next(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn is(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.is(kind);
        self.at += usize::from(found);
        found
    }

    fn keyword_of(&self, token: Token) -> Option<Keyword> {
        if token.kind == Kind::Name { self.check.scopes.keyword(token.symbol) } else { None }
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.peek())
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.at += usize::from(found);
        found
    }

    /// Whether the token is a name that is no keyword.
    fn is_identifier(&self, token: Token) -> bool {
        token.kind == Kind::Name && self.keyword_of(token).is_none()
    }

    fn eat_identifier(&mut self) -> Option<Symbol> {
        self.is_identifier(self.peek()).then(|| self.next().symbol)
    }

    fn identifier(&mut self) -> Result<Symbol> {
        self.eat_identifier().ok_or_else(|| self.expected("a name"))
    }

    fn starts_type(&self, token: Token) -> bool {
        let is_typedef =
            || matches!(self.check.scopes.binding(token.symbol), Some(Binding::Typedef(_)));
        token.kind == Kind::Name
            && self.keyword_of(token).map_or_else(is_typedef, Keyword::is_specifier)
    }

    fn expected(&mut self, what: &str) -> Reported {
        let token = self.peek();
        let spelling = token.spelling(self.check.symbols);
        let found = match token.kind {
            Kind::End => "the end of the source".into(),
            Kind::Pragma => "a pragma".into(),
            Kind::PragmaEnd => "the end of the pragma".into(),
            Kind::Stray if matches!(spelling[0], b'"' | b'\'') => {
                "a quote that is never closed".into()
            }
            _ => format!("'{:.40}'", String::from_utf8_lossy(spelling)),
        };
        self.check.error(token.loc, format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) {
            Ok(())
        } else {
            Err(self.expected(&format!("'{}'", kind.punctuator())))
        }
    }

    /// Reads on as if a `;` that is missing at the end of a line were there.
    fn semicolon(&mut self) -> Result<()> {
        if !self.is(Kind::Semicolon) && (self.peek().starts_line || self.is(Kind::RightBrace)) {
            self.check.error(self.tokens[self.at - 1].loc, "expected ';' after this");
            return Ok(());
        }
        self.expect(Kind::Semicolon)
    }

    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::LeftParen)?;
        let result = self.nested(inside)?;
        self.expect(Kind::RightParen)?;
        Ok(result)
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("the code is nested more than {} deep", limits::NESTING);
            self.check.diagnostics.fatal(self.loc(), message);
            return Err(Reported);
        }
        Ok(())
    }

    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| limits::with_stack(depth, || inside(self)));
        self.depth = depth;
        result
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let contract = self.check.contract;
        self.check.scopes.enter();
        let result = inside(self);
        self.check.scopes.leave();
        self.check.contract = contract;
        result
    }

    /// After an error in the statement or declaration that starts at `start`, moves past its end.
    fn skip_statement(&mut self, start: usize) {
        let (error, mut depth) = (std::mem::replace(&mut self.at, start), 0usize);
        while !(self.is(Kind::End) || (self.is(Kind::RightBrace) && depth == 0)) {
            let ends = match self.next().kind {
                Kind::LeftBrace => {
                    depth += 1;
                    false
                }
                Kind::RightBrace => {
                    depth -= 1;
                    self.peek().starts_line
                }
                kind => kind == Kind::Semicolon,
            };
            if ends && depth == 0 && self.at > error {
                return;
            }
        }
    }

    /// Moves from `start` to the first of `kinds`, or the first closing bracket, that is outside
    /// all brackets opened since. Only braces can hide a `;` or a `}`.
    fn skip_until(&mut self, start: usize, kinds: &[Kind]) {
        let (mut brackets, mut braces) = (0, 0);
        self.at = start;
        loop {
            let kind = self.peek().kind;
            let depth =
                if matches!(kind, Kind::Semicolon | Kind::RightBrace) { braces } else { brackets };
            if kind == Kind::End || (depth <= 0 && (kind.nesting() < 0 || kinds.contains(&kind))) {
                return;
            }
            brackets += kind.nesting();
            braces += i32::from(kind == Kind::LeftBrace) - i32::from(kind == Kind::RightBrace);
            self.next();
        }
    }
}
