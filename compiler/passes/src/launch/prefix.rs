//! Turns a guard such as `if (lid < step)` around all of a region's work into a loop bound.

use gantry_ir::{Binary, Cast, Compare, Function, Op, Terminator, Value};

use crate::barriers::is_group_store;
use crate::item::params;
use crate::vectorize::Flow;

/// A bound on a shifted id says nothing from this size on.
const MAX_SHIFTED: u64 = super::MAX_GROUP_ITEMS as u64;

/// No work-item at or past `limit + extra` in dimension 0 does anything that another would not.
#[derive(Clone, Copy)]
pub struct Prefix {
    /// The same for the whole tile, and known before the region runs. Read as unsigned, a
    /// negative limit only bounds nothing.
    pub limit: Value,
    pub extra: u64,
}

pub fn active_prefix(func: &Function, flow: &Flow) -> Option<Prefix> {
    let mut effects =
        flow.insts(func).filter(|&(_, value, op)| op.has_effect() && !is_group_store(func, value));
    let (first, ..) = effects.next()?;
    let shared = effects.fold(first, |shared, (block, ..)| flow.dominators.common(shared, block));
    std::iter::successors(Some(shared), |&block| flow.dominators.parent(block)).find_map(|block| {
        let &[source] = flow.cfg.predecessors(block) else { return None };
        let Terminator::Branch(condition, edges) = &func[source].term else { return None };
        bound(func, flow, *condition, edges[0].block == block)
    })
}

/// The prefix of the work-items for which `condition` is `outcome`.
fn bound(func: &Function, flow: &Flow, condition: Value, outcome: bool) -> Option<Prefix> {
    let Op::Compare(compare) = func[condition].op else { return None };
    let [x, y] = func[condition].args[..] else { return None };
    let (id, limit, extra) = match (compare, outcome) {
        (Compare::LtS | Compare::LtU, true) => (x, y, 0),
        (Compare::LeS | Compare::LeU | Compare::Eq, true) | (Compare::Ne, false) => (x, y, 1),
        (Compare::LeS | Compare::LeU, false) => (y, x, 0),
        (Compare::LtS | Compare::LtU, false) => (y, x, 1),
        _ => return None,
    };
    let id = if func[id].op == Op::Cast(Cast::Zext) { func[id].args[0] } else { id };
    // As in `get_sub_group_id() == 0`.
    let (id, extra) = match (func[id].op, &func[id].args[..], func.as_const(limit)) {
        (Op::Binary(Binary::ShrU), &[id, count], Some(limit @ 0..MAX_SHIFTED)) => {
            let count = func.as_const(count).filter(|&count| count < MAX_SHIFTED.ilog2().into())?;
            (id, ((limit + extra) << count) - limit)
        }
        _ => (id, extra),
    };
    let origin = flow.origin(limit);
    let is_fixed = !origin.execution && origin.position == [false; 3];
    (id == func.params()[params::ID] && is_fixed).then_some(Prefix { limit, extra })
}
