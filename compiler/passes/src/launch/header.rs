//! What generated code and the host agree on: the entry's arguments and the arena's layout.
//!
//! The entry is `fn(header, arena, first, end)`, and runs the tiles `first..end`, which are numbered
//! along their first dimension first. Each thread has an arena:
//!
//!     padding | scratch | local variables | local arguments | private | saved at barriers | padding
//!                       ^ arena

/// The readable bytes on each side of the arena. Loads from local and private memory rely on them
/// to do without masks.
pub const ARENA_PADDING_BYTES: usize = 64 << 10;

/// The readable bytes after each variable in constant memory, likewise.
pub const TABLE_PADDING_BYTES: usize = 128;

/// The most work-items in a group.
pub const MAX_GROUP_ITEMS: usize = 4096;

/// The most private memory that a work-item may have, and that a work-group may have in all.
pub const MAX_PRIVATE_BYTES: u64 = 16 << 20;
pub const MAX_GROUP_PRIVATE_BYTES: u64 = 1 << 30;

/// The facts of one launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LaunchHeader {
    /// The address of the argument block.
    pub args: u64,
    /// The address of a `u64` for each argument: a local one's offset in the arena.
    pub local_args: u64,
    /// An `extern "C" fn(printf_state, format, arguments)`.
    pub printf: u64,
    pub printf_state: u64,
    pub dimensions: u64,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub groups: [u64; 3],
    /// The size of a tile, which under free tiling is a multiple of the gang's, and their number.
    /// Both are in the order of [`Layout::axes`](super::Layout).
    pub tile: [u64; 3],
    pub tiles: [u64; 3],
    /// Where private memory starts and ends in the arena.
    pub private_start: u64,
    pub private_end: u64,
}
