//! Rewrites packet code so that each value fits a register and each operation exists.
//!
//! Needs: packet code whose packets all have [`Target::lanes`] lanes.
//! Gives: legal code, which means the same and in which
//!
//! * arithmetic has 32- or 64-bit lanes. A narrower value is only loaded, stored, extended to or
//!   truncated from `i32`, or converted as a `half`;
//! * a packet with 64-bit lanes is two *half packets*. Other half packets exist only to meet
//!   those, and a shuffle that changes the lane count takes one half or joins two;
//! * every operation is one that `abilities` grants the target;
//! * the counts of a packet shift are below the width, and a scalar division cannot overflow;
//! * nothing is undefined or unused.
//!
//! Cost: linear. Tests: `ult/tests/ult/backend/`.

mod abilities;
mod convert;
mod editor;
mod expand;
mod integer;
mod memory;
mod narrow;
mod split;

use gantry_ir::{Function, Target};

/// Gives the legal code for `target` that does what `func`, which is packet code, does.
pub fn legalize(func: &Function, target: Target) -> Function {
    let mut func = func.clone();
    expand::expand_operations(&mut func, target);
    split::split_wide_packets(&mut func, target);
    remove_dead_code(&mut func);
    func
}

fn remove_dead_code(func: &mut Function) {
    let cfg = gantry_ir::cfg::Cfg::new(func);
    let mut used = cranelift_entity::EntitySet::new();
    for &block in cfg.order() {
        used.extend(func[block].term.uses());
    }
    for &block in cfg.order().iter().rev() {
        let mut insts = std::mem::take(&mut func[block].insts);
        for &value in insts.iter().rev() {
            if func[value].op.has_effect() || used.contains(value) {
                used.insert(value);
                used.extend(func[value].args.iter().copied());
            }
        }
        insts.retain(|&value| used.contains(value));
        func[block].insts = insts;
    }
}
