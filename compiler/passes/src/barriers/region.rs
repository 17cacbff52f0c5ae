//! Copies one region into a function of its own, with the code that restores and saves values.

use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{
    Block, Builder, Compare, Function, Inst, Mem, Op, Query, Space, Terminator, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::crossing::is_wide;
use super::{Cut, DONE, Region};
use crate::edit::Recompute;
use crate::item::{lane_offset, params};
use crate::launch::{Scratch, from_word, to_word, word_type};

struct Copier<'a> {
    cut: &'a Cut<'a>,
    index: usize,
    b: Builder<'a>,
    /// The copy of each block of the region, and those blocks with dominators first.
    blocks: FxHashMap<Block, Block>,
    order: Vec<Block>,
    values: FxHashMap<Value, Value>,
    /// For the values that the region both starts with and defines, as in a loop.
    redefined: FxHashMap<Value, Variable>,
    variables: Variables,
}

pub fn build(cut: &Cut, index: usize) -> (Function, Region) {
    let (_, crossing) = &cut.starts[index];
    let types = cut.func.params().iter().chain(&crossing.uniform).map(|&value| cut.func.ty(value));
    let mut func =
        Function::new(format!("{}.{index}", cut.func.name), &types.collect::<Vec<_>>(), Type::VOID);
    let mut copier = Copier {
        cut,
        index,
        b: Builder::new(&mut func, Function::ENTRY),
        blocks: FxHashMap::default(),
        order: Vec::new(),
        values: FxHashMap::default(),
        redefined: FxHashMap::default(),
        variables: Variables::default(),
    };
    let next_region = |block: Block| match &cut.func[block].term {
        Terminator::Return(_) => Some(DONE),
        Terminator::Jump(edge) => cut.region_at.get(&edge.block).copied(),
        Terminator::Branch(..) => None,
    };
    copier.find_blocks(|block| next_region(block).is_some());
    let mut exits: Vec<usize> =
        copier.order.iter().filter_map(|&block| next_region(block)).collect();
    exits.sort_unstable();
    exits.dedup();

    copier.restore();
    for block in std::mem::take(&mut copier.order) {
        copier.copy_insts(block);
        match next_region(block) {
            Some(next) => copier.leave(next, exits.len() > 1),
            None => copier.copy_terminator(block),
        }
    }
    copier.variables.finish(&mut func);
    let uniforms =
        crossing.uniform.iter().map(|&value| (cut.func.ty(value), cut.words[&value])).collect();
    (func, Region { uniforms, exits })
}

