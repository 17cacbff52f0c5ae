//! Moves lanes between registers with few two-input shuffles.
//!
//! The outputs are halved again and again. Each half first packs the lanes that it needs into as
//! few registers as hold them, so a transposition of `n` registers takes `n log n` shuffles.

use gantry_ir::{Builder, Op, Value};
use smallvec::SmallVec;

use super::access::Wants;

/// Builds each output from the lanes of `sources` that it wants.
pub fn route(b: &mut Builder, sources: &[Value], outputs: &[Wants]) -> Vec<Value> {
    if outputs.len() == 1 || outputs.iter().all(|wants| sources_of(wants).len() <= 2) {
        return outputs.iter().map(|wants| merge(b, sources, wants, &sources_of(wants))).collect();
    }
    let mut results = Vec::with_capacity(outputs.len());
    for half in outputs.chunks(outputs.len().div_ceil(2)) {
        let (mut sources, mut half) = (sources.to_vec(), half.to_vec());
        while half.len() > 1 && pack_pairs(b, &mut sources, &mut half) {}
        results.extend(route(b, &sources, &half));
    }
    results
}

/// `[a, b]` shuffled by `lanes`, which count through both.
pub fn shuffle(
    b: &mut Builder,
    inputs: [Value; 2],
    lanes: impl IntoIterator<Item = Option<usize>>,
) -> Value {
    let lanes: SmallVec<[u64; 16]> =
        lanes.into_iter().map(|lane| lane.map_or(Op::ANY_LANE, |lane| lane as u64)).collect();
    let list = b.func.lane_list(&lanes);
    b.push(Op::Shuffle(list), b.ty(inputs[0]), &inputs)
}

fn sources_of(wants: &Wants) -> SmallVec<[usize; 16]> {
    let mut sources: SmallVec<[usize; 16]> =
        wants.iter().flatten().map(|&(source, _)| source).collect();
    sources.sort_unstable();
    sources.dedup();
    sources
}

/// A register in which the lanes that come from `from` are in their final places.
fn merge(b: &mut Builder, sources: &[Value], wants: &Wants, from: &[usize]) -> Value {
    let (left, right) = from.split_at(from.len().div_ceil(2));
    let mut input = |part: &[usize]| match part {
        [] => sources[from[0]],
        &[only] => sources[only],
        _ => merge(b, sources, wants, part),
    };
    let inputs = [input(left), input(right)];
    let lanes = wants.iter().enumerate().map(|(place, want)| {
        let (source, lane) = (*want)?;
        let (side, part) =
            [left, right].into_iter().enumerate().find(|(_, part)| part.contains(&source))?;
        Some(side * wants.len() + if part.len() == 1 { lane } else { place })
    });
    shuffle(b, inputs, lanes)
}

/// Packs neighbouring sources whose wanted lanes fit one register. Says whether any did.
fn pack_pairs(b: &mut Builder, sources: &mut [Value], outputs: &mut [Wants]) -> bool {
    let (width, block) = (outputs[0].len(), 16 / b.ty(sources[0]).bytes().max(4) as usize);
    let mut needed = vec![SmallVec::<[usize; 16]>::new(); sources.len()];
    for &(source, lane) in outputs.iter().flatten().flatten() {
        if let Err(place) = needed[source].binary_search(&lane) {
            needed[source].insert(place, lane);
        }
    }
    let used: Vec<usize> =
        (0..sources.len()).filter(|&source| !needed[source].is_empty()).collect();
    if used.len() <= 2 {
        return false;
    }
    // For each packed source, its new register and which lane of the pair each lane there holds.
    let mut moved: Vec<Option<(usize, usize, Layout)>> = vec![None; sources.len()];
    for pair in used.chunks_exact(2) {
        if let Some(layout) = pack(&needed[pair[0]], &needed[pair[1]], width, block) {
            sources[pair[0]] = shuffle(b, [sources[pair[0]], sources[pair[1]]], layout.clone());
            moved[pair[0]] = Some((pair[0], 0, layout.clone()));
            moved[pair[1]] = Some((pair[0], width, layout));
        }
    }
    for (source, lane) in outputs.iter_mut().flatten().flatten() {
        if let Some((packed, side, layout)) = &moved[*source] {
            let place = layout.iter().position(|&held| held == Some(side + *lane));
            (*source, *lane) = (*packed, place.expect("every needed lane is packed"));
        }
    }
    moved.iter().any(Option::is_some)
}

/// For each lane of a register, the lane that it takes from a pair of others.
type Layout = SmallVec<[Option<usize>; 16]>;

/// Places lanes of two registers in one. If it can, it keeps each in its block of `block` lanes,
/// since shuffles within 128 bits are the quickest.
fn pack(first: &[usize], second: &[usize], width: usize, block: usize) -> Option<Layout> {
    let within = |block: usize| {
        let mut layout = Layout::new();
        for start in (0..width).step_by(block) {
            let lanes = first.iter().copied().chain(second.iter().map(|lane| lane + width));
            layout.extend(
                lanes.filter(|lane| (start..start + block).contains(&(lane % width))).map(Some),
            );
            (layout.len() <= start + block).then_some(())?;
            layout.resize(start + block, None);
        }
        Some(layout)
    };
    within(block.min(width)).or_else(|| within(width))
}
