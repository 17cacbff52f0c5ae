//! Removes block parameters that always get the same value, and whatever no effect depends on.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Function, Op, Value};

use super::replace::Replacements;
use crate::graph::{incoming, is_reentered, value_table};

/// Replaces each parameter that gets only itself and one other value. Repeating that leaves none
/// to spare in a reducible graph (Aycock and Horspool). The parameters stay, unused.
pub fn bypass_trivial_params(func: &mut Function, cfg: &Cfg) -> bool {
    let mut replaced = Replacements::default();
    let has_cycles = cfg.order().iter().any(|&block| is_reentered(cfg, block));
    loop {
        let mut changed = false;
        for &block in &cfg.order()[1..] {
            for (index, &param) in func[block].params.iter().enumerate() {
                if replaced.resolve(param) != param {
                    continue;
                }
                let args = incoming(func, cfg, block).map(|(_, edge)| edge.args[index]);
                let others = args.map(|arg| replaced.resolve(arg)).filter(|&arg| arg != param);
                if let Some(value) = sole_value(func, others) {
                    replaced.insert(param, value);
                    changed = true;
                }
            }
        }
        if !(changed && has_cycles) {
            return replaced.apply(func);
        }
    }
}

/// The one value that all of `values` may be taken for. An undefined value gives way only to a
/// constant, since another value need not be available where it stands.
fn sole_value(func: &Function, mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    values.try_fold(first, |a, b| match (func[a].op, func[b].op) {
        _ if a == b => Some(a),
        (Op::Undef, op) if op.is_constant() => Some(b),
        (op, Op::Undef) if op.is_constant() => Some(a),
        _ => None,
    })
}

/// Removes the instructions and parameters that no effect, branch or result depends on.
pub fn remove_dead_code(func: &mut Function, cfg: &Cfg) {
    let mut places = value_table(func, (Function::ENTRY, 0));
    let mut live = value_table(func, false);
    let mut pending = Vec::with_capacity(64);
    for &block in cfg.order() {
        for (index, &param) in func[block].params.iter().enumerate() {
            places[param] = (block, index as u32);
        }
        pending.extend(func[block].insts.iter().filter(|&&inst| func[inst].op.has_effect()));
        pending.extend(func[block].term.operand());
    }
    pending.extend(func.params());
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        if matches!(func[value].op, Op::Param) {
            let (block, index) = places[value];
            pending.extend(incoming(func, cfg, block).map(|(_, edge)| edge.args[index as usize]));
        } else {
            pending.extend(func[value].args.iter().filter(|&&arg| !live[arg]));
        }
    }

    for &block in cfg.order() {
        func[block].insts.retain(|&inst| live[inst]);
        for index in 0..func[block].term.edges().len() {
            let edge = &mut func[block].term.edges_mut()[index];
            let (target, mut args) = (edge.block, std::mem::take(&mut edge.args));
            let mut params = func[target].params.iter();
            args.retain(|_| params.next().is_some_and(|&param| live[param]));
            func[block].term.edges_mut()[index].args = args;
        }
    }
    for &block in cfg.order() {
        func[block].params.retain(|&param| live[param]);
    }
}
