//! The expressions of `#if` and `#elif`.

use super::Preprocessor;
use super::directive::Failure;
use crate::literal::{self, FloatSuffix, Number};
use crate::{Kind, Loc, Symbol, Symbols, Token, limits};

impl Preprocessor {
    /// Whether `#if` would take these tokens to be true.
    pub(super) fn condition(&mut self, directive: Loc, line: &[Token]) -> Result<bool, Failure> {
        let outer = std::mem::replace(&mut self.in_condition, true);
        let mut tokens = self.expand_all(line);
        self.in_condition = outer;
        let end = tokens.last().map_or(directive, |last| last.loc);
        tokens.push(Token::new(Kind::End, Symbol::EMPTY, end));
        let mut evaluator = Evaluator { tokens: &tokens, symbols: &self.symbols, depth: 0 };
        let value = evaluator.expression(true)?;
        evaluator.expect(Kind::End, "an operator")?;
        Ok(value.bits != 0)
    }

    /// Reads the operand of `defined`, and gives the answer.
    pub(super) fn defined_operator(&mut self, loc: Loc) -> Token {
        let mut name = self.next_unexpanded();
        let mut last = name;
        let mut valid = true;
        if name.kind == Kind::LeftParen {
            name = self.next_unexpanded();
            last = if name.kind == Kind::Name { self.next_unexpanded() } else { name };
            valid = last.kind == Kind::RightParen;
        }
        if !valid || name.kind != Kind::Name {
            self.diagnostics.error(loc, "'defined' takes a macro name, alone or in parentheses");
            self.pending.push(last);
        }
        let answer = if self.is_defined(name.symbol) { b"1" } else { b"0" };
        self.make(Kind::Number, answer, loc)
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

/// In each method, `live` is false within an operand that is not evaluated.
struct Evaluator<'a> {
    /// Ends with `End`.
    tokens: &'a [Token],
    symbols: &'a Symbols,
    depth: u32,
}

impl Evaluator<'_> {
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.tokens[0].kind == kind;
        if found && kind != Kind::End {
            self.tokens = &self.tokens[1..];
        }
        found
    }

    fn expected(&self, what: &str) -> Failure {
        (self.tokens[0].loc, format!("expected {what} in the preprocessor expression"))
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<(), Failure> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn nested(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<Value, Failure>,
    ) -> Result<Value, Failure> {
        if self.depth == limits::NESTING {
            let message = format!("the expression is nested more than {} deep", limits::NESTING);
            return Err((self.tokens[0].loc, message));
        }
        self.depth += 1;
        let value = limits::with_stack(self.depth, || step(self));
        self.depth -= 1;
        value
    }

    fn expression(&mut self, live: bool) -> Result<Value, Failure> {
        let mut value = self.conditional(live)?;
        while self.eat(Kind::Comma) {
            value = self.conditional(live)?;
        }
        Ok(value)
    }

    fn conditional(&mut self, live: bool) -> Result<Value, Failure> {
        let condition = self.binary(1, live)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let yes = self.nested(|this| this.expression(live && holds))?;
        self.expect(Kind::Colon, "':'")?;
        let no = self.nested(|this| this.conditional(live && !holds))?;
        Ok(Value {
            bits: if holds { yes.bits } else { no.bits },
            unsigned: yes.unsigned || no.unsigned,
        })
    }

    fn binary(&mut self, lowest: u8, live: bool) -> Result<Value, Failure> {
        let mut left = self.unary(live)?;
        while let Token { kind, loc, .. } = self.tokens[0]
            && kind.precedence() >= lowest
        {
            self.eat(kind);
            let decided = match kind {
                Kind::AmpAmp => left.bits == 0,
                Kind::PipePipe => left.bits != 0,
                _ => false,
            };
            let right = self.binary(kind.precedence() + 1, live && !decided)?;
            if live && right.bits == 0 && matches!(kind, Kind::Slash | Kind::Percent) {
                return Err((loc, "division by zero in the preprocessor expression".into()));
            }
            left = apply(kind, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Value, Failure> {
        let Token { kind, symbol, loc, .. } = self.tokens[0];
        let text = &self.symbols[symbol];
        let value = match kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                self.eat(kind);
                let value = self.nested(|this| this.unary(live))?;
                return Ok(match kind {
                    Kind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Kind::Tilde => Value { bits: !value.bits, ..value },
                    Kind::Bang => (value.bits == 0).into(),
                    _ => value,
                });
            }
            Kind::LeftParen => {
                self.eat(kind);
                let value = self.nested(|this| this.expression(live))?;
                return self.expect(Kind::RightParen, "')'").map(|()| value);
            }
            Kind::Name => Ok((text == b"true").into()),
            Kind::Character => literal::character(text)
                .map(|value| Value { bits: i64::from(value) as u64, unsigned: false }),
            Kind::Number => match literal::number(text, FloatSuffix::Double) {
                Ok(Number::Integer(it)) => {
                    Ok(Value { bits: it.value, unsigned: it.unsigned || it.value >> 63 != 0 })
                }
                Ok(Number::Float(..)) => {
                    Err("floating constant in a preprocessor expression".into())
                }
                Err(message) => Err(message),
            },
            _ => return Err(self.expected("a value")),
        };
        self.eat(kind);
        value.map_err(|message| (loc, message))
    }
}

fn apply(operator: Kind, left: Value, right: Value) -> Value {
    let is_shift = matches!(operator, Kind::ShiftLeft | Kind::ShiftRight);
    let unsigned = left.unsigned || (right.unsigned && !is_shift);
    let widen = |bits: u64| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let (x, y) = (widen(left.bits), widen(right.bits));
    let exact = match operator {
        Kind::Star => x.wrapping_mul(y),
        Kind::Slash => x.checked_div(y).unwrap_or(0),
        Kind::Percent => x.checked_rem(y).unwrap_or(0),
        Kind::Plus => x + y,
        Kind::Minus => x - y,
        Kind::ShiftLeft => x << right.bits.min(64),
        Kind::ShiftRight => x >> right.bits.min(64),
        Kind::Amp => x & y,
        Kind::Caret => x ^ y,
        Kind::Pipe => x | y,
        Kind::Less => return (x < y).into(),
        Kind::Greater => return (x > y).into(),
        Kind::LessEqual => return (x <= y).into(),
        Kind::GreaterEqual => return (x >= y).into(),
        Kind::EqualEqual => return (x == y).into(),
        Kind::BangEqual => return (x != y).into(),
        Kind::AmpAmp => return (x != 0 && y != 0).into(),
        _ => return (x != 0 || y != 0).into(),
    };
    Value { bits: exact as u64, unsigned }
}
