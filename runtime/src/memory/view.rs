//! Boxes of bytes within memory: what transfers read and write.

use std::ops::Range;
use std::sync::Arc;

use super::Memory;

/// The size of a box: bytes in a row, rows in a slice, and slices.
pub type Extent = [usize; 3];

/// Where a box lies within some bytes. Its rows are in ascending order and do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    offset: usize,
    extent: Extent,
    row_pitch: usize,
    slice_pitch: usize,
}

impl Layout {
    pub fn linear(range: Range<usize>) -> Self {
        let size = range.len();
        Self { offset: range.start, extent: [size, 1, 1], row_pitch: size, slice_pitch: size }
    }

    /// The box at `origin`, which counts bytes, rows and slices as `extent` does. `None` if it is
    /// empty, if the pitches make its rows overlap, or if its end overflows.
    pub fn boxed(
        origin: [usize; 3],
        extent: Extent,
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Option<Self> {
        let offset_of = |[x, y, z]: [usize; 3]| {
            z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(x)
        };
        let [width, rows, slices] = extent;
        let slice_bytes = offset_of([width, rows.checked_sub(1)?, 0])?;
        let offset = offset_of(origin)?;
        offset.checked_add(offset_of([slice_bytes, 0, slices.checked_sub(1)?])?)?;
        let apart =
            (rows == 1 || row_pitch >= width) && (slices == 1 || slice_pitch >= slice_bytes);
        (width > 0 && apart).then_some(Self { offset, extent, row_pitch, slice_pitch })
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// From the first byte to just past the last.
    pub fn span(&self) -> Range<usize> {
        let [width, rows, slices] = self.extent;
        self.offset..self.row_offset(rows - 1, slices - 1) + width
    }

    pub(super) fn row_offset(&self, row: usize, slice: usize) -> usize {
        self.offset + slice * self.slice_pitch + row * self.row_pitch
    }

    pub(super) fn is_contiguous(&self) -> bool {
        self.span().len() == self.extent.iter().product::<usize>()
    }

    /// The same bytes as one row, given that they are contiguous.
    pub(super) fn flattened(&self) -> Self {
        Self::linear(self.span())
    }

    fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let [width, rows, slices] = self.extent;
        (0..slices)
            .flat_map(move |slice| (0..rows).map(move |row| self.row_offset(row, slice)))
            .map(move |start| start..start + width)
    }
}

/// A box of bytes that stay valid for as long as the view lives.
pub struct View {
    /// Its offset is an address.
    pub(super) layout: Layout,
    _memory: Option<Arc<Memory>>,
}

impl View {
    /// `None` if the box does not lie within `memory`.
    pub fn new(memory: &Arc<Memory>, layout: Layout) -> Option<Self> {
        (layout.span().end <= memory.size()).then(|| Self {
            layout: Layout { offset: memory.address() + layout.offset, ..layout },
            _memory: Some(memory.clone()),
        })
    }

    /// A box within the application's bytes at `address`. `None` if its end overflows.
    ///
    /// # Safety
    /// The box stays valid for what is done with the view, until the view is dropped.
    pub unsafe fn host(address: usize, layout: Layout) -> Option<Self> {
        address.checked_add(layout.span().end)?;
        Some(Self { layout: Layout { offset: address + layout.offset, ..layout }, _memory: None })
    }

    /// The address of the first byte.
    pub fn address(&self) -> usize {
        self.layout.offset
    }

    /// Whether any byte is in both views.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.layout.span(), other.layout.span());
        if ours.start.max(theirs.start) >= ours.end.min(theirs.end) {
            return false;
        }
        let (mut ours, mut theirs) =
            (self.layout.rows().peekable(), other.layout.rows().peekable());
        while let (Some(our_row), Some(their_row)) = (ours.peek(), theirs.peek()) {
            if our_row.end <= their_row.start {
                ours.next();
            } else if their_row.end <= our_row.start {
                theirs.next();
            } else {
                return true;
            }
        }
        false
    }
}
