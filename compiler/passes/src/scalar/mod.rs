//! The classical optimiser. It runs on item code, and again on packet code and legal code.

mod inline;
mod replace;

use gantry_ir::Function;

pub use inline::{FlattenCache, LimitError, MAX_FLAT_INSTS, flatten, splice};

use crate::Facts;

/// How much compile time a function is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Full,
}

pub fn simplify(_func: &mut Function, _facts: &Facts) {}

pub fn optimize_item(_func: &mut Function, _facts: &Facts, _effort: Effort) {}

pub fn optimize_packets(_func: &mut Function, _facts: &Facts, _effort: Effort) {}

pub fn canonicalize_loops(_func: &mut Function) {}

pub fn make_reducible(_func: &mut Function) {}

pub fn clean_up(_func: &mut Function, _facts: &Facts) {}
