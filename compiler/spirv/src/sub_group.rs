//! The instructions that a sub-group runs together.

use spirv::{GroupOperation, Op, Scope};

use crate::binary::Operands;
use crate::library::Sign::{self, Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader};
use crate::work_group::{combiner, form_name};
use crate::{Id, Result};

/// What an instruction does with its operands after the scope.
enum Kind {
    /// Gives this expression of them.
    Whole(&'static str),
    /// Gives it for each component.
    EachLane(&'static str),
    /// Reduces or scans, by the function with this suffix.
    Combine(&'static str, Sign),
    CountBits,
}

fn kind(op: Op, operands: usize) -> Option<Kind> {
    use Kind::*;
    use Op::*;
    Some(match op {
        GroupAll | GroupNonUniformAll => Whole("sub_group_all(a0)"),
        GroupAny | GroupNonUniformAny => Whole("sub_group_any(a0)"),
        GroupNonUniformElect => Whole("sub_group_elect()"),
        GroupNonUniformAllEqual => Whole("sub_group_non_uniform_all_equal(a0)"),
        GroupNonUniformBallot => Whole("sub_group_ballot(a0)"),
        GroupNonUniformInverseBallot => Whole("sub_group_inverse_ballot(a0)"),
        GroupNonUniformBallotBitExtract => Whole("sub_group_ballot_bit_extract(a0, a1)"),
        GroupNonUniformBallotFindLSB => Whole("sub_group_ballot_find_lsb(a0)"),
        GroupNonUniformBallotFindMSB => Whole("sub_group_ballot_find_msb(a0)"),
        GroupNonUniformBallotBitCount => CountBits,
        GroupBroadcast | GroupNonUniformBroadcast | GroupNonUniformShuffle => {
            EachLane("sub_group_shuffle(a0, a1)")
        }
        GroupNonUniformBroadcastFirst => EachLane("sub_group_broadcast_first(a0)"),
        GroupNonUniformShuffleXor => EachLane("sub_group_shuffle_xor(a0, a1)"),
        GroupNonUniformShuffleUp => EachLane("sub_group_shuffle_up(a0, a1)"),
        GroupNonUniformShuffleDown => EachLane("sub_group_shuffle_down(a0, a1)"),
        GroupNonUniformRotateKHR if operands > 2 => {
            EachLane("sub_group_clustered_rotate(a0, a1, a2)")
        }
        GroupNonUniformRotateKHR => EachLane("sub_group_rotate(a0, a1)"),
        GroupNonUniformIAdd | GroupNonUniformFAdd => Combine("add", Unsigned),
        GroupNonUniformIMul | GroupNonUniformFMul => Combine("mul", Unsigned),
        GroupNonUniformUMin | GroupNonUniformFMin => Combine("min", Unsigned),
        GroupNonUniformUMax | GroupNonUniformFMax => Combine("max", Unsigned),
        GroupNonUniformSMin => Combine("min", Signed),
        GroupNonUniformSMax => Combine("max", Signed),
        GroupNonUniformBitwiseAnd => Combine("and", Unsigned),
        GroupNonUniformBitwiseOr => Combine("or", Unsigned),
        GroupNonUniformBitwiseXor => Combine("xor", Unsigned),
        GroupNonUniformLogicalAnd => Combine("logical_and", Unsigned),
        GroupNonUniformLogicalOr => Combine("logical_or", Unsigned),
        GroupNonUniformLogicalXor => Combine("logical_xor", Unsigned),
        _ => return combiner(op).map(|(key, sign)| Combine(key, sign)),
    })
}

impl Reader<'_> {
    pub fn is_sub_group_scope(&self, scope: Id) -> bool {
        self.number(scope) == Ok(Scope::Subgroup as u64)
    }

    pub fn sub_group(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let Some(kind) = kind(head.op, operands.0.len().saturating_sub(1)) else { return Ok(None) };
        if !self.is_sub_group_scope(operands.word()?) {
            return Ok(None);
        }
        let (expression, sign) = match kind {
            Kind::Whole(expression) | Kind::EachLane(expression) => (expression.into(), Unsigned),
            Kind::CountBits => (count_bits(operands.named(GroupOperation::from_u32)?)?, Unsigned),
            Kind::Combine(key, sign) => {
                (combine(operands.named(GroupOperation::from_u32)?, key)?, sign)
            }
        };
        let args = self.values(operands.0)?;
        let leaves = match kind {
            Kind::Whole(_) | Kind::CountBits => self.builtin(head.ty, &expression, &args, sign),
            _ => self.builtin_each_lane(head.ty, &expression, &args, sign),
        };
        leaves.map(Some)
    }
}

fn count_bits(form: GroupOperation) -> Result<String> {
    let name = match form {
        GroupOperation::Reduce => "bit_count",
        GroupOperation::InclusiveScan => "inclusive_scan",
        GroupOperation::ExclusiveScan => "exclusive_scan",
        _ => bail!("the group operation must be a reduction or a scan"),
    };
    Ok(format!("sub_group_ballot_{name}(a0)"))
}

fn combine(form: GroupOperation, key: &str) -> Result<String> {
    Ok(match form {
        GroupOperation::ClusteredReduce => format!("sub_group_clustered_reduce_{key}(a0, a1)"),
        _ => format!("sub_group_non_uniform_{}_{key}(a0)", form_name(form)?),
    })
}
