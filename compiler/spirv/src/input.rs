//! The built-in variables, which describe a work-item.

use gantry_ir::{self as ir, Query};
use spirv::BuiltIn;

use crate::library::Sign;
use crate::reader::{Leaves, Reader, Value};
use crate::{Id, Result};

/// The OpenCL C for a variable that is not one of the IR's queries.
fn expression(input: BuiltIn) -> Option<&'static str> {
    Some(match input {
        BuiltIn::GlobalLinearId => "get_global_linear_id()",
        BuiltIn::LocalInvocationIndex => "get_local_linear_id()",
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

impl Reader<'_> {
    /// The value of a built-in variable.
    pub fn input(&mut self, ty: Id, input: BuiltIn) -> Result<Leaves> {
        let query: fn(u8) -> Query = match input {
            BuiltIn::WorkDim => |_| Query::WorkDim,
            BuiltIn::GlobalInvocationId => Query::GlobalId,
            BuiltIn::LocalInvocationId => Query::LocalId,
            BuiltIn::WorkgroupId => Query::GroupId,
            BuiltIn::GlobalOffset => Query::GlobalOffset,
            BuiltIn::GlobalSize => Query::GlobalSize,
            BuiltIn::WorkgroupSize => Query::LocalSize,
            BuiltIn::EnqueuedWorkgroupSize => Query::EnqueuedLocalSize,
            BuiltIn::NumWorkgroups => Query::NumGroups,
            _ if let Some(expression) = expression(input) => {
                return self.builtin(ty, expression, &[], Sign::Unsigned);
            }
            _ => bail!("the device lacks the built-in variable {input:?}"),
        };
        let (lane, mut builder) = (self.lane_type(ty)?, self.builder());
        let ask = |dimension| {
            let answer = builder.push(ir::Op::Query(query(dimension)), ir::Type::I64, &[]);
            builder.resize(lane, false, answer)
        };
        Ok((0..if input == BuiltIn::WorkDim { 1 } else { 3 }).map(ask).collect())
    }

    /// A built-in variable whose address is taken is a private copy.
    pub fn input_address(&mut self, pointer: Id, input: BuiltIn) -> Result<Value> {
        let ty = self.target(pointer)?.1;
        let (copy, leaves) = (self.temporary(ty)?, self.input(ty, input)?);
        self.store(copy, ty, &leaves)?;
        Ok(Value { ty: pointer, leaves: vec![copy.address] })
    }
}
