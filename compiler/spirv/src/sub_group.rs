//! The instructions, built-in variables and execution modes of sub-groups.

use gantry_ir::SUB_GROUP_SIZES;
use spirv::{BuiltIn, ExecutionMode, GroupOperation, Op, Scope};

use crate::binary::Operands;
use crate::library::Sign::{self, Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader};
use crate::{Id, Result};

/// The OpenCL C for a built-in variable of sub-groups.
pub fn variable(input: BuiltIn) -> Option<&'static str> {
    Some(match input {
        BuiltIn::SubgroupSize => "get_sub_group_size()",
        BuiltIn::SubgroupMaxSize => "get_max_sub_group_size()",
        BuiltIn::NumSubgroups => "get_num_sub_groups()",
        BuiltIn::NumEnqueuedSubgroups => "get_enqueued_num_sub_groups()",
        BuiltIn::SubgroupId => "get_sub_group_id()",
        BuiltIn::SubgroupLocalInvocationId => "get_sub_group_local_id()",
        BuiltIn::SubgroupEqMask => "get_sub_group_eq_mask()",
        BuiltIn::SubgroupGeMask => "get_sub_group_ge_mask()",
        BuiltIn::SubgroupGtMask => "get_sub_group_gt_mask()",
        BuiltIn::SubgroupLeMask => "get_sub_group_le_mask()",
        BuiltIn::SubgroupLtMask => "get_sub_group_lt_mask()",
        _ => return None,
    })
}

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
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => {
            Combine("add", Unsigned)
        }
        GroupNonUniformIMul | GroupNonUniformFMul => Combine("mul", Unsigned),
        GroupUMin | GroupFMin | GroupNonUniformUMin | GroupNonUniformFMin => {
            Combine("min", Unsigned)
        }
        GroupUMax | GroupFMax | GroupNonUniformUMax | GroupNonUniformFMax => {
            Combine("max", Unsigned)
        }
        GroupSMin | GroupNonUniformSMin => Combine("min", Signed),
        GroupSMax | GroupNonUniformSMax => Combine("max", Signed),
        GroupNonUniformBitwiseAnd => Combine("and", Unsigned),
        GroupNonUniformBitwiseOr => Combine("or", Unsigned),
        GroupNonUniformBitwiseXor => Combine("xor", Unsigned),
        GroupNonUniformLogicalAnd => Combine("logical_and", Unsigned),
        GroupNonUniformLogicalOr => Combine("logical_or", Unsigned),
        GroupNonUniformLogicalXor => Combine("logical_xor", Unsigned),
        _ => return None,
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
        let form = match kind {
            Kind::Combine(..) | Kind::CountBits => Some(operands.named(GroupOperation::from_u32)?),
            _ => None,
        };
        let (ty, args) = (head.ty, self.values(operands.0)?);
        let leaves = match kind {
            Kind::Whole(expression) => self.builtin(ty, expression, &args, Unsigned),
            Kind::EachLane(expression) => self.builtin_each_lane(ty, expression, &args, Unsigned),
            Kind::CountBits => self.builtin(ty, count_bits(form)?, &args, Unsigned),
            Kind::Combine(key, sign) => {
                self.builtin_each_lane(ty, &combine(form, key)?, &args, sign)
            }
        };
        leaves.map(Some)
    }

    /// The size of sub-groups and their number in a group, where an entry point states them.
    pub fn required_sub_groups(&self, id: Id) -> Result<(Option<u32>, Option<u32>)> {
        let (mut size, mut count) = (None, None);
        for mut operands in self.modes.get(&id).into_iter().flatten().map(|mode| mode.operands) {
            match operands.named(ExecutionMode::from_u32)? {
                ExecutionMode::SubgroupSize => size = Some(operands.word()?),
                ExecutionMode::SubgroupsPerWorkgroup => count = Some(operands.word()?),
                ExecutionMode::SubgroupsPerWorkgroupId => {
                    count = Some(self.number(operands.word()?)?.try_into().unwrap_or(u32::MAX));
                }
                _ => {}
            }
        }
        let is_offered = size.is_none_or(|size| SUB_GROUP_SIZES.contains(&size));
        ensure!(is_offered, "a sub-group size must be one of {SUB_GROUP_SIZES:?}");
        ensure!(count != Some(0), "the required number of sub-groups is zero");
        Ok((size, count))
    }
}

fn count_bits(form: Option<GroupOperation>) -> Result<&'static str> {
    Ok(match form {
        Some(GroupOperation::Reduce) => "sub_group_ballot_bit_count(a0)",
        Some(GroupOperation::InclusiveScan) => "sub_group_ballot_inclusive_scan(a0)",
        Some(GroupOperation::ExclusiveScan) => "sub_group_ballot_exclusive_scan(a0)",
        _ => bail!("the group operation must be a reduction or a scan"),
    })
}

fn combine(form: Option<GroupOperation>, key: &str) -> Result<String> {
    let form = match form {
        Some(GroupOperation::Reduce) => "reduce",
        Some(GroupOperation::InclusiveScan) => "scan_inclusive",
        Some(GroupOperation::ExclusiveScan) => "scan_exclusive",
        Some(GroupOperation::ClusteredReduce) => {
            return Ok(format!("sub_group_clustered_reduce_{key}(a0, a1)"));
        }
        _ => bail!("the group operation must be a reduction or a scan"),
    };
    Ok(format!("sub_group_non_uniform_{form}_{key}(a0)"))
}
