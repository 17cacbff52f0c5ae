//! The limits on input, which keep the time, memory and stack that a build takes in bounds.

/// Files open at once.
pub const INCLUDE_DEPTH: usize = 200;
/// Bytes of source, counting a file each time that it is included.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Times that `#include` opens a file.
pub const INCLUSIONS: usize = 60_000;
/// Tokens that macro expansion copies, plus bytes that `#` and `##` make.
pub const EXPANSION_WORK: usize = 1 << 24;
/// Tokens after preprocessing.
pub const TOKENS: usize = 1 << 23;
/// Brackets, statements, operators and macro calls within one another.
pub const NESTING: u32 = 4096;
/// Errors reported before giving up.
pub const ERRORS: usize = 20;
/// Warnings reported.
pub const WARNINGS: usize = 100;

/// Runs a step of a recursion that is `depth` steps deep, on a new stack if this one is nearly
/// used up. Shallow steps skip the test, as finding a thread's stack limit can be slow.
#[inline]
pub fn with_stack<R>(depth: u32, step: impl FnOnce() -> R) -> R {
    if depth < 16 { step() } else { stacker::maybe_grow(96 << 10, 2 << 20, step) }
}
