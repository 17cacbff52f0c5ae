//! Moves pure instructions down into the only branch that needs them.
//!
//! Sinking an instruction keeps its operands alive until then. So a value that sums up many loads
//! stays where it is, unless the branch is cold, and nothing enters a loop except a cold block.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::{Block, Function, Value};

use crate::graph::{Graph, value_table};

/// The most packets that cannot move which a sunk packet may be computed from.
const MAX_ANCHORS: u8 = 3;
/// The same, into a cold block.
const MAX_COLD_ANCHORS: u8 = 16;
/// The most dominators to look through for one instruction.
const MAX_STEPS: usize = 32;

pub fn sink_into_branches(func: &mut Function, graph: &Graph) {
    let Graph { cfg, dominators, .. } = graph;
    let anchors = count_anchors(func, graph);
    let cold = graph.cold_blocks(func);
    // The nearest block that dominates all uses of each value.
    let mut needed = value_table(func, PackedOption::<Block>::default());
    let need = |needed: &mut SecondaryMap<Value, PackedOption<Block>>,
                value: Value,
                block: Block| {
        let common = needed[value].expand().map_or(block, |other| dominators.common(block, other));
        needed[value] = common.into();
    };
    let mut arriving = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in cfg.order().iter().rev() {
        let is_constant = |func: &Function, value: Value| func[value].op.is_constant();
        for value in func[block].term.uses().filter(|&value| !is_constant(func, value)) {
            need(&mut needed, value, block);
        }
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.reverse();
        insts.retain(|&value| {
            let used_in = needed[value].expand().filter(|_| func[value].op.is_pure());
            let target = used_in.and_then(|used_in| {
                let is_worthwhile = |&target: &Block| {
                    let is_colder = cold[target] && !cold[block];
                    let is_level = graph.loops.innermost(target) == graph.loops.innermost(block);
                    let depth = |block| graph.loops.depth(block);
                    cfg.predecessors(target).len() == 1
                        && anchors[value] <= if is_colder { MAX_COLD_ANCHORS } else { MAX_ANCHORS }
                        && (is_level || (func[target].cold && depth(target) >= depth(block)))
                };
                let chain = std::iter::successors(Some(used_in), |&below| dominators.parent(below));
                chain.take_while(|&above| above != block).take(MAX_STEPS).find(is_worthwhile)
            });
            for &arg in func[value].args.iter().filter(|&&arg| !is_constant(func, arg)) {
                need(&mut needed, arg, target.unwrap_or(block));
            }
            target.inspect(|&target| arriving[target].push(value)).is_none()
        });
        insts.reverse();
        func[block].insts = insts;
    }
    for (block, values) in arriving.iter() {
        func[block].insts.splice(..0, values.iter().rev().copied());
    }
}

/// For each value, how many loaded or carried packets it is computed from, each time it uses one.
fn count_anchors(func: &Function, graph: &Graph) -> SecondaryMap<Value, u8> {
    let mut anchors = value_table(func, 0u8);
    for &block in graph.cfg.order() {
        for &value in func[block].params.iter().chain(&func[block].insts) {
            let inst = &func[value];
            anchors[value] = match inst.op.is_pure() {
                true => inst.args.iter().fold(0, |sum, &arg| anchors[arg].saturating_add(sum)),
                false => inst.ty.is_packet().into(),
            };
        }
    }
    anchors
}
