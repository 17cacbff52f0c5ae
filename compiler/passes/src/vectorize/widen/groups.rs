//! Finds the loads, or the stores, of a block that are best planned together: the fields of a
//! struct or the components of a vector.
//!
//! A group's loads all happen at the first of them, and its stores at the last.

use gantry_ir::{Function, Mem, Op, Value};
use rustc_hash::FxHashMap;

use super::Widener;
use super::access::Pattern;

/// The most accesses that a group moves past, and the most groups that are open at once.
const MAX_PENDING: usize = 64;

struct Group {
    members: Vec<Value>,
    /// The stores that a later load would have to move above to join.
    passed: Vec<Value>,
}

/// For the access at which a group is emitted, its members; for the other members, nothing.
pub fn find(w: &Widener) -> FxHashMap<Value, Vec<Value>> {
    let (func, kinds) = (w.func, kinds(w));
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::<Group>::new());
    for &value in &func[w.block].insts {
        let op = func[value].op;
        if op.mem().is_none_or(|mem| mem.volatile) {
            if op.has_effect() {
                closed.append(&mut open);
            }
            continue;
        }
        let conflicts = |others: &[Value]| {
            others.iter().any(|&other| w.aliasing.may_conflict(func, value, other))
        };
        closed.extend(open.extract_if(.., |group| {
            (is_store(func, group.members[0]) && conflicts(&group.members))
                || group.passed.len() > MAX_PENDING
        }));
        let joined = open.iter().rposition(|group| {
            kinds[&group.members[0]] == kinds[&value] && !conflicts(&group.passed)
        });
        let stores = match joined {
            Some(index) => {
                open[index].members.push(value);
                open[index].members.clone()
            }
            None => {
                if gains_from_company(w, value) {
                    open.push(Group { members: vec![value], passed: Vec::new() });
                }
                vec![value]
            }
        };
        if is_store(func, value) {
            for group in open.iter_mut().filter(|group| !is_store(func, group.members[0])) {
                group.passed.retain(|store| !stores.contains(store));
                group.passed.extend(&stores);
            }
        }
        if open.len() > MAX_PENDING {
            closed.push(open.remove(0));
        }
    }

    let mut plan = FxHashMap::default();
    for Group { members, .. } in
        closed.into_iter().chain(open).filter(|group| group.members.len() > 1)
    {
        plan.extend(members.iter().map(|&member| (member, Vec::new())));
        plan.insert(
            members[if is_store(func, members[0]) { members.len() - 1 } else { 0 }],
            members,
        );
    }
    plan
}

fn is_store(func: &Function, access: Value) -> bool {
    matches!(func[access].op, Op::Store(_))
}

/// The details of a load or store, and the size of what it moves.
pub fn describe(func: &Function, access: Value) -> (Mem, i64) {
    let inst = &func[access];
    (
        inst.op.mem().expect("only accesses are described"),
        func.ty(func.moved(access)).bytes().into(),
    )
}

fn gains_from_company(w: &Widener, access: Value) -> bool {
    let shape = w.shape(w.func[access].args[0]);
    shape.offsets().is_none_or(|offsets| {
        let lanes = &w.shapes.table.list(offsets)[..w.lanes()];
        !Pattern::new(lanes, &[0], describe(w.func, access).1).is_direct()
    })
}

/// What the members of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    address: Value,
    is_store: bool,
    size: i64,
    /// Which register's worth of memory, counting from the block's lowest offset from the address.
    stretch: i64,
    misalignment: i64,
}

/// The kind of each load and store of the current block.
fn kinds(w: &Widener) -> FxHashMap<Value, Kind> {
    let func = w.func;
    let accesses =
        || func[w.block].insts.iter().copied().filter(|&value| func[value].op.mem().is_some());
    let mut lowest = FxHashMap::<Value, i32>::default();
    for access in accesses() {
        let (offset, known) = (
            describe(func, access).0.offset,
            lowest.entry(func[access].args[0]).or_insert(i32::MAX),
        );
        *known = offset.min(*known);
    }
    let kind = |access: Value| {
        let (address, (mem, size)) = (func[access].args[0], describe(func, access));
        let distance = i64::from(mem.offset) - i64::from(lowest[&address]);
        let stretch = distance / (size * w.lanes() as i64);
        (
            access,
            Kind {
                address,
                is_store: is_store(func, access),
                size,
                stretch,
                misalignment: distance % size,
            },
        )
    };
    accesses().map(kind).collect()
}
