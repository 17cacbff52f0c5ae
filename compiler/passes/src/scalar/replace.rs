//! Replaces values without use lists: a pass records replacements, and applies them in one sweep.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::{Function, Value};

#[derive(Default)]
pub struct Replacements {
    targets: SecondaryMap<Value, PackedOption<Value>>,
    any: bool,
}

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.targets[old] = new.into();
            self.any = true;
        }
    }

    /// What finally stands for `value`.
    pub fn resolve(&mut self, value: Value) -> Value {
        let Some(mut last) = self.targets[value].expand() else { return value };
        while let Some(next) = self.targets[last].expand() {
            last = next;
        }
        // Shortening the chain keeps repeated look-ups constant in time.
        let mut link = value;
        while let Some(next) = self.targets[link].expand() {
            self.targets[link] = last.into();
            link = next;
        }
        last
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
            insts.retain(|&value| self.targets[value].is_none());
            for &value in &insts {
                self.resolve_args(func, value);
            }
            func[block].insts = insts;
            func[block].term.map_uses(|value| self.resolve(value));
        }
        true
    }
}
