//! Inlines every call that a kernel reaches.
//!
//! A function with several callers is flattened and cleaned up once for the whole program, and
//! that body is copied. A function with one caller is copied as it is, and its calls are expanded
//! in place, so a long chain of calls costs no more than its length.
//!
//! Gives: no `call` remains. Declines recursion, and code past [`MAX_FLAT_INSTS`], before it
//! copies anything.

use std::mem;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use gantry_ir::{Block, Builder, FuncId, Function, Inst, Linkage, Module, Op, Terminator};
use rustc_hash::FxHashMap;

use super::replace::Replacements;
use super::splice::{compacted, splice};
use crate::Facts;

/// The most instructions and blocks in a kernel once its calls are inlined.
pub const MAX_FLAT_INSTS: usize = 8_000_000;

/// Why a kernel cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("`{0}` has more than {MAX_FLAT_INSTS} instructions once its calls are inlined")]
    TooLarge(String),
    #[error("`{0}` calls itself, directly or not, and OpenCL C allows no recursion")]
    Recursion(String),
    #[error("`{0}` is called but never defined")]
    Undefined(String),
    #[error("a work-item needs more than {} MB of private memory", crate::MAX_PRIVATE_BYTES >> 20)]
    PrivateMemory,
}

/// The flattened bodies of one module's functions. Threads may share it.
#[derive(Debug)]
pub struct FlattenCache {
    bodies: Vec<OnceLock<Box<Function>>>,
}

impl FlattenCache {
    pub fn new(module: &Module) -> Self {
        Self { bodies: module.functions.keys().map(|_| OnceLock::new()).collect() }
    }
}

/// A copy of `entry` with every call inlined.
pub fn flatten(
    module: &Module,
    entry: FuncId,
    cache: &FlattenCache,
) -> Result<Function, LimitError> {
    let mut shared = FxHashMap::default();
    for id in shared_callees(module, entry)? {
        let body = cache.bodies[id.index()].get_or_init(|| {
            let mut body = expand_calls(module, id, &shared);
            super::clean_up(&mut body, &Facts::none(module));
            Box::new(body)
        });
        shared.insert(id, &**body);
    }
    Ok(expand_calls(module, entry, &shared))
}

/// As [`flatten`], with nothing simplified.
pub fn flatten_verbatim(module: &Module, entry: FuncId) -> Result<Function, LimitError> {
    shared_callees(module, entry)?;
    Ok(expand_calls(module, entry, &FxHashMap::default()))
}

/// Checks the limits, and lists the functions that are called more than once, callees first.
fn shared_callees(module: &Module, entry: FuncId) -> Result<Vec<FuncId>, LimitError> {
    struct Frame {
        id: FuncId,
        pending: Vec<FuncId>,
        size: usize,
    }
    #[derive(Default)]
    struct Callee {
        /// `None` while the function is on the stack.
        size: Option<usize>,
        calls: usize,
    }

    let name = |id: FuncId| module.functions[id].name.clone();
    let open = |id: FuncId| {
        let func = &module.functions[id];
        if func.linkage == Linkage::Import {
            return Err(LimitError::Undefined(name(id)));
        }
        let insts = || func.blocks.values().flat_map(|block| &block.insts);
        let pending = insts().filter_map(|&value| callee_of(&func[value])).collect();
        Ok(Frame { id, pending, size: insts().count() + func.blocks.len() })
    };

    let mut seen = FxHashMap::from_iter([(entry, Callee::default())]);
    let mut order = Vec::new();
    let mut stack = vec![open(entry)?];
    while let Some(frame) = stack.last_mut() {
        if frame.size > MAX_FLAT_INSTS {
            return Err(LimitError::TooLarge(name(frame.id)));
        }
        let Some(&id) = frame.pending.last() else {
            seen.entry(frame.id).or_default().size = Some(frame.size);
            order.push(frame.id);
            stack.pop();
            continue;
        };
        if let Some(callee) = seen.get_mut(&id) {
            frame.size += callee.size.ok_or_else(|| LimitError::Recursion(name(id)))?;
            frame.pending.pop();
            callee.calls += 1;
        } else {
            seen.insert(id, Callee::default());
            stack.push(open(id)?);
        }
    }
    order.retain(|id| seen[id].calls > 1);
    Ok(order)
}

fn callee_of(inst: &Inst) -> Option<FuncId> {
    match inst.op {
        Op::Call(id) => Some(id),
        _ => None,
    }
}

fn expand_calls(module: &Module, id: FuncId, shared: &FxHashMap<FuncId, &Function>) -> Function {
    let mut func = compacted(&module.functions[id]);
    let mut results = Replacements::default();
    // Splicing adds blocks at the end, where this loop comes to them in turn.
    let mut next = 0;
    while next < func.blocks.len() {
        let block = Block::new(next);
        next += 1;
        if !func[block].insts.iter().any(|&value| callee_of(&func[value]).is_some()) {
            continue;
        }
        let insts = mem::take(&mut func[block].insts);
        let mut builder = Builder::new(&mut func, block);
        for value in insts {
            let Some(callee) = callee_of(&builder.func[value]) else {
                builder.func[builder.block].insts.push(value);
                continue;
            };
            let args = builder.func[value].args.clone();
            builder.pos = builder.func[value].pos;
            let result = match shared.get(&callee) {
                Some(body) => splice(&mut builder, body, &args),
                None => {
                    // In blocks of its own, expanding its calls moves none of the caller's code.
                    continue_in_new_block(&mut builder);
                    let result = splice(&mut builder, &module.functions[callee], &args);
                    continue_in_new_block(&mut builder);
                    result
                }
            };
            if let Some(result) = result {
                results.insert(value, result);
            }
        }
    }
    results.apply(&mut func);
    func
}

fn continue_in_new_block(builder: &mut Builder) {
    let block = builder.func.add_block();
    let old = &mut builder.func[builder.block];
    let (cold, term) = (old.cold, mem::replace(&mut old.term, Terminator::Jump(block.into())));
    builder.func[block].cold = cold;
    builder.func[block].term = term;
    builder.block = block;
}
