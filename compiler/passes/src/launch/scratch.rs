//! The compiler's own part of the arena: buffers for per-lane work, then words for a whole group.

use gantry_ir::{Builder, Cast, Compare, Mem, Op, Query, Space, Type, Value};

pub struct Scratch;

impl Scratch {
    /// Gives the address at which scratch memory ends.
    pub const BASE: Op = Op::Query(Query::LocalStart);
    /// Keeps scratch clear of a kernel that writes just before its local memory.
    const GAP_BYTES: usize = 1024;
    /// Holds 256 lanes of 8 bytes.
    const LANE_BUFFER_BYTES: usize = 2048;
    /// Four operands and a result.
    const LANE_BUFFERS: usize = 5;

    pub fn base(b: &mut Builder) -> Value {
        b.push(Self::BASE, Type::PTR, &[])
    }

    /// The size of scratch memory with this many words.
    pub fn bytes(words: u32) -> usize {
        Self::GAP_BYTES + Self::LANE_BUFFERS * Self::LANE_BUFFER_BYTES + 8 * words as usize
    }

    pub fn lane_buffer(buffer: usize, offset: usize) -> Mem {
        Self::before(Self::bytes(0) - buffer * Self::LANE_BUFFER_BYTES - offset)
    }

    fn before(bytes: usize) -> Mem {
        Mem::new(Space::Private).at(-(bytes as i32))
    }

    pub fn load(b: &mut Builder, word: u32, ty: Type) -> Value {
        let base = Self::base(b);
        let word = b.load(word_type(ty), Self::before(Self::bytes(word + 1)), base);
        from_word(b, ty, word)
    }

    pub fn store(b: &mut Builder, word: u32, value: Value) {
        let (base, value) = (Self::base(b), to_word(b, value));
        b.store(Self::before(Self::bytes(word + 1)), base, value);
    }
}

/// The type in which a value is kept in memory: at least 32 bits.
pub fn word_type(ty: Type) -> Type {
    if ty.bits() < 32 { Type::I32 } else { ty }
}

pub fn to_word(b: &mut Builder, value: Value) -> Value {
    b.cast(Cast::Zext, word_type(b.ty(value)), value)
}

pub fn from_word(b: &mut Builder, ty: Type, word: Value) -> Value {
    if ty.is_bool() { b.compare_imm(Compare::Ne, word, 0) } else { b.cast(Cast::Trunc, ty, word) }
}
