//! Instructions that only choose among leaves.

use std::ops::Range;

use gantry_ir::Compare;
use spirv::Op;

use crate::binary::Operands;
use crate::reader::{Head, Leaves, Reader};
use crate::{Id, Result};

/// In a shuffle, a component whose value does not matter.
const ANY_COMPONENT: u32 = u32::MAX;

impl Reader<'_> {
    pub fn composite(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        Ok(Some(match head.op {
            Op::Undef => {
                self.leaves(head.ty)?.iter().map(|leaf| self.func.undef(leaf.ty)).collect()
            }
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => self.operand(&mut operands)?.leaves,
            Op::CompositeConstruct | Op::SampledImage => {
                self.values(operands.0)?.into_iter().flat_map(|part| part.leaves).collect()
            }
            Op::CompositeExtract | Op::Image => {
                let whole = self.operand(&mut operands)?;
                let path = if head.op == Op::Image { &[0][..] } else { operands.0 };
                whole.leaves[self.part(whole.ty, path)?].to_vec()
            }
            Op::CompositeInsert => {
                let (part, mut whole) =
                    (self.operand(&mut operands)?, self.operand(&mut operands)?);
                whole.leaves.splice(self.part(whole.ty, operands.0)?, part.leaves);
                whole.leaves
            }
            Op::VectorShuffle => {
                let (x, y) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
                let (both, lane) = ([x.leaves, y.leaves].concat(), self.lane_type(head.ty)?);
                let pick = |&index: &u32| match index {
                    ANY_COMPONENT => Some(self.func.undef(lane)),
                    _ => both.get(index as usize).copied(),
                };
                let picked: Option<_> = operands.0.iter().map(pick).collect();
                picked.ok_or("a component is out of range")?
            }
            Op::VectorExtractDynamic => {
                let lanes = self.operand(&mut operands)?.leaves;
                let index = self.operand(&mut operands)?.scalar()?;
                let mut picked = *lanes.first().ok_or("the operand is not a vector")?;
                for (number, &lane) in (0..).zip(&lanes).skip(1) {
                    let is_chosen = self.builder().compare_imm(Compare::Eq, index, number);
                    picked = self.builder().select(is_chosen, lane, picked);
                }
                vec![picked]
            }
            Op::VectorInsertDynamic => {
                let lanes = self.operand(&mut operands)?.leaves;
                let new = self.operand(&mut operands)?.scalar()?;
                let index = self.operand(&mut operands)?.scalar()?;
                let replace = |(number, old)| {
                    let is_chosen = self.builder().compare_imm(Compare::Eq, index, number);
                    self.builder().select(is_chosen, new, old)
                };
                (0..).zip(lanes).map(replace).collect()
            }
            Op::Select => {
                let conditions = self.operand(&mut operands)?.leaves;
                let (yes, no) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
                let choices = conditions.iter().cycle().zip(yes.leaves.into_iter().zip(no.leaves));
                choices.map(|(&is_yes, (yes, no))| self.builder().select(is_yes, yes, no)).collect()
            }
            _ => return Ok(None),
        }))
    }

    /// The leaves of the part that a list of indices names.
    fn part(&self, mut ty: Id, path: &[u32]) -> Result<Range<usize>> {
        let mut start = 0;
        for &index in path {
            let member = self.member(ty, index.into())?;
            (ty, start) = (member.ty, start + member.first_leaf as usize);
        }
        Ok(start..start + self.ty(ty)?.leaves as usize)
    }
}
