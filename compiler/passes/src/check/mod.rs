//! Checked mode: adds tests to item code that stop a launch before it does something undefined.
//!
//!     store p+4*i, v    =>    check (i < size / 4), i, p, ids; store p+4*i, v
//!
//! A failed [`Op::Check`] ends the launch, so the code after it needs no branch and no mask, and
//! the tests vectorise with the kernel. Only the report looks at a single lane.
//!
//! [`pointers`] follows each address back to its object, [`bounds`] keeps accesses inside it,
//! [`races`] finds unordered accesses to local memory, and [`barriers`] counts who arrives. After
//! vectorising, [`exits`] turns checks into branches. [`host`] is what a launch must provide.
//!
//! Needs: nothing has optimised the kernel, since the optimiser takes accesses to be in bounds.
//! Gives: item code that computes what the kernel does, if no check fails.
//! Tests: `ult/filetests/check/`.

mod barriers;
mod bounds;
mod exits;
mod host;
mod pointers;
mod races;
mod shadow;
mod stamp;

use std::sync::Arc;

use gantry_ir::cfg::Cfg;
use gantry_ir::{
    AtomicOp, Block, Builder, Flags, FuncId, Function, Mem, Op, Pos, Query, Space, SubGroupOp,
    Type, Value,
};

pub(crate) use exits::lower_checks;
pub use host::{Extension, Extent, Failure, Object, Services};
pub use shadow::ShadowSize;

use self::barriers::Arrivals;
use self::pointers::{Offset, Pointers};
use self::races::Races;
use self::shadow::{Clock, Shadow};
use crate::scalar::{self, LimitError};
use crate::{Facts, edit};

const SUB_GROUP_BARRIER: Op = Op::SubGroup(SubGroupOp::Barrier);

/// The faults to let pass. Programs written for GPUs often have them, and get away with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowed {
    pub read_only_writes: bool,
    pub divergent_barriers: bool,
    pub races: bool,
}

/// What a report needs to know of a checked kernel.
pub struct Checks {
    /// By the number in [`Op::Check`].
    pub sites: Vec<Site>,
    /// The name, if it has one, and the size of each [`Object::Private`].
    pub privates: Vec<(Option<Arc<str>>, u64)>,
    pub shadow: ShadowSize,
}

/// One check, and what its [`Failure`] means.
#[derive(Clone, Debug)]
pub struct Site {
    pub pos: Pos,
    pub fault: Fault,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// The access leaves its object, or writes one that is read-only.
    Bounds(Access),
    /// Another work-item has touched the same bytes in this way, at one of these places.
    Race(Access, Touch, Vec<Pos>),
    /// Only [`Failure::index`] work-items of the group have reached the barrier.
    Barrier,
}

/// An access, whose offset in its object follows from [`Failure::index`].
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub touch: Touch,
    pub bytes: u32,
    scale: i64,
    constant: i64,
    is_unsigned: bool,
}

impl Access {
    /// `None` if the pointer is null.
    pub fn offset(&self, failure: &Failure) -> Option<i128> {
        let index = if self.is_unsigned { (failure.index as u32).into() } else { failure.index };
        let is_null = self.scale == 1 && index.abs_diff(Offset::NULL) < 1 << 40;
        (!is_null).then(|| i128::from(index) * i128::from(self.scale) + i128::from(self.constant))
    }
}

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    /// An atomic or volatile read, which may poll what atomic updates change.
    Poll,
    Update,
}

impl Touch {
    const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Poll, Self::Update];

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Update)
    }
}

/// What a load, store or atomic instruction touches.
#[derive(Clone, Copy)]
struct Reference {
    address: Value,
    mem: Mem,
    bytes: u32,
    touch: Touch,
}

impl Reference {
    fn of(func: &Function, value: Value) -> Option<Self> {
        let (mem, touch) = match func[value].op {
            Op::Load(mem) => (mem, if mem.volatile { Touch::Poll } else { Touch::Read }),
            Op::Store(mem) => (mem, Touch::Write),
            Op::Atomic(AtomicOp::Load, space) => (Mem::new(space), Touch::Poll),
            Op::Atomic(_, space) => (Mem::new(space), Touch::Update),
            _ => return None,
        };
        let bytes = func.ty(func.moved(value)).bytes();
        Some(Self { address: func[value].args[0], mem, bytes, touch })
    }
}

