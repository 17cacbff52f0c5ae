//! Pragmas. Those that the parser needs go into the token stream, and unknown ones are ignored.

use super::Preprocessor;
use crate::{Kind, Loc, Symbol, Token, literal, supports};

impl Preprocessor {
    pub(super) fn pragma(&mut self, loc: Loc, mut line: Vec<Token>) {
        let word = |index: usize| line.get(index).map_or(&b""[..], |token| self.word(token));
        // How many of the words are not subject to macro expansion.
        let fixed = match (word(0), word(1)) {
            (b"unroll" | b"nounroll" | b"pack", _) => 1,
            (b"OPENCL" | b"STDC", b"FP_CONTRACT") => line.len(),
            (b"OPENCL", b"EXTENSION") => {
                if word(4) == b"enable" && word(2) != b"all" {
                    self.check_extension(line[2]);
                }
                return;
            }
            (b"once", _) => return self.include_only_once(),
            (b"push_macro", _) => return self.save_or_restore_macro(&line, true),
            (b"pop_macro", _) => return self.save_or_restore_macro(&line, false),
            _ => return,
        };
        line[..fixed].iter_mut().for_each(|token| token.inert = true);
        self.pending.push(Token::new(Kind::PragmaEnd, Symbol::EMPTY, loc));
        self.pending.extend(line.iter().rev());
        self.pending.push(Token::new(Kind::Pragma, Symbol::EMPTY, loc));
    }

    fn check_extension(&mut self, name: Token) {
        let text = self.symbols.text(name.symbol);
        if !supports(&text) {
            self.diagnostics.warning(name.loc, format!("the device has no extension '{text}'"));
        }
    }

    fn save_or_restore_macro(&mut self, line: &[Token], save: bool) {
        let string = line.get(2).filter(|token| token.kind == Kind::String);
        let Some(Ok(name)) = string.map(|it| literal::unescape(&self.symbols[it.symbol])) else {
            return self.diagnostics.error(line[0].loc, "expected a macro's name in quotes");
        };
        let name = self.symbols.intern(&name);
        let current = self.slot(name).and_then(|slot| slot.definition.clone());
        let saved = self.pushed_macros.entry(name).or_default();
        if save {
            saved.push(current);
        } else if let Some(definition) = saved.pop() {
            self.set_macro(name, definition);
        }
    }
}
