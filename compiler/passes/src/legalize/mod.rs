//! Rewrites packet code so that each value fits a register and each operation exists.
//!
//! Needs: packet code whose packets all have [`Target::lanes`] lanes, or all half as many.
//! Gives: legal code, which means the same and in which
//!
//! * arithmetic has 32- or 64-bit lanes. A narrower value is only loaded, stored, extended to or
//!   truncated from `i32`, or converted as a `half`;
//! * a packet with 64-bit lanes is two *half packets*. Other half packets exist only to meet
//!   those, and a shuffle that changes the lane count takes one half or joins two;
//! * every operation is one that `abilities` grants the target;
//! * the counts of a packet shift are below the width, and a scalar division cannot overflow;
//! * nothing is undefined or unused;
//! * each block is in an order that spares vector registers.
//!
//! Cost: linear. Tests: `ult/tests/ult/backend/`.

mod abilities;
mod cheaper;
mod convert;
mod dot_product;
mod editor;
mod expand;
mod integer;
mod memory;
mod mirror;
mod narrow;
mod schedule;
mod split;

use gantry_ir::cfg::Cfg;
use gantry_ir::{Function, Target};

use crate::scalar::remove_dead_code;

/// Gives the legal code for `target` that does what `func`, which is packet code, does.
pub fn legalize(func: &Function, target: Target) -> Function {
    let mut func = func.clone();
    let is_short = mirror::fill_short_packets(&mut func, target);
    expand::expand_operations(&mut func, target);
    split::split_wide_packets(&mut func, target, is_short);
    let cfg = Cfg::new(&func);
    remove_dead_code(&mut func, &cfg);
    schedule::schedule(&mut func, &cfg, target);
    func
}
