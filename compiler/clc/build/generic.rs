//! `__for`, `__when` and `__elementwise`.

use gantry_cpp::{Kind, Preprocessor, Symbol, Symbols, Token};

use crate::Result;

/// A value for each name.
pub type Bindings = Vec<(Symbol, Vec<Token>)>;

/// A definition, and what stands before it.
pub struct Generic<'a> {
    /// What is between the parentheses of each `__for`.
    loops: Vec<&'a [Token]>,
    pub condition: Option<&'a [Token]>,
    pub is_elementwise: bool,
    pub body: &'a [Token],
}

/// What is in the brackets that start `tokens`, and what follows them.
pub fn bracketed(tokens: &[Token]) -> Result<(&[Token], &[Token])> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += token.kind.nesting();
        depth == 0
    });
    let close = close.filter(|&close| close > 0).ok_or("expected a list in parentheses")?;
    Ok((&tokens[1..close], &tokens[close + 1..]))
}

/// Splits at the commas that are outside brackets.
pub fn items(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let is_separator = |token: &Token| {
        depth += token.kind.nesting();
        depth == 0 && token.kind == Kind::Comma
    };
    tokens.split(is_separator).collect()
}

pub fn apply(preprocessor: &mut Preprocessor, bindings: &Bindings, body: &[Token]) -> Vec<Token> {
    let bindings: Vec<_> = bindings.iter().map(|(name, value)| (*name, &value[..])).collect();
    preprocessor.apply(&bindings, body)
}

impl<'a> Generic<'a> {
    pub fn read(tokens: &'a [Token], symbols: &Symbols) -> Result<Self> {
        let mut this =
            Self { loops: Vec::new(), condition: None, is_elementwise: false, body: tokens };
        while let [first, rest @ ..] = this.body {
            this.body = match first.spelling(symbols) {
                b"__elementwise" => {
                    this.is_elementwise = true;
                    rest
                }
                b"__for" => bracketed(rest).inspect(|(inside, _)| this.loops.push(inside))?.1,
                b"__when" => {
                    bracketed(rest).inspect(|(inside, _)| this.condition = Some(inside))?.1
                }
                _ => break,
            };
        }
        Ok(this)
    }

    /// Every combination of values. A list may use the names of the loops before it.
    pub fn instances(&self, preprocessor: &mut Preprocessor) -> Result<Vec<Bindings>> {
        let mut instances = vec![Bindings::new()];
        for &clause in &self.loops {
            let pattern = items(clause)[0];
            let is_tuple = pattern.len() > 1;
            let names: Vec<_> =
                pattern.iter().filter(|it| it.kind == Kind::Name).map(|it| it.symbol).collect();
            let list = clause.get(pattern.len() + 1..).ok_or("__for has no values")?;
            for outer in std::mem::take(&mut instances) {
                for value in items(&apply(preprocessor, &outer, list)) {
                    let parts = if is_tuple { items(bracketed(value)?.0) } else { vec![value] };
                    if parts.len() != names.len() {
                        return Err("a tuple of __for has the wrong number of values".into());
                    }
                    let inner = names.iter().zip(parts).map(|(&name, part)| (name, part.to_vec()));
                    instances.push(outer.iter().cloned().chain(inner).collect());
                }
            }
        }
        Ok(instances)
    }
}
