//! Images: how pixels lie in a [`Memory`](crate::Memory).
//!
//! Every image is a three-dimensional array of pixels. The layers of an array image are the last
//! coordinate that it uses, and the size along an unused one is 1.

mod descriptor;
mod format;

pub use format::{ChannelOrder, ChannelType, Format, FormatError};
use gantry_compiler::{ImageDim, ImageType};

use crate::{Extent, Layout};

/// The types of image, as the host knows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Line,
    /// A line whose pixels are those of a buffer.
    BufferLine,
    LineArray,
    Plane,
    PlaneArray,
    Volume,
}

impl Shape {
    /// The shape that a kernel's parameter takes.
    pub fn of(parameter: ImageType) -> Self {
        match (parameter.dim, parameter.array) {
            (ImageDim::One, false) => Self::Line,
            (ImageDim::One, true) => Self::LineArray,
            (ImageDim::Buffer, _) => Self::BufferLine,
            (ImageDim::Two, false) => Self::Plane,
            (ImageDim::Two, true) => Self::PlaneArray,
            (ImageDim::Three, _) => Self::Volume,
        }
    }

    /// The largest size along each coordinate.
    pub const fn max_size(self) -> [usize; 3] {
        const SIDE: usize = 16384;
        const LAYERS: usize = 2048;
        match self {
            Self::Line => [SIDE, 1, 1],
            Self::BufferLine => [1 << 27, 1, 1],
            Self::LineArray => [SIDE, LAYERS, 1],
            Self::Plane => [SIDE, SIDE, 1],
            Self::PlaneArray => [SIDE, SIDE, LAYERS],
            Self::Volume => [LAYERS; 3],
        }
    }

    /// Whether the last coordinate steps by the slice pitch.
    pub fn has_slices(self) -> bool {
        matches!(self, Self::LineArray | Self::PlaneArray | Self::Volume)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PitchError {
    #[error("row pitch {pitch} is less than the {needed} bytes of a row")]
    Row { pitch: usize, needed: usize },
    #[error("slice pitch {pitch} is less than the {needed} bytes of a slice")]
    Slice { pitch: usize, needed: usize },
    #[error("the pitches make the size overflow")]
    Overflow,
}

/// The arrangement of an image's pixels, or of a copy of some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    shape: Shape,
    format: Format,
    size: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
    bytes: usize,
}

impl Image {
    /// `size` is not empty and is within [`Shape::max_size`]. A pitch of 0 means tightly packed,
    /// and a shape without slices ignores the slice pitch.
    pub fn new(
        shape: Shape,
        format: Format,
        size: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<Self, PitchError> {
        let [width, height, depth] = size;
        let (rows, slices) = if shape == Shape::LineArray { (1, height) } else { (height, depth) };
        let needed = width * format.pixel_bytes();
        let row_pitch = if row_pitch == 0 { needed } else { row_pitch };
        if row_pitch < needed {
            return Err(PitchError::Row { pitch: row_pitch, needed });
        }
        let needed = row_pitch.checked_mul(rows).ok_or(PitchError::Overflow)?;
        let slice_pitch =
            if slice_pitch == 0 || !shape.has_slices() { needed } else { slice_pitch };
        if slice_pitch < needed {
            return Err(PitchError::Slice { pitch: slice_pitch, needed });
        }
        let bytes = slice_pitch.checked_mul(slices).ok_or(PitchError::Overflow)?;
        Ok(Self { shape, format, size, row_pitch, slice_pitch, bytes })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    pub fn row_pitch(&self) -> usize {
        self.row_pitch
    }

    /// 0 if the shape has no slices.
    pub fn slice_pitch(&self) -> usize {
        if self.shape.has_slices() { self.slice_pitch } else { 0 }
    }

    /// The size of the memory, with the padding after the last row.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The bytes of `region` pixels from `origin`. `None` if they are none, or not all inside.
    pub fn region(&self, origin: [usize; 3], region: [usize; 3]) -> Option<Layout> {
        let fits = |axis: usize| {
            origin[axis].checked_add(region[axis]).is_some_and(|end| end <= self.size[axis])
        };
        if !(0..3).all(fits) {
            return None;
        }
        let [y_pitch, z_pitch] = self.strides();
        Layout::boxed(self.in_bytes(origin), self.in_bytes(region), y_pitch, z_pitch)
    }

    /// The bytes of all pixels.
    pub fn whole(&self) -> Layout {
        self.region([0; 3], self.size).expect("an image is not empty, and its size fits a usize")
    }

    /// The bytes that a step along the second and the third coordinate takes.
    fn strides(&self) -> [usize; 2] {
        match self.shape {
            Shape::LineArray => [self.slice_pitch, self.bytes],
            _ => [self.row_pitch, self.slice_pitch],
        }
    }

    fn in_bytes(&self, [x, y, z]: [usize; 3]) -> Extent {
        [x * self.format.pixel_bytes(), y, z]
    }
}
