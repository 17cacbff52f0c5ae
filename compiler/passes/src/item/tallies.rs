//! Finds the buffers that a kernel only tallies into, as it does with a histogram's bins.
//!
//! Every access to such a buffer is the same integer atomic, and nothing uses the result. So each
//! thread can work on a copy of its own, with plain instructions and no cache line passed between
//! cores. The launch swaps the copy's address into the argument block, and adds the copies to the
//! buffer, atomically, as it ends.

use gantry_ir::{Binary, Function, Op, Query, Space, Type};
use rustc_hash::FxHashMap;

use crate::Facts;
use crate::graph::passed_on;
use crate::scalar::{Aliasing, Object};
use crate::vectorize::Flow;

/// Below this many atomics, making and merging copies takes longer than it saves.
const MIN_UPDATES: u64 = 512;
/// The fewest atomics for each element, since merging an element costs an atomic too.
const MIN_UPDATES_PER_ELEMENT: u64 = 2;
/// What an atomic in a loop counts for.
const LOOP_TRIPS: u64 = 16;
/// The most that all the copies of a buffer may take.
const MAX_COPIED_BYTES: u64 = 64 << 20;

/// A buffer argument for which each thread must be given a copy.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// Where the argument stands in the argument block.
    pub offset: u32,
    pub op: Binary,
    pub ty: Type,
    pub elements: usize,
}

/// Makes the atomics on such buffers private. Needs: loops in canonical form.
pub fn privatize_tallies(func: &mut Function, facts: &Facts, threads: usize) -> Vec<Tally> {
    let is_shared_atomic = |op| matches!(op, Op::Atomic(_, Space::Global));
    let has_atomics = func.insts.values().any(|inst| is_shared_atomic(inst.op));
    if !has_atomics || !facts.disjoint_buffers || !facts.aligned_buffers {
        return Vec::new();
    }
    let flow = Flow::new(func);
    let aliasing = Aliasing::new(func, &flow.cfg, facts);
    let buffer = |value| match aliasing.origin(value, Space::Generic).object {
        Some(Object::Argument(offset)) => Some(offset),
        _ => None,
    };
    // For each buffer: its one kind of atomic and how many a work-item does, unless it has other uses.
    let mut kinds = FxHashMap::<u32, Option<(Binary, Type, u64)>>::default();
    for (block, value, op) in flow.insts(func) {
        let inst = &func[value];
        let space =
            if let Op::Atomic(_, space) = op { Some(space) } else { op.mem().map(|it| it.space) };
        if matches!(space, Some(Space::Global | Space::Generic))
            && aliasing.origin(inst.args[0], Space::Generic).object.is_none()
        {
            return Vec::new();
        }
        for (index, offset) in
            inst.args.iter().enumerate().filter_map(|(i, &it)| Some((i, buffer(it)?)))
        {
            match op {
                Op::PtrAdd if index == 0 => {}
                Op::Select if buffer(value) == Some(offset) => {}
                Op::Atomic(op, Space::Global)
                    if let Some(op) = op.arithmetic()
                        && index == 0
                        && inst.ty.is_int()
                        && !flow.is_used(value) =>
                {
                    let count = if flow.loops.depth(block) > 0 { LOOP_TRIPS } else { 1 };
                    let known = kinds.entry(offset).or_insert(Some((op, inst.ty, 0)));
                    let alike = known.filter(|known| (known.0, known.1) == (op, inst.ty));
                    *known = alike.map(|(op, ty, others)| (op, ty, others + count));
                }
                _ => _ = kinds.insert(offset, None),
            }
        }
    }
    let passed = flow.order.iter().flat_map(|&block| passed_on(func, block));
    let lost = passed.filter_map(|(param, arg)| buffer(arg).filter(|_| buffer(param).is_none()));
    kinds.extend(lost.map(|offset| (offset, None)));

    let sizes = (0..3).filter_map(|d| facts.query_ranges.get(&Query::GlobalSize(d)));
    let items = sizes.fold(1u64, |items, size| items.saturating_mul(*size.start()));
    let pays = |(offset, kind): (u32, Option<(Binary, Type, u64)>)| {
        let ((op, ty, count), bytes) = (kind?, facts.buffer_bytes(offset)?);
        let elements = bytes / u64::from(ty.bytes());
        (items.saturating_mul(count) >= MIN_UPDATES.max(elements * MIN_UPDATES_PER_ELEMENT)
            && elements > 0
            && bytes * threads as u64 <= MAX_COPIED_BYTES)
            .then_some(Tally { offset, op, ty, elements: elements as usize })
    };
    let tallies: Vec<Tally> = kinds.into_iter().filter_map(pays).collect();
    for inst in func.insts.values_mut() {
        if let Op::Atomic(_, space) = &mut inst.op
            && tallies.iter().any(|tally| buffer(inst.args[0]) == Some(tally.offset))
        {
            *space = Space::Private;
        }
    }
    tallies
}
