//! The preprocessor's state, and its way through files.
//!
//! Tokens come from `pending` while it has any, and otherwise from the innermost file, whose
//! directives run as they are met. Expanding a macro pushes its replacement on `pending`, above a
//! marker that makes the macro available again.

mod condition;
mod directive;
mod expand;
mod include;
mod pragma;
mod predefined;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::directive::Conditional;
use self::expand::Macro;
use crate::lexer::{self, Piece};
use crate::source::Text;
use crate::{Config, Diagnostics, Kind, Loc, Sources, Symbol, Symbols, Token, limits};

struct OpenFile {
    text: Arc<Text>,
    base: u32,
    at: usize,
    at_line_start: bool,
    /// Where it was found, unless it is the program's own source.
    path: Option<PathBuf>,
    conditionals: Vec<Conditional>,
}

#[derive(Clone, Default)]
struct MacroSlot {
    definition: Option<Arc<Macro>>,
    /// Whether its replacement is being read.
    active: bool,
}

pub struct Preprocessor {
    pub symbols: Symbols,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// `None` for text that is already preprocessed.
    config: Option<Config>,
    files: Vec<OpenFile>,
    /// The next token is last.
    pending: Vec<Token>,
    /// By symbol.
    macros: Vec<MacroSlot>,
    pushed_macros: FxHashMap<Symbol, Vec<Option<Arc<Macro>>>>,
    loaded: FxHashMap<PathBuf, Arc<Text>>,
    included_once: FxHashSet<PathBuf>,
    /// Offsets below this are in text that the implementation supplies.
    first_user_offset: u32,
    counter: u32,
    work: usize,
    depth: u32,
    in_condition: bool,
}

impl Preprocessor {
    /// For text that is already preprocessed: it defines no macro and opens no file.
    pub fn verbatim(diagnostics: Diagnostics) -> Self {
        Self {
            symbols: Symbols::default(),
            sources: Sources::default(),
            diagnostics,
            config: None,
            files: Vec::new(),
            pending: Vec::new(),
            macros: Vec::new(),
            pushed_macros: FxHashMap::default(),
            loaded: FxHashMap::default(),
            included_once: FxHashSet::default(),
            first_user_offset: 0,
            counter: 0,
            work: 0,
            depth: 0,
            in_condition: false,
        }
    }

    /// Defines the predefined macros, reads `header`, and then applies the `-D` and `-U` options.
    /// Also gives the header's tokens.
    pub fn new(config: &Config, header: &[u8]) -> (Self, Vec<Token>) {
        let mut this = Self::verbatim(Diagnostics::new(config.warnings));
        this.config = Some(config.clone());
        let mut tokens = Vec::new();
        this.define_special_macros();
        this.run("<predefined>", predefined::definitions(config).as_bytes(), &mut tokens);
        this.run("<built-in>", header, &mut tokens);
        this.first_user_offset = this.sources.end() as u32;
        for option in &config.macros {
            this.run("<options>", &predefined::option_directive(option), &mut tokens);
        }
        (this, tokens)
    }

    /// Preprocesses a file, adding to `tokens`. Gives the `End` token, which it does not add.
    pub fn run(&mut self, name: &str, text: &[u8], tokens: &mut Vec<Token>) -> Token {
        self.open(name, text);
        loop {
            let token = self.next_expanded();
            if token.kind == Kind::End {
                return token;
            }
            if tokens.len() == limits::TOKENS {
                let limit = limits::TOKENS;
                self.fatal(token.loc, format!("the program has more than {limit} tokens"));
            }
            tokens.push(token);
        }
    }

    /// Starts a file, for [`Self::next_unexpanded`] to read.
    pub fn open(&mut self, name: &str, text: &[u8]) {
        self.files.clear();
        self.work = 0;
        if self.has_room_for(text.len() as u64, Loc::default()) {
            self.push_file(name.as_bytes(), Arc::new(Text::new(text)), None, None);
        }
    }

    fn has_room_for(&mut self, bytes: u64, loc: Loc) -> bool {
        let fits = self.sources.end() as u64 + bytes <= limits::SOURCE_BYTES as u64;
        if !fits {
            let limit = limits::SOURCE_BYTES >> 20;
            self.fatal(loc, format!("the source and its headers are larger than {limit} MiB"));
        }
        fits
    }

