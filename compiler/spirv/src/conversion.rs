//! Conversions between numbers, and casts that keep the bits.

use gantry_ir::{self as ir, Space};
use spirv::{Decoration, FPRoundingMode, Op};

use crate::binary::Operands;
use crate::library::Sign::{Signed, Unsigned};
use crate::reader::{Head, Leaves, Reader, Value};
use crate::{Id, Result};

/// The end of the name of a built-in that rounds in this way.
pub fn rounding_suffix(operands: &mut Operands<'_>) -> Result<&'static str> {
    Ok(match operands.named(FPRoundingMode::from_u32)? {
        FPRoundingMode::RTE => "_rte",
        FPRoundingMode::RTZ => "_rtz",
        FPRoundingMode::RTP => "_rtp",
        FPRoundingMode::RTN => "_rtn",
    })
}

impl Reader<'_> {
    pub fn conversion(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let (from, to) = match head.op {
            Op::UConvert | Op::ConvertFToU | Op::ConvertUToF | Op::FConvert => (Unsigned, Unsigned),
            Op::ConvertPtrToU | Op::ConvertUToPtr => (Unsigned, Unsigned),
            Op::SConvert | Op::ConvertFToS | Op::ConvertSToF => (Signed, Signed),
            Op::SatConvertSToU => (Signed, Unsigned),
            Op::SatConvertUToS => (Unsigned, Signed),
            _ => return self.cast(head, operands),
        };
        let x = self.operand(&mut operands)?;
        let saturates =
            from != to || self.binary.is_decorated(head.id, Decoration::SaturatedConversion);
        let rounding = self.binary.decoration(head.id, Decoration::FPRoundingMode);
        let rounding = rounding.map_or(Ok(""), |mut mode| rounding_suffix(&mut mode))?;
        let would_round_twice = self.is_half(head.ty) && self.lane_type(x.ty)? == ir::Type::F64;
        if saturates || !rounding.is_empty() || would_round_twice {
            let ty = self.spelling(self.lane(head.ty)?, to)?;
            let saturation = if saturates { "_sat" } else { "" };
            let expression = format!("convert_{ty}{saturation}{rounding}(a0)");
            return self.builtin_each_lane(head.ty, &expression, &[x], from).map(Some);
        }
        let ty = if self.is_half(head.ty) { ir::Type::F32 } else { self.lane_type(head.ty)? };
        let convert_lane = |&lane| {
            let lane = self.computable(x.ty, lane);
            let converted = self.builder().convert(lane, from == Signed, ty, to == Signed);
            self.storable(head.ty, converted)
        };
        Ok(Some(x.leaves.iter().map(convert_lane).collect()))
    }

    /// The conversions that keep the bits.
    fn cast(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let expression = match head.op {
            Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                return Ok(Some(self.operand(&mut operands)?.leaves));
            }
            Op::Bitcast => {
                let x = self.operand(&mut operands)?;
                return self.reinterpret(&x, head.ty).map(Some);
            }
            Op::GenericCastToPtrExplicit => match self.target(head.ty)?.0 {
                Space::Global => "to_global(a0)",
                Space::Local => "to_local(a0)",
                _ => "to_private(a0)",
            },
            // The bits for work-group and for cross-work-group memory.
            Op::GenericPtrMemSemantics => "get_fence(a0) == CLK_LOCAL_MEM_FENCE ? 0x100 : 0x200",
            _ => return Ok(None),
        };
        let pointer = self.operand(&mut operands)?;
        self.builtin(head.ty, expression, &[pointer], Unsigned).map(Some)
    }

    fn reinterpret(&mut self, x: &Value, ty: Id) -> Result<Leaves> {
        let (from, to, lanes) = (self.lane_type(x.ty)?, self.lane_type(ty)?, self.lane_count(ty)?);
        let (from_bits, to_bits) = (from.bits() as usize, to.bits() as usize);
        ensure!(from_bits * x.leaves.len() == to_bits * lanes, "the sizes differ");
        if from == to {
            return Ok(x.leaves.clone());
        }
        Ok(self.builder().reinterpret(&x.leaves, to, lanes))
    }
}
