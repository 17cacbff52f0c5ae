//! Atomic instructions.
//!
//! The IR's atomics are sequentially consistent across the machine, which satisfies any scope and
//! any semantics.

use gantry_ir::{self as ir, AtomicOp, Binary, Cast, Compare, Space};
use spirv::Op;

use crate::binary::Operands;
use crate::library::Sign::Signed;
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
}
