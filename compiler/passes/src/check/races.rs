//! Finds two accesses to local memory by different work-items that no barrier orders.
//!
//! An access compares its [`Stamp`] with the cells of the planes that it conflicts with, and leaves
//! it in its own plane. Two writes of the same value do not race, as kernels that raise a flag
//! expect.
//!
//! The barriers cut a kernel into *phases*, and only accesses of one phase can race. So where a
//! phase only reads a tile, as the inner loop of a matrix product does, nothing is added.

use std::collections::BTreeMap;

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Cast, Compare, Function, Mem, Op, Pos, Space, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bounds::describe;
use super::pointers::{Pointer, Pointers};
use super::shadow::Shadow;
use super::stamp::Stamp;
use super::{Allowed, Emitter, Fault, Object, Reference, SUB_GROUP_BARRIER, Touch};
use crate::sets::DisjointSets;

/// The most lines that a report offers for the other access.
const MAX_RIVAL_LINES: usize = 4;
const MAX_GRANULE: u32 = 4;

/// The accesses of a phase that are considered together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Circle {
    /// Those that are known to reach this object, or with `None`, not known to reach any one.
    To(Option<Object>),
    All,
}

/// Where a circle touches memory in each way.
type Lines = [SmallVec<[Pos; MAX_RIVAL_LINES]>; Touch::ALL.len()];

pub struct Races {
    /// For each access that can race, what it can race with.
    rivals: FxHashMap<Value, Lines>,
    /// The bytes of each local object that share a cell: the size of its narrowest access.
    granules: BTreeMap<Object, u32>,
    planes: Vec<Touch>,
    /// The type of a [`Stamp`].
    cell: Type,
}

fn conflicts(one: Touch, other: Touch) -> bool {
    let is_atomic = |touch| matches!(touch, Touch::Poll | Touch::Update);
    (one.writes() || other.writes()) && !(is_atomic(one) && is_atomic(other))
}

fn add_line(lines: &mut Lines, touch: Touch, pos: Pos) {
    let (lines, pos) = (&mut lines[touch as usize], Pos { column: 0, ..pos });
    if lines.len() < MAX_RIVAL_LINES && !lines.contains(&pos) {
        lines.push(pos);
    }
}

impl Races {
    pub fn new(func: &Function, cfg: &Cfg, pointers: &Pointers, allowed: Allowed) -> Self {
        let local = |(value, phase)| {
            let reference = Reference::of(func, value).filter(|&it| pointers.may_be_local(it))?;
            Some((value, phase, reference, pointers.only(reference.address)))
        };
        let watched = if allowed.races { Vec::new() } else { phases(func, cfg) };
        let accesses: Vec<_> = watched.into_iter().filter_map(local).collect();
        let mut circles = FxHashMap::<(usize, Circle), Lines>::default();
        for &(value, phase, Reference { touch, .. }, only) in &accesses {
            for circle in [Circle::To(only), Circle::All] {
                add_line(circles.entry((phase, circle)).or_default(), touch, func[value].pos);
            }
        }

        let (mut rivals, mut granules) = (FxHashMap::default(), BTreeMap::new());
        let (mut planes, mut is_dynamic) = (Vec::new(), false);
        for &(value, phase, Reference { touch, bytes, mem, .. }, only) in &accesses {
            let near = [only.map_or(Circle::All, |_| Circle::To(only)), Circle::To(None)];
            let mut lines = Lines::default();
            for theirs in near.iter().filter_map(|&circle| circles.get(&(phase, circle))) {
                for other in Touch::ALL.into_iter().filter(|&other| conflicts(touch, other)) {
                    theirs[other as usize].iter().for_each(|&pos| add_line(&mut lines, other, pos));
                }
            }
            if lines.iter().all(|lines| lines.is_empty()) {
                continue;
            }
            rivals.insert(value, lines);
            planes.extend((!planes.contains(&touch)).then_some(touch));
            is_dynamic |= only.is_none();
            let granule = granules.entry(only.unwrap_or(Object::Unknown)).or_insert(MAX_GRANULE);
            *granule = if mem.aligned { bytes.min(*granule) } else { 1 };
        }
        if is_dynamic {
            let least = granules.values().copied().min().unwrap_or(MAX_GRANULE);
            let all = pointers.objects(func, cfg, Space::Local);
            granules = all.into_iter().map(|object| (object, least)).collect();
        }
        let has_sub_groups = func.insts.values().any(|inst| inst.op == SUB_GROUP_BARRIER);
        Self { rivals, granules, planes, cell: if has_sub_groups { Type::I64 } else { Type::I32 } }
    }

    pub fn planes(&self) -> usize {
        self.planes.len()
    }

    /// Each object that has a shadow, and the bytes of a plane for each of its own.
    pub fn objects(&self) -> impl Iterator<Item = (Object, u32)> {
        self.granules.iter().map(|(&object, granule)| (object, self.cell.bytes() / granule))
    }

    /// Emits one of the kernel's accesses, whose bounds have been checked.
    pub fn access(&self, e: &mut Emitter, shadow: &mut Shadow, pointer: &Pointer, access: Value) {
        let any = || self.granules.values().next();
        let granule = pointer.only.map_or_else(any, |object| self.granules.get(&object));
        let (Some(rivals), Some(&granule), Some(reference)) =
            (self.rivals.get(&access), granule, Reference::of(e.b.func, access))
        else {
            return e.keep(access);
        };
        let stamp = Stamp::new(e, shadow, self.cell);
        let watch =
            Watch { races: self, shadow, pointer, access, reference, rivals, granule, stamp };
        watch.for_each_cell(e, Watch::compare);
        e.keep(access);
        watch.for_each_cell(e, Watch::record);
    }
}

