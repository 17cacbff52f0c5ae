//! Finds the name and the types at the start of a preprocessed definition.

use gantry_cpp::{Kind, Symbols, Token};

use crate::Result;
use crate::generic::{bracketed, items};

pub struct Heading {
    pub name: String,
    /// For a function, the result's and the parameters', between tabs.
    pub types: Option<String>,
}

impl Heading {
    pub fn read(mut tokens: &[Token], symbols: &Symbols) -> Result<Self> {
        let mut words = Vec::new();
        while let [first, rest @ ..] = tokens
            && !matches!(first.kind, Kind::LeftParen | Kind::LeftBracket | Kind::Equal)
        {
            tokens = rest;
            match first.spelling(symbols) {
                b"__attribute__" => tokens = bracketed(rest)?.1,
                b"static" | b"inline" => {}
                _ => words.push(*first),
            }
        }
        let name = symbols.text(words.pop().ok_or("the definition has no name")?.symbol).into();
        if tokens.first().is_none_or(|token| token.kind != Kind::LeftParen) {
            return Ok(Self { name, types: None });
        }
        let mut types = vec![join(&words, symbols)];
        for param in items(bracketed(tokens)?.0).into_iter().filter(|param| param.len() > 1) {
            let array = param.iter().position(|token| token.kind == Kind::LeftBracket);
            let ty = join(&param[..array.unwrap_or(param.len()) - 1], symbols);
            types.push(if array.is_some() { ty + " *" } else { ty });
        }
        Ok(Self { name, types: Some(types.join("\t")) })
    }
}

fn join(tokens: &[Token], symbols: &Symbols) -> String {
    let words: Vec<_> = tokens.iter().map(|token| token.spelling(symbols)).collect();
    String::from_utf8_lossy(&words.join(&b' ')).into()
}
