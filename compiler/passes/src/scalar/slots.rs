//! Turns private variables into SSA values (scalar replacement).
//!
//! A slot is promoted if its address is only offset, accessed and chosen by selects, and each
//! access has a short list of places that it may touch. The slot is cut into *pieces* where
//! accesses begin and end, but a word that is also accessed by bytes stays one piece.
//!
//!     store s0+0, v1: i32
//!     v2: i8 = load s0+1       =>    v2 = trunc (shru v1, 8)
//!
//! An access with several places becomes a chain of selects. Out of bounds it touches another of
//! those places or none, which the language leaves undefined anyway.

use std::cell::LazyCell;

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{Binary, Builder, Cast, Compare, Function, Op, Slot, Type, Value};
use smallvec::SmallVec;

use super::known::low_bits;
use super::replace::Replacements;
use super::variance::Variance;
use crate::graph::value_table;

/// The most places that an access with a variable index may choose from.
const MAX_CHOICES: u64 = 8;
/// The most selects that variable indices into one slot may cost.
const MAX_SELECTS: u64 = 64;

/// An address within a slot: `offset + k * stride` for some `k`, or just `offset` if the stride
/// is zero.
#[derive(Clone, Copy)]
struct Pointer {
    slot: Slot,
    offset: i64,
    stride: u64,
}

#[derive(Clone, Copy)]
struct Access {
    offset: u64,
    ty: Type,
    /// Whether the access cares how the slot is cut. A constant is free to cut any way.
    has_say: bool,
}

#[derive(Clone, Default)]
struct Usage {
    escapes: bool,
    is_read: bool,
    /// Whether an access may be out of bounds.
    may_stray: bool,
    selects: u64,
    /// The addresses of the accesses that need them.
    indexed: Vec<Value>,
    accesses: Vec<Access>,
}

#[derive(Clone, Copy)]
struct Piece {
    start: u64,
    end: u64,
    variable: Variable,
}

struct Survey {
    pointers: SecondaryMap<Value, Option<Pointer>>,
    usage: SecondaryMap<Slot, Usage>,
}

/// What to do about a variable index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indexing {
    /// As `Wait`, and keep every access that may be out of bounds, to be checked.
    Keep,
    /// Leave the slot in memory, as unrolling may yet make the index constant.
    Wait,
    Select,
}

/// Tells whether it promoted any slot.
pub fn promote_slots(func: &mut Function, cfg: &Cfg, indexing: Indexing) -> bool {
    if func.slots.is_empty() {
        return false;
    }
    if indexing != Indexing::Keep {
        access_both_choices(func, cfg);
    }
    let Survey { pointers, usage } = survey(func, cfg);
    let allowed = if indexing == Indexing::Select { MAX_SELECTS } else { 0 };
    let mut promoter = Promoter { variables: Variables::default(), pieces: SecondaryMap::new() };
    // Where all work-items use the same index, an access is one contiguous load or store.
    let variance = LazyCell::new(|| Variance::new(func, cfg, 3));
    let is_better_in_memory = |usage: &Usage| {
        usage.selects > MAX_CHOICES
            && !usage.indexed.iter().any(|&address| variance.varies(address))
    };
    let mut any = false;
    let must_stay = |usage: &Usage| usage.escapes || indexing == Indexing::Keep && usage.may_stray;
    for (slot, usage) in usage.iter().filter(|(_, usage)| !must_stay(usage)) {
        if !usage.is_read {
            promoter.pieces[slot] = Some(Vec::new());
        } else if usage.selects <= allowed && !is_better_in_memory(usage) {
            promoter.pieces[slot] = Some(cut(&usage.accesses, &mut promoter.variables));
        }
        any |= promoter.pieces[slot].is_some() && (usage.selects > 0 || !usage.accesses.is_empty());
    }
    if !any {
        return false;
    }

    let mut replaced = Replacements::default();
    for &block in cfg.order() {
        for value in std::mem::take(&mut func[block].insts) {
            let pointer = func[value].op.mem().and_then(|_| pointers[func[value].args[0]]);
            match pointer.filter(|pointer| promoter.pieces[pointer.slot].is_some()) {
                Some(pointer) => {
                    replaced.resolve_args(func, value);
                    let mut b = Builder { pos: func[value].pos, func, block, room: None };
                    if let Some(result) = promoter.rewrite(&mut b, value, pointer) {
                        replaced.insert(value, result);
                    }
                }
                None => func[block].insts.push(value),
            }
        }
    }
    replaced.apply(func);
    promoter.variables.finish(func);
    true
}

