//! Finds the object that each address points into.

use cranelift_entity::{EntitySet, SecondaryMap};
use gantry_ir::cfg::Cfg;
use gantry_ir::{ArgKind, Binary, Function, Op, Slot, Value};

use crate::Facts;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// Nothing is known to reach the value yet.
    #[default]
    Pending,
    /// The object whose address this instruction gives. It is within [`Op::NEAR_BYTES`].
    Object(Op),
    /// One of several such objects.
    Several,
    /// Anything else, or no address at all.
    Unknown,
}

impl Source {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Pending, source) | (source, Self::Pending) => source,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ if self == other => self,
            _ => Self::Several,
        }
    }

    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Object(Op::SlotAddr(slot)) => Some(slot),
            _ => None,
        }
    }
}

pub struct Provenance(SecondaryMap<Value, Source>);

impl Provenance {
    pub fn new(func: &Function, cfg: &Cfg, facts: &Facts) -> Self {
        let mut this = Self(SecondaryMap::with_capacity(func.insts.len()));
        func.params().iter().for_each(|&param| this.0[param] = Source::Unknown);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order() {
                for &value in &func[block].insts {
                    this.0[value] = this.instruction(func, facts, value);
                }
                for edge in func[block].term.edges() {
                    let is_back_edge = cfg.position(edge.block) <= cfg.position(block);
                    for (&param, &arg) in func[edge.block].params.iter().zip(&edge.args) {
                        let joined = this.0[param].join(this.of(func, arg));
                        changed |=
                            std::mem::replace(&mut this.0[param], joined) != joined && is_back_edge;
                    }
                }
            }
        }
        this
    }

    pub fn of(&self, func: &Function, value: Value) -> Source {
        if matches!(func[value].op, Op::Const(_)) { Source::Unknown } else { self.0[value] }
    }

    fn instruction(&self, func: &Function, facts: &Facts, value: Value) -> Source {
        let inst = &func[value];
        let is_near_argument = |offset| {
            facts.args.iter().find(|arg| arg.offset == offset).is_some_and(|arg| match arg.kind {
                ArgKind::Local => true,
                ArgKind::Buffer(_) | ArgKind::Image(..) => facts.near_buffers,
                ArgKind::Value { .. } | ArgKind::Sampler => false,
            })
        };
        match inst.op {
            Op::SlotAddr(_) | Op::ArgBlock => Source::Object(inst.op),
            Op::GlobalAddr(id) if facts.module.globals[id].size <= Op::NEAR_BYTES => {
                Source::Object(inst.op)
            }
            Op::Arg(offset) if inst.ty.bits() == 64 && is_near_argument(offset) => {
                Source::Object(inst.op)
            }
            Op::PtrAdd => self.of(func, inst.args[0]),
            Op::Select => self.of(func, inst.args[1]).join(self.of(func, inst.args[2])),
            _ => Source::Unknown,
        }
    }

    /// The slots whose addresses go anywhere that this analysis does not follow.
    pub fn escaping_slots(&self, func: &Function, cfg: &Cfg) -> EntitySet<Slot> {
        let mut escaping = EntitySet::new();
        let slot = |value| self.of(func, value).slot();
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
            for edge in func[block].term.edges() {
                let passed = func[edge.block].params.iter().zip(&edge.args);
                escaping.extend(
                    passed
                        .filter(|&(&param, _)| slot(param).is_none())
                        .filter_map(|(_, &arg)| slot(arg)),
                );
            }
        }
        escaping
    }
}
