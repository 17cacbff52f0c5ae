//! Decides how a launch is cut up, and turns a work-item's ids into parameters.

use gantry_ir::cfg::Cfg;
use gantry_ir::{
    Binary, Builder, Cast, Function, GlobalId, Op, Query, Slot, SlotData, Space, Type, Value,
};
use rustc_hash::FxHashMap;

use super::params;
use crate::Facts;
use crate::edit::{self, rewrite};

/// What a thread runs at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    /// A work-group.
    Groups,
    /// Any box of work-items. Items that share nothing can ignore their groups, and run in long
    /// rows, in gangs that are wider than a group.
    Free,
}

fn ops(func: &Function) -> Vec<Op> {
    func.insts_in(Cfg::new(func).order()).map(|value| func[value].op).collect()
}

fn is_local_argument(op: Op, facts: &Facts) -> bool {
    matches!(op, Op::Arg(offset) if facts.local_argument(offset).is_some())
}

pub fn choose_tiling(func: &Function, facts: &Facts) -> Tiling {
    // Such ids are bit fields of the position in the launch, which the shape analysis follows.
    let is_bit_field = |dimension| {
        facts.known(Query::EnqueuedLocalSize(dimension)).is_some_and(u64::is_power_of_two)
    };
    let needs_groups = |op: Op| match op {
        Op::Barrier => true,
        Op::GlobalAddr(id) => facts.module.globals[id].space == Space::Local,
        Op::Query(
            Query::LocalId(dimension) | Query::GroupId(dimension) | Query::LocalSize(dimension),
        ) => !is_bit_field(dimension),
        op => is_local_argument(op, facts),
    };
    if ops(func).into_iter().any(needs_groups) { Tiling::Groups } else { Tiling::Free }
}

/// In groups of one work-item, barriers do nothing and local variables are private. Saying so
/// lets a gang span groups.
pub fn privatize_group(func: &mut Function, facts: &Facts) {
    let is_single =
        (0..3).all(|dimension| facts.known(Query::EnqueuedLocalSize(dimension)) == Some(1));
    let needs_local_memory =
        |op| op == Op::Query(Query::LocalStart) || is_local_argument(op, facts);
    if !is_single || ops(func).into_iter().any(needs_local_memory) {
        return;
    }
    let mut slots = FxHashMap::<GlobalId, Slot>::default();
    rewrite(func, |b, value| {
        match &mut b.func.insts[value].op {
            Op::Barrier => return Some(b.func.undef(Type::VOID)),
            Op::Atomic(_, space @ Space::Local) => *space = Space::Private,
            op @ Op::GlobalAddr(_) => {
                if let Op::GlobalAddr(id) = *op
                    && let global = &facts.module.globals[id]
                    && global.space == Space::Local
                {
                    let data = SlotData { size: global.size, align: global.align };
                    *op = Op::SlotAddr(*slots.entry(id).or_insert_with(|| b.func.slots.push(data)));
                }
            }
            op => op
                .mem_mut()
                .into_iter()
                .filter(|mem| mem.space == Space::Local)
                .for_each(|mem| mem.space = Space::Private),
        }
        None
    });
}

/// Adds the [`params`], with positions of type `id`, and computes each query about the work-item
/// or its group from them. `axes` has the dimension that each of three parameters stands for.
pub fn bind_ids(func: &mut Function, tiling: Tiling, id: Type, axes: [u8; 3]) {
    let params: Vec<Value> = (0..params::COUNT)
        .map(|index| {
            func.add_param(
                Function::ENTRY,
                if matches!(index, params::PACKET | params::LANE) { Type::I32 } else { id },
            )
        })
        .collect();
    rewrite(func, |b, value| {
        let Op::Query(query) = b.func[value].op else { return None };
        let narrow = item_query(b, query, tiling, axes, &params)?;
        Some(b.cast(Cast::Zext, Type::I64, narrow))
    });
}

fn item_query(
    b: &mut Builder,
    query: Query,
    tiling: Tiling,
    axes: [u8; 3],
    params: &[Value],
) -> Option<Value> {
    let (Query::GlobalId(dimension)
    | Query::LocalId(dimension)
    | Query::GroupId(dimension)
    | Query::LocalSize(dimension)) = query
    else {
        return None;
    };
    let place = axes.iter().position(|&axis| axis == dimension)?;
    let [position, group, extent] =
        [params::ID, params::GROUP, params::EXTENT].map(|first| params[first + place]);
    let [offset, size] = [Query::GlobalOffset, Query::EnqueuedLocalSize]
        .map(|query| edit::query(b, query(dimension), b.ty(position)));
    Some(match (tiling, query) {
        (Tiling::Groups, Query::GlobalId(_)) => {
            let before = b.binary(Binary::Mul, group, size);
            let first = b.binary(Binary::Add, before, offset);
            b.binary(Binary::Add, first, position)
        }
        (Tiling::Groups, Query::LocalId(_)) => position,
        (Tiling::Groups, Query::GroupId(_)) => group,
        (Tiling::Groups, _) => extent,
        (Tiling::Free, Query::GlobalId(_)) => b.binary(Binary::Add, position, offset),
        (Tiling::Free, Query::LocalId(_)) => b.binary(Binary::RemU, position, size),
        (Tiling::Free, Query::GroupId(_)) => b.binary(Binary::DivU, position, size),
        (Tiling::Free, _) => {
            let local = b.binary(Binary::RemU, position, size);
            let first = b.binary(Binary::Sub, position, local);
            let left = b.binary(Binary::Sub, extent, first);
            b.binary(Binary::MinU, left, size)
        }
    })
}
