use crate::{Code, Effort, Error};
use gantry_ir::{Function, Target};
pub fn compile(
    _func: &Function,
    target: Target,
    _effort: Effort,
    _want_assembly: bool,
) -> Result<Code, Error> {
    Err(Error::Unavailable(target))
}