/// A kernel's entry with every call inlined and every check added.
pub fn instrument(
    facts: &Facts,
    entry: FuncId,
    allowed: Allowed,
) -> Result<(Function, Checks), LimitError> {
    let mut func = scalar::flatten_verbatim(facts.module, entry)?;
    scalar::promote_harmless_slots(&mut func);
    define_everything(&mut func);
    bounds::share_addresses(&mut func);

    let cfg = Cfg::new(&func);
    let mut pointers = Pointers::new(&func, &cfg, facts);
    let races = Races::new(&func, &cfg, &pointers, allowed);
    let mut arrivals = Arrivals::new(&func, &cfg, facts, allowed);
    let mut emitter = Emitter { b: Builder::new(&mut func, Function::ENTRY), sites: Vec::new() };
    let mut shadow = Shadow::new(facts, &races, arrivals.counters());

    let mut ends = Vec::new();
    for &block in cfg.order() {
        let data = &mut emitter.b.func[block];
        let (insts, term) = (std::mem::take(&mut data.insts), data.term.clone());
        emitter.b.block = block;
        if block == Function::ENTRY {
            shadow.start_group(&mut emitter, &mut pointers, &races);
        }
        pointers.enter(&mut emitter.b);
        let mut rest = &insts[..];
        while let Some(&value) = rest.first() {
            emitter.b.pos = emitter.b.func[value].pos;
            let run = bounds::run_at(emitter.b.func, rest);
            rest = &rest[run.len().max(1)..];
            if !run.is_empty() {
                let pointer = bounds::check(&mut emitter, &pointers, run);
                run.iter().for_each(|&it| races.access(&mut emitter, &mut shadow, &pointer, it));
                continue;
            }
            match emitter.b.func[value].op {
                Op::Barrier => arrivals.barrier(&mut emitter, &mut shadow, value),
                SUB_GROUP_BARRIER => {
                    emitter.keep(value);
                    shadow.tick(&mut emitter, Clock::SubGroup);
                }
                _ => {
                    emitter.keep(value);
                    pointers.derive(&mut emitter.b, value);
                }
            }
        }
        emitter.b.func[emitter.b.block].term = term;
        ends.push(emitter.b.block);
    }
    pointers.pass_along_edges(emitter.b.func, &ends);

    let (sites, shadow) = (emitter.sites, shadow.finish(&mut func));
    let private = |slot| (func.slot_names[slot].clone(), func[slot].size);
    let privates = func.slots.keys().map(private).collect();
    Ok((func, Checks { sites, privates, shadow }))
}

/// Leaves the optimiser no way to give a check and its access different addresses: it may assume
/// that signed sums do not wrap, and give each use of an undefined value its own bits.
fn define_everything(func: &mut Function) {
    func.insts.values_mut().for_each(|inst| inst.flags &= Flags::RELAXED);
    edit::zero_undefined(func, Type::is_int);
}

/// Rebuilds the blocks of a function, with checks among their instructions.
struct Emitter<'f> {
    b: Builder<'f>,
    sites: Vec<Site>,
}

impl Emitter<'_> {
    /// Puts back one of the kernel's own instructions.
    fn keep(&mut self, value: Value) {
        self.b.func[self.b.block].insts.push(value);
    }

    /// `details` are the first fields of a [`Failure`].
    fn check(&mut self, fault: Fault, passes: Value, details: [Value; 3]) {
        // Narrow ids cost the vectoriser nothing, and the launch knows their high bits.
        let ids = [0, 1, 2].map(|dimension| self.query(Query::GlobalId(dimension)));
        let op = Op::Check(self.sites.len() as u32);
        self.sites.push(Site { pos: self.b.pos, fault });
        self.b.push(op, Type::VOID, &[&[passes][..], &details, &ids].concat());
    }

    fn query(&mut self, query: Query) -> Value {
        edit::query(&mut self.b, query, Type::I32)
    }

    /// A block that is as cold as the current one.
    fn block(&mut self) -> Block {
        let block = self.b.func.add_block();
        self.b.func[block].cold = self.b.func[self.b.block].cold;
        block
    }

    /// Emits code that runs only if `condition` holds.
    fn when(&mut self, condition: Value, is_rare: bool, body: impl FnOnce(&mut Self)) {
        let [inside, after] = [(); 2].map(|()| self.block());
        self.b.func[inside].cold |= is_rare;
        self.b.branch(condition, inside, after);
        self.b.block = inside;
        body(self);
        self.b.jump(after);
        self.b.block = after;
    }
}

/// Whether an access in this space can reach memory of that one.
fn reaches(access: Space, object: Space) -> bool {
    access == object || access == Space::Generic
}
