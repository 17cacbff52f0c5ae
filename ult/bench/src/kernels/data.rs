//! The contents of a workload's buffers.

use half::f16;
use serde::{Deserialize, Serialize};
use strum::EnumString;

#[derive(Clone, Copy, PartialEq, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Element {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

/// An element type's conversions, as `as` does them.
trait Number: Copy {
    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;
}

macro_rules! primitive_numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

primitive_numbers!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);

/// Evaluates `$body` with `$type` naming the Rust type of `$element`.
macro_rules! with_type {
    ($element:expr, $type:ident => $body:expr) => {
        with_type!($element, $type, $body, Char i8 Uchar u8 Short i16 Ushort u16 Int i32 Uint u32
            Long i64 Ulong u64 Half f16 Float f32 Double f64)
    };
    ($element:expr, $type:ident, $body:expr, $($variant:ident $rust:ident)*) => {
        match $element {
            $(Element::$variant => {
                type $type = $rust;
                $body
            })*
        }
    };
}

impl Element {
    pub fn bytes(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    pub fn encode(self, count: usize, mut value: impl FnMut(usize) -> f64) -> Vec<u8> {
        let mut bytes = vec![0; count * self.bytes()];
        with_type!(self, T => for (index, element) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *element = T::from_f64(value(index)).to_ne_bytes();
        });
        bytes
    }

    pub fn for_each(self, bytes: &[u8], mut visit: impl FnMut(f64)) {
        with_type!(self, T => for element in bytes.as_chunks().0 {
            visit(T::from_ne_bytes(*element).to_f64());
        });
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Fill {
    Zero,
    /// Random bytes.
    Bits,
    /// `index * step`, plus a random value in `low..high`.
    Random {
        step: f64,
        low: f64,
        high: f64,
    },
}

impl Fill {
    /// The same bytes for the same seed, so that each driver's process makes its own.
    pub fn generate(self, element: Element, count: usize, seed: u64) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(seed);
        match self {
            Self::Zero => vec![0; count * element.bytes()],
            Self::Bits => {
                let mut bytes = vec![0; count * element.bytes()];
                random.fill(&mut bytes);
                bytes
            }
            Self::Random { step, low, high } => element
                .encode(count, |index| index as f64 * step + low + (high - low) * random.f64()),
        }
    }
}
