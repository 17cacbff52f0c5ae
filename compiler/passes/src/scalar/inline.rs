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

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use gantry_ir::{
    Block, Builder, Edge, FuncId, Function, Inst, Linkage, Module, Op, Pos, Slot, Terminator, Type,
    Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::replace::Replacements;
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

/// A copy without unreachable blocks, and without instructions and slots that are in no block.
pub fn compacted(func: &Function) -> Function {
    let types: SmallVec<[Type; 8]> = func.params().iter().map(|&param| func.ty(param)).collect();
    let mut copy = Function::new(func.name.clone(), &types, func.result);
    (copy.linkage, copy.inlining) = (func.linkage, func.inlining);
    copy.insts.reserve(func.blocks.values().map(|block| block.insts.len()).sum());
    let params = copy.params().to_vec();
    copy_body(&mut Builder::new(&mut copy, Function::ENTRY), func, &params);
    copy
}

/// Adds the body of `callee` where `builder` stands, and gives its result.
///
/// The builder is left after the call, in a block that ends as its first block did. Instructions
/// without a position get the builder's.
pub fn splice(builder: &mut Builder, callee: &Function, args: &[Value]) -> Option<Value> {
    let start = &builder.func[builder.block];
    let (cold, term) = (start.cold, start.term.clone());
    let returns = copy_body(builder, callee, args);
    let func = &mut *builder.func;
    let result_of = |func: &mut Function, block: Block| {
        let value = func[block].term.operand();
        (!callee.result.is_void()).then(|| value.unwrap_or_else(|| func.undef(callee.result)))
    };

    let (after, result) = match returns[..] {
        [only] if func[only].cold == cold => (only, result_of(func, only)),
        _ => {
            let join = func.add_block();
            func[join].cold = cold;
            for block in returns {
                let result = result_of(func, block);
                func[block].term = Terminator::Jump(Edge::new(join, result.as_slice()));
            }
            (join, (!callee.result.is_void()).then(|| func.add_param(join, callee.result)))
        }
    };
    func[after].term = term;
    builder.block = after;
    result
}

/// Copies the reachable blocks of `from`, its entry into the builder's block. Gives the copies
/// that return.
fn copy_body(builder: &mut Builder, from: &Function, args: &[Value]) -> SmallVec<[Block; 4]> {
    let cold = builder.func[builder.block].cold;
    let mut copier = Copier {
        from,
        to: builder.func,
        values: SecondaryMap::with_capacity(from.insts.len()),
        slots: SecondaryMap::new(),
    };
    copier.values.resize(from.insts.len());
    for (&param, &arg) in from.params().iter().zip(args) {
        copier.values[param] = arg.into();
    }

    // Any search from the entry meets a block after its dominators, so operands are copied first.
    let mut blocks = SecondaryMap::<Block, PackedOption<Block>>::new();
    let mut pending = vec![(Function::ENTRY, builder.block)];
    let mut returns = SmallVec::new();
    while let Some((old, new)) = pending.pop() {
        copier.to[new].insts.reserve(from[old].insts.len());
        for &value in &from[old].insts {
            copier.copy_inst(value, new, builder.pos);
        }
        let mut term = from[old].term.clone();
        term.map_uses(|value| copier.value(value));
        for edge in term.edges_mut().iter_mut().rev() {
            if blocks[edge.block].is_none() {
                let copy = copier.open_block(edge.block, cold);
                blocks[edge.block] = copy.into();
                pending.push((edge.block, copy));
            }
            edge.block = blocks[edge.block].unwrap();
        }
        if matches!(term, Terminator::Return(_)) {
            returns.push(new);
        }
        copier.to[new].term = term;
    }
    returns
}

/// Translates what one function names into another.
struct Copier<'a> {
    from: &'a Function,
    to: &'a mut Function,
    values: SecondaryMap<Value, PackedOption<Value>>,
    slots: SecondaryMap<Slot, PackedOption<Slot>>,
}

impl Copier<'_> {
    fn value(&mut self, old: Value) -> Value {
        if self.values[old].is_none() {
            debug_assert!(self.from[old].op.is_constant(), "{old} is used before it is defined");
            self.values[old] = self.to.import_constant(self.from, old).into();
        }
        self.values[old].unwrap()
    }

    fn open_block(&mut self, old: Block, cold: bool) -> Block {
        let data = &self.from[old];
        let new = self.to.add_block();
        self.to[new].unroll = data.unroll;
        self.to[new].cold = cold || data.cold;
        for &param in &data.params {
            self.values[param] = self.to.add_param(new, self.from.ty(param)).into();
        }
        new
    }

    fn copy_inst(&mut self, old: Value, block: Block, pos: Pos) {
        let mut inst = self.from[old].clone();
        for arg in &mut inst.args {
            *arg = self.value(*arg);
        }
        if inst.pos == Pos::NONE {
            inst.pos = pos;
        }
        match &mut inst.op {
            Op::Shuffle(list) => *list = self.to.lane_list(&self.from[*list]),
            Op::SlotAddr(slot) => {
                if self.slots[*slot].is_none() {
                    let copy = self.to.slots.push(self.from[*slot]);
                    self.to.slot_names[copy] = self.from.slot_names[*slot].clone();
                    self.slots[*slot] = copy.into();
                }
                *slot = self.slots[*slot].unwrap();
            }
            _ => {}
        }
        self.values[old] = self.to.append(block, inst).into();
    }
}
