//! Blocks of host memory: aligned, padded, and on huge pages when large.

use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::Machine;

/// The alignment of every allocation, which is that of the largest OpenCL C type.
pub const BASE_ALIGNMENT: usize = 128;

/// Kernels written for GPUs often read a little past the end of a buffer and get away with it.
const PADDING: usize = 128;

const HUGE_PAGE: usize = 2 << 20;

/// Large blocks start at different offsets within their first huge page. Otherwise the same index
/// in each of a kernel's buffers would compete for one cache set.
const COLOURS: usize = 8;
const COLOUR_STEP: usize = 4096 + 512;

/// The most memory that freed mappings keep, because fresh pages cost more than filling them does.
const SPARE_LIMIT: usize = 256 << 20;

static SPARE: Mutex<VecDeque<Mapping>> = Mutex::new(VecDeque::new());

#[derive(Debug, thiserror::Error)]
#[error("the system refused to allocate {0} bytes")]
pub struct OutOfMemory(usize);

pub struct Allocation {
    address: usize,
    size: usize,
    origin: Origin,
}

enum Origin {
    Heap { start: usize, layout: Layout },
    Mapped(Option<Mapping>),
}

impl Allocation {
    /// The contents are undefined. `alignment` is a power of two.
    pub fn new(size: usize, alignment: usize) -> Result<Self, OutOfMemory> {
        let alignment = alignment.max(BASE_ALIGNMENT);
        let block = if size > isize::MAX as usize / 2 || alignment > HUGE_PAGE {
            None
        } else if size < HUGE_PAGE {
            Self::on_heap(size, alignment)
        } else {
            Self::mapped(size, alignment)
        };
        block.ok_or(OutOfMemory(size))
    }

    fn on_heap(size: usize, alignment: usize) -> Option<Self> {
        // Aligning by hand keeps to the allocator's quick path.
        let layout = Layout::array::<u8>(size + PADDING + alignment).ok()?;
        // SAFETY: the size is not 0.
        let start = unsafe { alloc::alloc(layout) }.expose_provenance();
        let address = start.next_multiple_of(alignment);
        (start != 0).then(|| Self { address, size, origin: Origin::Heap { start, layout } })
    }

    fn mapped(size: usize, alignment: usize) -> Option<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let colour = (COUNT.fetch_add(1, Relaxed) % COLOURS * COLOUR_STEP) & !(alignment - 1);
        let length = (size + PADDING + COLOURS * COLOUR_STEP).next_multiple_of(64 << 10);
        let mapping = Mapping::reuse(length).or_else(|| Mapping::new(length)).or_else(|| {
            SPARE.lock().clear();
            Mapping::new(length)
        })?;
        let address = mapping.aligned_start() + colour;
        Some(Self { address, size, origin: Origin::Mapped(Some(mapping)) })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        match &mut self.origin {
            // SAFETY: `on_heap` allocated this block with this layout.
            Origin::Heap { start, layout } => unsafe {
                alloc::dealloc(ptr::with_exposed_provenance_mut(*start), *layout);
            },
            Origin::Mapped(mapping) => mapping.take().into_iter().for_each(Mapping::retire),
        }
    }
}

/// Asks for the whole huge pages within `addresses`. The ends stay on small pages, so that no more
/// is resident than was asked for.
pub fn prefer_huge_pages(addresses: Range<usize>) {
    let first = addresses.start.next_multiple_of(HUGE_PAGE);
    let length = addresses.end.saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the advice changes no memory's contents.
    unsafe { libc::madvise(ptr::with_exposed_provenance_mut(first), length, libc::MADV_HUGEPAGE) };
}

/// Anonymous pages, with room for `length` bytes from the first huge-page boundary.
struct Mapping {
    start: usize,
    length: usize,
}

impl Mapping {
    fn new(length: usize) -> Option<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), length + HUGE_PAGE, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return None;
        }
        let mapping = Self { start: start.expose_provenance(), length };
        prefer_huge_pages(mapping.aligned_start()..mapping.aligned_start() + length);
        Some(mapping)
    }

    fn aligned_start(&self) -> usize {
        self.start.next_multiple_of(HUGE_PAGE)
    }

    /// The most recently freed mapping that fits without much waste.
    fn reuse(length: usize) -> Option<Self> {
        let fits = length..=length + length / 4;
        let mut spare = SPARE.lock();
        let index = spare.iter().rposition(|mapping| fits.contains(&mapping.length))?;
        spare.remove(index)
    }

    fn retire(self) {
        let limit = SPARE_LIMIT.min((Machine::memory_bytes() / 32) as usize);
        if self.length > limit {
            return;
        }
        let mut spare = SPARE.lock();
        spare.push_back(self);
        while spare.iter().map(|mapping| mapping.length).sum::<usize>() > limit {
            spare.pop_front();
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let start = ptr::with_exposed_provenance_mut(self.start);
        // SAFETY: `new` mapped exactly this range, and no allocation uses it any more.
        unsafe { libc::munmap(start, self.length + HUGE_PAGE) };
    }
}
