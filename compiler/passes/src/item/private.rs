//! Places the private variables that remain in memory.
//!
//! Each packet has a frame, in which a variable takes its size once for each lane. If every access
//! to it is known, the lanes are *interleaved* granule by granule, so that `a[i]` with a uniform
//! `i` is one contiguous access. Otherwise each lane's copy is in one piece.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Builder, Cast, Function, Mem, Op, Query, Slot, Space, Type, Value};

use super::params;
use super::provenance::Provenance;

use crate::launch::MAX_PRIVATE_BYTES;
use crate::scalar::LimitError;

/// The memory that one work-item takes in a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub bytes: u32,
    pub align: u32,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// In bytes for each lane.
    offset: u32,
    size: u32,
    /// The bytes that each lane has in turn, if the lanes are interleaved.
    granule: Option<u32>,
}

pub struct Placement {
    pub frame: Frame,
    lanes: u32,
    places: SecondaryMap<Slot, Place>,
}

/// The offset of this work-item's `lane_bytes` among frames of `frame_bytes` for each of `lanes`.
pub fn lane_offset(b: &mut Builder, frame_bytes: u32, lanes: u32, lane_bytes: u32) -> Value {
    let [packet, lane] = [params::PACKET, params::LANE].map(|index| b.func.params()[index]);
    let frame = b.binary_imm(Binary::Mul, packet, (frame_bytes * lanes).into());
    let within = b.binary_imm(Binary::Mul, lane, lane_bytes.into());
    b.binary(Binary::Add, frame, within)
}

impl Placement {
    pub fn new(
        func: &Function,
        cfg: &Cfg,
        provenance: &Provenance,
        lanes: u32,
    ) -> Result<Self, LimitError> {
        let mut irregular = provenance.escaping_slots(func, cfg);
        // For each slot that is still used, a bit for each size of access.
        let mut sizes = SecondaryMap::<Slot, Option<u32>>::new();
        for value in func.insts_in(cfg.order()) {
            let inst = &func[value];
            if let Op::SlotAddr(slot) = inst.op {
                sizes[slot].get_or_insert(0);
            } else if let Some(mem) = inst.op.mem()
                && let Some(slot) = provenance.of(inst.args[0]).slot()
            {
                *sizes[slot].get_or_insert(0) |= func.ty(func.moved(value)).bytes();
                irregular.extend((!mem.aligned).then_some(slot));
            }
        }
        let (mut places, mut end, mut frame_align) = (SecondaryMap::new(), 0u64, 4);
        for (slot, sizes) in sizes.iter().filter_map(|(slot, sizes)| Some((slot, (*sizes)?))) {
            let granule = if sizes.is_power_of_two() { sizes } else { 4 };
            let align = func[slot].align.max(granule).max(4);
            let (offset, size) = (
                end.next_multiple_of(align.into()),
                func[slot].size.next_multiple_of(align.into()),
            );
            end = offset.saturating_add(size);
            if end > MAX_PRIVATE_BYTES {
                return Err(LimitError::PrivateMemory);
            }
            frame_align = frame_align.max(align);
            let granule = (lanes > 1 && !irregular.contains(slot)).then_some(granule);
            places[slot] = Place { offset: offset as u32, size: size as u32, granule };
        }
        let frame = Frame { bytes: (end as u32).next_multiple_of(frame_align), align: frame_align };
        Ok(Self { frame, lanes, places })
    }

    /// The offset from the start of private memory of this work-item's first `lane_bytes`.
    fn start(&self, b: &mut Builder, slot: Slot, lane_bytes: u32) -> Value {
        let own = lane_offset(b, self.frame.bytes, self.lanes, lane_bytes);
        b.binary_imm(Binary::Add, own, (self.places[slot].offset * self.lanes).into())
    }

    /// The variable's address. An interleaved one's is only good for comparing.
    pub fn address(&self, b: &mut Builder, slot: Slot) -> Value {
        let offset = self.start(b, slot, self.places[slot].size);
        let (memory, offset) = (private_start(b), b.cast(Cast::Zext, Type::I64, offset));
        b.ptr_add(memory, offset)
    }