/// Rewrites an access through a choice between two slot addresses as accesses to both.
fn access_both_choices(func: &mut Function, cfg: &Cfg) {
    let is_fixed = |func: &Function, address: Value| {
        let inst = &func[address];
        let is_offset = inst.op == Op::PtrAdd && func.as_const(inst.args[1]).is_some();
        matches!(func[if is_offset { inst.args[0] } else { address }].op, Op::SlotAddr(_))
    };
    let choice = |func: &Function, access: Value| {
        func[access].op.mem()?;
        let address = &func[func[access].args[0]];
        let &[condition, yes, no] = &address.args[..] else { return None };
        (address.op == Op::Select && is_fixed(func, yes) && is_fixed(func, no))
            .then_some((condition, yes, no))
    };
    for &block in cfg.order() {
        if !func[block].insts.iter().any(|&value| choice(func, value).is_some()) {
            continue;
        }
        for value in std::mem::take(&mut func[block].insts) {
            let Some(((condition, yes, no), mem)) = choice(func, value).zip(func[value].op.mem())
            else {
                func[block].insts.push(value);
                continue;
            };
            let (ty, data) = (func.ty(value), func[value].args[1]);
            let mut b = Builder { pos: func[value].pos, func, block, room: None };
            if !ty.is_void() {
                let args = [condition, b.load(ty, mem, yes), b.load(ty, mem, no)];
                (func[value].op, func[value].args) = (Op::Select, args[..].into());
                func[block].insts.push(value);
                continue;
            }
            let inverse = b.not(condition);
            for (address, condition) in [(yes, condition), (no, inverse)] {
                let old = b.load(b.ty(data), mem, address);
                let new = b.select(condition, data, old);
                b.store(mem, address, new);
            }
        }
    }
}

fn survey(func: &Function, cfg: &Cfg) -> Survey {
    let mut pointers = value_table(func, None::<Pointer>);
    let mut usage = SecondaryMap::<Slot, Usage>::new();
    for &block in cfg.order() {
        for &value in &func[block].insts {
            let inst = &func[value];
            let through = inst.args.first().and_then(|&address| pointers[address]);
            let mut others = &inst.args[..];
            match (inst.op, through) {
                (Op::SlotAddr(slot), _) => {
                    pointers[value] = Some(Pointer { slot, offset: 0, stride: 0 });
                }
                (Op::PtrAdd, Some(pointer)) => {
                    pointers[value] = Some(advance(func, pointer, inst.args[1]));
                    others = &others[1..];
                }
                (Op::Load(_) | Op::Store(_), Some(pointer)) => {
                    record(func, &mut usage[pointer.slot], value, pointer);
                    others = &others[1..];
                }
                _ => {}
            }
            others
                .iter()
                .filter_map(|&arg| pointers[arg])
                .for_each(|p| usage[p.slot].escapes = true);
        }
        let passed = func[block].term.uses().filter_map(|value| pointers[value]);
        passed.for_each(|pointer| usage[pointer.slot].escapes = true);
    }
    Survey { pointers, usage }
}

fn advance(func: &Function, pointer: Pointer, bytes: Value) -> Pointer {
    if let Some(constant) = func.as_signed(bytes) {
        return Pointer { offset: pointer.offset.wrapping_add(constant), ..pointer };
    }
    let inst = &func[bytes];
    let zeros = match (inst.op, inst.args.get(1).and_then(|&y| func.as_const(y))) {
        (Op::Binary(Binary::Shl), Some(count)) => count as u32 & 63,
        (Op::Binary(Binary::Mul), Some(factor)) => factor.trailing_zeros(),
        _ => 0,
    };
    Pointer { stride: 1 << zeros.min(pointer.stride.trailing_zeros()).min(32), ..pointer }
}

