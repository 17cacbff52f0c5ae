//! The pragmas that the preprocessor passes on.

use gantry_cpp::Kind;
use gantry_ir::Unroll;

use super::Parser;
use crate::check::Result;

impl Parser<'_> {
    /// Reads any pragmas that come next.
    pub(super) fn pragmas(&mut self) {
        while self.eat(Kind::Pragma) {
            self.pragma().ok();
            while !matches!(self.next().kind, Kind::PragmaEnd | Kind::End) {}
        }
    }

    fn eat_word(&mut self, word: &str) -> bool {
        &self.check.symbols[self.peek().symbol] == word.as_bytes() && self.eat(Kind::Name)
    }

    fn pragma(&mut self) -> Result<()> {
        if self.eat_word("nounroll") {
            self.unroll = Some(Unroll::By(1));
        } else if self.eat_word("unroll") {
            self.unroll =
                Some(if self.is(Kind::PragmaEnd) { Unroll::Full } else { self.unroll_count()? });
        } else if self.eat_word("pack") {
            self.parenthesized(Self::pack)?;
        } else {
            // The two words before the switch of `FP_CONTRACT`.
            self.at += 2;
            self.check.contract = !self.eat_word("OFF") && !self.check.dialect.is_library;
        }
        Ok(())
    }

    /// A count that is not constant leaves the choice to the compiler.
    pub(super) fn unroll_count(&mut self) -> Result<Unroll> {
        let count = self.conditional()?;
        let count = self.check.value(count)?;
        match self.check.integer_value(count) {
            Some(..0) => {
                self.check.fail(self.check.loc(count), "an unroll count cannot be negative")
            }
            Some(count) => Ok(Unroll::By(count.clamp(1, u32::MAX.into()) as u32)),
            None => Ok(Unroll::Auto),
        }
    }

    fn pack(&mut self) -> Result<()> {
        if self.eat_word("push") {
            self.saved_packs.push(self.pack);
        } else if self.eat_word("pop") {
            self.pack = self.saved_packs.pop().flatten();
        } else {
            self.pack = None;
        }
        while self.eat(Kind::Comma) || self.eat(Kind::Name) {}
        if !self.is(Kind::RightParen) {
            self.pack = Some(self.alignment()?);
        }
        Ok(())
    }
}
