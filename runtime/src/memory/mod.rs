//! The bytes behind buffers and images. They are host memory, so a map is only an address.

mod allocation;
mod transfer;
mod view;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use allocation::{Allocation, prefer_huge_pages};
pub use allocation::{BASE_ALIGNMENT, OutOfMemory};
pub(crate) use transfer::{Copy, Fill};
pub use view::{Extent, Layout, View};

use crate::{Context, Destructors, Device};

/// A run of bytes. Commands keep it alive until they end.
pub struct Memory {
    /// First, so that they run while the bytes are still there.
    pub destructors: Destructors,
    /// Whether kernels may only read it. Checked mode holds them to that.
    pub read_only: AtomicBool,
    address: usize,
    size: usize,
    _owner: Owner,
}

/// What keeps the bytes and the context alive.
enum Owner {
    Driver { _bytes: Allocation, _context: Arc<Context> },
    Application { _context: Arc<Context> },
    Parent { _whole: Arc<Memory> },
}

impl Memory {
    /// New bytes, with undefined contents.
    pub fn allocate(context: &Arc<Context>, size: usize) -> Result<Arc<Self>, OutOfMemory> {
        let bytes = Allocation::new(size, BASE_ALIGNMENT)?;
        let address = bytes.address();
        Ok(Self::new(address, size, Owner::Driver { _bytes: bytes, _context: context.clone() }))
    }

    /// The application's own bytes, at any alignment, used in place.
    ///
    /// # Safety
    /// `size` bytes at `address` stay valid until the memory is dropped.
    pub unsafe fn borrow(context: &Arc<Context>, address: usize, size: usize) -> Arc<Self> {
        Self::new(address, size, Owner::Application { _context: context.clone() })
    }

    /// Some of these bytes, as memory of their own.
    pub fn part(self: &Arc<Self>, range: Range<usize>) -> Arc<Self> {
        assert!(range.start <= range.end && range.end <= self.size);
        Self::new(self.address + range.start, range.len(), Owner::Parent { _whole: self.clone() })
    }

    fn new(address: usize, size: usize, owner: Owner) -> Arc<Self> {
        let (destructors, read_only) = Default::default();
        Arc::new(Self { destructors, read_only, address, size, _owner: owner })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl View {
    /// Copies `source`, which has the same extent, into this view now, outside any queue.
    pub fn copy_from(self, source: View) -> Result<(), String> {
        Copy::new(source, self).run(crate::schedule::Crew::new(Device::root()))
    }
}
