//! Conversions between numbers, and casts that keep the bits.

use gantry_ir::{self as ir, Binary, Builder, Cast, Space};
use spirv::{Decoration, FPRoundingMode, Op};

use crate::binary::Operands;
use crate::library::Sign::{self, Signed, Unsigned};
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
            let converted = convert(&mut self.builder(), lane, ty, from);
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
        let mut builder = self.builder();
        let bits: Leaves =
            x.leaves.iter().map(|&lane| builder.cast(Cast::Bitcast, from.as_int(), lane)).collect();
        let lane = |start: usize| {
            let mut whole = builder.int(to.as_int(), 0);
            for at in (start..start + to_bits).step_by(from_bits) {
                let part = bits[at / from_bits];
                let part = builder.binary_imm(Binary::ShrU, part, (at % from_bits) as i64);
                let part = builder.resize(to.as_int(), false, part);
                let part = builder.binary_imm(Binary::Shl, part, (at - start) as i64);
                whole = builder.binary(Binary::Or, whole, part);
            }
            builder.cast(Cast::Bitcast, to, whole)
        };
        Ok((0..to_bits * lanes).step_by(to_bits).map(lane).collect())
    }
}

/// Converts with the default rounding. `sign` is that of the integers involved.
fn convert(builder: &mut Builder<'_>, x: ir::Value, to: ir::Type, sign: Sign) -> ir::Value {
    let (from, signed) = (builder.ty(x), sign == Signed);
    let word = |ty: ir::Type| if ty.bits() < 32 { ir::Type::I32 } else { ty };
    match (from.is_float(), to.is_float()) {
        (false, false) => builder.resize(to, signed, x),
        (false, true) => {
            let x = builder.resize(word(from), signed, x);
            builder.cast(if signed { Cast::SToF } else { Cast::UToF }, to, x)
        }
        (true, false) => {
            let is_signed = signed || to != word(to);
            let x = builder.cast(if is_signed { Cast::FToS } else { Cast::FToU }, word(to), x);
            builder.resize(to, signed, x)
        }
        (true, true) => builder.cast(Cast::FConvert, to, x),
    }
}
