//! Gives each address the bounds of the object that it was derived from, and its offset there.
//!
//! Both follow the address through offsets, selects and block parameters. So an access that lands
//! in a neighbouring object is still out of bounds. A pointer that has been through memory or
//! integer arithmetic is *lost*, and its object is found by address when it is used.

use std::collections::BTreeSet;
use std::mem::offset_of;

use cranelift_entity::{EntityRef, SecondaryMap};
use gantry_ir::cfg::Cfg;
use gantry_ir::{
    ArgKind, Binary, Block, Builder, Cast, Compare, Function, Mem, Op, Slot, Space, Type, Value,
};
use rustc_hash::FxHashMap;

use super::{Extension, Extent, Object, Reference, Services, reaches};
use crate::Facts;
use crate::graph::passed_on;
use crate::scalar::{self, Aliasing};

/// The most local and private objects that a lost pointer is compared with. In a kernel that loses
/// pointers to more, the rest are not checked through those pointers.
const MAX_LOST_OBJECTS: usize = 64;
/// A constant offset up to this is kept apart from the index.
const MAX_CONSTANT: u64 = 1 << 32;

/// The bytes from an object's address: `index * scale + constant`. Keeping the index as the source
/// has it lets a check compare 32-bit lanes, whose shape the vectoriser knows.
#[derive(Clone, Copy)]
pub struct Offset {
    pub index: Value,
    /// Whether the index is a `uint`.
    pub is_unsigned: bool,
    pub scale: i64,
    pub constant: i64,
}

impl Offset {
    /// The offset of a null pointer where it merges with others.
    pub const NULL: i64 = -3 * Extent::FAR;

    fn of(bytes: Value) -> Self {
        Self { index: bytes, is_unsigned: false, scale: 1, constant: 0 }
    }

    /// The whole offset, wrapped to `ty`.
    pub fn bytes(self, b: &mut Builder, ty: Type) -> Value {
        let index = b.resize(ty, !self.is_unsigned, self.index);
        let scaled = b.binary_imm(Binary::Mul, index, self.scale);
        b.binary_imm(Binary::Add, scaled, self.constant)
    }

    fn plus(self, b: &mut Builder, bytes: Value) -> Self {
        let is_small = |constant: &i64| constant.unsigned_abs() <= MAX_CONSTANT;
        if let Some(constant) =
            b.func.as_signed(bytes).and_then(|it| it.checked_add(self.constant)).filter(is_small)
        {
            return Self { constant, ..self };
        }
        if b.func.as_const(self.index) != Some(0) {
            let before = Self { constant: 0, ..self }.bytes(b, Type::I64);
            return Self {
                constant: self.constant,
                ..Self::of(b.binary(Binary::Add, before, bytes))
            };
        }
        let (func, mut offset) = (&*b.func, Self { constant: self.constant, ..Self::of(bytes) });
        if func[bytes].op == Op::Binary(Binary::Mul)
            && let Some(scale) = func.as_signed(func[bytes].args[1]).filter(is_small)
            && scale > 0
        {
            (offset.index, offset.scale) = (func[bytes].args[0], scale);
        }
        let inst = &func[offset.index];
        if let Op::Cast(cast @ (Cast::Sext | Cast::Zext)) = inst.op
            && func.ty(inst.args[0]) == Type::I32
        {
            (offset.index, offset.is_unsigned) = (inst.args[0], cast == Cast::Zext);
        }
        offset
    }
}

/// The fields of an [`Extent`] as values, and where the object's shadow starts.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub object: Value,
    pub before: Value,
    pub after: Value,
    pub writable: Value,
    /// The offset of its cells in each plane of the shadow, or -1 if it has none.
    pub cells: Value,
}

impl Bounds {
    const TYPES: [Type; 5] = [Type::I32, Type::I64, Type::I64, Type::I64, Type::I32];

    fn new([object, before, after, writable, cells]: [Value; 5]) -> Self {
        Self { object, before, after, writable, cells }
    }

    fn fields(self) -> [Value; 5] {
        [self.object, self.before, self.after, self.writable, self.cells]
    }

    fn fixed(func: &mut Function, extent: Extent) -> Self {
        let fields = [extent.object as i64, extent.before, extent.after, extent.writable, -1];
        Self::new(std::array::from_fn(|at| func.constant(Self::TYPES[at], fields[at] as u64)))
    }

