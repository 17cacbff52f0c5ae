//! Memory that generated code reads and writes.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use gantry_passes::ARENA_PADDING_BYTES;

use super::LaunchError;

/// The least alignment of an arena: a page.
const ARENA_ALIGN: usize = 4096;

/// An arena larger than this is given back as soon as a much smaller one will do.
const MAX_IDLE_ARENA_BYTES: usize = 16 << 20;

/// Zeroed bytes, whose pages cost nothing until they are touched.
pub(super) struct Storage {
    allocation: NonNull<u8>,
    layout: Layout,
    /// Where the aligned bytes start. The allocator only leaves pages untouched at low alignment.
    skip: usize,
}

// SAFETY: the storage owns its allocation, and Rust code reaches the bytes only through `&mut`.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

impl Storage {
    pub fn zeroed(bytes: usize, align: usize, purpose: &str) -> Result<Self, LaunchError> {
        let allocate = || {
            let layout = Layout::array::<u8>(bytes.checked_add(align)?).ok()?;
            // SAFETY: the layout has at least `align` bytes, so it is not empty.
            let allocation = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
            Some(Self { allocation, layout, skip: allocation.align_offset(align) })
        };
        allocate()
            .ok_or_else(|| LaunchError(format!("cannot allocate {bytes} bytes for {purpose}")))
    }

    fn len(&self) -> usize {
        self.layout.size() - self.skip
    }

    pub fn address(&self) -> u64 {
        (self.allocation.as_ptr().expose_provenance() + self.skip) as u64
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the range lies in the allocation, which is initialised and borrowed exclusively.
        unsafe {
            std::slice::from_raw_parts_mut(self.allocation.as_ptr().add(self.skip), self.len())
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: the allocation was made with this layout and is freed only here.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}

/// A thread's memory for local and private variables. It grows as launches need.
#[derive(Default)]
pub struct Arena(Option<Storage>);

/// The memory that a launch needs on each side of the arena's address.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArenaSize {
    pub before: usize,
    pub after: usize,
    pub align: usize,
}

impl Arena {
    /// Gives the address to pass to generated code.
    pub(super) fn reserve(&mut self, size: ArenaSize) -> Result<u64, LaunchError> {
        let align = size.align.max(ARENA_ALIGN);
        let before = ARENA_PADDING_BYTES + size.before;
        let bytes = (before + align + ARENA_PADDING_BYTES).saturating_add(size.after);
        self.0.take_if(|storage| {
            storage.len() < bytes
                || storage.len() > MAX_IDLE_ARENA_BYTES.max(bytes.saturating_mul(4))
        });
        let storage = match &mut self.0 {
            Some(storage) => storage,
            empty => empty.insert(Storage::zeroed(bytes, 1, "local and private memory")?),
        };
        Ok((storage.address() + before as u64).next_multiple_of(align as u64))
    }
}
