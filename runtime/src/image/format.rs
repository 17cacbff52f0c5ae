//! Pixel formats: the one description of each, which host calls read here and kernels read in an
//! image's descriptor.

use half::f16;
use strum::{EnumIter, FromRepr, IntoEnumIterator};

/// Which channels a pixel has. The values are those that `get_image_channel_order` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, FromRepr)]
#[repr(u32)]
pub enum ChannelOrder {
    R = 0x10B0,
    A,
    Rg,
    Ra,
    Rgb,
    Rgba,
    Bgra,
    Argb,
    Intensity,
    Luminance,
    Rx,
    Rgx,
    Rgbx,
    Depth,
    Srgb = 0x10BF,
    Srgbx,
    Srgba,
    Sbgra,
    Abgr,
}

/// How channels are stored. The values are those that `get_image_channel_data_type` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, FromRepr)]
#[repr(u32)]
pub enum ChannelType {
    Snorm8 = 0x10D0,
    Snorm16,
    Unorm8,
    Unorm16,
    Unorm565,
    Unorm555,
    Unorm101010,
    Signed8,
    Signed16,
    Signed32,
    Unsigned8,
    Unsigned16,
    Unsigned32,
    Half,
    Float,
    Unorm1010102 = 0x10E0,
}

/// How a channel's bits stand for a value: the `ENCODING_` macros in `compiler/builtins/image.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Unsigned,
    Signed,
    Unorm,
    Snorm,
    /// As `Unorm`, with the sRGB curve on all but alpha.
    Srgb,
    Half,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("channel order {0:?} cannot have channel type {1:?}")]
    Invalid(ChannelOrder, ChannelType),
    #[error("the device has no format with channel order {0:?} and channel type {1:?}")]
    Unsupported(ChannelOrder, ChannelType),
}

/// A supported format. Its arrays list red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(super) order: ChannelOrder,
    pub(super) channel_type: ChannelType,
    pub(super) encoding: Encoding,
    pub(super) pixel_bytes: u8,
    /// The bit at which each channel starts.
    pub(super) shifts: [u8; 4],
    /// The width of each channel, or 0 if it is absent.
    pub(super) bits: [u8; 4],
}

const ALPHA: usize = 3;

impl ChannelOrder {
    /// The position in memory of red, green, blue and alpha, for orders whose channels can each
    /// have their own element.
    fn positions(self) -> Option<[Option<u8>; 4]> {
        Some(match self {
            Self::R | Self::Depth => [Some(0), None, None, None],
            Self::A => [None, None, None, Some(0)],
            Self::Rg => [Some(0), Some(1), None, None],
            Self::Ra => [Some(0), None, None, Some(1)],
            Self::Luminance => [Some(0), Some(0), Some(0), None],
            Self::Intensity => [0, 0, 0, 0].map(Some),
            Self::Rgba | Self::Srgba => [0, 1, 2, 3].map(Some),
            Self::Bgra | Self::Sbgra => [2, 1, 0, 3].map(Some),
            Self::Argb => [1, 2, 3, 0].map(Some),
            Self::Abgr => [3, 2, 1, 0].map(Some),
            Self::Rgb | Self::Rx | Self::Rgx | Self::Rgbx | Self::Srgb | Self::Srgbx => {
                return None;
            }
        })
    }

    /// Whether an image of this order may be made from one of order `other`, sharing its pixels.
    pub fn can_view(self, other: Self) -> bool {
        use ChannelOrder::*;
        self == other
            || matches!(
                (self, other),
                (Rgba, Srgba) | (Srgba, Rgba) | (Bgra, Sbgra) | (Sbgra, Bgra) | (Depth, R)
            )
    }
}

/// How a channel type lays out a pixel.
enum Storage {
    /// Each channel in its own element of this many bits.
    Elements(u8),
    /// All in one integer of this many bytes, with these widths from the high end to the low end.
    Packed(u8, [u8; 4]),
}

impl ChannelType {
    fn describe(self) -> (Encoding, Storage) {
        use {Encoding::*, Storage::*};
        match self {
            Self::Snorm8 => (Snorm, Elements(8)),
            Self::Snorm16 => (Snorm, Elements(16)),
            Self::Unorm8 => (Unorm, Elements(8)),
            Self::Unorm16 => (Unorm, Elements(16)),
            Self::Unorm565 => (Unorm, Packed(2, [5, 6, 5, 0])),
            Self::Unorm555 => (Unorm, Packed(2, [5, 5, 5, 0])),
            Self::Unorm101010 => (Unorm, Packed(4, [10, 10, 10, 0])),
            Self::Unorm1010102 => (Unorm, Packed(4, [10, 10, 10, 2])),
            Self::Signed8 => (Signed, Elements(8)),
            Self::Signed16 => (Signed, Elements(16)),
            Self::Signed32 => (Signed, Elements(32)),
            Self::Unsigned8 => (Unsigned, Elements(8)),
            Self::Unsigned16 => (Unsigned, Elements(16)),
            Self::Unsigned32 => (Unsigned, Elements(32)),
            Self::Half => (Half, Elements(16)),
            Self::Float => (Float, Elements(32)),
        }
    }
}

