//! Copies blocks within a function, and restores SSA form where a use may now be reached by the
//! original of a value or by one of its copies.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::cfg::Cfg;
use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{Block, Function, Value};

use crate::graph::Homes;

#[derive(Default)]
pub struct Duplicator {
    /// The latest copy of each value and block.
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// Every copy of a value that code outside the copied blocks may see, after its original.
    exposed: Vec<(Value, Value)>,
}

impl Duplicator {
    /// Copies `blocks`, each of which comes after those that dominate it. Edges among them lead to
    /// the copies, but for those to the first. Gives the copy of the first.
    pub fn copy(&mut self, func: &mut Function, blocks: &[Block]) -> Block {
        for &old in blocks {
            self.blocks[old] = func.add_block().into();
        }
        for &old in blocks {
            let new = self.block(old);
            let mut data = func[old].clone();
            for value in data.params.iter_mut().chain(&mut data.insts) {
                let mut inst = func[*value].clone();
                inst.args.iter_mut().for_each(|arg| *arg = self.value(*arg));
                let copy = func.insts.push(inst);
                self.values[*value] = copy.into();
                *value = copy;
            }
            data.term.map_uses(|value| self.value(value));
            for edge in data.term.edges_mut().iter_mut().filter(|edge| edge.block != blocks[0]) {
                edge.block = self.block(edge.block);
            }
            func[new] = data;
        }
        self.block(blocks[0])
    }

    /// The copy of `block` if it is being copied, or else `block`.
    pub fn block(&self, block: Block) -> Block {
        self.blocks[block].expand().unwrap_or(block)
    }

    fn value(&self, value: Value) -> Value {
        self.values[value].expand().unwrap_or(value)
    }

    /// Ends one copy of `blocks`. `is_exposed` tells whether control can pass from the copy to a
    /// use of an original without running the original again.
    pub fn finish_copy(&mut self, func: &Function, blocks: &[Block], is_exposed: bool) {
        for &block in blocks {
            self.blocks[block] = None.into();
            for &value in func[block].params.iter().chain(&func[block].insts) {
                let copy = self.values[value].take();
                self.exposed.extend(copy.filter(|_| is_exposed).map(|copy| (value, copy)));
            }
        }
    }

    /// Takes `copy` to be another definition of `original`.
    pub fn expose(&mut self, original: Value, copy: Value) {
        self.exposed.push((original, copy));
    }

    /// Makes each use of an exposed value see whichever of it and its copies ran last.
    pub fn repair(self, func: &mut Function) {
        if self.exposed.is_empty() {
            return;
        }
        let cfg = Cfg::new(func);
        let homes = Homes::new(func, &cfg);
        let mut travels = SecondaryMap::<Value, bool>::new();
        for &block in cfg.order() {
            func.uses_in(block).for_each(|value| travels[value] |= homes.get(value) != Some(block));
        }

        let mut variables = Variables::default();
        let mut variable_of = SecondaryMap::<Value, PackedOption<Variable>>::new();
        for &(original, copy) in self.exposed.iter().filter(|&&(original, _)| travels[original]) {
            if variable_of[original].is_none() {
                variable_of[original] = variables.declare(func.ty(original)).into();
            }
            for value in [original, copy] {
                if let Some(home) = homes.get(value) {
                    variables.write(home, variable_of[original].unwrap(), value);
                }
            }
        }
        let mut stand_ins = SecondaryMap::<Value, PackedOption<Value>>::new();
        for &block in cfg.order() {
            let is_stale =
                |&value: &Value| variable_of[value].is_some() && homes.get(value) != Some(block);
            let stale: Vec<Value> = func.uses_in(block).filter(is_stale).collect();
            if stale.is_empty() {
                continue;
            }
            for &value in &stale {
                stand_ins[value] = variables.read(func, block, variable_of[value].unwrap()).into();
            }
            func.map_uses(&[block], |value| stand_ins[value].expand().unwrap_or(value));
            stale.into_iter().for_each(|value| stand_ins[value] = None.into());
        }
        variables.finish(func);
    }
}
