//! Cuts text, whose lines are already spliced, into tokens.

use std::ops::Range;

use logos::Logos;

use crate::Kind;
use crate::source::BYTE_ORDER_MARK;

type Lexer<'a> = logos::Lexer<'a, Kind>;

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || matches!(byte, b'_' | b'$' | 0x80..=0xBF | 0xC3..=0xE1 | 0xE3..=0xED)
}

pub fn identifier(lexer: &mut Lexer<'_>) {
    lexer.bump(lexer.remainder().iter().take_while(|&&byte| continues_name(byte)).count());
}

pub fn number(lexer: &mut Lexer<'_>) {
    let mut after_exponent = false;
    let digits = lexer.remainder().iter().take_while(|&&byte| {
        let signed = after_exponent && matches!(byte, b'+' | b'-');
        after_exponent = matches!(byte, b'e' | b'E' | b'p' | b'P');
        signed || byte == b'.' || continues_name(byte)
    });
    lexer.bump(digits.count());
}

/// Fails, having taken the rest of the line, if the quote is not closed.
pub fn quoted(lexer: &mut Lexer<'_>) -> bool {
    let (quote, rest) = (lexer.slice()[lexer.slice().len() - 1], lexer.remainder());
    let mut length = 0;
    while let Some(&byte) = rest.get(length).filter(|&&byte| byte != b'\n') {
        let escapes = byte == b'\\' && rest.get(length + 1).is_some_and(|&next| next != b'\n');
        length += 1 + usize::from(escapes);
        if byte == quote {
            lexer.bump(length);
            return true;
        }
    }
    lexer.bump(length);
    false
}

/// The token that starts `text`, with its length.
pub fn first_token(text: &[u8]) -> Option<(Kind, usize)> {
    let mut lexer = Kind::lexer(text);
    let kind = lexer.next()?.unwrap_or(Kind::Stray);
    let mut length = lexer.span().end;
    if kind == Kind::Stray && !text[0].is_ascii() {
        length += lexer.remainder().iter().take_while(|&&byte| byte & 0xC0 == 0x80).count();
    }
    Some((kind, length))
}

/// The length of the token that starts `text`.
pub fn token_bytes(text: &[u8]) -> usize {
    first_token(text).map_or(0, |(_, length)| length)
}

pub enum Piece {
    Token(Kind, Range<usize>),
    Newline,
    /// A comment that starts here and never ends.
    OpenComment(usize),
    End,
}

/// The next piece at or after `at`, which moves past it.
pub fn next_piece(text: &[u8], at: &mut usize) -> Piece {
    loop {
        let (start, rest) = (*at, &text[*at..]);
        *at += match rest {
            [] => return Piece::End,
            [b'\n', ..] => {
                *at += 1;
                return Piece::Newline;
            }
            [b' ' | b'\t' | b'\r' | b'\x0B' | b'\x0C' | b'\0', ..] => 1,
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', body @ ..] => {
                let mut slashes = memchr::memchr_iter(b'/', body);
                match slashes.find(|&slash| body[..slash].ends_with(b"*")) {
                    Some(slash) => slash + 3,
                    None => {
                        *at = text.len();
                        return Piece::OpenComment(start);
                    }
                }
            }
            // Hosts join several files into one source, so a mark may stand anywhere.
            [0xEF, ..] if rest.starts_with(BYTE_ORDER_MARK) => BYTE_ORDER_MARK.len(),
            [0xC2, ..] if rest.starts_with(NO_BREAK_SPACE) => NO_BREAK_SPACE.len(),
            _ => {
                let Some((kind, length)) = first_token(rest) else { return Piece::End };
                *at += length;
                return Piece::Token(kind, start..*at);
            }
        };
    }
}