impl Format {
    pub fn new(order: ChannelOrder, channel_type: ChannelType) -> Result<Self, FormatError> {
        use ChannelOrder::*;
        let invalid = Err(FormatError::Invalid(order, channel_type));
        let unsupported = Err(FormatError::Unsupported(order, channel_type));
        let (mut encoding, storage) = channel_type.describe();
        let (pixel_bytes, shifts, bits) = match storage {
            Storage::Packed(bytes, bits) => {
                match (order, bits[ALPHA]) {
                    (Rgb, 0) | (Rgba, 1..) => {}
                    (Rgbx, 0) => return unsupported,
                    _ => return invalid,
                }
                (bytes, std::array::from_fn(|channel| bits[channel + 1..].iter().sum()), bits)
            }
            Storage::Elements(bits) => {
                let is_integer = matches!(encoding, Encoding::Signed | Encoding::Unsigned);
                let supported = match order {
                    Bgra | Argb | Abgr => bits == 8,
                    Intensity | Luminance => !is_integer,
                    Depth => matches!(channel_type, ChannelType::Unorm16 | ChannelType::Float),
                    Srgba | Sbgra => channel_type == ChannelType::Unorm8,
                    _ => true,
                };
                let Some(positions) = order.positions().filter(|_| supported) else {
                    return unsupported;
                };
                let elements = positions.iter().flatten().fold(0, |count, at| count.max(at + 1));
                let shifts = positions.map(|at| at.unwrap_or(0) * bits);
                (elements * (bits / 8), shifts, positions.map(|at| at.map_or(0, |_| bits)))
            }
        };
        if matches!(order, Srgba | Sbgra) {
            encoding = Encoding::Srgb;
        }
        Ok(Self { order, channel_type, encoding, pixel_bytes, shifts, bits })
    }

    /// Every supported format.
    pub fn all() -> impl Iterator<Item = Self> {
        ChannelOrder::iter().flat_map(|order| {
            ChannelType::iter().filter_map(move |channel_type| Self::new(order, channel_type).ok())
        })
    }

    pub fn order(self) -> ChannelOrder {
        self.order
    }

    pub fn channel_type(self) -> ChannelType {
        self.channel_type
    }

    pub fn pixel_bytes(self) -> usize {
        self.pixel_bytes.into()
    }

    /// The width of each channel that a write stores. One that only repeats red has none.
    pub(super) fn written_bits(self) -> [u8; 4] {
        match self.order {
            ChannelOrder::Intensity | ChannelOrder::Luminance => [self.bits[0], 0, 0, 0],
            _ => self.bits,
        }
    }

    /// The pixel for a colour, given as the bits of four floats, or of four integers if the format
    /// holds integers.
    pub fn encode(self, color: [u32; 4]) -> Vec<u8> {
        let mut pixel = 0u128;
        for (channel, bits) in self.written_bits().into_iter().enumerate() {
            if bits > 0 {
                let is_linear = self.encoding == Encoding::Srgb && channel == ALPHA;
                let encoding = if is_linear { Encoding::Unorm } else { self.encoding };
                let mask = u32::MAX >> (32 - bits);
                pixel |= u128::from(encoding.encode(color[channel], mask) & mask)
                    << self.shifts[channel];
            }
        }
        pixel.to_le_bytes()[..self.pixel_bytes()].to_vec()
    }
}

impl Encoding {
    /// Encodes a value for a channel whose bits are `mask`. Higher bits of the result are left over.
    fn encode(self, value: u32, mask: u32) -> u32 {
        let float = f32::from_bits(value);
        let signed_limit = (mask >> 1) as i32;
        let scaled = |float: f32, limit: u32| (float * limit as f32).round_ties_even() as i32;
        match self {
            Self::Unsigned => value.min(mask),
            Self::Signed => (value as i32).clamp(!signed_limit, signed_limit) as u32,
            Self::Unorm => Self::Unsigned.encode(scaled(float, mask).max(0) as u32, mask),
            Self::Snorm => Self::Signed.encode(scaled(float, mask >> 1) as u32, mask),
            Self::Srgb => Self::Unorm.encode(linear_to_srgb(float).to_bits(), mask),
            Self::Half => f16::from_f32(float).to_bits().into(),
            Self::Float => value,
        }
    }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value < 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
