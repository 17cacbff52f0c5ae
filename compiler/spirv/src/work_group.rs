//! Barriers, and the instructions that a work-group runs together.

use gantry_ir as ir;
use spirv::{GroupOperation, MemorySemantics, Op, Scope};

use crate::binary::Operands;
use crate::library::Sign::{self, Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader};
use crate::{Id, Result};

/// For a reduction or a scan that any group has, the end of its built-in's name.
pub fn combiner(op: Op) -> Option<(&'static str, Sign)> {
    Some(match op {
        Op::GroupIAdd | Op::GroupFAdd => ("add", Unsigned),
        Op::GroupUMin | Op::GroupFMin => ("min", Unsigned),
        Op::GroupUMax | Op::GroupFMax => ("max", Unsigned),
        Op::GroupSMin => ("min", Signed),
        Op::GroupSMax => ("max", Signed),
        _ => return None,
    })
}

/// How the names of built-ins spell a group operation.
pub fn form_name(form: GroupOperation) -> Result<&'static str> {
    Ok(match form {
        GroupOperation::Reduce => "reduce",
        GroupOperation::InclusiveScan => "scan_inclusive",
        GroupOperation::ExclusiveScan => "scan_exclusive",
        _ => bail!("the group operation {form:?} is not supported"),
    })
}

impl Reader<'_> {
    fn require_work_group(&self, scope: Id) -> Result {
        let is_group = self.number(scope)? == Scope::Workgroup as u64;
        ensure!(is_group, "the scope must be Workgroup, or for most instructions Subgroup");
        Ok(())
    }

    /// One thread runs a whole group, so only a fence that other groups can observe costs anything.
    pub fn barrier(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        let mut wait = None;
        if op != Op::MemoryBarrier {
            let scope = operands.word()?;
            wait = Some(match op == Op::ControlBarrier && self.is_sub_group_scope(scope) {
                true => ir::Op::SubGroup(ir::SubGroupOp::Barrier),
                false => self.require_work_group(scope).map(|()| ir::Op::Barrier)?,
            });
        }
        if op != Op::GroupWaitEvents {
            let [scope, semantics] = operands.words()?.map(|id| self.number(id).ok());
            let shared = MemorySemantics::CROSS_WORKGROUP_MEMORY | MemorySemantics::IMAGE_MEMORY;
            let is_shared = semantics.is_none_or(|bits| bits & u64::from(shared.bits()) != 0);
            // `mem_fence` has the scope of a group, but programs order atomics between groups with it.
            let is_wide =
                op == Op::MemoryBarrier || scope.is_none_or(|it| it <= Scope::Device as u64);
            if is_shared && is_wide {
                self.builder().push(ir::Op::Fence, ir::Type::VOID, &[]);
            }
        }
        if let Some(wait) = wait {
            self.builder().push(wait, ir::Type::VOID, &[]);
        }
        Ok(())
    }

    pub fn collective(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        if let Op::GroupAll | Op::GroupAny | Op::GroupBroadcast | Op::GroupAsyncCopy = head.op {
            self.require_work_group(operands.word()?)?;
            return self.exchange(head, operands).map(Some);
        }
        let Some((key, sign)) = combiner(head.op) else { return Ok(None) };
        self.require_work_group(operands.word()?)?;
        let form = form_name(operands.named(GroupOperation::from_u32)?)?;
        let args = [self.operand(&mut operands)?];
        self.builtin_each_lane(head.ty, &format!("work_group_{form}_{key}(a0)"), &args, sign)
            .map(Some)
    }

    /// Votes, broadcasts and copies.
    fn exchange(&mut self, head: Head, operands: Operands<'_>) -> Result<Leaves> {
        let args = self.values(operands.0)?;
        let expression = match (head.op, args.get(1).map(|second| second.leaves.len())) {
            (Op::GroupAll, _) => "work_group_all(a0)",
            (Op::GroupAny, _) => "work_group_any(a0)",
            (Op::GroupAsyncCopy, _)
                if let Some(Ok(1)) = operands.0.get(3).map(|&it| self.number(it)) =>
            {
                "async_work_group_copy(a0, a1, a2, a4)"
            }
            (Op::GroupAsyncCopy, _) => "async_work_group_strided_copy(a0, a1, a2, a3, a4)",
            (_, Some(2)) => "work_group_broadcast(a0, a1.x, a1.y)",
            (_, Some(3)) => "work_group_broadcast(a0, a1.x, a1.y, a1.z)",
            _ => "work_group_broadcast(a0, a1)",
        };
        self.builtin(head.ty, expression, &args, Unsigned)
    }
}
