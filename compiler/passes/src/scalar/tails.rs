//! Merges the stores with which several branches end, when they go to the same places.
//!
//!     if (c) out[i] = a; else out[i] = b;     =>     out[i] = c ? a : b;
//!
//! Vectorised, that is one plain store in place of a masked one for each branch, and what is left
//! of the branches is often pure enough to become selects.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Block, Builder, Edge, Function, Inst, Mem, Op, Terminator, Value};
use smallvec::SmallVec;

use crate::graph::is_reentered;

/// How many operations deep two addresses are compared.
const ADDRESS_DEPTH: u32 = 8;

/// One value from each of the branches.
type Row = SmallVec<[Value; 4]>;

/// Tells whether it merged any.
pub fn merge_final_stores(func: &mut Function, cfg: &Cfg) -> bool {
    let ends_with = |func: &Function, blocks: &[Block], is_wanted: fn(&Terminator) -> bool| {
        let is_open = |&block: &Block| is_wanted(&func[block].term) && !func[block].cold;
        blocks.iter().copied().filter(is_open).collect::<Vec<_>>()
    };
    let returning = ends_with(func, cfg.order(), |term| *term == Terminator::Return(None));
    let mut changed = merge(func, returning);
    for &join in cfg.order() {
        let sources = cfg.predecessors(join);
        if sources.len() > 1 && !is_reentered(cfg, join) {
            let jumping = ends_with(func, sources, |term| matches!(term, Terminator::Jump(_)));
            changed |= merge(func, jumping);
        }
    }
    changed
}

/// The instructions of a block that touch memory or have an effect, last first.
fn impure_backwards(func: &Function, block: Block) -> impl Iterator<Item = Value> {
    func[block].insts.iter().rev().copied().filter(|&inst| !func[inst].op.is_pure())
}

/// Gives a common tail to those of `blocks` that end as the last that ends in a store does. All
/// of them lead to the same place.
fn merge(func: &mut Function, mut blocks: Vec<Block>) -> bool {
    let last = |block: Block| impure_backwards(func, block).next();
    let Some(model) =
        blocks.iter().filter_map(|&block| last(block)).rfind(|&it| are_alike(func, &[it]))
    else {
        return false;
    };
    blocks.retain(|&block| last(block).is_some_and(|store| are_alike(func, &[model, store])));
    if blocks.len() < 2 {
        return false;
    }
    let mut cursors: Vec<_> = blocks.iter().map(|&block| impure_backwards(func, block)).collect();
    let rows =
        std::iter::from_fn(|| cursors.iter_mut().map(Iterator::next).collect::<Option<Row>>());
    let rows: Vec<Row> = rows.take_while(|row| are_alike(func, row)).collect();
    drop(cursors);

    let tail = func.add_block();
    let mut onward = func[blocks[0]].term.clone();
    onward.map_uses(|arg| func.add_param(tail, func.ty(arg)));
    func[tail].term = onward;
    for row in rows.iter().rev() {
        let store = func[row[0]].clone();
        let mut b = Builder { func, block: tail, pos: store.pos, room: None };
        let addresses = operands(b.func, row, 0);
        let address = recompute(&mut b, &addresses);
        let data = func.add_param(tail, func.ty(store.args[1]));
        func.append(tail, Inst { args: [address, data, store.args[2]][..].into(), ..store });
    }
    for (index, &block) in blocks.iter().enumerate() {
        let data = rows.iter().rev().map(|row| func[row[index]].args[1]);
        let args = func[block].term.uses().chain(data).collect();
        func[block].term = Terminator::Jump(Edge { block: tail, args });
        let mut stores: Vec<Value> = rows.iter().map(|row| row[index]).collect();
        func[block].insts.retain(|&inst| stores.pop_if(|next| *next == inst).is_none());
    }
    true
}

fn operands(func: &Function, row: &[Value], index: usize) -> Row {
    row.iter().map(|&value| func[value].args[index]).collect()
}

/// Whether all are ordinary stores of one type to one place.
fn are_alike(func: &Function, stores: &[Value]) -> bool {
    let first = &func[stores[0]];
    let matches = |&store: &Value| {
        func[store].op == first.op && func.ty(func[store].args[1]) == func.ty(first.args[1])
    };
    matches!(first.op, Op::Store(Mem { volatile: false, .. }))
        && stores.iter().all(matches)
        && are_equal(func, &operands(func, stores, 0), ADDRESS_DEPTH)
}

/// Whether all are the same computation on the same values.
fn are_equal(func: &Function, row: &[Value], depth: u32) -> bool {
    let first = &func[row[0]];
    let matches = |&value: &Value| (func[value].op, func[value].ty) == (first.op, first.ty);
    row.iter().all(|&value| value == row[0])
        || (depth > 0
            && first.op.is_pure()
            && row.iter().all(matches)
            && (0..first.args.len()).all(|at| are_equal(func, &operands(func, row, at), depth - 1)))
}

/// The value that all of `row` are equal to. One that every branch uses is available after them.
fn recompute(b: &mut Builder, row: &[Value]) -> Value {
    if row.iter().all(|&value| value == row[0]) {
        return row[0];
    }
    let mut inst = b.func[row[0]].clone();
    row.iter().for_each(|&value| inst.flags &= b.func[value].flags);
    for index in 0..inst.args.len() {
        let operands = operands(b.func, row, index);
        inst.args[index] = recompute(b, &operands);
    }
    b.func.append(b.block, inst)
}
