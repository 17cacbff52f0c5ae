//! Replaces what names the launch by loads from its header, and variables by their addresses.
//!
//! This comes last, because the optimiser tells objects apart by those names.

use std::mem::offset_of;

use gantry_ir::{
    AtomicOp, Builder, Compare, Function, GlobalId, Inst, Mem, Op, Query, Space, Type, Value, eval,
};
use rustc_hash::FxHashMap;

use super::LaunchHeader;
use crate::Facts;
use crate::edit::rewrite;

/// Local variables start on a cache line.
const LOCAL_ALIGN: u32 = 64;

/// The `u64` at `offset` in the header.
pub fn header_word(b: &mut Builder, offset: usize) -> Value {
    let header = b.func.params()[0];
    b.load(Type::I64, Mem::new(Space::Constant).at(offset as i32), header)
}

/// `addresses` has the address of each program-scope variable. Gives the bytes that local
/// variables take.
pub fn bind(func: &mut Function, facts: &Facts, addresses: &[u64]) -> u64 {
    let arena = func.params()[1];
    let (mut locals, mut local_bytes) = (FxHashMap::<GlobalId, u64>::default(), 0u64);
    rewrite(func, |b, value| {
        let inst = b.func[value].clone();
        Some(match inst.op {
            Op::ArgBlock => header_word(b, offset_of!(LaunchHeader, args)),
            Op::Arg(offset) => argument(b, facts, offset, inst.ty),
            Op::Query(query) => launch_query(b, query),
            Op::GlobalAddr(id) if facts.module.globals[id].space == Space::Local => {
                let global = &facts.module.globals[id];
                let offset = *locals.entry(id).or_insert_with(|| {
                    let start = local_bytes.next_multiple_of(global.align.max(LOCAL_ALIGN).into());
                    local_bytes = start + global.size;
                    start
                });
                let offset = b.func.constant(Type::I64, offset);
                b.ptr_add(arena, offset)
            }
            Op::GlobalAddr(id) => b.func.constant(Type::PTR, addresses[id.as_u32() as usize]),
            Op::Printf => {
                let fields =
                    [offset_of!(LaunchHeader, printf), offset_of!(LaunchHeader, printf_state)];
                let [function, state] = fields.map(|offset| header_word(b, offset));
                let result =
                    b.push(Op::CallHost, Type::I64, &[function, state, inst.args[0], inst.args[1]]);
                b.resize(inst.ty, true, result)
            }
            Op::Clock => {
                let function = b.func.constant(Type::PTR, eval::clock as *const () as u64);
                let unused = b.int(Type::I64, 0);
                b.push(Op::CallHost, Type::I64, &[function, unused, unused, unused])
            }
            Op::Atomic(op, space @ (Space::Local | Space::Private)) => {
                plain_atomic(b, op, space, &inst)
            }
            _ => return None,
        })
    });
    local_bytes
}

fn argument(b: &mut Builder, facts: &Facts, offset: u32, ty: Type) -> Value {
    let constant = Mem::new(Space::Constant);
    let Some(index) = facts.local_argument(offset) else {
        let block = header_word(b, offset_of!(LaunchHeader, args));
        return b.load(ty, constant.at(offset as i32), block);
    };
    let (arena, table) = (b.func.params()[1], header_word(b, offset_of!(LaunchHeader, local_args)));
    let offset = b.load(Type::I64, constant.at(8 * index as i32), table);
    let address = b.ptr_add(arena, offset);
    b.resize(ty, false, address)
}

fn launch_query(b: &mut Builder, query: Query) -> Value {
    let arena = b.func.params()[1];
    let (field, dimension) = match query {
        Query::LocalStart => return arena,
        Query::PrivateStart => (offset_of!(LaunchHeader, private_start), 0),
        Query::PrivateEnd => (offset_of!(LaunchHeader, private_end), 0),
        Query::WorkDim => (offset_of!(LaunchHeader, dimensions), 0),
        Query::GlobalOffset(dimension) => (offset_of!(LaunchHeader, offset), dimension),
        Query::GlobalSize(dimension) => (offset_of!(LaunchHeader, global), dimension),
        Query::EnqueuedLocalSize(dimension) => (offset_of!(LaunchHeader, local), dimension),
        Query::NumGroups(dimension) => (offset_of!(LaunchHeader, groups), dimension),
        Query::SubGroupSize => unreachable!("it is among the facts of every kernel"),
        Query::GlobalId(_) | Query::LocalId(_) | Query::GroupId(_) | Query::LocalSize(_) => {
            unreachable!("ids are bound before vectorising")
        }
    };
    let word = header_word(b, field + 8 * usize::from(dimension));
    if matches!(query, Query::PrivateStart | Query::PrivateEnd) {
        b.ptr_add(arena, word)
    } else {
        word
    }
}

/// One thread runs a whole group, so an atomic on the group's own memory needs no lock.
fn plain_atomic(b: &mut Builder, op: AtomicOp, space: Space, inst: &Inst) -> Value {
    let (mem, address) = (Mem::new(space), inst.args[0]);
    let old = b.load(inst.ty, mem, address);
    let new = match (op, op.arithmetic()) {
        (AtomicOp::Load, _) => return old,
        (_, Some(arithmetic)) => b.binary(arithmetic, old, inst.args[1]),
        (AtomicOp::CompareExchange, _) => {
            let matches = b.compare(Compare::Eq, old, inst.args[1]);
            b.select(matches, inst.args[2], old)
        }
        _ => inst.args[1],
    };
    b.store(mem, address, new);
    old
}