/// The offsets within its slot at which an access may start.
fn places(
    func: &Function,
    access: Value,
    pointer: Pointer,
) -> impl ExactSizeIterator<Item = u64> + use<> {
    let offset = func[access].op.mem().map_or(0, |mem| mem.offset);
    let start = pointer.offset.wrapping_add(offset.into()) as u64;
    let last = func[pointer.slot].size.checked_sub(func.ty(func.moved(access)).bytes().into());
    let first = start.checked_rem(pointer.stride).unwrap_or(start);
    let room = last.and_then(|last| last.checked_sub(first));
    let count = room.map_or(0, |room| room.checked_div(pointer.stride).unwrap_or(0) + 1);
    (0..count as usize).map(move |index| first + index as u64 * pointer.stride)
}

fn record(func: &Function, usage: &mut Usage, access: Value, pointer: Pointer) {
    let is_load = !func.ty(access).is_void();
    usage.is_read |= is_load;
    let places = places(func, access, pointer);
    usage.may_stray |= pointer.stride != 0 || places.len() == 0;
    if pointer.stride != 0 {
        let count = places.len() as u64;
        usage.indexed.push(func[access].args[0]);
        usage.selects += if count <= MAX_CHOICES { count } else { MAX_SELECTS + 1 };
        if count > MAX_CHOICES {
            return;
        }
    }
    let has_say = is_load || pointer.stride != 0 || !func[func[access].args[1]].op.is_constant();
    let ty = func.ty(func.moved(access));
    usage.accesses.extend(places.map(|offset| Access { offset, ty, has_say }));
}

/// Cuts a slot into pieces of at most 8 bytes that cover all of its accesses.
fn cut(accesses: &[Access], variables: &mut Variables) -> Vec<Piece> {
    let end_of = |access: &Access| access.offset + u64::from(access.ty.bytes());
    let inside = |cuts: &[u64], access: &Access| {
        let first = cuts.partition_point(|&cut| cut <= access.offset);
        first..first + cuts[first..].iter().take_while(|&&cut| cut < end_of(access)).count()
    };
    let sorted = |mut cuts: Vec<u64>| {
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    };
    let mut cuts = sorted(accesses.iter().flat_map(|it| [it.offset, end_of(it)]).collect());

    let mixed: Vec<&Access> = accesses.iter().filter(|it| !inside(&cuts, it).is_empty()).collect();
    if !mixed.is_empty() {
        let within = |access: &Access| access.offset + 1..end_of(access);
        let healed =
            sorted(mixed.iter().filter(|it| it.has_say).flat_map(|it| within(it)).collect());
        cuts.retain(|cut| healed.binary_search(cut).is_err());
        cuts.extend(mixed.iter().flat_map(|it| within(it)).filter(|cut| cut.is_multiple_of(4)));
        cuts = sorted(cuts);
    }

    // A piece takes the type of an access that fits it exactly, a float for preference.
    let mut types: Vec<Option<Type>> = vec![None; cuts.len()];
    for access in accesses {
        let inside = inside(&cuts, access);
        for index in inside.start - 1..inside.end {
            let bytes = (cuts[index + 1] - cuts[index]) as u32;
            let ty = types[index].get_or_insert(Type::int(bytes.next_power_of_two()));
            if access.ty.is_float() && access.ty.bytes() == bytes {
                *ty = access.ty;
            }
        }
    }
    let spans = cuts.windows(2).zip(types);
    let piece = |(span, ty): (&[u64], Option<Type>)| {
        Some(Piece { start: span[0], end: span[1], variable: variables.declare(ty?) })
    };
    spans.filter_map(piece).collect()
}

struct Promoter {
    variables: Variables,
    /// The pieces of each slot that is being promoted, in order.
    pieces: SecondaryMap<Slot, Option<Vec<Piece>>>,
}

