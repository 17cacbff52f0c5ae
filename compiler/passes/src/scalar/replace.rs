//! Replaces values without use lists: a pass records replacements, and applies them in one sweep.

use gantry_ir::ssa::Aliases;
use gantry_ir::{Function, Value};

#[derive(Default)]
pub struct Replacements {
    aliases: Aliases,
    any: bool,
}

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.aliases.set(old, new);
            self.any = true;
        }
    }

    /// What finally stands for `value`.
    pub fn resolve(&mut self, value: Value) -> Value {
        self.aliases.resolve(value)
    }

    pub fn resolve_args(&mut self, func: &mut Function, value: Value) {
        for arg in &mut func[value].args {
            *arg = self.resolve(*arg);
        }
    }

    /// Rewrites every use, and takes replaced instructions out of their blocks. Tells whether
    /// there was anything to replace.
    pub fn apply(mut self, func: &mut Function) -> bool {
        if !self.any {
            return false;
        }
        for block in func.blocks.keys() {
            let mut insts = std::mem::take(&mut func[block].insts);
            insts.retain(|&value| self.resolve(value) == value);
            for &value in &insts {
                self.resolve_args(func, value);
            }
            func[block].insts = insts;
            func[block].term.map_uses(|value| self.resolve(value));
        }
        true
    }
}