    fn push_file(
        &mut self,
        name: &[u8],
        text: Arc<Text>,
        path: Option<PathBuf>,
        from: Option<Loc>,
    ) {
        let base = self.sources.add_file(self.symbols.intern(name), text.clone(), from);
        let conditionals = Vec::new();
        self.files.push(OpenFile { text, base, at: 0, at_line_start: true, path, conditionals });
    }

    fn fatal(&mut self, loc: Loc, message: String) {
        self.diagnostics.fatal(loc, message);
    }

    /// The next token, after directives but before macro expansion.
    pub fn next_unexpanded(&mut self) -> Token {
        while !self.diagnostics.is_stopped() {
            if let Some(mut token) = self.pending.pop() {
                match token.kind {
                    Kind::MacroEnd => self.macros[token.symbol.index()].active = false,
                    Kind::Name => {
                        token.inert |= self.slot(token.symbol).is_some_and(|slot| slot.active);
                        return token;
                    }
                    _ => return token,
                }
                continue;
            }
            let token = self.lex(true);
            match token.kind {
                Kind::Hash if token.starts_line => self.directive(token.loc),
                Kind::End => {
                    self.close_conditionals();
                    if self.files.len() <= 1 {
                        return token;
                    }
                    self.files.pop();
                }
                _ => return token,
            }
        }
        Token::new(Kind::End, Symbol::EMPTY, Loc::default())
    }

    fn slot(&self, name: Symbol) -> Option<&MacroSlot> {
        self.macros.get(name.index())
    }

    /// The next token of the innermost file. Unless `past_newlines`, a line ends with `End`.
    fn lex(&mut self, past_newlines: bool) -> Token {
        let Some(file) = self.files.last_mut() else {
            return Token::new(Kind::End, Symbol::EMPTY, Loc::default());
        };
        let previous_end = file.at;
        let (kind, span) = loop {
            match lexer::next_piece(&file.text.bytes, &mut file.at) {
                Piece::Token(kind, span) => break (kind, span),
                Piece::Newline if past_newlines => file.at_line_start = true,
                Piece::Newline => {
                    file.at -= 1;
                    break (Kind::End, file.at..file.at);
                }
                Piece::OpenComment(start) => {
                    self.diagnostics.error(file.loc(start), "unterminated /* comment");
                }
                Piece::End => break (Kind::End, previous_end..previous_end),
            }
        };
        let spelling = &file.text.bytes[span.clone()];
        let symbol = if kind.has_symbol() { self.symbols.intern(spelling) } else { Symbol::EMPTY };
        let starts_line = std::mem::take(&mut file.at_line_start);
        let spaced = span.start != previous_end;
        Token { spaced, starts_line, ..Token::new(kind, symbol, file.loc(span.start)) }
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex(false)).take_while(|it| it.kind != Kind::End).collect()
    }

    /// The tokens of text that the preprocessor made, all placed at `loc`.
    fn lex_text(&mut self, text: &[u8], loc: Loc) -> Vec<Token> {
        let (mut tokens, mut at) = (Vec::new(), 0);
        loop {
            let previous_end = at;
            let Piece::Token(kind, span) = lexer::next_piece(text, &mut at) else { return tokens };
            let spaced = span.start != previous_end;
            tokens.push(Token { spaced, ..self.make(kind, &text[span], loc) });
        }
    }

    fn make(&mut self, kind: Kind, text: &[u8], loc: Loc) -> Token {
        let symbol = if kind.has_symbol() { self.symbols.intern(text) } else { Symbol::EMPTY };
        Token::new(kind, symbol, loc)
    }

    /// The spelling of a name, or nothing for another token.
    fn word(&self, token: &Token) -> &[u8] {
        if token.kind == Kind::Name { &self.symbols[token.symbol] } else { b"" }
    }
}

impl OpenFile {
    fn loc(&self, at: usize) -> Loc {
        Loc { offset: self.base + at as u32, expansion: 0 }
    }

    /// Moves to just after the next `#` that starts a line. Fails at the end of the file.
    fn skip_to_directive(&mut self) -> bool {
        loop {
            match lexer::next_piece(&self.text.bytes, &mut self.at) {
                Piece::Token(kind, _) => {
                    if std::mem::take(&mut self.at_line_start) && kind == Kind::Hash {
                        return true;
                    }
                }
                Piece::Newline => self.at_line_start = true,
                Piece::OpenComment(_) | Piece::End => return false,
            }
        }
    }
}