    /// Points an access at `offset` in a variable, or gives what replaces it.
    pub fn access(
        &self,
        b: &mut Builder,
        access: Value,
        slot: Slot,
        offset: Value,
    ) -> Option<Value> {
        let Place { size, granule, .. } = self.places[slot];
        let start = self.start(b, slot, granule.unwrap_or(size));
        let near = |b: &mut Builder, offset| {
            let (memory, offset) = (private_start(b), b.binary(Binary::Add, start, offset));
            b.push(Op::PtrNear, Type::PTR, &[memory, offset])
        };
        let Some(granule) = granule else {
            b.func[access].args[0] = near(b, offset);
            return None;
        };
        let mem = b.func[access].op.mem()?;
        let offset = b.binary_imm(Binary::Add, offset, mem.offset.into());
        let data = b.func.moved(access);
        let is_part = b.ty(data).bytes() < granule;
        let whole =
            if is_part { b.binary_imm(Binary::And, offset, -i64::from(granule)) } else { offset };
        let spread = b.binary_imm(Binary::Mul, whole, self.lanes.into());
        let cell = Cell {
            address: near(b, spread),
            mem: Mem { offset: 0, space: Space::Private, ..mem },
            stored: (data != access).then_some(data),
            ty: b.ty(data),
        };
        Some(match cell.ty.bytes().cmp(&granule) {
            std::cmp::Ordering::Equal => cell.whole(b),
            std::cmp::Ordering::Less => cell.part_of_word(b, offset),
            std::cmp::Ordering::Greater => cell.two_words(b, (granule * self.lanes) as i32),
        })
    }
}

fn private_start(b: &mut Builder) -> Value {
    b.push(Op::Query(Query::PrivateStart), Type::PTR, &[])
}

/// An access of type `ty` to the granule at `address`.
struct Cell {
    address: Value,
    mem: Mem,
    stored: Option<Value>,
    ty: Type,
}

impl Cell {
    fn whole(&self, b: &mut Builder) -> Value {
        match self.stored {
            Some(value) => b.store(self.mem, self.address, value),
            None => return b.load(self.ty, self.mem, self.address),
        }
        b.func.undef(Type::VOID)
    }

    /// No other work-item sees the word, so a store may rewrite all of it.
    fn part_of_word(&self, b: &mut Builder, offset: Value) -> Value {
        let word = b.load(Type::I32, self.mem, self.address);
        let byte = b.binary_imm(Binary::And, offset, 3);
        let shift = b.binary_imm(Binary::Shl, byte, 3);
        let Some(value) = self.stored else {
            let shifted = b.binary(Binary::ShrU, word, shift);
            return b.cast(Cast::Trunc, self.ty, shifted);
        };
        let (ones, value) =
            (b.func.constant(Type::I32, self.ty.ones()), b.cast(Cast::Zext, Type::I32, value));
        let [field, value] = [ones, value].map(|bits| b.binary(Binary::Shl, bits, shift));
        let others = b.not(field);
        let kept = b.binary(Binary::And, word, others);
        Self { stored: Some(b.binary(Binary::Or, kept, value)), ..*self }.whole(b)
    }

    fn two_words(&self, b: &mut Builder, distance: i32) -> Value {
        let mems = [self.mem, self.mem.at(distance)];
        let Some(value) = self.stored else {
            let [low, high] = mems.map(|mem| {
                let word = b.load(Type::I32, mem, self.address);
                b.cast(Cast::Zext, Type::I64, word)
            });
            let high = b.binary_imm(Binary::Shl, high, 32);
            let bits = b.binary(Binary::Or, low, high);
            return b.cast(Cast::Bitcast, self.ty, bits);
        };
        let bits = b.cast(Cast::Bitcast, Type::I64, value);
        for (mem, half) in mems.into_iter().zip([bits, b.binary_imm(Binary::ShrU, bits, 32)]) {
            let word = b.cast(Cast::Trunc, Type::I32, half);
            b.store(mem, self.address, word);
        }
        b.func.undef(Type::VOID)
    }
}
