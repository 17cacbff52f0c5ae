//! Macro expansion.

use std::ops::Range;
use std::sync::Arc;

use super::predefined::Special;
use super::{MacroSlot, Preprocessor};
use crate::{Kind, Loc, Symbol, Token, lexer, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameters {
    pub count: usize,
    pub variadic: bool,
}

pub struct Macro {
    pub loc: Loc,
    parameters: Option<Parameters>,
    body: Vec<Token>,
    /// For a macro whose replacement is computed.
    special: Option<Special>,
}

impl Macro {
    pub fn new(loc: Loc, parameters: Option<Parameters>, mut body: Vec<Token>) -> Self {
        if let Some(first) = body.first_mut() {
            first.spaced = false;
        }
        Self { loc, parameters, body, special: None }
    }

    pub fn special(special: Special) -> Self {
        let parameters = special.is_operator().then_some(Parameters { count: 1, variadic: true });
        Self { special: Some(special), ..Self::new(Loc::default(), parameters, Vec::new()) }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let essence = |token: &Token| (token.kind, token.symbol, token.spaced);
        self.parameters == other.parameters
            && self.body.iter().map(essence).eq(other.body.iter().map(essence))
    }
}

/// The arguments of one call.
#[derive(Default)]
struct Arguments {
    /// The arguments as written, followed by the expansions made so far.
    tokens: Vec<Token>,
    list: Vec<Argument>,
}

struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Arguments {
    /// Makes an argument of the tokens after the last one.
    fn end_argument(&mut self) {
        let start = self.list.last().map_or(0, |last| last.written.end);
        self.list.push(Argument { written: start..self.tokens.len(), expanded: None });
    }

    fn written(&self, parameter: &Token) -> &[Token] {
        &self.tokens[self.list[parameter.symbol.index()].written.clone()]
    }
}

impl Preprocessor {
    pub(super) fn set_macro(&mut self, name: Symbol, definition: Option<Arc<Macro>>) {
        if self.macros.len() <= name.index() {
            self.macros.resize(name.index() + 1, MacroSlot::default());
        }
        self.macros[name.index()].definition = definition;
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.slot(name).is_some_and(|slot| slot.definition.is_some())
    }

    fn is_expandable(&self, token: &Token) -> bool {
        token.kind == Kind::Name && !token.inert && self.is_defined(token.symbol)
    }

    /// Counts towards [`limits::EXPANSION_WORK`].
    fn charge(&mut self, work: usize, loc: Loc) {
        self.work += work;
        if self.work > limits::EXPANSION_WORK {
            let limit = limits::EXPANSION_WORK;
            self.fatal(loc, format!("macro expansion exceeds its limit of {limit} steps"));
        }
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        let (mut spaced, mut starts_line) = (false, false);
        loop {
            let mut token = self.next_unexpanded();
            token.spaced |= spaced;
            token.starts_line |= starts_line;
            if self.in_condition && self.word(&token) == b"defined" {
                return self.defined_operator(token.loc);
            }
            if !self.is_expandable(&token) || !self.expand(token) {
                return token;
            }
            (spaced, starts_line) = (token.spaced, token.starts_line);
        }
    }

    /// Expands `tokens` on their own.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut expanded = Vec::with_capacity(tokens.len());
        self.pend_alone(tokens);
        self.expand_pending(&mut expanded);
        expanded
    }

    fn pend_alone(&mut self, tokens: &[Token]) {
        let loc = tokens.last().map_or(Loc::default(), |last| last.loc);
        self.pending.push(Token::new(Kind::End, Symbol::EMPTY, loc));
        self.pending.extend(tokens.iter().rev());
    }

    fn expand_pending(&mut self, expanded: &mut Vec<Token>) {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let loc = self.pending.last().map_or(Loc::default(), |next| next.loc);
            self.fatal(loc, format!("macro calls are nested more than {} deep", limits::NESTING));
        }
        limits::with_stack(self.depth, || {
            let tokens = std::iter::repeat_with(|| self.next_expanded());
            expanded.extend(tokens.take_while(|token| token.kind != Kind::End));
        });
        self.depth -= 1;
    }

    /// What calling a macro with these parameters, arguments and body would expand to.
    pub fn apply(&mut self, bindings: &[(Symbol, &[Token])], body: &[Token]) -> Vec<Token> {
        let mut arguments = Arguments::default();
        for (_, value) in bindings {
            arguments.tokens.extend_from_slice(value);
            arguments.end_argument();
        }
        let bind = |&token: &Token| match bindings.iter().position(|it| it.0 == token.symbol) {
            Some(index) => Token { kind: Kind::Parameter, symbol: Symbol::new(index), ..token },
            None => token,
        };
        let parameters = Parameters { count: bindings.len(), variadic: false };
        let definition =
            Macro::new(Loc::default(), Some(parameters), body.iter().map(bind).collect());
        let replacement = self.substitute(&definition, arguments, 0);
        self.work = 0;
        self.expand_all(&replacement)
    }

    /// Replaces a macro's name and arguments. Fails if it has parameters and no `(` follows.
    fn expand(&mut self, name: Token) -> bool {
        let Some(definition) = self.macros[name.symbol.index()].definition.clone() else {
            return false;
        };
        let mut arguments = Arguments::default();
        if let Some(parameters) = definition.parameters {
            let next = self.next_unexpanded();
            if next.kind != Kind::LeftParen {
                self.pending.push(next);
                return false;
            }
            if !self.read_arguments(name, &definition, parameters, &mut arguments) {
                return true;
            }
        }
        if let Some(special) = definition.special {
            let outcome = self.expand_special(special, name.loc, &arguments.tokens);
            self.report(outcome);
            return true;
        }
        let expansion = self.sources.add_expansion(name.symbol, name.loc);
        let replacement = self.substitute(&definition, arguments, expansion);
        self.pending.push(Token { kind: Kind::MacroEnd, ..name });
        self.pending.extend(replacement.iter().rev());
        self.macros[name.symbol.index()].active = true;
        true
    }

    fn read_arguments(
        &mut self,
        name: Token,
        definition: &Macro,
        Parameters { count, variadic }: Parameters,
        arguments: &mut Arguments,
    ) -> bool {
        let mut depth = 0usize;
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    let text = self.symbols.text(name.symbol);
                    self.diagnostics
                        .error(name.loc, format!("unterminated call of macro '{text}'"));
                    return false;
                }
                Kind::RightParen if depth == 0 => break,
                Kind::Comma if depth == 0 && !(variadic && arguments.list.len() + 1 == count) => {
                    arguments.end_argument();
                    continue;
                }
                Kind::LeftParen => depth += 1,
                Kind::RightParen => depth -= 1,
                _ => {}
            }
            arguments.tokens.push(Token { starts_line: false, ..token });
        }
        self.charge(arguments.tokens.len(), name.loc);
        if count > 0 || !arguments.tokens.is_empty() || !arguments.list.is_empty() {
            arguments.end_argument();
        }
        if variadic && arguments.list.len() + 1 == count {
            arguments.end_argument();
        }
        let given = arguments.list.len();
        if given != count {
            let (text, amount) =
                (self.symbols.text(name.symbol), if given < count { "few" } else { "many" });
            let message =
                format!("too {amount} arguments to macro '{text}': expected {count}, have {given}");
            self.diagnostics.error(name.loc, message);
            self.diagnostics.note(definition.loc, format!("'{text}' is defined here"));
        }
        given == count
    }

    /// The body with its parameters replaced, and `#` and `##` applied.
    fn substitute(
        &mut self,
        definition: &Macro,
        mut arguments: Arguments,
        expansion: u32,
    ) -> Vec<Token> {
        let body = &definition.body;
        let mut out = Vec::with_capacity(body.len() + arguments.tokens.len());
        // Where the chain of `##` operands that is being joined starts in `out`.
        let (mut chain_start, mut index) = (0, 0);
        while let Some(&written) = body.get(index).filter(|_| !self.diagnostics.is_stopped()) {
            let token = Token { loc: Loc { expansion, ..written.loc }, ..written };
            let pasted = index > 0 && body[index - 1].kind == Kind::HashHash;
            let start = out.len();
            index += 1;
            let next = body.get(index);
            match token.kind {
                Kind::HashHash => continue,
                Kind::Hash if next.is_some_and(|next| next.kind == Kind::Parameter) => {
                    out.push(self.stringify(arguments.written(&body[index]), token.loc));
                    index += 1;
                }
                Kind::Parameter if pasted || next.is_some_and(|it| it.kind == Kind::HashHash) => {
                    out.extend_from_slice(arguments.written(&token));
                }
                Kind::Parameter => {
                    let expanded = self.expanded(&mut arguments, token.symbol.index());
                    out.extend_from_slice(&arguments.tokens[expanded]);
                }
                _ => out.push(token),
            }
            self.charge(1.max(out.len() - start), token.loc);
            if let Some(first) = out.get_mut(start) {
                (first.spaced, first.starts_line) = (token.spaced, token.starts_line);
            }
            if !pasted {
                chain_start = start;
            } else if start > chain_start {
                let is_rest = |it: Parameters| it.variadic && token.symbol.index() + 1 == it.count;
                let is_rest =
                    token.kind == Kind::Parameter && definition.parameters.is_some_and(is_rest);
                if is_rest && out[start - 1].kind == Kind::Comma {
                    // GNU: `, ## __VA_ARGS__` drops the comma if there are no such arguments.
                    out.truncate(if out.len() == start { start - 1 } else { out.len() });
                } else if out.len() > start {
                    self.paste(&mut out, start, token.loc);
                }
            }
        }
        out
    }

    /// Where an argument's expansion is among the arguments' tokens.
    fn expanded(&mut self, arguments: &mut Arguments, index: usize) -> Range<usize> {
        let Arguments { tokens, list } = arguments;
        let Argument { written, expanded } = &mut list[index];
        let range = expanded.get_or_insert_with(|| {
            if !tokens[written.clone()].iter().any(|token| self.is_expandable(token)) {
                return written.clone();
            }
            let start = tokens.len();
            self.pend_alone(&tokens[written.clone()]);
            self.expand_pending(tokens);
            start..tokens.len()
        });
        range.clone()
    }

    fn stringify(&mut self, tokens: &[Token], loc: Loc) -> Token {
        let mut text = vec![b'"'];
        for token in tokens {
            if token.spaced && text.len() > 1 {
                text.push(b' ');
            }
            let is_quoted = matches!(token.kind, Kind::String | Kind::Character);
            for &byte in token.spelling(&self.symbols) {
                if is_quoted && matches!(byte, b'"' | b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
            if text.len() > limits::EXPANSION_WORK {
                break;
            }
        }
        text.push(b'"');
        self.charge(text.len(), loc);
        let valid = lexer::first_token(&text) == Some((Kind::String, text.len()));
        self.make(if valid { Kind::String } else { Kind::Stray }, &text, loc)
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, loc: Loc) {
        let left = tokens[right - 1];
        let text = [left.spelling(&self.symbols), tokens[right].spelling(&self.symbols)].concat();
        self.charge(text.len(), loc);
        match lexer::first_token(&text) {
            Some((kind, length)) if length == text.len() && kind != Kind::Stray => {
                let Token { spaced, starts_line, .. } = left;
                tokens[right - 1] = Token { spaced, starts_line, ..self.make(kind, &text, loc) };
                tokens.remove(right);
            }
            _ => {
                let text = String::from_utf8_lossy(&text);
                self.diagnostics
                    .error(loc, format!("pasting formed '{text}', which is not a token"));
            }
        }
    }
}