/// Each instruction with a number for its phase: the code that is connected without a barrier.
fn phases(func: &Function, cfg: &Cfg) -> Vec<(Value, usize)> {
    // A stretch starts at each block, and after each barrier.
    let start = |block: Block| cfg.position(block);
    let (mut phases, mut insts) = (DisjointSets::new(cfg.order().len()), Vec::new());
    for &block in cfg.order() {
        let mut stretch = start(block);
        for &value in &func[block].insts {
            if func[value].op == Op::Barrier {
                stretch = phases.add();
            }
            insts.push((value, stretch));
        }
        for next in func[block].term.successors() {
            phases.join(stretch, start(next));
        }
    }
    insts.into_iter().map(|(value, stretch)| (value, phases.find(stretch))).collect()
}

/// One access that can race.
struct Watch<'a> {
    races: &'a Races,
    shadow: &'a Shadow,
    pointer: &'a Pointer,
    access: Value,
    reference: Reference,
    rivals: &'a Lines,
    granule: u32,
    stamp: Stamp,
}

impl Watch<'_> {
    /// Calls `body` with the offset in a plane of each cell that the access covers.
    fn for_each_cell(&self, emitter: &mut Emitter, body: fn(&Self, &mut Emitter, Value)) {
        let Pointer { only, bounds, offset } = *self.pointer;
        let cells = |emitter: &mut Emitter| {
            let bytes = offset.bytes(&mut emitter.b, Type::I32);
            for within in (0..self.reference.bytes).step_by(self.granule as usize) {
                let b = &mut emitter.b;
                let within = i64::from(self.reference.mem.offset) + i64::from(within);
                let start = b.binary_imm(Binary::Add, bytes, within);
                let expansion = self.stamp.ty.bytes() / self.granule;
                let spread = b.binary_imm(Binary::Mul, start, expansion.into());
                let cell = b.binary(Binary::Add, bounds.cells, spread);
                body(self, emitter, cell);
            }
        };
        if only.is_some() {
            return cells(emitter);
        }
        let is_local = emitter.b.compare_imm(Compare::Ne, bounds.cells, -1);
        emitter.when(is_local, false, cells);
    }

    fn address(&self, emitter: &mut Emitter, touch: Touch, cell: Value) -> Value {
        let plane = self.races.planes.iter().position(|&plane| plane == touch);
        let start = self.shadow.plane_start(emitter, plane.expect("conflicts are mutual"));
        let offset = emitter.b.binary(Binary::Add, start, cell);
        self.shadow.address(emitter, offset)
    }

    /// Before the access: looks for an earlier one that it races with.
    fn compare(&self, emitter: &mut Emitter, cell: Value) {
        for other in Touch::ALL.into_iter().filter(|&it| !self.rivals[it as usize].is_empty()) {
            let address = self.address(emitter, other, cell);
            let earlier = emitter.b.load(self.stamp.ty, Shadow::MEM, address);
            let meets = self.stamp.meets(&mut emitter.b, earlier);
            if (self.reference.touch, other) == (Touch::Write, Touch::Write) {
                emitter.when(meets, true, |emitter| self.check_same_value(emitter, earlier));
            } else {
                let passes = emitter.b.not(meets);
                self.check(emitter, other, passes, earlier);
            }
        }
    }

    /// After the access: leaves its stamp. Of lanes that collide, one wins and the others notice.
    fn record(&self, emitter: &mut Emitter, cell: Value) {
        let address = self.address(emitter, self.reference.touch, cell);
        let earlier = emitter.b.load(self.stamp.ty, Shadow::MEM, address);
        let stamp = self.stamp.after(&mut emitter.b, earlier);
        emitter.b.store(Shadow::MEM, address, stamp);
        let winner = emitter.b.load(self.stamp.ty, Shadow::MEM, address);
        let has_lost = emitter.b.compare(Compare::Ne, winner, stamp);
        emitter.when(has_lost, true, |emitter| {
            if self.reference.touch == Touch::Write {
                self.check_same_value(emitter, winner);
            }
            let both = self.stamp.after(&mut emitter.b, winner);
            emitter.b.store(Shadow::MEM, address, both);
        });
    }

    /// Checks that this store writes what the memory holds.
    fn check_same_value(&self, emitter: &mut Emitter, other: Value) {
        let b = &mut emitter.b;
        let value = b.func.moved(self.access);
        let (ty, mem) = (b.ty(value).as_int(), Mem { volatile: true, ..self.reference.mem });
        let (held, bits) =
            (b.load(ty, mem, self.reference.address), b.cast(Cast::Bitcast, ty, value));
        let passes = b.compare(Compare::Eq, held, bits);
        self.check(emitter, Touch::Write, passes, other);
    }

    fn check(&self, emitter: &mut Emitter, other: Touch, passes: Value, stamp: Value) {
        let Pointer { bounds, offset, .. } = *self.pointer;
        let Reference { touch, mem, bytes, .. } = self.reference;
        let access = describe(offset, touch, mem.offset, bytes);
        let item = Stamp::item(&mut emitter.b, stamp);
        let fault = Fault::Race(access, other, self.rivals[other as usize].to_vec());
        emitter.check(fault, passes, [offset.index, bounds.object, item]);
    }
}
