//! Builds SSA form from variables that are assigned many times.
//!
//! Read and write variables while filling blocks, in any order of blocks but in program order
//! within each. [`Variables::finish`] then adds block parameters where assignments meet (Cytron's
//! iterated dominance frontiers, keeping those that a read needs). A variable that nothing has
//! written is `Undef`.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::cfg::Cfg;
use crate::dominators::Dominators;
use crate::{Block, Function, Inst, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

#[derive(Default)]
pub struct Variables {
    variables: PrimaryMap<Variable, VariableData>,
    /// What each variable holds at the end of what a block has so far, and whether it was written.
    current: FxHashMap<(Block, Variable), (Value, bool)>,
    /// The stand-ins for what variables hold on entry to a block.
    incoming: SecondaryMap<Block, Vec<(Variable, Value)>>,
}

struct VariableData {
    ty: Type,
    written_in: SmallVec<[Block; 2]>,
    crosses_blocks: bool,
}

/// A parameter that a block gets if anything turns out to use it.
struct Merge {
    block: Block,
    param: Value,
    /// A value for each predecessor.
    inputs: SmallVec<[(Block, Value); 2]>,
    used: bool,
}

/// The variables that merge at each block, with their index among the merges.
type MergesAt = SecondaryMap<Block, Vec<(Variable, usize)>>;

impl Variables {
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.variables.push(VariableData { ty, written_in: SmallVec::new(), crosses_blocks: false })
    }

    pub fn ty(&self, variable: Variable) -> Type {
        self.variables[variable].ty
    }

    pub fn write(&mut self, block: Block, variable: Variable, value: Value) {
        if !matches!(self.current.insert((block, variable), (value, true)), Some((_, true))) {
            self.variables[variable].written_in.push(block);
        }
    }

    /// The variable's value at the end of `block` as it stands. If the block has not written it,
    /// this is a stand-in, which must not be kept past [`Self::finish`].
    pub fn read(&mut self, func: &mut Function, block: Block, variable: Variable) -> Value {
        let entry = self.current.entry((block, variable)).or_insert_with(|| {
            let data = &mut self.variables[variable];
            let stand_in = func.insts.push(Inst::new(Op::Param, data.ty, &[]));
            data.crosses_blocks = true;
            self.incoming[block].push((variable, stand_in));
            (stand_in, false)
        });
        entry.0
    }

    /// Replaces the stand-ins in every reachable block. All terminators must be in place.
    pub fn finish(self, func: &mut Function) {
        if !self.variables.values().any(|data| data.crosses_blocks) {
            return;
        }
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let (mut merges, merges_at) = self.place_merges(func, &cfg, &dominators);
        let mut aliases = self.rename(func, &dominators, &mut merges, &merges_at);

        let merge_of: FxHashMap<Value, usize> =
            merges.iter().enumerate().map(|(index, merge)| (merge.param, index)).collect();
        let mut pending: Vec<Value> = Vec::new();
        func.map_uses(cfg.order(), |value| {
            let resolved = aliases.resolve(value);
            if resolved != value {
                pending.push(resolved);
            }
            resolved
        });
        while let Some(value) = pending.pop() {
            if let Some(merge) = merge_of.get(&value).map(|&index| &mut merges[index])
                && !std::mem::replace(&mut merge.used, true)
            {
                pending.extend(merge.inputs.iter().map(|&(_, input)| aliases.resolve(input)));
            }
        }
        for merge in merges.iter().filter(|merge| merge.used) {
            func[merge.block].params.push(merge.param);
            for &(source, input) in &merge.inputs {
                let edges = func[source].term.edges_mut().iter_mut();
                for edge in edges.filter(|edge| edge.block == merge.block) {
                    edge.args.push(aliases.resolve(input));
                }
            }
        }
    }

    fn place_merges(
        &self,
        func: &mut Function,
        cfg: &Cfg,
        dominators: &Dominators,
    ) -> (Vec<Merge>, MergesAt) {
        let frontiers = dominance_frontiers(cfg, dominators);
        let (mut merges, mut merges_at) = (Vec::new(), MergesAt::new());
        for (variable, data) in self.variables.iter().filter(|(_, data)| data.crosses_blocks) {
            let mut pending = data.written_in.clone();
            while let Some(written) = pending.pop() {
                for &block in &frontiers[written] {
                    if merges_at[block].last().is_none_or(|&(last, _)| last != variable) {
                        let param = func.insts.push(Inst::new(Op::Param, data.ty, &[]));
                        merges_at[block].push((variable, merges.len()));
                        merges.push(Merge { block, param, inputs: SmallVec::new(), used: false });
                        pending.push(block);
                    }
                }
            }
        }
        (merges, merges_at)
    }

    /// Walks down the dominator tree, finding what each stand-in and merge input is.
    fn rename(
        &self,
        func: &mut Function,
        dominators: &Dominators,
        merges: &mut [Merge],
        merges_at: &MergesAt,
    ) -> Aliases {
        let mut writes = SecondaryMap::<Block, Vec<(Variable, Value)>>::new();
        for (variable, data) in self.variables.iter().filter(|(_, data)| data.crosses_blocks) {
            for &block in &data.written_in {
                writes[block].push((variable, self.current[&(block, variable)].0));
            }
        }
        let mut aliases = Aliases::default();
        let mut stacks = SecondaryMap::<Variable, Vec<(Block, Value)>>::new();
        let reaching = |func: &mut Function, stack: &mut Vec<(Block, Value)>, variable, block| {
            while stack.pop_if(|(from, _)| !dominators.dominates(*from, block)).is_some() {}
            stack.last().map_or_else(|| func.undef(self.ty(variable)), |&(_, value)| value)
        };
        for &block in dominators.preorder() {
            for &(variable, index) in &merges_at[block] {
                stacks[variable].push((block, merges[index].param));
            }
            for &(variable, stand_in) in &self.incoming[block] {
                aliases.set(stand_in, reaching(func, &mut stacks[variable], variable, block));
            }
            for &(variable, value) in &writes[block] {
                stacks[variable].push((block, value));
            }
            let mut successors: SmallVec<[Block; 2]> = func[block].term.successors().collect();
            successors.dedup();
            for &(variable, index) in successors.iter().flat_map(|&next| &merges_at[next]) {
                let input = reaching(func, &mut stacks[variable], variable, block);
                merges[index].inputs.push((block, input));
            }
        }
        aliases
    }
}

fn dominance_frontiers(
    cfg: &Cfg,
    dominators: &Dominators,
) -> SecondaryMap<Block, SmallVec<[Block; 2]>> {
    let mut frontiers = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
    for &join in cfg.order() {
        for &source in cfg.predecessors(join) {
            let mut runner = Some(source);
            while let Some(block) = runner
                && runner != dominators.parent(join)
                && frontiers[block].last() != Some(&join)
            {
                frontiers[block].push(join);
                runner = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// Values that stand for other values, possibly through a chain.
#[derive(Clone, Debug, Default)]
pub struct Aliases(SecondaryMap<Value, PackedOption<Value>>);

impl Aliases {
    pub fn set(&mut self, value: Value, target: Value) {
        self.0[value] = target.into();
    }

    /// The end of the chain from `value`, which is `value` itself if it is no alias.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.0[end].expand() {
            end = next;
        }
        while value != end {
            value = std::mem::replace(&mut self.0[value], end.into()).unwrap();
        }
        end
    }
}
