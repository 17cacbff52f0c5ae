//! The `OpenCL.std` instructions. Most have the name of their built-in.

use gantry_ir::{self as ir};
use spirv::OpenclStd100Op as Std;

use crate::binary::Operands;
use crate::conversion::rounding_suffix;
use crate::library::Sign::{Signed, Unsigned};
use crate::reader::{Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

impl Reader<'_> {
    pub fn extended(&mut self, ty: Id, mut operands: Operands<'_>) -> Result<Leaves> {
        if !*self.sets.get(&operands.word()?).ok_or("the instruction set is not imported")? {
            return Ok(Leaves::new());
        }
        let op = operands.named(Std::from_u32)?;
        let mut literal = Operands(&[]);
        if ends_in_literal(op) {
            (operands.0, literal.0) = operands.0.split_at(operands.0.len().saturating_sub(1));
        }
        let args = self.values(operands.0)?;
        let stored = args.first().map_or(0, |data| data.leaves.len());
        let own = format!("{op:?}");
        let (name, sign) = match op {
            Std::printf => return Ok(vec![self.printf(&args)?]),
            Std::prefetch => return Ok(Leaves::new()),
            Std::s_upsample => {
                let Some(low) = args.last() else { bail!("an operand is missing") };
                let low = self.spelling(low.ty, Unsigned)?;
                return self.builtin(ty, &format!("upsample(a0, as_{low}(a1))"), &args, Signed);
            }
            Std::vloadn | Std::vload_halfn | Std::vloada_halfn => {
                (with_length(&own, literal.word()? as usize), Unsigned)
            }
            Std::vstoren | Std::vstore_halfn | Std::vstorea_halfn => {
                (with_length(&own, stored), Unsigned)
            }
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => {
                let name = with_length(own.trim_end_matches("_r"), stored);
                (name + rounding_suffix(&mut literal)?, Unsigned)
            }
            Std::fclamp => ("clamp".into(), Signed),
            Std::fmax_common => ("max".into(), Signed),
            Std::fmin_common => ("min".into(), Signed),
            Std::nan | Std::shuffle | Std::shuffle2 => (own, Unsigned),
            _ => match own.split_once('_') {
                Some(("u", name)) => (name.into(), Unsigned),
                Some(("s", name)) => (name.into(), Signed),
                _ => (own, Signed),
            },
        };
        let names: Vec<_> = (0..args.len()).map(|index| format!("a{index}")).collect();
        let mut expression = format!("{name}({})", names.join(", "));
        if !matches!(self.ty(ty)?.kind, Kind::Void) {
            // Some results, such as that of `abs`, differ in sign from the operands.
            expression = format!("as_{}({expression})", self.spelling(ty, sign)?);
        }
        self.builtin(ty, &expression, &args, sign)
    }

    fn printf(&mut self, args: &[Value]) -> Result<ir::Value> {
        let Some((format, args)) = args.split_first() else { bail!("the format is missing") };
        let argument = |arg: &Value| {
            let lane = self.lane_type(arg.ty)?;
            let bytes = if arg.leaves.len() == 1 { lane.bytes().max(4) } else { lane.bytes() };
            Ok((bytes, arg.leaves.iter().map(|&leaf| self.computable(arg.ty, leaf)).collect()))
        };
        let args = args.iter().map(argument).collect::<Result<Vec<_>>>()?;
        Ok(self.builder().printf(format.scalar()?, &args))
    }
}

/// Whether the last operand is a length or a rounding mode.
fn ends_in_literal(op: Std) -> bool {
    use Std::*;
    matches!(op, vloadn | vload_halfn | vloada_halfn)
        || matches!(op, vstore_half_r | vstore_halfn_r | vstorea_halfn_r)
}

/// Puts a vector's length in place of the `n` at the end of a name.
fn with_length(name: &str, length: usize) -> String {
    let stem = name.trim_end_matches('n');
    if length == 1 { stem.into() } else { format!("{stem}{length}") }
}
