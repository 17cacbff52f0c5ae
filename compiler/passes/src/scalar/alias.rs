//! Works out which object each address points into, and so which accesses may overlap.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{ArgKind, Function, GlobalId, Inst, Mem, Op, Slot, Space, Type, Value};

use crate::Facts;
use crate::graph::{incoming, is_reentered, value_table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Slot(Slot),
    Variable(GlobalId),
    /// The memory of the argument at this offset in the argument block.
    Argument(u32),
}

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub space: Space,
    pub object: Option<Object>,
}

impl Origin {
    const UNKNOWN: Self = Self { space: Space::Generic, object: None };

    fn or(self, other: Self) -> Self {
        Self {
            space: if self.space == other.space { self.space } else { Space::Generic },
            object: self.object.filter(|_| self.object == other.object),
        }
    }
}

/// The memory that an access may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub origin: Origin,
    /// The exact bytes, if they are consecutive.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub base: Value,
    pub start: i64,
    pub end: i64,
}

impl Span {
    pub fn covers(self, other: Self) -> bool {
        self.base == other.base && self.start <= other.start && other.end <= self.end
    }
}

/// What an instruction does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Reads(Location),
    Writes(Location),
    /// No access may move across it: a barrier, a fence, a call, an atomic or a volatile access.
    Clobbers,
}

pub struct Aliasing {
    /// `None` for a null or undefined address, which points into whatever suits.
    origins: SecondaryMap<Value, Option<Origin>>,
    disjoint_buffers: bool,
}

impl Aliasing {
    pub fn new(func: &Function, cfg: &Cfg, facts: &Facts) -> Self {
        let mut origins = value_table(func, None);
        func.params().iter().for_each(|&param| origins[param] = Some(Origin::UNKNOWN));
        let mut this = Self { origins, disjoint_buffers: facts.disjoint_buffers };
        while this.propagate(func, cfg, facts) {}
        this
    }

    /// One sweep. Tells whether a back edge may bring news for the next.
    fn propagate(&mut self, func: &Function, cfg: &Cfg, facts: &Facts) -> bool {
        let is_address = |value: &&Value| func.ty(**value).lane() == Type::PTR;
        let mut again = false;
        for &block in cfg.order() {
            let params = func[block].params.iter().enumerate();
            for (index, &param) in params.filter(|(_, param)| is_address(param)) {
                let args = incoming(func, cfg, block).map(|(_, edge)| edge.args[index]);
                let origin = self.merge(func, args.chain([param]));
                again |= origin != self.origins[param] && is_reentered(cfg, block);
                self.origins[param] = origin;
            }
            for &value in func[block].insts.iter().filter(is_address) {
                self.origins[value] = self.derive(func, facts, &func[value]);
            }
        }
        again
    }

    fn merge(&self, func: &Function, values: impl Iterator<Item = Value>) -> Option<Origin> {
        let origin = |value: Value| match func[value].op {
            Op::Const(1..) | Op::Lanes(_) => Some(Origin::UNKNOWN),
            _ => self.origins[value],
        };
        values.filter_map(origin).reduce(Origin::or)
    }

    fn derive(&self, func: &Function, facts: &Facts, inst: &Inst) -> Option<Origin> {
        let origin = |space, object| Some(Origin { space, object: Some(object) });
        match inst.op {
            Op::PtrAdd | Op::PtrNear => self.origins[inst.args[0]].or(Some(Origin::UNKNOWN)),
            Op::Select => self.merge(func, inst.args[1..].iter().copied()),
            Op::SlotAddr(slot) => origin(Space::Private, Object::Slot(slot)),
            Op::GlobalAddr(id) => origin(facts.module.globals[id].space, Object::Variable(id)),
            Op::ArgBlock => Some(Origin { space: Space::Constant, object: None }),
            Op::Arg(offset) => {
                let arg = facts.argument_at(offset).filter(|arg| arg.offset == offset);
                match arg.map(|arg| arg.kind) {
                    Some(ArgKind::Buffer(space)) => origin(space, Object::Argument(offset)),
                    Some(ArgKind::Image(..)) => origin(Space::Global, Object::Argument(offset)),
                    Some(ArgKind::Local) => origin(Space::Local, Object::Argument(offset)),
                    _ => Some(Origin::UNKNOWN),
                }
            }
            _ => Some(Origin::UNKNOWN),
        }
    }

    /// What an access through `address` in `space` reaches.
    pub fn origin(&self, address: Value, space: Space) -> Origin {
        let origin = self.origins[address].unwrap_or(Origin::UNKNOWN);
        if space == Space::Generic { origin } else { Origin { space, ..origin } }
    }

    pub fn effect(&self, func: &Function, value: Value) -> Effect {
        let inst = &func[value];
        let Some(mem) = inst.op.mem().filter(|mem| !mem.volatile) else {
            return match inst.op {
                Op::LoadPieces(Mem { space, .. }) => {
                    Effect::Reads(Location { origin: Origin { space, object: None }, span: None })
                }
                op if op.has_effect() && !matches!(op, Op::Prefetch { .. }) => Effect::Clobbers,
                _ => Effect::None,
            };
        };
        let (base, start) = (inst.args[0], i64::from(mem.offset));
        let origin = self.origin(base, mem.space);
        let exactly = |ty: Type| {
            let end = start + i64::from(ty.bytes()) * i64::from(ty.lanes);
            Location { origin, span: Some(Span { base, start, end }) }
        };
        match inst.op {
            Op::Load(_) => Effect::Reads(exactly(inst.ty)),
            Op::Store(_) => Effect::Writes(exactly(func.ty(inst.args[1]))),
            Op::Gather(_) => Effect::Reads(Location { origin, span: None }),
            _ => Effect::Writes(Location { origin, span: None }),
        }
    }

    /// Whether two instructions of one block that access memory may touch the same byte.
    pub fn may_conflict(&self, func: &Function, a: Value, b: Value) -> bool {
        use Effect::{Reads, Writes};
        match (self.effect(func, a), self.effect(func, b)) {
            (Reads(a) | Writes(a), Reads(b) | Writes(b)) => self.may_overlap(a, b),
            _ => true,
        }
    }

    /// Whether two accesses, of which one writes, may touch the same byte. Spans with the same
    /// base must come from the same evaluation of that base.
    pub fn may_overlap(&self, a: Location, b: Location) -> bool {
        if let (Some(a), Some(b)) = (a.span, b.span)
            && a.base == b.base
        {
            return a.start < b.end && b.start < a.end;
        }
        let (a, b) = (a.origin, b.origin);
        match (a.space, b.space) {
            (Space::Constant, _) | (_, Space::Constant) => return false,
            (Space::Generic, _) | (_, Space::Generic) => {}
            (a, b) if a != b => return false,
            _ => {}
        }
        match a.object.zip(b.object) {
            Some((x, y)) if x != y => {
                let is_buffer = |object| matches!(object, Object::Argument(_));
                a.space == Space::Global && !self.disjoint_buffers && (is_buffer(x) || is_buffer(y))
            }
            _ => true,
        }
    }
}

/// Gives each generic access the space that its address is known to point into.
pub fn infer_spaces(func: &mut Function, cfg: &Cfg, aliasing: &Aliasing) {
    for &block in cfg.order() {
        for &value in &func.blocks[block].insts {
            let Inst { op, args, .. } = &mut func.insts[value];
            let space = match op {
                Op::Atomic(_, space) => Some(space),
                _ => op.mem_mut().map(|mem| &mut mem.space),
            };
            if let Some(space) = space {
                *space = aliasing.origin(args[0], *space).space;
            }
        }
    }
}
