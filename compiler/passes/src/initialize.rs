//! Makes local and private memory start as zeros, for `cl_khr_initialize_memory`.
//!
//! Each call of a function clears its private variables. Each work-group clears the local
//! variables that its kernel reaches, and its local arguments, and then meets at a barrier. This is
//! ordinary code, so the optimiser drops what is overwritten unread.
//!
//! Needs: a linked module that has not been optimised, since a pass may exploit an undefined value.

use std::collections::BTreeSet;

use gantry_ir::{
    ArgKind, Binary, Builder, Compare, Edge, FuncId, Function, GlobalId, Mem, Module, Op, Query,
    Space, Type, Value,
};

use crate::edit::zero_undefined;

/// Which kinds of memory start as zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InitializedMemory {
    pub local: bool,
    pub private: bool,
}

pub fn initialize_memory(module: &mut Module, kinds: InitializedMemory) {
    if kinds.private {
        module.functions.values_mut().for_each(clear_private_memory);
    }
    if kinds.local {
        (0..module.kernels.len()).for_each(|kernel| clear_local_memory(module, kernel));
    }
}

fn clear_private_memory(func: &mut Function) {
    zero_undefined(func, |_| true);
    if func.slots.is_empty() {
        return;
    }
    prepend(func, |b| {
        let alone = Share { own: b.int(Type::I64, 0), among: b.int(Type::I64, 1) };
        for (slot, data) in b.func.slots.clone() {
            let area =
                Area::of_variable(b, Op::SlotAddr(slot), Space::Private, data.size, data.align);
            area.clear(b, alone);
        }
    });
}

fn clear_local_memory(module: &mut Module, kernel: usize) {
    let variables = reached_local_variables(module, module.kernels[kernel].entry);
    let Module { functions, globals, kernels, .. } = module;
    let args = kernels[kernel].args.iter().filter(|arg| arg.kind == ArgKind::Local);
    if variables.is_empty() && args.clone().next().is_none() {
        return;
    }
    prepend(&mut functions[kernels[kernel].entry], |b| {
        let share = Share::of_work_item(b);
        for id in variables {
            let (size, align) = (globals[id].size, globals[id].align);
            Area::of_variable(b, Op::GlobalAddr(id), Space::Local, size, align).clear(b, share);
        }
        for arg in args {
            let block = b.push(Op::ArgBlock, Type::PTR, &[]);
            let pieces = b.load(Type::I64, Mem::new(Space::Constant).at(arg.offset as i32), block);
            let address = b.push(Op::Arg(arg.offset), Type::PTR, &[]);
            Area { space: Space::Local, address, piece: Type::I8, pieces }.clear(b, share);
        }
        b.push(Op::Barrier, Type::VOID, &[]);
    });
}

fn reached_local_variables(module: &Module, entry: FuncId) -> BTreeSet<GlobalId> {
    let (mut pending, mut seen, mut variables) = (vec![entry], BTreeSet::new(), BTreeSet::new());
    while let Some(func) = pending.pop() {
        for inst in module.functions[func].insts.values() {
            match inst.op {
                Op::Call(callee) if seen.insert(callee) => pending.push(callee),
                Op::GlobalAddr(id) if module.globals[id].space == Space::Local => {
                    variables.insert(id);
                }
                _ => {}
            }
        }
    }
    variables
}

/// Has the function start with the code that `emit` adds.
fn prepend(func: &mut Function, emit: impl FnOnce(&mut Builder)) {
    let rest = func.add_block();
    func[rest].insts = std::mem::take(&mut func[Function::ENTRY].insts);
    func[rest].term = func[Function::ENTRY].term.clone();
    let mut b = Builder::new(func, Function::ENTRY);
    emit(&mut b);
    b.jump(rest);
}

/// Which of how many sharers of a job the running work-item is.
#[derive(Clone, Copy)]
struct Share {
    own: Value,
    among: Value,
}

impl Share {
    fn of_work_item(b: &mut Builder) -> Self {
        let (mut own, mut among) = (b.int(Type::I64, 0), b.int(Type::I64, 1));
        for axis in 0..3 {
            let [id, size] = [Query::LocalId(axis), Query::LocalSize(axis)]
                .map(|query| b.push(Op::Query(query), Type::I64, &[]));
            let skipped = b.binary(Binary::Mul, id, among);
            (own, among) =
                (b.binary(Binary::Add, own, skipped), b.binary(Binary::Mul, among, size));
        }
        Self { own, among }
    }
}

struct Area {
    space: Space,
    address: Value,
    piece: Type,
    pieces: Value,
}

impl Area {
    fn of_variable(b: &mut Builder, address: Op, space: Space, size: u64, align: u32) -> Self {
        let bytes = 1 << (size | u64::from(align) | 4).trailing_zeros();
        let (address, pieces) =
            (b.push(address, Type::PTR, &[]), b.func.constant(Type::I64, size / bytes));
        Self { space, address, piece: Type::int(bytes as u32), pieces }
    }

    fn clear(&self, b: &mut Builder, share: Share) {
        let [header, body, done] = [(); 3].map(|()| b.func.add_block());
        let index = b.func.add_param(header, Type::I64);
        b.jump(Edge::new(header, &[share.own]));

        b.block = header;
        let has_more = b.compare(Compare::LtU, index, self.pieces);
        b.branch(has_more, body, done);

        b.block = body;
        let offset = b.binary_imm(Binary::Mul, index, self.piece.bytes().into());
        let (address, zero) = (b.ptr_add(self.address, offset), b.int(self.piece, 0));
        b.store(Mem::new(self.space), address, zero);
        let next = b.binary(Binary::Add, index, share.among);
        b.jump(Edge::new(header, &[next]));
        b.block = done;
    }
}
