//! The terms of a workload's `//!` lines: arithmetic, names, `name = value` and `name(a, b)`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

/// Brackets and operators allowed in one line, which bounds the depth of every recursion here.
const MAX_OPERATORS: usize = 200;

/// Operators by rising precedence.
const LEVELS: [&[char]; 3] = [&['='], &['+', '-'], &['*', '/']];

#[derive(Clone, Debug)]
pub enum Term {
    Number(f64),
    Name(String),
    Call(String, Vec<Term>),
    Binary(char, Box<Term>, Box<Term>),
}

pub type Variables = HashMap<String, f64>;

impl Term {
    pub fn value(&self, variables: &Variables) -> Result<f64> {
        Ok(match self {
            Self::Number(number) => *number,
            Self::Name(name) => {
                *variables.get(name).with_context(|| format!("`{name}` is not defined"))?
            }
            Self::Call(name, _) => bail!("expected a number, not `{name}(...)`"),
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.value(variables)?, right.value(variables)?);
                match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    '/' => left / right,
                    _ => bail!("expected a number, not an assignment"),
                }
            }
        })
    }

    pub fn assignment(&self) -> Result<(&str, &Term)> {
        match self {
            Self::Binary('=', left, right) if let Self::Name(name) = &**left => Ok((name, right)),
            _ => bail!("expected `name = value`"),
        }
    }

    pub fn call(&self) -> Result<(&str, &[Term])> {
        match self {
            Self::Call(name, arguments) => Ok((name, arguments)),
            _ => bail!("expected `name(...)`"),
        }
    }

    /// The name of a call, and the values of its arguments.
    pub fn numeric_call(&self, variables: &Variables) -> Result<(&str, Vec<f64>)> {
        let (name, arguments) = self.call()?;
        Ok((name, arguments.iter().map(|term| term.value(variables)).collect::<Result<_>>()?))
    }
}

/// Parses terms that follow one another.
pub fn parse_terms(text: &str) -> Result<Vec<Term>> {
    let operators = text.matches(['(', '=', '+', '-', '*', '/']).count();
    ensure!(operators <= MAX_OPERATORS, "more than {MAX_OPERATORS} operators in one line");
    let mut parser = Parser { rest: text.trim() };
    let mut terms = Vec::new();
    while !parser.rest.is_empty() {
        terms.push(parser.binary(0)?);
    }
    Ok(terms)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn binary(&mut self, level: usize) -> Result<Term> {
        let Some(operators) = LEVELS.get(level) else { return self.primary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|&&operator| self.eat(operator)) {
            left = Term::Binary(operator, left.into(), self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn primary(&mut self) -> Result<Term> {
        if self.eat('-') {
            return Ok(Term::Binary('-', Term::Number(0.0).into(), self.primary()?.into()));
        }
        if self.eat('(') {
            let inner = self.binary(0)?;
            ensure!(self.eat(')'), "expected `)` before `{}`", self.rest);
            return Ok(inner);
        }
        let ends_word = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '.');
        let (word, rest) = self.rest.split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()));
        ensure!(!word.is_empty(), "expected a name or a number before `{rest}`");
        self.rest = rest.trim_start();
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return word.parse().map(Term::Number).with_context(|| format!("bad number `{word}`"));
        }
        if !self.eat('(') {
            return Ok(Term::Name(word.to_owned()));
        }
        let mut arguments = Vec::new();
        while !self.eat(')') {
            ensure!(arguments.is_empty() || self.eat(','), "expected `)` before `{}`", self.rest);
            arguments.push(self.binary(0)?);
        }
        Ok(Term::Call(word.to_owned(), arguments))
    }
}
