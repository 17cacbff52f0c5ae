//! Keeps in a register what a loop keeps storing to one place, as in `c[i] += ...`.
//!
//! The place is loaded before the loop and stored on each way out. That touches no memory that the
//! loop would not, since every trip stores there. Needs: loops in canonical form, with invariant
//! addresses already hoisted.

use cranelift_entity::EntitySet;
use gantry_ir::loops::Loop;
use gantry_ir::ssa::Variables;
use gantry_ir::{Block, Builder, Cast, Function, Op, Value};

use super::alias::{Aliasing, Effect};
use super::blocks::split_edge;
use super::replace::Replacements;
use crate::graph::{Graph, Homes};

/// The most accesses of one loop that are considered.
pub const MAX_CANDIDATES: usize = 32;

/// Every access of a loop to what `store` writes, provided that nothing else there may touch it.
pub fn accesses_to(
    func: &Function,
    graph: &Graph,
    aliasing: &Aliasing,
    id: Loop,
    store: Value,
) -> Option<Vec<(Block, Value)>> {
    let Effect::Writes(place) = aliasing.effect(func, store) else { return None };
    let mut accesses = Vec::new();
    for &block in &graph.loops[id].blocks {
        for &value in &func[block].insts {
            match aliasing.effect(func, value) {
                Effect::None => {}
                Effect::Reads(other) | Effect::Writes(other) if other.span == place.span => {
                    accesses.push((block, value));
                }
                Effect::Reads(other) | Effect::Writes(other)
                    if !aliasing.may_overlap(place, other) => {}
                _ => return None,
            }
        }
    }
    Some(accesses)
}

/// Promotes places in loops that hold no other promoted loop. Tells whether there were any.
pub fn promote_accumulators(func: &mut Function, graph: &Graph, aliasing: &Aliasing) -> bool {
    let homes = Homes::new(func, &graph.cfg);
    let mut plans = Vec::new();
    let mut taken = EntitySet::<Loop>::new();
    for id in graph.loops.inner_first() {
        if taken.contains(id) {
            continue;
        }
        let places = promotable(func, graph, &homes, aliasing, id);
        if !places.is_empty() {
            taken.extend(graph.loops.enclosing(graph.loops[id].header));
            plans.push((id, graph.exits(func, id), places));
        }
    }

    let (mut variables, mut copies) = (Variables::default(), Vec::new());
    for (id, exits, places) in &plans {
        let landings: Vec<Block> =
            exits.iter().map(|&(from, edge)| split_edge(func, from, edge)).collect();
        for (store, accesses) in places {
            let (Op::Store(mem), &[address, data, _]) = (func[*store].op, &func[*store].args[..])
            else {
                unreachable!("only stores are candidates");
            };
            let ty = func.ty(data);
            let variable = variables.declare(ty);
            let mut b =
                Builder { pos: func[*store].pos, func, block: graph.preheader(*id), room: None };
            let first = b.load(ty, mem, address);
            variables.write(b.block, variable, first);
            for &(block, access) in accesses {
                // Each access turns into a cast in place, or into nothing if the type is right.
                let is_store = b.ty(access).is_void();
                let (from, to) = match is_store {
                    true => (b.func[access].args[1], ty),
                    false => (variables.read(b.func, block, variable), b.ty(access)),
                };
                let inst = &mut b.func[access];
                (inst.op, inst.ty, inst.args) = (Op::Cast(Cast::Bitcast), to, [from][..].into());
                if b.ty(from) == to {
                    copies.push(access);
                }
                if is_store {
                    variables.write(block, variable, access);
                }
            }
            for &landing in &landings {
                b.block = landing;
                let last = variables.read(b.func, landing, variable);
                b.store(mem, address, last);
            }
        }
    }
    variables.finish(func);
    let mut replaced = Replacements::default();
    copies.into_iter().for_each(|copy| replaced.insert(copy, func[copy].args[0]));
    replaced.apply(func);
    !plans.is_empty()
}

/// A store for each place that can be promoted, with all accesses to that place.
fn promotable(
    func: &Function,
    graph: &Graph,
    homes: &Homes,
    aliasing: &Aliasing,
    id: Loop,
) -> Vec<(Value, Vec<(Block, Value)>)> {
    let certain = graph.last_certain(func, id);
    let blocks =
        graph.loops[id].blocks.iter().filter(|&&it| graph.dominators.dominates(it, certain));
    let is_candidate = |&value: &Value| {
        matches!(func[value].op, Op::Store(_))
            && homes.is_invariant(&graph.loops, id, func[value].args[0])
    };
    let stores = blocks.flat_map(|&block| func[block].insts.iter().copied()).filter(is_candidate);
    let mut places: Vec<(Value, Vec<(Block, Value)>)> = Vec::new();
    for store in stores.take(MAX_CANDIDATES) {
        let is_new = !places.iter().flat_map(|place| &place.1).any(|access| access.1 == store);
        let accesses = is_new.then(|| accesses_to(func, graph, aliasing, id, store)).flatten();
        places.extend(accesses.map(|accesses| (store, accesses)));
    }
    places
}
