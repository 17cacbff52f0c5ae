//! Emits the function that a launch calls: a loop over tiles, around the regions of the kernel.

use std::mem::offset_of;

use gantry_ir::{Binary, Block, Builder, Compare, Edge, Function, Op, Query, Type, Value};

use super::bind::header_word;
use super::items::Tile;
use super::plan::Plan;
use super::{LaunchHeader, Scratch, Shared, Tiling};
use crate::barriers::{DONE, Schedule};
use crate::edit::{leave_if_equal, query};
use crate::vectorize::Remark;

pub fn assemble(
    name: &str,
    shared: &Shared,
    plans: &[Plan],
    turned: &[(usize, Shared)],
    schedule: &Schedule,
    mut remarks: Option<&mut Vec<Remark>>,
) -> Function {
    let mut func = Function::new(name, &[Type::I64; 4], Type::VOID);
    let mut b = Builder::new(&mut func, Function::ENTRY);
    if schedule.divergent {
        (0..plans.len()).for_each(|region| clear_flag(&mut b, region));
    }
    for_each_tile(&mut b, shared, |b, tile| {
        let starts: Vec<Block> = plans.iter().map(|_| b.func.add_block()).collect();
        let [dispatch, done] = [(); 2].map(|()| b.func.add_block());
        let target = |region: usize| if region == DONE { done } else { starts[region] };
        b.jump(starts[0]);
        for (index, (plan, region)) in plans.iter().zip(&schedule.regions).enumerate() {
            b.block = starts[index];
            if schedule.divergent {
                clear_flag(b, index);
            }
            let uniforms: Vec<Value> =
                region.uniforms.iter().map(|&(ty, word)| Scratch::load(b, word, ty)).collect();
            let own =
                turned.iter().find(|(region, _)| *region == index).map_or(shared, |(_, own)| own);
            plan.emit(
                b,
                own,
                tile.turned(shared.axes, own.axes),
                &uniforms,
                remarks.as_deref_mut(),
            );
            if schedule.divergent {
                b.jump(dispatch);
                continue;
            }
            let (&last, others) = region.exits.split_last().unwrap_or((&DONE, &[]));
            for &exit in others {
                leave_if_named(b, 0, exit, target(exit));
            }
            b.jump(target(last));
        }
        b.block = dispatch;
        for (region, &start) in starts.iter().enumerate().skip(1) {
            leave_if_named(b, region as u32, region, start);
        }
        b.jump(done);
        b.block = done;
    });
    if !shared.streamed.is_empty() {
        b.push(Op::Fence, Type::VOID, &[]);
    }
    func
}

fn clear_flag(b: &mut Builder, region: usize) {
    let zero = b.int(Type::I32, 0);
    Scratch::store(b, region as u32, zero);
}

/// Goes to `target` if the scratch word holds the number of `region`.
fn leave_if_named(b: &mut Builder, word: u32, region: usize, target: Block) {
    let named = Scratch::load(b, word, Type::I32);
    leave_if_equal(b, named, region as i64, target);
}

fn for_each_tile(b: &mut Builder, shared: &Shared, body: impl FnOnce(&mut Builder, Tile)) {
    let [first, end] = [2, 3].map(|index| b.func.params()[index]);
    let header = |b: &mut Builder, field: usize| [0, 1, 2].map(|d| header_word(b, field + 8 * d));
    let counts = match shared.tiling {
        Tiling::Groups => shared.axes.map(|d| query(b, Query::NumGroups(d), Type::I64)),
        Tiling::Free => header(b, offset_of!(LaunchHeader, tiles)),
    };
    let sizes = match shared.tiling {
        Tiling::Groups => shared.axes.map(|d| query(b, Query::EnqueuedLocalSize(d), shared.id)),
        Tiling::Free => {
            header(b, offset_of!(LaunchHeader, tile)).map(|size| b.resize(shared.id, false, size))
        }
    };
    // The dimensions past the last that has more than one work-item need no counter.
    let rank = (1..3)
        .rfind(|&d| shared.facts.known(Query::GlobalSize(shared.axes[d])) != Some(1))
        .map_or(1, |d| d + 1);
    let (mut initial, mut rest) = (vec![first], first);
    for &count in &counts[..rank - 1] {
        initial.push(b.binary(Binary::RemU, rest, count));
        rest = b.binary(Binary::DivU, rest, count);
    }
    initial.push(rest);

    let [again, done] = [(); 2].map(|()| b.func.add_block());
    let state: Vec<Value> = initial.iter().map(|_| b.func.add_param(again, Type::I64)).collect();
    b.jump(Edge::new(again, &initial));
    b.block = again;
    let zero = b.int(Type::I64, 0);
    let index =
        [1, 2, 3].map(|at| b.resize(shared.id, false, state.get(at).copied().unwrap_or(zero)));
    let tile = tile_at(b, shared, index, sizes);
    body(b, tile);

    let mut next = vec![b.binary_imm(Binary::Add, state[0], 1)];
    let mut carry = b.int(Type::I64, 1);
    for (&position, &count) in state[1..].iter().zip(&counts[..rank - 1]) {
        let stepped = b.binary(Binary::Add, position, carry);
        let wraps = b.compare(Compare::Eq, stepped, count);
        next.push(b.select(wraps, zero, stepped));
        carry = b.resize(Type::I64, false, wraps);
    }
    next.push(b.binary(Binary::Add, state[rank], carry));
    let goes_on = b.compare(Compare::LtU, next[0], end);
    b.branch(goes_on, Edge::new(again, &next), done);
    b.block = done;
}

fn tile_at(b: &mut Builder, shared: &Shared, index: [Value; 3], sizes: [Value; 3]) -> Tile {
    let zero = b.int(shared.id, 0);
    let global = shared.axes.map(|d| query(b, Query::GlobalSize(d), shared.id));
    let start = [0, 1, 2].map(|d| b.binary(Binary::Mul, index[d], sizes[d]));
    let known = |d: usize| shared.facts.known(Query::LocalSize(shared.axes[d]));
    let mut length =
        [0, 1, 2].map(|d| match known(d).filter(|_| shared.tiling == Tiling::Groups) {
            Some(known) => b.func.constant(shared.id, known),
            None => {
                let left = b.binary(Binary::Sub, global[d], start[d]);
                b.binary(Binary::MinU, left, sizes[d])
            }
        });
    if let Some(sub_groups) = shared.straightened() {
        let one = b.int(shared.id, 1);
        length = [sub_groups.emit_positions(b, length), one, one];
    }
    match shared.tiling {
        Tiling::Groups => Tile { start: [zero; 3], end: length, group: index, extent: length },
        Tiling::Free => {
            let end = [0, 1, 2].map(|d| b.binary(Binary::Add, start[d], length[d]));
            Tile { start, end, group: [zero; 3], extent: global }
        }
    }
}
