//! Atomics, barriers and the instructions that a work-group runs together.
//!
//! The IR's atomics are sequentially consistent across the machine, which satisfies any scope and
//! any semantics.

use gantry_ir::{self as ir, AtomicOp, Binary, Cast, Compare, Space};
use spirv::{GroupOperation, MemorySemantics, Op, Scope};

use crate::binary::Operands;
use crate::library::Sign::{Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader, Value};
use crate::{Id, Result};

impl Reader<'_> {
    pub fn atomic(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let op = match head.op {
            Op::AtomicLoad => AtomicOp::Load,
            Op::AtomicExchange | Op::AtomicFlagTestAndSet => AtomicOp::Exchange,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => AtomicOp::CompareExchange,
            Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => {
                AtomicOp::Add
            }
            Op::AtomicSMin => AtomicOp::MinS,
            Op::AtomicUMin => AtomicOp::MinU,
            Op::AtomicSMax => AtomicOp::MaxS,
            Op::AtomicUMax => AtomicOp::MaxU,
            Op::AtomicAnd => AtomicOp::And,
            Op::AtomicOr => AtomicOp::Or,
            Op::AtomicXor => AtomicOp::Xor,
            Op::AtomicFAddEXT => AtomicOp::FAdd,
            Op::AtomicFMinEXT => return self.atomic_extreme("min", head.ty, operands).map(Some),
            Op::AtomicFMaxEXT => return self.atomic_extreme("max", head.ty, operands).map(Some),
            _ => return Ok(None),
        };
        let (pointer, ty) = self.atomic_target(&mut operands)?;
        let args = match head.op {
            Op::AtomicLoad => vec![],
            Op::AtomicIIncrement | Op::AtomicFlagTestAndSet => vec![self.builder().int(ty, 1)],
            Op::AtomicIDecrement => vec![self.builder().int(ty, -1)],
            Op::AtomicISub => {
                let (zero, x) = (self.builder().int(ty, 0), self.operand(&mut operands)?.scalar()?);
                vec![self.builder().binary(Binary::Sub, zero, x)]
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let [_semantics, desired, expected] = operands.words()?;
                vec![self.value(expected)?.scalar()?, self.value(desired)?.scalar()?]
            }
            _ => vec![self.operand(&mut operands)?.scalar()?],
        };
        let mut old = self.emit_atomic(op, &pointer, ty, &args)?;
        if head.op == Op::AtomicFlagTestAndSet {
            old = self.builder().compare_imm(Compare::Ne, old, 0);
        }
        Ok(Some(vec![old]))
    }

    pub fn atomic_store(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        let (pointer, ty) = self.atomic_target(&mut operands)?;
        let new = match op {
            Op::AtomicStore => self.operand(&mut operands)?.scalar()?,
            _ => self.builder().int(ty, 0),
        };
        self.emit_atomic(AtomicOp::Exchange, &pointer, ty, &[new]).map(drop)
    }

    /// Reads the pointer, the scope and the semantics. Gives the pointer and its target's type.
    fn atomic_target(&mut self, operands: &mut Operands<'_>) -> Result<(Value, ir::Type)> {
        let [pointer, _scope, _semantics] = operands.words()?;
        let pointer = self.value(pointer)?;
        let (space, ty) = self.target(pointer.ty)?;
        ensure!(space != Space::Constant, "constant memory has no atomics");
        Ok((pointer, self.lane_type(ty)?))
    }

    /// Floats are loaded and exchanged as their bits.
    fn emit_atomic(
        &mut self,
        op: AtomicOp,
        pointer: &Value,
        ty: ir::Type,
        args: &[ir::Value],
    ) -> Result<ir::Value> {
        let (space, mut builder) = (self.target(pointer.ty)?.0, self.builder());
        let moved = if op == AtomicOp::FAdd { ty } else { ty.as_int() };
        let mut operands = vec![pointer.scalar()?];
        operands.extend(args.iter().map(|&arg| builder.cast(Cast::Bitcast, moved, arg)));
        let old = builder.push(ir::Op::Atomic(op, space), moved, &operands);
        Ok(builder.cast(Cast::Bitcast, ty, old))
    }

    fn atomic_extreme(&mut self, key: &str, ty: Id, mut operands: Operands<'_>) -> Result<Leaves> {
        let args = [self.atomic_target(&mut operands)?.0, self.operand(&mut operands)?];
        let (space, name) = (<&str>::from(self.target(args[0].ty)?.0), self.spelling(ty, Signed)?);
        let expression = format!("atomic_fetch_{key}(({space} atomic_{name} *)a0, a1)");
        self.builtin(ty, &expression, &args, Signed)
    }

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
        let (key, sign) = match head.op {
            Op::GroupIAdd | Op::GroupFAdd => ("add", Unsigned),
            Op::GroupUMin | Op::GroupFMin => ("min", Unsigned),
            Op::GroupUMax | Op::GroupFMax => ("max", Unsigned),
            Op::GroupSMin => ("min", Signed),
            Op::GroupSMax => ("max", Signed),
            Op::GroupAll | Op::GroupAny | Op::GroupBroadcast | Op::GroupAsyncCopy => {
                self.require_work_group(operands.word()?)?;
                return self.exchange(head, operands).map(Some);
            }
            _ => return Ok(None),
        };
        self.require_work_group(operands.word()?)?;
        let form = match operands.named(GroupOperation::from_u32)? {
            GroupOperation::Reduce => "reduce",
            GroupOperation::InclusiveScan => "scan_inclusive",
            GroupOperation::ExclusiveScan => "scan_exclusive",
            other => bail!("the group operation {other:?} is not supported"),
        };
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