impl Copier<'_> {
    fn find_blocks(&mut self, is_last: impl Fn(Block) -> bool) {
        let mut pending = vec![self.cut.starts[self.index].0];
        while let Some(block) = pending.pop() {
            if self.blocks.contains_key(&block) {
                continue;
            }
            self.blocks.insert(block, self.b.func.add_block());
            self.order.push(block);
            if !is_last(block) {
                pending.extend(self.cut.func[block].term.successors());
            }
        }
    }

    /// The address of one of this work-item's slots.
    fn slot(&mut self, wide: bool, number: u32) -> (Mem, Value) {
        let Cut { saved_bytes, lanes, wide_slots, .. } = *self.cut;
        let (size, offset) = if wide { (8, 8 * number) } else { (4, 8 * wide_slots + 4 * number) };
        let own = lane_offset(&mut self.b, saved_bytes, lanes, size);
        let area = self.b.push(Op::Query(Query::PrivateEnd), Type::PTR, &[]);
        let address = self.b.push(Op::PtrNear, Type::PTR, &[area, own]);
        (Mem::new(Space::Private).at((offset * lanes) as i32), address)
    }

    /// The last slot, which holds the region that the work-item waits for.
    fn state_slot(&mut self) -> (Mem, Value) {
        self.slot(false, (self.cut.saved_bytes - 8 * self.cut.wide_slots) / 4 - 1)
    }

    fn restore(&mut self) {
        let (func, (start, crossing)) = (self.cut.func, &self.cut.starts[self.index]);
        if self.cut.divergent && self.index != 0 {
            let (mem, address) = self.state_slot();
            let state = self.b.load(Type::I32, mem, address);
            let is_waiting = self.b.compare_imm(Compare::Eq, state, self.index as i64);
            let [run, skip] = [(); 2].map(|()| self.b.func.add_block());
            self.b.branch(is_waiting, run, skip);
            self.b.block = run;
        }
        let own_params = self.b.func.params().to_vec();
        let mut recompute = Recompute::with_params(func, &own_params);
        recompute.known.extend(
            crossing.uniform.iter().copied().zip(own_params[params::COUNT..].iter().copied()),
        );
        for &(value, number) in &crossing.varying {
            let (mem, address) = self.slot(is_wide(func, value), number);
            let word = self.b.load(word_type(func.ty(value)), mem, address);
            recompute.known.insert(value, from_word(&mut self.b, func.ty(value), word));
        }
        for &value in &crossing.live {
            recompute.value(&mut self.b, value);
        }
        self.values = recompute.known;

        let saved = crossing.varying.iter().map(|(value, _)| value).chain(&crossing.uniform);
        for &value in crossing.live.iter().chain(saved) {
            let is_in_region =
                self.cut.flow.home(value).is_some_and(|home| self.blocks.contains_key(&home));
            if is_in_region && !self.redefined.contains_key(&value) {
                let variable = self.variables.declare(func.ty(value));
                self.variables.write(self.b.block, variable, self.values[&value]);
                self.redefined.insert(value, variable);
            }
        }
        self.b.jump(self.blocks[start]);
    }

    fn get(&mut self, value: Value) -> Value {
        match self.redefined.get(&value) {
            Some(&variable) => self.variables.read(self.b.func, self.b.block, variable),
            None if self.cut.func[value].op.is_constant() => {
                self.b.func.import_constant(self.cut.func, value)
            }
            None => self.values[&value],
        }
    }

    fn define(&mut self, value: Value, copy: Value) {
        match self.redefined.get(&value) {
            Some(&variable) => self.variables.write(self.b.block, variable, copy),
            None => _ = self.values.insert(value, copy),
        }
    }

    fn copy_insts(&mut self, block: Block) {
        let (func, copy) = (self.cut.func, self.blocks[&block]);
        self.b.block = copy;
        (self.b.func[copy].cold, self.b.func[copy].unroll) = (func[block].cold, func[block].unroll);
        for &param in func[block].params.iter().filter(|_| block != Function::ENTRY) {
            let own = self.b.func.add_param(copy, func.ty(param));
            self.define(param, own);
        }
        for &value in &func[block].insts {
            let args = func[value].args.iter().map(|&arg| self.get(arg)).collect();
            let own = self.b.func.append(copy, Inst { args, ..func[value] });
            self.define(value, own);
        }
    }

    fn copy_terminator(&mut self, block: Block) {
        let mut term = self.cut.func[block].term.clone();
        term.map_uses(|value| self.get(value));
        term.edges_mut().iter_mut().for_each(|edge| edge.block = self.blocks[&edge.block]);
        self.b.func[self.b.block].term = term;
    }

    /// Saves what region `next` starts with, and says that it is next.
    fn leave(&mut self, next: usize, is_one_of_several: bool) {
        let (func, (_, crossing)) = (self.cut.func, &self.cut.starts[next]);
        // A slot still holds what the region only passes on. For values narrower than a word,
        // `drop_idle_saves` cannot tell.
        let restored = self.cut.starts[self.index].1.varying.iter().copied();
        let kept: FxHashSet<_> =
            restored.filter(|(it, _)| !self.redefined.contains_key(it)).collect();
        for &(value, number) in crossing.varying.iter().filter(|saved| !kept.contains(saved)) {
            let (current, (mem, address)) =
                (self.get(value), self.slot(is_wide(func, value), number));
            let word = to_word(&mut self.b, current);
            self.b.store(mem, address, word);
        }
        for &value in &crossing.uniform {
            let current = self.get(value);
            // A parameter is what the region started with, which the word still holds.
            if !self.b.func.params().contains(&current) {
                Scratch::store(&mut self.b, self.cut.words[&value], current);
            }
        }
        let number = self.b.int(Type::I32, next as i64);
        if self.cut.divergent {
            let (mem, address) = self.state_slot();
            self.b.store(mem, address, number);
            Scratch::store(&mut self.b, next as u32, number);
        } else if is_one_of_several {
            Scratch::store(&mut self.b, 0, number);
        }
    }
}
