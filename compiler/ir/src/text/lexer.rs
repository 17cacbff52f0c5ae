//! Cuts the text form into lines of words, and reads the pieces that lines are made of.

use std::str::FromStr;

use cranelift_entity::EntityRef;
use logos::Logos;

use crate::{Scalar, Type};

/// The highest number that a value or block may have. Every lower one takes room in the function.
const MAX_NUMBER: usize = 1 << 22;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, ParseError>;

#[derive(Logos)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"[a-z_][a-z0-9_]*")]
    #[regex(r"[+-]?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?")]
    #[regex(r"0x[0-9a-f]+")]
    #[regex(r#""([^"\\]|\\.)*""#)]
    #[regex(r"[(){}\[\],:=@]|->")]
    Word,
}

/// The words of one line, and how many have been read.
#[derive(Clone)]
pub struct Line<'t> {
    number: usize,
    words: Vec<&'t str>,
    next: usize,
}

/// The lines that hold more than a comment.
pub fn lines(text: &str) -> Parsed<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    for (index, text) in text.lines().enumerate() {
        let mut line = Line { number: index + 1, words: Vec::new(), next: 0 };
        for (token, span) in Token::lexer(text).spanned() {
            token.map_err(|()| line.error(format!("stray character at byte {}", span.start)))?;
            line.words.push(&text[span]);
        }
        if !line.words.is_empty() {
            lines.push(line);
        }
    }
    Ok(lines)
}

impl<'t> Line<'t> {
    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.number, message: message.into() }
    }

    pub fn expected(&self, what: &str) -> ParseError {
        match self.peek() {
            "" => self.error(format!("expected {what} at the end of the line")),
            found => self.error(format!("expected {what}, found `{found}`")),
        }
    }

    /// The next word, which is empty at the end of the line.
    pub fn peek(&self) -> &'t str {
        self.words.get(self.next).copied().unwrap_or_default()
    }

    /// Takes the next word, if `read` makes something of it.
    pub fn eat_with<T>(&mut self, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let item = read(self.peek())?;
        self.next += 1;
        Some(item)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.eat_with(|next| (next == word).then_some(())).is_some()
    }

    pub fn eat_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.eat_with(|next| table.iter().find(|entry| entry.0 == next).map(|entry| entry.1))
    }

    pub fn eat_parsed<T: FromStr>(&mut self) -> Option<T> {
        self.eat_with(|next| next.parse().ok())
    }

    /// Takes a name such as `v7`.
    pub fn eat_entity<E: EntityRef>(&mut self, prefix: char) -> Option<E> {
        self.eat_with(|next| next.strip_prefix(prefix)?.parse().ok().filter(|&n| n <= MAX_NUMBER))
            .map(E::new)
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn end(&self) -> Parsed<()> {
        if self.peek().is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn parsed<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.eat_parsed().ok_or_else(|| self.expected(what))
    }

    /// Reads `word` and the number after it.
    pub fn field<T: FromStr>(&mut self, word: &str) -> Parsed<T> {
        self.expect(word)?;
        self.parsed("a number")
    }

    pub fn entity<E: EntityRef>(&mut self, prefix: char) -> Parsed<E> {
        self.eat_entity(prefix).ok_or_else(|| self.expected(&format!("a name like `{prefix}0`")))
    }

    pub fn string(&mut self) -> Parsed<&'t str> {
        self.eat_with(|next| next.strip_prefix('"')?.strip_suffix('"'))
            .ok_or_else(|| self.expected("a string"))
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        self.eat_with(|next| {
            let (scalar, lanes) = next.split_once('x').unwrap_or((next, "1"));
            let lanes = lanes.parse().ok().filter(|&lanes| lanes > 0)?;
            Some(Type { scalar: scalar.parse().ok().filter(|&s| s != Scalar::Void)?, lanes })
        })
        .ok_or_else(|| self.expected("a type"))
    }

    /// Reads the words up to `]`.
    pub fn bracketed(&mut self) -> Parsed<Vec<&'t str>> {
        self.expect("[")?;
        let read = |next: &'t str| (!matches!(next, "]" | "")).then_some(next);
        let words = std::iter::from_fn(|| self.eat_with(read)).collect();
        self.expect("]")?;
        Ok(words)
    }

    /// Reads `(item, ...)`, if it comes next.
    pub fn parenthesised(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if !self.eat("(") {
            return Ok(());
        }
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        self.expect(")")
    }
}
