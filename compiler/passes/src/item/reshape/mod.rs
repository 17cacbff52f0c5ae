//! Runs a launch as one of another shape, in which neighbouring work-items are more alike.
//!
//! Work-items that share nothing can be numbered in any way. [`rows`] gives a flat id the dimensions
//! that the kernel divides it into, and [`components`] gives each component of a vector its own id.
//!
//! Needs: optimised item code without checks or sub-groups, and a known launch.

mod components;
mod rows;

use gantry_ir::{Binary, Builder, Function, Op, Query, Type, Value};

use super::{Tiling, choose_tiling};
use crate::Facts;
use crate::edit::{query, rewrite};

/// Rewrites `func` for another global size if that pays. Gives the size, and the facts that go with it.
pub fn reshape<'a>(func: &mut Function, facts: &Facts<'a>) -> Option<([u64; 3], Facts<'a>)> {
    let size = |d| {
        facts.known(Query::GlobalSize(d)).filter(|_| facts.known(Query::GlobalOffset(d)) == Some(0))
    };
    let global = [size(0)?, size(1)?, size(2)?];
    let is_plain = |op| !matches!(op, Op::Query(Query::LocalSize(0)));
    let is_free = choose_tiling(func, facts) == Tiling::Free
        && func.insts.values().all(|inst| is_plain(inst.op));
    (is_free && global[0] < 1 << 26).then_some(())?;

    let global =
        components::spread(func, facts, global).or_else(|| rows::fold(func, facts, global))?;
    let mut facts = facts.clone();
    for (dimension, size) in (0..).zip(global) {
        facts.query_ranges.insert(Query::GlobalSize(dimension), size..=size);
        facts.query_ranges.insert(Query::GlobalId(dimension), 0..=size - 1);
    }
    Some((global, facts))
}

/// The new id along a dimension, as an `i32`.
fn new_id(b: &mut Builder, dimension: u8) -> Value {
    query(b, Query::GlobalId(dimension), Type::I32)
}

/// Computes every id of dimension 0 from `old_id`, and lets `replace` rewrite any other instruction.
fn replace_ids(
    func: &mut Function,
    facts: &Facts,
    old_id: impl Fn(&mut Builder) -> Value,
    mut replace: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    rewrite(func, |b, value| {
        let op = match b.func[value].op {
            Op::Query(Query::GlobalId(0)) => None,
            Op::Query(Query::LocalId(0)) => Some(Binary::RemU),
            Op::Query(Query::GroupId(0)) => Some(Binary::DivU),
            _ => return replace(b, value),
        };
        let mut id = old_id(b);
        if let Some(op) = op {
            let size = facts.known(Query::EnqueuedLocalSize(0)).expect("the tiling is free");
            id = b.binary_imm(op, id, size as i64);
        }
        Some(b.resize(Type::I64, false, id))
    });
}
