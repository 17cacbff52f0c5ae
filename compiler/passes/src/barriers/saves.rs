//! Trims the saves and restores of a region, once it has been simplified.

use cranelift_entity::SecondaryMap;
use gantry_ir::{Block, Function, Inst, Op, Query, Value};
use rustc_hash::FxHashMap;

use crate::vectorize::Flow;

/// Removes the saves of values that a region has only restored from the same slots. Each slot is
/// written once at most, as the region ends, so it still holds them.
pub fn drop_idle_saves(func: &mut Function) {
    let is_idle = |func: &Function, store: &Inst| {
        let Op::Store(mem) = store.op else { return false };
        let restore = &func[store.args[1]];
        is_slot(func, store.args[0])
            && restore.op == Op::Load(mem)
            && restore.args[0] == store.args[0]
    };
    for block in func.blocks.keys() {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.retain(|&value| !is_idle(func, &func[value]));
        func[block].insts = insts;
    }
}

/// Moves each restore down to the block that needs it, short of any loop. A slot is written only as
/// the region ends, after the start of its last block. Needs: loops in canonical form.
pub fn sink_restores(func: &mut Function) {
    let flow = Flow::new(func);
    let mut wanted = FxHashMap::<Value, Block>::default();
    for &block in &flow.order {
        for value in func.uses_in(block) {
            if matches!(func[value].op, Op::Load(_)) && is_slot(func, func[value].args[0]) {
                let common = wanted.entry(value).or_insert(block);
                *common = flow.dominators.common(*common, block);
            }
        }
    }
    let mut moved = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in &flow.order {
        let mut insts = std::mem::take(&mut func[block].insts);
        insts.retain(|value| {
            let Some(&user) = wanted.get(value) else { return true };
            let target = flow.loops.enclosing(user).last().map_or(user, |id| flow.preheader(id));
            if target != block {
                moved[target].push(*value);
            }
            target == block
        });
        insts.splice(..0, std::mem::take(&mut moved[block]));
        func[block].insts = insts;
    }
}

fn is_slot(func: &Function, address: Value) -> bool {
    func[address].op == Op::PtrNear
        && func[func[address].args[0]].op == Op::Query(Query::PrivateEnd)
}
