//! `__attribute__((...))`. Unknown attributes are ignored.

use gantry_cpp::{Kind, spell};
use gantry_ir::{SUB_GROUP_SIZES, Unroll};

use super::{Keyword, Parser};
use crate::check::{Attributes, Result, VectorSize};

/// What `aligned` means without a number: the alignment of the widest type.
const WIDEST_ALIGNMENT: u32 = 128;
const GREATEST_ALIGNMENT: u64 = 1 << 16;

impl Parser<'_> {
    /// Reads any attributes that come next.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while self.eat_keyword(Keyword::Attribute) {
            self.expect(Kind::LeftParen)?;
            self.parenthesized(|this| {
                while this.is(Kind::Name) || this.is(Kind::Comma) {
                    if !this.eat(Kind::Comma) {
                        this.attribute(into)?;
                    }
                }
                Ok(())
            })?;
            self.expect(Kind::RightParen)?;
        }
        Ok(())
    }

    fn attribute(&mut self, into: &mut Attributes) -> Result<()> {
        let (start, symbols) = (self.at, self.check.symbols);
        let word = &symbols[self.next().symbol];
        let word = word.strip_prefix(b"__").and_then(|it| it.strip_suffix(b"__")).unwrap_or(word);
        let has_arguments = self.is(Kind::LeftParen);
        match word {
            b"packed" => into.packed = true,
            b"overloadable" => into.overloadable = true,
            b"weak" => into.weak = true,
            b"aligned" => {
                let bytes = if has_arguments {
                    self.parenthesized(Self::alignment)?
                } else {
                    WIDEST_ALIGNMENT
                };
                into.aligned = into.aligned.max(Some(bytes));
            }
            b"ext_vector_type" => {
                into.vector = Some(VectorSize::Lanes(self.parenthesized(Self::positive)?))
            }
            b"vector_size" => {
                into.vector = Some(VectorSize::Bytes(self.parenthesized(Self::positive)?))
            }
            b"opencl_unroll_hint" if has_arguments => {
                into.unroll = Some(self.parenthesized(Self::unroll_count)?)
            }
            b"opencl_unroll_hint" => into.unroll = Some(Unroll::Full),
            b"reqd_work_group_size" => {
                into.required_local_size = Some(self.parenthesized(Self::sizes)?)
            }
            b"intel_reqd_sub_group_size" => {
                into.required_sub_group_size = Some(self.parenthesized(Self::sub_group_size)?)
            }
            _ if has_arguments => {
                self.skip_until(self.at + 1, &[]);
                self.expect(Kind::RightParen)?;
            }
            _ => {}
        }
        if let b"reqd_work_group_size"
        | b"work_group_size_hint"
        | b"vec_type_hint"
        | b"intel_reqd_sub_group_size" = word
        {
            let text = spell(&self.tokens[start..self.at], symbols);
            // Programs compare the text with what clang-based drivers give, which is unspaced.
            into.kernel_texts.push(String::from_utf8_lossy(&text).replace(", ", ","));
        }
        Ok(())
    }

    fn positive(&mut self) -> Result<u64> {
        let expr = self.conditional()?;
        match self.check.required_integer(expr, "the argument")? {
            value @ 1..=0xFFFF_FFFF => Ok(value as u64),
            value => self
                .check
                .fail(self.check.loc(expr), format!("{value} is not a positive 32-bit number")),
        }
    }

    fn sizes(&mut self) -> Result<[usize; 3]> {
        let mut sizes = [self.positive()? as usize; 3];
        for size in &mut sizes[1..] {
            self.expect(Kind::Comma)?;
            *size = self.positive()? as usize;
        }
        Ok(sizes)
    }

    fn sub_group_size(&mut self) -> Result<u32> {
        let (loc, size) = (self.loc(), self.positive()? as u32);
        if !SUB_GROUP_SIZES.contains(&size) {
            return self
                .check
                .fail(loc, format!("a sub-group size must be one of {SUB_GROUP_SIZES:?}"));
        }
        Ok(size)
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let (loc, bytes) = (self.loc(), self.positive()?);
        if !bytes.is_power_of_two() || bytes > GREATEST_ALIGNMENT {
            return self.check.fail(
                loc,
                format!("an alignment must be a power of two, up to {GREATEST_ALIGNMENT}"),
            );
        }
        Ok(bytes as u32)
    }
}
