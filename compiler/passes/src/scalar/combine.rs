//! Combines narrow accesses that make up a whole 32-bit word, such as the channels of a pixel.
//!
//! Across work-items the words are then consecutive, where the bytes would have to be shuffled.
//! That holds only if the address moves by whole words from item to item. Loads are combined at the
//! first of them and stores at the last, within one block.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Builder, Cast, Function, Mem, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::alias::{Aliasing, Effect, Location, Span};
use super::variance::Variance;

/// The most instructions between the first and the last access of a word.
const MAX_DISTANCE: usize = 512;

/// A narrow access. The order puts the parts of a word side by side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    address: Value,
    is_store: bool,
    ty: Type,
    offset: i32,
    /// Its place in the block.
    position: usize,
}

/// Tells whether it combined any.
pub fn combine_accesses(func: &mut Function, cfg: &Cfg, aliasing: &Aliasing) -> bool {
    let mut variance = None;
    let mut changed = false;
    for &block in cfg.order() {
        let mut parts: Vec<Part> = narrow_accesses(func, block).collect();
        if parts.len() < 2 {
            continue;
        }
        let variance = variance.get_or_insert_with(|| Variance::new(func, cfg, 1));
        parts.retain(|part| variance.varies_by(part.address, 4));
        parts.sort_unstable();
        let words = find_words(func, block, aliasing, &parts);
        if !words.is_empty() {
            rewrite(func, block, &words);
            changed = true;
        }
    }
    changed
}

fn narrow_accesses(func: &Function, block: Block) -> impl Iterator<Item = Part> {
    func[block].insts.iter().enumerate().filter_map(|(position, &value)| {
        let inst = &func[value];
        let offset = inst.op.mem().filter(|mem| !mem.volatile)?.offset;
        let is_store = inst.ty.is_void();
        let ty = if is_store { func.ty(inst.args[1]) } else { inst.ty };
        (ty.bytes() < 4).then(|| Part { address: inst.args[0], is_store, ty, offset, position })
    })
}

fn find_words<'p>(
    func: &Function,
    block: Block,
    aliasing: &Aliasing,
    mut parts: &'p [Part],
) -> Vec<&'p [Part]> {
    let mut words = Vec::new();
    while let Some(first) = parts.first() {
        let size = first.ty.bytes() as usize;
        let follows = |pair: &[Part]| {
            let offset = pair[0].offset.wrapping_add(size as i32);
            pair[1] == Part { offset, position: pair[1].position, ..pair[0] }
        };
        let word = parts.get(..4 / size).filter(|word| word.windows(2).all(follows));
        let word = word.filter(|word| can_meet(func, block, aliasing, word));
        parts = &parts[word.map_or(1, <[Part]>::len)..];
        words.extend(word);
    }
    words
}

/// Whether nothing between the parts of a word conflicts with any of it.
fn can_meet(func: &Function, block: Block, aliasing: &Aliasing, word: &[Part]) -> bool {
    let insts = &func[block].insts;
    let (Effect::Reads(part) | Effect::Writes(part)) =
        aliasing.effect(func, insts[word[0].position])
    else {
        return false;
    };
    let whole =
        Location { span: part.span.map(|span| Span { end: span.start + 4, ..span }), ..part };
    let mut positions: SmallVec<[usize; 4]> = word.iter().map(|part| part.position).collect();
    positions.sort_unstable();
    let between = positions[0]..positions[positions.len() - 1];
    between.len() <= MAX_DISTANCE
        && between.filter(|at| !positions.contains(at)).all(|at| {
            match aliasing.effect(func, insts[at]) {
                Effect::None => true,
                Effect::Reads(other) => !(word[0].is_store && aliasing.may_overlap(whole, other)),
                Effect::Writes(other) => !aliasing.may_overlap(whole, other),
                Effect::Clobbers => false,
            }
        })
}

fn rewrite(func: &mut Function, block: Block, words: &[&[Part]]) {
    let mut roles = FxHashMap::default();
    for (index, word) in words.iter().enumerate() {
        roles.extend(word.iter().map(|part| (part.position, (index, *part))));
    }
    // For each word: what has been loaded or gathered so far, and how many parts have been met.
    let mut states = vec![(None, 0); words.len()];
    for (position, value) in std::mem::take(&mut func[block].insts).into_iter().enumerate() {
        let Some((&(index, part), mem)) = roles.get(&position).zip(func[value].op.mem()) else {
            func[block].insts.push(value);
            continue;
        };
        let (word, (whole, met)) = (words[index], &mut states[index]);
        let mem = Mem { offset: word[0].offset, aligned: false, ..mem };
        let shift = i64::from(part.offset - mem.offset) * 8;
        let mut b = Builder { pos: func[value].pos, func, block, room: None };
        *met += 1;
        if part.is_store {
            let wide = b.cast(Cast::Zext, Type::I32, b.func[value].args[1]);
            let placed = b.binary_imm(Binary::Shl, wide, shift);
            let sum = *whole.insert(whole.map_or(placed, |sum| b.binary(Binary::Or, sum, placed)));
            if *met == word.len() {
                b.store(mem, part.address, sum);
            }
        } else {
            let loaded = *whole.get_or_insert_with(|| b.load(Type::I32, mem, part.address));
            let shifted = b.binary_imm(Binary::ShrU, loaded, shift);
            (func[value].op, func[value].args) = (Op::Cast(Cast::Trunc), [shifted][..].into());
            func[block].insts.push(value);
        }
    }
}