impl Promoter {
    /// Does what an access does, on variables. Gives the result of a load.
    fn rewrite(&mut self, b: &mut Builder, access: Value, pointer: Pointer) -> Option<Value> {
        let (ty, slot) = (b.func.ty(b.func.moved(access)), pointer.slot);
        let stored = b.ty(access).is_void().then(|| b.func[access].args[1]);
        if stored.is_some() && self.pieces[slot].as_ref()?.is_empty() {
            return None;
        }
        let index = (pointer.stride != 0).then(|| byte_index(b, access));
        let mut loaded = None;
        for offset in places(b.func, access, pointer) {
            let is_here = index.map(|index| b.compare_imm(Compare::Eq, index, offset as i64));
            match (stored, is_here) {
                (Some(value), None) => self.write(b, slot, offset, value),
                (Some(value), Some(is_here)) => {
                    let old = self.read(b, slot, offset, ty);
                    let new = b.select(is_here, value, old);
                    self.write(b, slot, offset, new);
                }
                (None, _) => {
                    let value = self.read(b, slot, offset, ty);
                    let chosen =
                        is_here.zip(loaded).map(|(here, other)| b.select(here, value, other));
                    loaded = chosen.or(Some(value));
                }
            }
        }
        stored.is_none().then(|| loaded.unwrap_or_else(|| b.func.undef(ty)))
    }

    fn overlapping(&self, slot: Slot, start: u64, ty: Type) -> SmallVec<[Piece; 2]> {
        let pieces = self.pieces[slot].as_deref().unwrap_or_default();
        let from = &pieces[pieces.partition_point(|piece| piece.end <= start)..];
        from.iter()
            .copied()
            .take_while(|piece| piece.start < start + u64::from(ty.bytes()))
            .collect()
    }

    fn read(&mut self, b: &mut Builder, slot: Slot, start: u64, ty: Type) -> Value {
        let mut whole = None;
        for piece in self.overlapping(slot, start, ty) {
            let value = self.variables.read(b.func, b.block, piece.variable);
            if piece.start == start && piece.end == start + u64::from(ty.bytes()) {
                return b.cast(Cast::Bitcast, ty, value);
            }
            let part = move_bytes(b, value, piece.start, ty.as_int(), start);
            whole = Some(whole.map_or(part, |whole| b.binary(Binary::Or, whole, part)));
        }
        let whole = whole.expect("pieces cover every access");
        b.cast(Cast::Bitcast, ty, whole)
    }

    /// Bytes of a variable beyond its piece are kept zero.
    fn write(&mut self, b: &mut Builder, slot: Slot, start: u64, value: Value) {
        let end = start + u64::from(b.ty(value).bytes());
        for piece in self.overlapping(slot, start, b.ty(value)) {
            let ty = self.variables.ty(piece.variable);
            let mut new = value;
            if (piece.start, piece.end) != (start, end) {
                let below =
                    |at: u64| low_bits(8 * (at.clamp(piece.start, piece.end) - piece.start) as u32);
                let written = below(end) & !below(start);
                new = move_bytes(b, value, start, ty.as_int(), piece.start);
                new = b.binary_imm(Binary::And, new, written as i64);
                if written != below(piece.end) {
                    let old = self.variables.read(b.func, b.block, piece.variable);
                    let old = b.cast(Cast::Bitcast, ty.as_int(), old);
                    let kept = b.binary_imm(Binary::And, old, (below(piece.end) & !written) as i64);
                    new = b.binary(Binary::Or, kept, new);
                }
            }
            let new = b.cast(Cast::Bitcast, ty, new);
            self.variables.write(b.block, piece.variable, new);
        }
    }
}

/// The bytes of `value`, which lies at `from`, as an integer at `to` would hold them.
fn move_bytes(b: &mut Builder, value: Value, from: u64, ty: Type, to: u64) -> Value {
    let bits = b.cast(Cast::Bitcast, b.ty(value).as_int(), value);
    let wide = Type::int(ty.bytes().max(b.ty(value).bytes()).max(4));
    let bits = b.resize(wide, false, bits);
    let op = if from > to { Binary::Shl } else { Binary::ShrU };
    let moved = b.binary_imm(op, bits, 8 * from.abs_diff(to) as i64);
    b.resize(ty, false, moved)
}

/// The distance of an access from the start of its slot.
fn byte_index(b: &mut Builder, access: Value) -> Value {
    let mut address = b.func[access].args[0];
    let mut index = b.int(Type::I32, b.func[access].op.mem().map_or(0, |mem| mem.offset).into());
    while let [base, bytes] = b.func[address].args[..] {
        let bytes = b.cast(Cast::Trunc, Type::I32, bytes);
        (address, index) = (base, b.binary(Binary::Add, bytes, index));
    }
    index
}
