//! Says what an address can be written as an offset from, and which slots' addresses escape.

use cranelift_entity::EntitySet;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Function, Op, Slot, Space, Value};

use crate::Facts;
use crate::graph::passed_on;
use crate::scalar::{Aliasing, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The object whose address this instruction gives. It is within [`Op::NEAR_BYTES`].
    Object(Op),
    /// One of several such objects.
    Several,
    /// Anything else, or no address at all.
    Unknown,
}

impl Source {
    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Object(Op::SlotAddr(slot)) => Some(slot),
            _ => None,
        }
    }
}

pub struct Provenance {
    aliasing: Aliasing,
    /// Whether every object in global and constant memory is small enough. The others always are.
    all_near: bool,
}

impl Provenance {
    pub fn new(func: &Function, cfg: &Cfg, facts: &Facts) -> Self {
        let mut sizes = facts.module.globals.values().map(|global| global.size);
        let all_near = facts.near_buffers && sizes.all(|size| size <= Op::NEAR_BYTES);
        Self { aliasing: Aliasing::new(func, cfg, facts), all_near }
    }

    pub fn of(&self, value: Value) -> Source {
        let origin = self.aliasing.origin(value, Space::Generic);
        match (origin.space, origin.object) {
            (Space::Generic, _) => Source::Unknown,
            (Space::Global | Space::Constant, _) if !self.all_near => Source::Unknown,
            (_, Some(Object::Slot(slot))) => Source::Object(Op::SlotAddr(slot)),
            (_, Some(Object::Variable(id))) => Source::Object(Op::GlobalAddr(id)),
            (_, Some(Object::Argument(offset))) => Source::Object(Op::Arg(offset)),
            (_, None) => Source::Several,
        }
    }

    /// The slots whose addresses go anywhere that this analysis does not follow.
    pub fn escaping_slots(&self, func: &Function, cfg: &Cfg) -> EntitySet<Slot> {
        let mut escaping = EntitySet::new();
        let slot = |value| self.of(value).slot();
        for &block in cfg.order() {
            for &value in &func[block].insts {
                let inst = &func[value];
                let is_followed = |index: usize| match inst.op {
                    Op::Load(_) | Op::Store(_) | Op::PtrAdd => index == 0,
                    Op::Select => slot(value).is_some(),
                    Op::Compare(_) => true,
                    Op::Binary(Binary::Sub) => slot(inst.args[0]) == slot(inst.args[1]),
                    _ => false,
                };
                let lost = inst.args.iter().enumerate().filter(|&(index, _)| !is_followed(index));
                escaping.extend(lost.filter_map(|(_, &arg)| slot(arg)));
            }
            let lost = passed_on(func, block).filter(|&(param, _)| slot(param).is_none());
            escaping.extend(lost.filter_map(|(_, arg)| slot(arg)));
        }
        escaping
    }
}
