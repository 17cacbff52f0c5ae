//! Finds the kernels that are past a limit whatever their launch, so that the build can say so.
//!
//! Code is generated only at launch, but the call graph already tells how large a kernel is once
//! its calls are inlined, and how much private memory its deepest chain of calls declares. What
//! depends on the local size, or on variables of separate calls, is left to the launch.
//!
//! Cost: one look at each instruction, for any number of kernels.

use std::collections::hash_map::Entry;

use gantry_ir::{FuncId, Function, Module, Op};
use gantry_passes::MAX_PRIVATE_BYTES;
use gantry_passes::scalar::{LimitError, MAX_FLAT_INSTS};
use rustc_hash::FxHashMap;

/// What a function needs, with all that it calls.
#[derive(Clone, Copy, Default)]
struct Needs {
    insts: usize,
    private_bytes: u64,
}

/// Fails with a line of the build log for each such kernel.
pub fn check(module: &Module) -> Result<(), String> {
    let (mut known, mut log) = (FxHashMap::default(), String::new());
    for kernel in &module.kernels {
        let Needs { insts, private_bytes } = needs_of(module, kernel.entry, &mut known);
        if insts > MAX_FLAT_INSTS {
            log += &format!("error: {}\n", LimitError::TooLarge(kernel.name.clone()));
        } else if private_bytes > MAX_PRIVATE_BYTES {
            let (name, limit) = (&kernel.name, LimitError::PrivateMemory);
            log += &format!("error: {limit}: `{name}` declares {private_bytes} bytes\n");
        }
    }
    if log.is_empty() { Ok(()) } else { Err(log) }
}

fn needs_of(module: &Module, entry: FuncId, known: &mut FxHashMap<FuncId, Needs>) -> Needs {
    // A function comes up once to list its callees, and again when their needs are known.
    let mut stack = vec![(entry, None::<Vec<FuncId>>)];
    while let Some((id, callees)) = stack.pop() {
        let func = &module.functions[id];
        if let Some(callees) = callees {
            let needs = total(func, callees.iter().map(|callee| known[callee]));
            known.insert(id, needs);
        } else if let Entry::Vacant(unknown) = known.entry(id) {
            let callees: Vec<_> = callees_of(func).collect();
            // Code that never runs may still name a function that is on the stack.
            unknown.insert(Needs::default());
            stack.push((id, Some(callees.clone())));
            stack.extend(callees.into_iter().map(|callee| (callee, None)));
        }
    }
    known[&entry]
}

fn callees_of(func: &Function) -> impl Iterator<Item = FuncId> {
    let insts = func.blocks.values().flat_map(|block| &block.insts);
    insts.filter_map(|&value| if let Op::Call(id) = func[value].op { Some(id) } else { None })
}

fn total(func: &Function, callees: impl Iterator<Item = Needs>) -> Needs {
    let mut insts: usize = func.blocks.values().map(|block| block.insts.len() + 1).sum();
    let mut deepest = 0;
    for callee in callees {
        insts = insts.saturating_add(callee.insts);
        deepest = callee.private_bytes.max(deepest);
    }
    let slots = func.slots.values().map(|slot| slot.size);
    Needs { insts, private_bytes: slots.fold(deepest, u64::saturating_add) }
}
