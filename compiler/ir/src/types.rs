//! Value types and address spaces.

use strum::{EnumString, IntoStaticStr};

/// The type of one lane. Integers have no sign. A `half` is an `I16` that holds its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    /// The type of an instruction that has no result.
    Void,
    /// A condition. It is never loaded or stored.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

/// A scalar (one lane) or a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Self = Self::of(Scalar::Void);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::of(Scalar::I32);
    pub const I64: Self = Self::of(Scalar::I64);
    pub const F32: Self = Self::of(Scalar::F32);
    pub const F64: Self = Self::of(Scalar::F64);
    pub const PTR: Self = Self::I64;

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    /// The integer type of 1, 2, 4 or 8 bytes.
    pub const fn int(bytes: u32) -> Self {
        match bytes {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            8 => Self::I64,
            _ => panic!("no integer type has this size"),
        }
    }

    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self { scalar: self.scalar, lanes }
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, lanes: self.lanes }
    }

    /// The type of one lane.
    pub const fn lane(self) -> Self {
        self.with_lanes(1)
    }

    /// The type of a condition with as many lanes.
    pub const fn mask(self) -> Self {
        self.with_scalar(Scalar::Bool)
    }

    /// The integer type with the same lanes and lane size.
    pub const fn as_int(self) -> Self {
        Self::int(self.bytes()).with_lanes(self.lanes)
    }

    pub const fn is_packet(self) -> bool {
        self.lanes > 1
    }

    pub const fn is_void(self) -> bool {
        matches!(self.scalar, Scalar::Void)
    }

    pub const fn is_bool(self) -> bool {
        matches!(self.scalar, Scalar::Bool)
    }

    pub const fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::F32 | Scalar::F64)
    }

    pub const fn is_number(self) -> bool {
        self.is_int() || self.is_float()
    }

    /// The bits in one lane.
    pub const fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Void => 0,
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 => 16,
            Scalar::I32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::F64 => 64,
        }
    }

    /// The bytes in one lane.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The bytes in all lanes.
    pub const fn total_bytes(self) -> u32 {
        self.bytes() * self.lanes as u32
    }

    /// A lane with every bit set.
    pub const fn ones(self) -> u64 {
        ((1u128 << self.bits()) - 1) as u64
    }

    /// Reads the low bits of `bits` as a signed lane.
    pub const fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        ((bits << spare) as i64) >> spare
    }
}

/// Which memory an access may reach. All spaces share one range of host addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Space {
    /// Any of the others, constant memory included.
    Generic,
    Private,
    Local,
    Global,
    /// Memory that does not change during a launch.
    Constant,
}
