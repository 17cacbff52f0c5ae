//! Tokens.

use logos::Logos;

use crate::lexer::{identifier, number, quoted};
use crate::{Loc, Symbol, Symbols};

macro_rules! kinds {
    ($($name:ident = $text:literal $(or $digraph:literal)?,)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(utf8 = false)]
        pub enum Kind {
            /// A name or a keyword.
            #[regex(br"[A-Za-z_$\xC3-\xE1\xE3-\xED]", identifier)]
            Name,
            #[regex(br"\.?[0-9]", number)]
            Number,
            #[regex(br"L?'", quoted)]
            Character,
            #[regex(br#"L?""#, quoted)]
            String,
            $(#[token($text)] $(#[token($digraph)])? $name,)*
            /// A byte that starts no token.
            Stray,
            /// Starts a pragma that the parser needs. Its words follow, up to a `PragmaEnd`.
            Pragma,
            PragmaEnd,
            End,
            /// In a macro's body, the parameter whose index the symbol holds.
            Parameter,
            /// The end of an expansion of the macro that the symbol names.
            MacroEnd,
        }

        impl Kind {
            /// The spelling of a punctuator, or else nothing.
            pub fn punctuator(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    _ => "",
                }
            }
        }
    };
}

kinds! {
    LeftParen = "(", RightParen = ")",
    LeftBracket = "[" or "<:", RightBracket = "]" or ":>",
    LeftBrace = "{" or "<%", RightBrace = "}" or "%>",
    Dot = ".", Arrow = "->", Ellipsis = "...",
    Comma = ",", Semicolon = ";", Colon = ":", Question = "?",
    Hash = "#" or "%:", HashHash = "##" or "%:%:",
    Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%",
    PlusPlus = "++", MinusMinus = "--",
    Amp = "&", Pipe = "|", Caret = "^", Tilde = "~", ShiftLeft = "<<", ShiftRight = ">>",
    Bang = "!", AmpAmp = "&&", PipePipe = "||",
    Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=",
    EqualEqual = "==", BangEqual = "!=",
    Equal = "=", PlusEqual = "+=", MinusEqual = "-=", StarEqual = "*=", SlashEqual = "/=",
    PercentEqual = "%=", AmpEqual = "&=", PipeEqual = "|=", CaretEqual = "^=",
    ShiftLeftEqual = "<<=", ShiftRightEqual = ">>=",
}

impl Kind {
    /// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Star | Self::Slash | Self::Percent => 10,
            Self::Plus | Self::Minus => 9,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::EqualEqual | Self::BangEqual => 6,
            Self::Amp => 5,
            Self::Caret => 4,
            Self::Pipe => 3,
            Self::AmpAmp => 2,
            Self::PipePipe => 1,
            _ => 0,
        }
    }

    /// 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
    pub fn nesting(self) -> i32 {
        match self {
            Self::LeftParen | Self::LeftBracket | Self::LeftBrace => 1,
            Self::RightParen | Self::RightBracket | Self::RightBrace => -1,
            _ => 0,
        }
    }

    pub(crate) fn has_symbol(self) -> bool {
        matches!(self, Self::Name | Self::Number | Self::Character | Self::String | Self::Stray)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Whether white space or a comment comes before it.
    pub spaced: bool,
    pub starts_line: bool,
    /// Whether this name is never to be expanded.
    pub(crate) inert: bool,
    pub symbol: Symbol,
    pub loc: Loc,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, loc: Loc) -> Self {
        Self { kind, spaced: false, starts_line: false, inert: false, symbol, loc }
    }

    pub fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a [u8] {
        if self.kind.has_symbol() {
            &symbols[self.symbol]
        } else {
            self.kind.punctuator().as_bytes()
        }
    }
}