    /// `field` gives the field at an offset in an [`Extent`].
    fn read(b: &mut Builder, mut field: impl FnMut(&mut Builder, usize) -> Value) -> Self {
        let object = field(b, offset_of!(Extent, object));
        Self {
            object: b.resize(Type::I32, false, object),
            before: field(b, offset_of!(Extent, before)),
            after: field(b, offset_of!(Extent, after)),
            writable: field(b, offset_of!(Extent, writable)),
            cells: b.int(Type::I32, -1),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Pointer {
    /// The object, if it is always the same. [`Object::Unknown`] is memory that needs no check.
    pub only: Option<Object>,
    pub bounds: Bounds,
    pub offset: Offset,
}

impl Pointer {
    fn select(b: &mut Builder, condition: Value, yes: Self, no: Self) -> Self {
        let offsets = [yes, no].map(|pointer| pointer.offset.bytes(b, Type::I64));
        let [ours, others] = [yes, no].map(|pointer| pointer.bounds.fields());
        Self {
            only: None,
            bounds: Bounds::new(std::array::from_fn(|at| {
                b.select(condition, ours[at], others[at])
            })),
            offset: Offset::of(b.select(condition, offsets[0], offsets[1])),
        }
    }

    fn fixed(func: &mut Function, reach: i64, offset: Value) -> Self {
        let bounds = Bounds::fixed(func, Extent::new(Object::Unknown, 0, reach, reach, false));
        Self { only: None, bounds, offset: Offset::of(offset) }
    }
}

pub struct Pointers<'a> {
    facts: &'a Facts<'a>,
    aliasing: Aliasing,
    /// The local and private objects that a lost pointer may point into.
    lost: BTreeSet<Object>,
    /// For each local object that has a shadow, [`Bounds::cells`].
    pub cells: FxHashMap<Object, Value>,
    known: FxHashMap<Value, Pointer>,
    /// The positions of the pointers among each block's own parameters.
    merged: SecondaryMap<Block, Vec<usize>>,
}

impl<'a> Pointers<'a> {
    pub fn new(func: &Function, cfg: &Cfg, facts: &'a Facts<'a>) -> Self {
        let (aliasing, lost) = (Aliasing::new(func, cfg, facts), BTreeSet::new());
        let (cells, known, merged) = Default::default();
        let mut this = Self { facts, aliasing, lost, cells, known, merged };
        this.lost = this.find_lost(func, cfg);
        this
    }

    /// The space of the objects that `value` was derived from; `Generic` if it is lost.
    fn space(&self, value: Value) -> Space {
        self.aliasing.origin(value, Space::Generic).space
    }

    /// The object that `value` points into, if it is always the same.
    pub fn only(&self, value: Value) -> Option<Object> {
        Some(match self.aliasing.origin(value, Space::Generic).object? {
            scalar::Object::Slot(slot) => Object::Private(slot.index()),
            scalar::Object::Variable(id) => Object::Variable(id),
            scalar::Object::Argument(offset) => Object::Argument(self.argument_at(offset.into())?),
        })
    }

    fn argument_at(&self, offset: u64) -> Option<usize> {
        self.facts.args.binary_search_by_key(&offset, |arg| arg.offset.into()).ok()
    }

    pub fn space_of(&self, object: Object) -> Space {
        match object {
            Object::Argument(index) if self.facts.args[index].kind == ArgKind::Local => {
                Space::Local
            }
            Object::Variable(id) => self.facts.module.globals[id].space,
            Object::Private(_) => Space::Private,
            _ => Space::Global,
        }
    }

    pub fn may_be_local(&self, reference: Reference) -> bool {
        match self.space(reference.address) {
            Space::Generic => {
                reaches(reference.mem.space, Space::Local)
                    && self.lost.first().is_some_and(|&it| self.space_of(it) == Space::Local)
            }
            space => space == Space::Local,
        }
    }

    /// The objects in one space that the function names.
    pub fn objects(&self, func: &Function, cfg: &Cfg, space: Space) -> BTreeSet<Object> {
        let values = func.insts_in(cfg.order());
        values.filter(|&it| self.space(it) == space).filter_map(|it| self.only(it)).collect()
    }

    fn find_lost(&self, func: &Function, cfg: &Cfg) -> BTreeSet<Object> {
        let is_known = |value| self.space(value) != Space::Generic;
        let mut escaping = Vec::new();
        for &block in cfg.order() {
            for &value in &func[block].insts {
                let inst = &func[value];
                let followed = match inst.op {
                    Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::PtrAdd => 1,
                    Op::Compare(_) | Op::Printf => continue,
                    Op::Select if is_known(value) => continue,
                    _ => 0,
                };
                escaping.extend(&inst.args[followed..]);
            }
            let lost = passed_on(func, block).filter(|&(param, _)| !is_known(param));
            escaping.extend(lost.map(|(_, arg)| arg));
        }
        let in_space = |space| {
            let pointers = escaping.iter().filter(|&&value| self.space(value) == space);
            let named: Option<BTreeSet<Object>> = pointers.map(|&value| self.only(value)).collect();
            named.unwrap_or_else(|| self.objects(func, cfg, space))
        };
        [Space::Local, Space::Private].into_iter().flat_map(in_space).collect()
    }

    pub fn bounds(&self, b: &mut Builder, object: Object) -> Bounds {
        let mut fixed = |size: u64, read_only| {
            Bounds::fixed(b.func, Extent::new(object, 0, 0, size as i64, read_only))
        };
        let bounds = match object {
            Object::Argument(index) => match self.facts.args[index].kind {
                ArgKind::Value { size } => fixed(size.into(), true),
                kind => {
                    let extension = Extension::after(self.facts.args);
                    let given = Bounds::read(b, |b, field| extension.extent(b, index, field));
                    let before =
                        if kind == ArgKind::Local { b.int(Type::I64, 0) } else { given.before };
                    Bounds { before, ..given }
                }
            },
            Object::Variable(id) => {
                let global = &self.facts.module.globals[id];
                fixed(global.size, global.space == Space::Constant)
            }
            Object::Private(index) => {
                let size = b.func[Slot::new(index)].size as i64;
                Bounds::fixed(b.func, Extent::new(object, 0, 0, size, false))
            }
            _ => Bounds::fixed(b.func, Extent::new(object, 0, Extent::FAR, Extent::FAR, false)),
        };
        Bounds { cells: self.cells.get(&object).copied().unwrap_or(bounds.cells), ..bounds }
    }

    fn start_of(&self, b: &mut Builder, object: Object) -> Pointer {
        let offset = Offset::of(b.int(Type::I64, 0));
        Pointer { only: Some(object), bounds: self.bounds(b, object), offset }
    }

    /// What a merge takes from one of its inputs. It has no lost ones, so any other is null.
    fn input(&self, func: &mut Function, value: Value) -> Pointer {
        self.known.get(&value).copied().unwrap_or_else(|| {
            let offset = func.constant(Type::I64, Offset::NULL as u64);
            Pointer::fixed(func, 0, offset)
        })
    }

    /// Gives the builder's block more parameters, which describe the pointers among its own.
    pub fn enter(&mut self, b: &mut Builder) {
        for (position, param) in b.func[b.block].params.clone().into_iter().enumerate() {
            if self.space(param) == Space::Generic {
                continue;
            }
            let (only, offset) = (self.only(param), b.func.add_param(b.block, Type::I64));
            let bounds = match only {
                Some(object) => self.bounds(b, object),
                None => Bounds::new(Bounds::TYPES.map(|ty| b.func.add_param(b.block, ty))),
            };
            self.known.insert(param, Pointer { only, bounds, offset: Offset::of(offset) });
            self.merged[b.block].push(position);
        }
    }

    /// Passes what [`Self::enter`] asks for, from the blocks that hold the kernel's own edges.
    pub fn pass_along_edges(&self, func: &mut Function, ends: &[Block]) {
        for &block in ends {
            let mut term = func[block].term.clone();
            let mut b = Builder::new(func, block);
            for edge in term.edges_mut() {
                for &position in &self.merged[edge.block] {
                    let pointer = self.input(b.func, edge.args[position]);
                    edge.args.push(pointer.offset.bytes(&mut b, Type::I64));
                    if self.only(b.func[edge.block].params[position]).is_none() {
                        edge.args.extend(pointer.bounds.fields());
                    }
                }
            }
            func[block].term = term;
        }
    }

    /// Notes an instruction that has just been emitted.
    pub fn derive(&mut self, b: &mut Builder, value: Value) {
        if self.space(value) == Space::Generic {
            return;
        }
        let (only, args) = (self.only(value), b.func[value].args.clone());
        let pointer = match b.func[value].op {
            Op::PtrAdd if b.func[args[0]].op == Op::ArgBlock => {
                let index = b.func.as_const(args[1]).and_then(|offset| self.argument_at(offset));
                let is_value =
                    |&it: &usize| matches!(self.facts.args[it].kind, ArgKind::Value { .. });
                self.start_of(b, index.filter(is_value).map_or(Object::Unknown, Object::Argument))
            }
            Op::PtrAdd => {
                let base = self.known[&args[0]];
                Pointer { offset: base.offset.plus(b, args[1]), ..base }
            }
            Op::Select => {
                let [yes, no] = [1, 2].map(|arm| self.input(b.func, args[arm]));
                let chosen = Pointer::select(b, args[0], yes, no);
                let bounds = only.map_or(chosen.bounds, |object| self.bounds(b, object));
                Pointer { only, bounds, ..chosen }
            }
            _ => self.start_of(b, only.unwrap_or(Object::Unknown)),
        };
        self.known.insert(value, pointer);
    }

    /// What is known of an access's address operand, or can be found out as it runs.
    pub fn resolve(&self, b: &mut Builder, reference: Reference) -> Pointer {
        if let Some(&pointer) = self.known.get(&reference.address) {
            return pointer;
        }
        let mut root = reference.address;
        while b.func[root].op == Op::PtrAdd {
            root = b.func[root].args[0];
        }
        // The library keeps within the pixels, whose address comes from an image's descriptor.
        if matches!(b.func[root].op, Op::Load(_))
            && let Some(source) = self.known.get(&b.func[root].args[0])
            && source.only == Some(Object::Unknown)
        {
            return *source;
        }
        self.look_up(b, root, reference)
    }

    /// Finds the object that holds the access, or failing that the one that holds `root`.
    fn look_up(&self, b: &mut Builder, root: Value, reference: Reference) -> Pointer {
        let Reference { address, mem, .. } = reference;
        let first = b.binary_imm(Binary::Add, address, mem.offset.into());
        let mut found = match mem.space {
            Space::Local | Space::Private => {
                let reach = if self.lost.len() > MAX_LOST_OBJECTS { Extent::FAR } else { 0 };
                Pointer::fixed(b.func, reach, address)
            }
            _ => self.ask_host(b, root, first, address),
        };
        let lost = self.lost.iter().take(MAX_LOST_OBJECTS);
        let candidates = lost.filter(|&&object| reaches(mem.space, self.space_of(object)));
        for (probe, within) in [(root, Compare::LeU), (first, Compare::LtU)] {
            for &object in candidates.clone() {
                let start = b.push(self.address_of(object), Type::PTR, &[]);
                let [distance, offset] =
                    [probe, address].map(|it| b.binary(Binary::Sub, it, start));
                let pointer = Pointer { offset: Offset::of(offset), ..self.start_of(b, object) };
                let holds = b.compare(within, distance, pointer.bounds.after);
                found = Pointer::select(b, holds, pointer, found);
            }
        }
        found
    }

    fn ask_host(&self, b: &mut Builder, root: Value, first: Value, address: Value) -> Pointer {
        let extension = Extension::after(self.facts.args);
        let [locate, state] = [offset_of!(Services, locate), offset_of!(Services, state)]
            .map(|field| extension.service(b, field));
        let extent = b.push(Op::CallHost, Type::I64, &[locate, state, root, first]);
        let field = |b: &mut Builder, offset: usize| {
            b.load(Type::I64, Mem::new(Space::Constant).at(offset as i32), extent)
        };
        let start = field(b, offset_of!(Extent, address));
        let offset = Offset::of(b.binary(Binary::Sub, address, start));
        Pointer { only: None, bounds: Bounds::read(b, field), offset }
    }

    fn address_of(&self, object: Object) -> Op {
        match object {
            Object::Argument(index) => Op::Arg(self.facts.args[index].offset),
            Object::Variable(id) => Op::GlobalAddr(id),
            Object::Private(index) => Op::SlotAddr(Slot::new(index)),
            _ => unreachable!("only the kernel's own objects are lost"),
        }
    }
}
