//! Does arithmetic on bytes and shorts with four or two of them in each 32-bit lane.
//!
//! It starts from where narrow values are packed anyway: the channels of a pixel being joined into a
//! word, or consecutive packets being stored. If those values come from memory by the same
//! operations, and their ranges fit 8 or 16 bits, [`pack`] does each operation once for them all.
//!
//! Needs: folded packet code, and the ranges that folding found.
//! Gives: [`Op::Parts`], and the old code for the folder to remove.

mod pack;
mod step;

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Function, Inst, Mem, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::pack::{Bundle, Layout, Packer};
use super::known::Ranges;

pub fn has_narrow_values(func: &Function) -> bool {
    let is_narrow = |ty: Type| ty.is_packet() && ty.is_int() && ty.bits() < 32;
    let is_stored = |inst: &&Inst| matches!(inst.op, Op::Store(_) | Op::Scatter(_));
    let mut stored =
        func.insts.values().filter(is_stored).map(|inst| &func[inst.args[inst.args.len() - 2]]);
    stored.any(|inst| is_narrow(inst.ty) || joins_fields(func, inst))
}

pub fn pack_parts(func: &mut Function, cfg: &Cfg, ranges: &Ranges) {
    let mut packer = Packer::new(func, cfg, ranges);
    for &block in cfg.order() {
        let insts = packer.func[block].insts.clone();
        for &value in &insts {
            if matches!(packer.func[value].op, Op::Store(_) | Op::Scatter(_)) {
                pack_channels(&mut packer, value);
            }
        }
        for stores in consecutive_stores(packer.func, block) {
            pack_stores(&mut packer, &stores);
        }
    }
    packer.finish();
}

fn joins_fields(func: &Function, inst: &Inst) -> bool {
    inst.op == Op::Binary(Binary::Or)
        && inst.ty.is_packet()
        && inst.args.iter().any(|&arg| func[arg].op == Op::Binary(Binary::Shl))
}

/// Packs the fields of the words that `store` writes.
fn pack_channels(packer: &mut Packer, store: Value) -> Option<()> {
    let place = packer.func[store].args.len() - 2;
    let word = packer.func[store].args[place];
    let func = &*packer.func;
    (func.ty(word).lane() == Type::I32 && joins_fields(func, &func[word])).then_some(())?;

    let (mut pending, mut terms) = (vec![word], SmallVec::<[Value; 4]>::new());
    while let Some(value) = pending.pop().filter(|_| terms.len() <= 4) {
        match func[value].op {
            Op::Binary(Binary::Or) if pending.len() < 4 => pending.extend(&func[value].args),
            _ => terms.push(value),
        }
    }
    terms.sort_unstable_by_key(|&term| packer.possible_bits(term));
    let bits = if terms.len() == 2 { 16 } else { 8 };
    let field = |(slot, &term): (usize, &Value)| {
        let shift = slot as u64 * u64::from(bits);
        (packer.possible_bits(term) & !(((1 << bits) - 1) << shift) == 0).then_some(())?;
        let inst = &func[term];
        let is_shifted =
            inst.op == Op::Binary(Binary::Shl) && func.as_const(inst.args[1]) == Some(shift);
        if slot == 0 { Some(term) } else { is_shifted.then(|| inst.args[0]) }
    };
    (matches!(terms.len(), 2..=4) && pending.is_empty()).then_some(())?;
    let fields: Bundle = terms.iter().enumerate().map_while(field).collect();

    // The last channel of four often goes its own way.
    let counts = [fields.len(), 3]
        .into_iter()
        .filter(|&count| count <= fields.len() && count + 1 >= terms.len().max(3));
    let (count, mut packed) = counts.into_iter().find_map(|count| {
        Some((count, packer.word(&fields[..count], Layout::Channels, bits, word)?))
    })?;
    if count * (bits as usize) < 32 {
        packed = packer.after(word, |b| {
            let own = b.binary_imm(Binary::And, packed, 0x00ff_ffff);
            terms.get(count).map_or(own, |&last| b.binary(Binary::Or, own, last))
        });
    }
    packer.func[store].args[place] = packed;
    Some(())
}

/// Replaces stores of narrow packets by one of a whole register.
fn pack_stores(packer: &mut Packer, stores: &[Value]) -> Option<()> {
    let values: Bundle = stores.iter().map(|&store| packer.func.moved(store)).collect();
    let (first, last) = (packer.func[stores[0]].clone(), stores[stores.len() - 1]);
    let bits = packer.func.ty(values[0]).bits();
    let word = packer.word(&values, Layout::Packets, bits, last)?;
    let mem = Mem { aligned: false, ..first.op.mem()? };
    packer.after(last, |b| b.store(mem, first.args[0], word));
    stores.iter().for_each(|&store| packer.remove(store));
    Some(())
}

/// The unmasked stores that fill a register's worth of memory, with no other access between them.
fn consecutive_stores(func: &Function, block: Block) -> Vec<SmallVec<[Value; 4]>> {
    let (mut found, mut run) = (Vec::new(), SmallVec::<[Value; 4]>::new());
    for &value in func[block].insts.iter().filter(|&&value| !func[value].op.is_pure()) {
        if !matches!(func[value].op, Op::Store(_)) || !is_whole_and_narrow(func, value) {
            run.clear();
            continue;
        }
        if run.last().is_some_and(|&last| !follows(func, last, value)) {
            run.clear();
        }
        run.push(value);
        if run.len() as u32 * func.ty(func.moved(value)).bits() == 32 {
            found.push(std::mem::take(&mut run));
        }
    }
    found
}

/// Whether a load or store moves every lane of a narrow packet.
fn is_whole_and_narrow(func: &Function, access: Value) -> bool {
    let (inst, ty) = (&func[access], func.ty(func.moved(access)));
    let is_plain = inst.op.mem().is_some_and(|mem| !mem.volatile);
    is_plain
        && ty.is_packet()
        && ty.bits() < 32
        && func.as_const(inst.args[inst.args.len() - 1]) == Some(1)
}

/// Whether one access of a packet starts where another ends.
fn follows(func: &Function, first: Value, second: Value) -> bool {
    let ty = func.ty(func.moved(first));
    let offset = |access: Value| func[access].op.mem().map(|mem| i64::from(mem.offset));
    func[first].args[0] == func[second].args[0]
        && ty == func.ty(func.moved(second))
        && offset(first).map(|start| start + i64::from(ty.bytes() * u32::from(ty.lanes)))
            == offset(second)
}

/// Where each value stands: its block's place in the order, and its own place there.
fn places(func: &Function, cfg: &Cfg) -> FxHashMap<Value, (usize, usize)> {
    let mut places = FxHashMap::default();
    for (position, &block) in cfg.order().iter().enumerate() {
        places.extend(func[block].params.iter().map(|&param| (param, (position, 0))));
        places
            .extend(func[block].insts.iter().zip(1..).map(|(&it, index)| (it, (position, index))));
    }
    places
}
