//! The copies of [`Tally`] buffers that the threads of a launch work on.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Pod;
use gantry_ir::{Binary, Op, Type, eval::eval};
use gantry_passes::Tally;
use parking_lot::Mutex;

use super::LaunchError;
use super::signature::word;

/// Room on each side of a copy, so that an index a little out of bounds harms nothing. It also keeps
/// two threads' copies out of one cache line.
const PADDING_WORDS: usize = 128;

/// What one thread works on.
pub struct Copies {
    /// The launch's argument block, with the copies in place of the buffers.
    args: Vec<u8>,
    buffers: Vec<Vec<u64>>,
}

impl Copies {
    fn new(tallies: &[Tally], args: &[u8]) -> Result<Self, LaunchError> {
        let mut this = Self { args: args.to_vec(), buffers: Vec::new() };
        for tally in tallies {
            let lane = neutral(tally);
            let words =
                (tally.elements * tally.ty.bytes() as usize).div_ceil(8) + 2 * PADDING_WORDS;
            let mut buffer = Vec::new();
            buffer.try_reserve_exact(words).map_err(LaunchError::new)?;
            buffer.resize(words, if tally.ty == Type::I32 { lane << 32 | lane } else { lane });
            let address = buffer[PADDING_WORDS..].as_mut_ptr().expose_provenance() as u64;
            this.args[tally.offset as usize..][..8].copy_from_slice(&address.to_ne_bytes());
            this.buffers.push(buffer);
        }
        Ok(this)
    }
}

/// The copies of one launch. There are as many as threads have run it at once.
#[derive(Default)]
pub struct Tallies(Mutex<Vec<Copies>>);

impl Tallies {
    /// Calls `run` with the argument block that this thread is to use.
    pub fn with_args(
        &self,
        tallies: &[Tally],
        args: &[u8],
        run: impl FnOnce(&[u8]),
    ) -> Result<(), LaunchError> {
        if tallies.is_empty() {
            run(args);
            return Ok(());
        }
        let idle = self.0.lock().pop();
        let copies = idle.map_or_else(|| Copies::new(tallies, args), Ok)?;
        run(&copies.args);
        self.0.lock().push(copies);
        Ok(())
    }

    /// Adds the copies to the buffers. Other launches may be at work on those.
    ///
    /// # Safety
    /// `args` is the launch's argument block, and its buffers are alive.
    pub unsafe fn merge(self, tallies: &[Tally], args: &[u8]) {
        let copies = self.0.into_inner();
        for (index, tally) in tallies.iter().enumerate().filter(|_| !copies.is_empty()) {
            let address = u64::from_ne_bytes(word(args, tally.offset)) as usize;
            let parts = copies.iter().map(|copies| &copies.buffers[index][PADDING_WORDS..]);
            macro_rules! merge {
                ($atomic:ty, $int:ty) => {{
                    let start = std::ptr::with_exposed_provenance::<$atomic>(address);
                    // SAFETY: the variant relies on this size, and on the buffer being aligned.
                    let cells = unsafe { std::slice::from_raw_parts(start, tally.elements) };
                    for (cell, total) in cells.iter().zip(totals::<$int>(tally, parts)) {
                        let update = |old: $int| Some(combine(tally, old.into(), total) as $int);
                        match tally.op {
                            _ if total == neutral(tally) => {}
                            Binary::Add => _ = cell.fetch_add(total as $int, SeqCst),
                            _ => _ = cell.fetch_update(SeqCst, SeqCst, update),
                        }
                    }
                }};
            }
            if tally.ty == Type::I32 { merge!(AtomicU32, u32) } else { merge!(AtomicU64, u64) }
        }
    }
}

/// Each element combined over the copies.
fn totals<'a, T: Pod + Into<u64>>(
    tally: &Tally,
    copies: impl Iterator<Item = &'a [u64]>,
) -> impl Iterator<Item = u64> {
    let copies: Vec<&[T]> = copies.map(bytemuck::cast_slice).collect();
    (0..tally.elements).map(move |index| {
        let parts = copies.iter().map(|copy| copy[index].into());
        parts.reduce(|x, y| combine(tally, x, y)).unwrap_or(neutral(tally))
    })
}

fn neutral(tally: &Tally) -> u64 {
    tally.op.identity(tally.ty).expect("a tally's operation has one")
}

fn combine(tally: &Tally, x: u64, y: u64) -> u64 {
    eval(Op::Binary(tally.op), tally.ty, tally.ty, &[x, y]).expect("it is arithmetic")
}
