//! What checked code and the host agree on.
//!
//! A checked launch passes a longer argument block:
//!
//!     the kernel's arguments | Services | an Extent for each argument

use cranelift_entity::EntityRef;
use gantry_ir::{ArgInfo, Builder, GlobalId, Op, Type, Value};

/// What a checked kernel needs of its launch.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Services {
    /// An `extern "C" fn(state, site: u64, *const Failure)`.
    pub report: u64,
    /// An `extern "C" fn(state, pointer: u64, address: u64) -> *const Extent`, which finds the
    /// object of an access to `address` that the kernel made by offsetting `pointer`.
    pub locate: u64,
    pub state: u64,
    /// Where the shadow memory starts in the arena.
    pub shadow: u64,
}

impl Services {
    /// As the argument block holds them.
    pub fn words(self) -> [u64; 4] {
        [self.report, self.locate, self.state, self.shadow]
    }
}

/// The bytes around an address that belong to one object.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// As [`Object::number`] gives it.
    pub object: u64,
    pub address: u64,
    pub before: i64,
    pub after: i64,
    /// As `after`, for writes.
    pub writable: i64,
}

impl Extent {
    /// Further than any address is from another, yet safe to add to a few times.
    pub const FAR: i64 = 1 << 60;

    pub fn new(object: Object, address: u64, before: i64, after: i64, read_only: bool) -> Self {
        let writable = if read_only { -Self::FAR } else { after };
        Self { object: object.number().into(), address, before, after, writable }
    }

    /// As the argument block holds it.
    pub fn words(self) -> [u64; 5] {
        [self.object, self.address, self.before as u64, self.after as u64, self.writable as u64]
    }

    pub fn is_read_only(&self) -> bool {
        self.writable != self.after
    }
}

/// The operands of a failed check, sign-extended.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub index: i64,
    /// As [`Object::number`] gives it.
    pub object: i64,
    /// In a race, the other work-item's place in its group, in linear order.
    pub other: i64,
    /// The low 32 bits of the work-item's global id.
    pub id: [i64; 3],
}

/// Something that a pointer may point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    /// By its index.
    Argument(usize),
    Variable(GlobalId),
    /// By its index in [`Checks::privates`](super::Checks).
    Private(usize),
    /// An allocation of shared virtual memory, as the host numbers them.
    Shared(usize),
    /// None of those.
    Unknown,
}

impl Object {
    const KINDS: usize = 8;

    pub fn number(self) -> u32 {
        let (kind, index) = match self {
            Self::Argument(index) => (0, index),
            Self::Variable(id) => (1, id.index()),
            Self::Private(index) => (2, index),
            Self::Shared(index) => (3, index),
            Self::Unknown => (4, 0),
        };
        (index * Self::KINDS + kind) as u32
    }

    pub fn from_number(number: u32) -> Self {
        let index = number as usize / Self::KINDS;
        match number as usize % Self::KINDS {
            0 => Self::Argument(index),
            1 => Self::Variable(GlobalId::new(index)),
            2 => Self::Private(index),
            3 => Self::Shared(index),
            _ => Self::Unknown,
        }
    }
}

/// The part of the argument block after the kernel's own arguments.
#[derive(Clone, Copy)]
pub struct Extension {
    pub start: usize,
}

impl Extension {
    pub fn after(args: &[ArgInfo]) -> Self {
        Self { start: args.last().map_or(0, |arg| (arg.offset + arg.kind.block_bytes()) as usize) }
    }

    /// The field at `offset` in the [`Services`].
    pub(super) fn service(self, b: &mut Builder, offset: usize) -> Value {
        b.push(Op::Arg((self.start + offset) as u32), Type::I64, &[])
    }

    /// The field at `offset` in an argument's [`Extent`].
    pub(super) fn extent(self, b: &mut Builder, argument: usize, offset: usize) -> Value {
        self.service(b, size_of::<Services>() + argument * size_of::<Extent>() + offset)
    }
}
