//! The OpenCL C types that random kernels use.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: Kind,
    pub bits: u32,
    pub lanes: usize,
}

impl Ty {
    pub const CHAR: Self = Self::scalar(Kind::Signed, 8);
    pub const UCHAR: Self = Self::scalar(Kind::Unsigned, 8);
    pub const SHORT: Self = Self::scalar(Kind::Signed, 16);
    pub const USHORT: Self = Self::scalar(Kind::Unsigned, 16);
    pub const INT: Self = Self::scalar(Kind::Signed, 32);
    pub const UINT: Self = Self::scalar(Kind::Unsigned, 32);
    pub const LONG: Self = Self::scalar(Kind::Signed, 64);
    pub const ULONG: Self = Self::scalar(Kind::Unsigned, 64);
    pub const FLOAT: Self = Self::scalar(Kind::Float, 32);
    pub const DOUBLE: Self = Self::scalar(Kind::Float, 64);

    pub const SCALARS: [Self; 10] = [
        Self::CHAR,
        Self::UCHAR,
        Self::SHORT,
        Self::USHORT,
        Self::INT,
        Self::UINT,
        Self::LONG,
        Self::ULONG,
        Self::FLOAT,
        Self::DOUBLE,
    ];

    const fn scalar(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, lanes: 1 }
    }

    pub const fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    pub const fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub const fn lane(self) -> Self {
        self.with_lanes(1)
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn min(self) -> i128 {
        if self.kind == Kind::Signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    /// The type in which C combines two scalar integers.
    pub fn common(self, other: Self) -> Self {
        let promoted = [self, other, Self::INT];
        promoted
            .into_iter()
            .max_by_key(|ty| (ty.bits, ty.kind == Kind::Unsigned))
            .expect("three types")
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match (self.is_float(), self.bits) {
            (true, 32) => "float",
            (true, _) => "double",
            (false, 8) => "char",
            (false, 16) => "short",
            (false, 32) => "int",
            (false, _) => "long",
        };
        write!(f, "{}{name}", if self.kind == Kind::Unsigned { "u" } else { "" })?;
        if self.is_vector() { write!(f, "{}", self.lanes) } else { Ok(()) }
    }
}

/// A structure without padding, so that all of its bytes are defined.
#[derive(Debug, PartialEq)]
pub struct Record {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Ty)],
    /// The type as which a buffer of these is filled and compared.
    pub word: Ty,
}

pub const RECORDS: [Record; 4] = [
    Record {
        name: "Packed",
        fields: &[
            ("a", Ty::UINT),
            ("b", Ty::SHORT),
            ("c", Ty::UCHAR),
            ("d", Ty::CHAR),
            ("e", Ty::INT),
        ],
        word: Ty::UINT,
    },
    Record {
        name: "Point",
        fields: &[
            ("x", Ty::FLOAT),
            ("y", Ty::FLOAT),
            ("z", Ty::FLOAT),
            ("w", Ty::FLOAT),
            ("m", Ty::FLOAT),
        ],
        word: Ty::FLOAT,
    },
    Record {
        name: "Wide",
        fields: &[("key", Ty::ULONG), ("pair", Ty::INT.with_lanes(2))],
        word: Ty::UINT,
    },
    Record {
        name: "Pixel",
        fields: &[("r", Ty::UCHAR), ("g", Ty::UCHAR), ("b", Ty::UCHAR)],
        word: Ty::UCHAR,
    },
];

/// What an array holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Plain(Ty),
    Record(&'static Record),
}

impl Element {
    /// What selects each part of an element, and its type.
    pub fn parts(self) -> Vec<(String, Ty)> {
        match self {
            Self::Plain(ty) => vec![(String::new(), ty)],
            Self::Record(record) => {
                record.fields.iter().map(|(name, ty)| (format!(".{name}"), *ty)).collect()
            }
        }
    }

    /// What makes an initializer a value: a structure needs a compound literal.
    pub fn cast(self) -> String {
        match self {
            Self::Plain(_) => String::new(),
            Self::Record(_) => format!("({self})"),
        }
    }

    /// A type to fill an element with, and how many of it that takes.
    pub fn words(self) -> (Ty, usize) {
        let word = match self {
            Self::Plain(ty) => ty.lane(),
            Self::Record(record) => record.word,
        };
        let bits: usize = self.parts().iter().map(|(_, ty)| ty.bits as usize * ty.lanes).sum();
        (word, bits / word.bits as usize)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(ty) => write!(f, "{ty}"),
            Self::Record(record) => f.write_str(record.name),
        }
    }
}
