//! Copies and fills of boxes, cut into pieces that several threads can share.

use std::ops::Range;
use std::ptr;

use super::{Extent, View};
use crate::schedule::{Crew, Load};

/// The most bytes of a row in one unit of work. Every fill pattern's size divides it.
const PIECE_BYTES: usize = 16 << 10;

/// The size of the largest fill pattern. The others' sizes divide it.
const BLOCK_BYTES: usize = 128;

/// A rough time for moving a box on one thread.
fn estimate_nanos([width, rows, slices]: Extent) -> u64 {
    (rows * slices).saturating_mul(width / 64 + 3) as u64
}

/// Calls `piece(bytes, row, slice)` for parts of rows that together make up the box.
fn for_pieces(
    crew: Crew<'_>,
    extent: Extent,
    piece: impl Fn(Range<usize>, usize, usize) + Sync,
) -> Result<(), String> {
    let [width, rows, slices] = extent;
    if rows * slices == 1 && width <= PIECE_BYTES {
        piece(0..width, 0, 0);
        return Ok(());
    }
    let per_row = width.div_ceil(PIECE_BYTES);
    let nanos = Some(estimate_nanos(extent));
    crew.run(Load { units: per_row * rows * slices, nanos, stack_bytes: 0 }, &|units| {
        let (line, mut first) = (units.start / per_row, units.start % per_row);
        let (mut slice, mut row) = (line / rows, line % rows);
        let mut left = units.len();
        while left > 0 {
            let count = left.min(per_row - first);
            piece(first * PIECE_BYTES..width.min((first + count) * PIECE_BYTES), row, slice);
            (left, first, row) = (left - count, 0, row + 1);
            if row == rows {
                (row, slice) = (0, slice + 1);
            }
        }
        Ok(())
    })
}

impl View {
    fn pointer(&self, byte: usize, row: usize, slice: usize) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.layout.row_offset(row, slice) + byte)
    }
}

pub struct Copy {
    source: View,
    target: View,
}

impl Copy {
    pub fn new(mut source: View, mut target: View) -> Self {
        assert_eq!(source.layout.extent(), target.layout.extent());
        if source.layout.is_contiguous() && target.layout.is_contiguous() {
            source.layout = source.layout.flattened();
            target.layout = target.layout.flattened();
        }
        Self { source, target }
    }

    pub fn estimate_nanos(&self) -> u64 {
        estimate_nanos(self.target.layout.extent())
    }

    pub fn run(&self, crew: Crew<'_>) -> Result<(), String> {
        let Self { source, target } = self;
        // Reading a buffer into the host memory that it uses is how some programs synchronise.
        if source.layout == target.layout {
            return Ok(());
        }
        for_pieces(crew, target.layout.extent(), |bytes, row, slice| {
            let from = source.pointer(bytes.start, row, slice);
            // SAFETY: the piece lies within both views, whose bytes are valid.
            unsafe { ptr::copy(from, target.pointer(bytes.start, row, slice), bytes.len()) };
        })
    }
}

pub struct Fill {
    target: View,
    /// The pattern, repeated.
    block: [u8; BLOCK_BYTES],
}

impl Fill {
    /// The pattern's size is a power of two up to 128, and divides the rows' size.
    pub fn new(mut target: View, pattern: &[u8]) -> Self {
        assert!(BLOCK_BYTES.is_multiple_of(pattern.len()));
        if target.layout.is_contiguous() {
            target.layout = target.layout.flattened();
        }
        let mask = pattern.len() - 1;
        Self { target, block: std::array::from_fn(|index| pattern[index & mask]) }
    }

    pub fn estimate_nanos(&self) -> u64 {
        estimate_nanos(self.target.layout.extent())
    }

    pub fn run(&self, crew: Crew<'_>) -> Result<(), String> {
        let Self { target, block } = self;
        let one_byte = block[1..] == block[..BLOCK_BYTES - 1];
        for_pieces(crew, target.layout.extent(), |bytes, row, slice| {
            let start = target.pointer(bytes.start, row, slice);
            let (blocks, rest) = (bytes.len() / BLOCK_BYTES, bytes.len() % BLOCK_BYTES);
            // SAFETY: the piece lies within the view, whose bytes are valid.
            unsafe {
                if one_byte {
                    return start.write_bytes(block[0], bytes.len());
                }
                let block = *block;
                for index in 0..blocks {
                    start.cast::<[u8; BLOCK_BYTES]>().add(index).write(block);
                }
                start.add(blocks * BLOCK_BYTES).copy_from_nonoverlapping(block.as_ptr(), rest);
            }
        })
    }
}
