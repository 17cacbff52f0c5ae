//! Turns tokens back into text.

use crate::{Kind, Sources, Symbols, Token, literal};

/// The tokens on one line, with a space where the source has any.
pub fn spell(tokens: &[Token], symbols: &Symbols) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling(symbols));
    }
    text
}

/// Text that gives the same tokens when it is read without expanding macros. With `sources`, line
/// markers keep each token's file and line.
pub fn print_lines(tokens: &[Token], symbols: &Symbols, sources: Option<&Sources>) -> Vec<u8> {
    /// A longer gap gets a marker in place of empty lines.
    const LONGEST_GAP: u32 = 8;
    let mut text = Vec::new();
    let (mut current, mut in_pragma) = (None, false);
    for token in tokens.iter().filter(|token| token.kind != Kind::End) {
        let position = sources.and_then(|sources| sources.position(sources.root(token.loc)));
        match position.filter(|_| !in_pragma) {
            Some(to) => match current.filter(|&(file, _)| file == to.file) {
                Some((_, line)) if to.line <= line && !token.starts_line => {}
                Some((_, line))
                    if to.line.checked_sub(line).is_some_and(|gap| gap <= LONGEST_GAP) =>
                {
                    text.resize(text.len() + (to.line - line) as usize, b'\n');
                    current = Some((to.file, to.line));
                }
                _ => {
                    text.extend(format!("\n#line {} ", to.line).bytes());
                    text.extend(literal::quote(&symbols[to.file]));
                    text.push(b'\n');
                    current = Some((to.file, to.line));
                }
            },
            None if token.starts_line && !in_pragma && !text.is_empty() => text.push(b'\n'),
            None => {}
        }
        match token.kind {
            Kind::Pragma => {
                text.extend_from_slice(b"\n#pragma");
                in_pragma = true;
            }
            Kind::PragmaEnd => {
                text.push(b'\n');
                (current, in_pragma) = (None, false);
            }
            _ => {
                text.push(b' ');
                text.extend_from_slice(token.spelling(symbols));
            }
        }
    }
    text
}
