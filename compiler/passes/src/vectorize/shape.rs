//! How a value differs between the lanes of a gang.

use std::rc::Rc;

use gantry_ir::Type;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each lane holds one scalar *base* plus a constant offset, wrapping. The base is what lane 0
    /// computes, whether or not lane 0 is on. Uniform, contiguous, strided, reversed and folded
    /// values are all of this kind.
    Indexed { offsets: Offsets, base: LowBits },
    /// Each lane has its own value. Most gangs may yet find it to have the `likely` offsets.
    Varying { likely: Option<Offsets> },
}

impl Shape {
    pub const UNIFORM: Self = Self::uniform(LowBits::NONE);
    pub const VARYING: Self = Self::Varying { likely: None };

    pub const fn uniform(base: LowBits) -> Self {
        Self::Indexed { offsets: Offsets::ZERO, base }
    }

    pub fn is_uniform(self) -> bool {
        self.offsets() == Some(Offsets::ZERO)
    }

    pub fn is_varying(self) -> bool {
        matches!(self, Self::Varying { .. })
    }

    pub fn offsets(self) -> Option<Offsets> {
        match self {
            Self::Indexed { offsets, .. } => Some(offsets),
            Self::Varying { .. } => None,
        }
    }

    /// The offsets, whether certain or likely.
    pub fn likely(self) -> Option<Offsets> {
        match self {
            Self::Indexed { offsets, .. } => Some(offsets),
            Self::Varying { likely } => likely,
        }
    }

    pub fn base(self) -> LowBits {
        match self {
            Self::Indexed { base, .. } => base,
            Self::Varying { .. } => LowBits::NONE,
        }
    }

    /// The base, if it is known, in which case every lane is.
    pub fn constant_base(self, ty: Type) -> Option<u64> {
        (self.base().count >= ty.bits()).then_some(self.base().value)
    }

    /// The shape of a value that is one or the other, for the whole gang.
    pub fn join(self, other: Self, ty: Type) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Indexed { offsets, base }, Self::Indexed { offsets: others, base: theirs })
                if offsets == others && (ty.is_int() || offsets == Offsets::ZERO) =>
            {
                Self::Indexed { offsets, base: base.join(theirs) }
            }
            _ => self.blend(other),
        }
    }

    /// The shape of a value that is one or the other, lane by lane. A uniform choice is taken to
    /// be the rare one, as the limit of a clamp is.
    pub fn blend(self, other: Self) -> Self {
        let likely = match (self.likely(), other.likely()) {
            _ if self.is_uniform() && other.is_uniform() => None,
            (_, likely) if self.is_uniform() => likely,
            (likely, theirs) if other.is_uniform() || likely == theirs => likely,
            _ => None,
        };
        Self::Varying { likely }
    }
}

/// The lowest `count` bits of an integer are those of `value`, whose others are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowBits {
    pub count: u32,
    pub value: u64,
}

impl LowBits {
    pub const NONE: Self = Self { count: 0, value: 0 };

    pub fn new(count: u32, value: u64) -> Self {
        let count = count.min(64);
        Self { count, value: value & ((1u128 << count) - 1) as u64 }
    }

    pub fn constant(ty: Type, value: u64) -> Self {
        Self::new(ty.bits(), value)
    }

    pub fn multiple_of(factor: u32) -> Self {
        Self::new(factor.trailing_zeros(), 0)
    }

    pub fn limit(self, count: u32) -> Self {
        Self::new(self.count.min(count), self.value)
    }

    /// How many low bits are known to be zero.
    pub fn zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.count)
    }

    pub fn join(self, other: Self) -> Self {
        self.limit(other.count).limit((self.value ^ other.value).trailing_zeros())
    }
}

/// An interned list of each lane's distance from lane 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offsets(u32);

impl Offsets {
    pub const ZERO: Self = Self(0);
}

pub struct OffsetTable {
    lists: Vec<Rc<[i64]>>,
    ids: FxHashMap<Rc<[i64]>, Offsets>,
}

impl OffsetTable {
    pub fn new(lanes: usize) -> Self {
        let zero: Rc<[i64]> = vec![0; lanes].into();
        Self { lists: vec![zero.clone()], ids: [(zero, Offsets::ZERO)].into_iter().collect() }
    }

    pub fn lanes(&self) -> usize {
        self.lists[0].len()
    }

    /// The offsets of a value whose lanes are `lane(table, index)`, give or take a shared addend.
    pub fn intern(&mut self, ty: Type, lane: impl Fn(&Self, usize) -> u64) -> Offsets {
        let first = lane(self, 0);
        let list: Vec<i64> = (0..self.lanes())
            .map(|index| ty.signed(lane(self, index).wrapping_sub(first)))
            .collect();
        if let Some(&known) = self.ids.get(&list[..]) {
            return known;
        }
        let id = Offsets(self.lists.len() as u32);
        self.lists.push(list.into());
        self.ids.insert(self.lists[id.0 as usize].clone(), id);
        id
    }

    pub fn list(&self, offsets: Offsets) -> &Rc<[i64]> {
        &self.lists[offsets.0 as usize]
    }

    /// What `lane` holds when the base is `base`, before wrapping to the type.
    pub fn lane(&self, offsets: Offsets, base: u64, lane: usize) -> u64 {
        base.wrapping_add_signed(self.list(offsets)[lane])
    }

    /// The least and the greatest offset.
    pub fn bounds(&self, offsets: Offsets) -> (i64, i64) {
        self.list(offsets).iter().fold((0, 0), |(low, high), &at| (at.min(low), at.max(high)))
    }

    /// The distance between the furthest two lanes.
    pub fn span(&self, offsets: Offsets) -> u64 {
        let (low, high) = self.bounds(offsets);
        high.abs_diff(low)
    }

    /// Whether all lanes agree in every bit above the known ones, so that none carries or wraps.
    pub fn stays_within(&self, offsets: Offsets, base: LowBits) -> bool {
        let (low, high) = self.bounds(offsets);
        let start = i128::from(base.value);
        start + i128::from(low) >= 0 && start + i128::from(high) < 1 << base.count
    }
}
