//! Copies the body of one function into another.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::{Block, Builder, Edge, Function, Op, Pos, Slot, Terminator, Type, Value};
use smallvec::SmallVec;

/// A copy without unreachable blocks, and without instructions and slots that are in no block.
pub fn compacted(func: &Function) -> Function {
    let mut copy = Function::new(func.name.clone(), &func.param_types(), func.result);
    copy.linkage = func.linkage;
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
    let (after, result) = match returns[..] {
        [only] if func[only].cold == cold => (only, returned(func, only, callee.result)),
        _ => {
            let (join, result) = join_returns(func, &returns, callee.result);
            func[join].cold = cold;
            (join, result)
        }
    };
    func[after].term = term;
    builder.block = after;
    result
}

/// Leads blocks that return a `ty` to one new block instead. Gives it, and the result there.
pub fn join_returns(func: &mut Function, returns: &[Block], ty: Type) -> (Block, Option<Value>) {
    let join = func.add_block();
    for &block in returns {
        let result = returned(func, block, ty);
        func[block].term = Terminator::Jump(Edge::new(join, result.as_slice()));
    }
    (join, (!ty.is_void()).then(|| func.add_param(join, ty)))
}

fn returned(func: &mut Function, block: Block, ty: Type) -> Option<Value> {
    (!ty.is_void()).then(|| func[block].term.operand().unwrap_or_else(|| func.undef(ty)))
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
