//! One launch: how it is cut into units, and running them.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gantry_ir::ArgKind;
use gantry_passes::{LaunchHeader, Layout, MAX_GROUP_PRIVATE_BYTES, Tiling};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::arena::{Arena, ArenaSize};
use super::check::{Checker, Reach};
use super::signature::word;
use super::tally::Tallies;
use super::tiers::Tier;
use super::variant::Variant;
use super::{Kernel, LaunchError, NdRange};
use crate::float_mode::DefaultFloatMode;

/// The alignment of the largest OpenCL C type, and so of local arguments and private memory.
const MAX_TYPE_ALIGN: u64 = 128;
/// A free tile is about this share of a thread's work, so that threads finish together.
const TILES_PER_THREAD: u64 = 64;
/// A free tile takes at least this long, so that the loops around it cost little.
const MIN_TILE_NANOS: f64 = 1_000.0;
/// Room for the host functions that generated code calls.
const HOST_STACK_BYTES: usize = 16 << 10;

/// A launch, cut into units that any threads may run in any order.
pub struct Launch<'a> {
    variant: Arc<Variant>,
    /// Whether the variant was generated for this launch.
    is_new: bool,
    /// Whether all its tiles are one unit.
    is_alone: bool,
    is_timed: bool,
    flushes_denormals: bool,
    /// Without the addresses of the launch's own fields, since it may move.
    header: LaunchHeader,
    local_args: SmallVec<[u64; 16]>,
    arena: ArenaSize,
    items: f64,
    busy_nanos: AtomicU64,
    printed: Mutex<Vec<u8>>,
    checker: Option<Box<Checker<'a>>>,
    args: &'a [u8],
    tallies: Tallies,
}

impl<'a> Launch<'a> {
    pub(super) fn new(
        kernel: &'a Kernel,
        variant: Arc<Variant>,
        is_new: bool,
        range: &NdRange,
        local: [u64; 3],
        args: &'a [u8],
        threads: usize,
    ) -> Result<Self, LaunchError> {
        let (info, layout) = (kernel.info(), &variant.layout);
        let global = layout.global.unwrap_or(range.global.map(|size| size as u64));
        let count = |whole: [u64; 3], size: [u64; 3]| {
            [0, 1, 2].map(|d| if size[d] == 1 { whole[d] } else { whole[d].div_ceil(size[d]) })
        };
        let [extent, group] = [global, local].map(|sizes| layout.axes.map(|axis| sizes[axis]));
        let tile = match layout.tiling {
            Tiling::Groups => group,
            Tiling::Free => {
                free_tile(layout, extent, threads, variant.estimate_nanos(range.items()))
            }
        };

        let mut end = layout.local_bytes;
        let place = |arg: &gantry_ir::ArgInfo| {
            let start = end.next_multiple_of(MAX_TYPE_ALIGN);
            if arg.kind == ArgKind::Local {
                end = start + u64::from_ne_bytes(word(args, arg.offset));
            }
            start
        };
        let local_args = info.args.iter().map(place).collect();
        let checker = kernel.outline()?.checks.as_ref().map(|checks| {
            let shadow = end.next_multiple_of(MAX_TYPE_ALIGN);
            // The layout leaves out the variables that the optimiser has removed.
            end = shadow + checks.shadow.bytes(end + kernel.local_bytes() as u64);
            Checker::new(kernel, checks, *range, local, args, shadow)
        });
        let [private_bytes, saved_bytes] = layout.private_bytes(local);
        if private_bytes + saved_bytes > MAX_GROUP_PRIVATE_BYTES {
            let limit = MAX_GROUP_PRIVATE_BYTES >> 20;
            return Err(LaunchError(format!(
                "a work-group of `{}` needs more than {limit} MB of private memory",
                info.name
            )));
        }
        let private_start = end.next_multiple_of(MAX_TYPE_ALIGN.max(layout.align.into()));
        let private_end = (private_start + private_bytes).next_multiple_of(MAX_TYPE_ALIGN);

        let header = LaunchHeader {
            printf: print as *const () as u64,
            dimensions: range.dimensions.into(),
            offset: range.offset.map(|offset| offset as u64),
            global,
            local,
            groups: count(global, local),
            tile,
            tiles: count(extent, tile),
            private_start,
            private_end,
            ..LaunchHeader::default()
        };
        if header.tiles.iter().try_fold(1u64, |units, &count| units.checked_mul(count)).is_none() {
            return Err(LaunchError::new("the launch has 2^64 or more work-groups"));
        }
        let arena = ArenaSize {
            before: layout.scratch_bytes,
            after: (private_end + saved_bytes) as usize,
            align: layout.align as usize,
        };
        let (items, printed) = (range.items(), Mutex::default());
        let is_alone = variant.runs_alone(items, threads);
        Ok(Self {
            is_alone,
            is_timed: is_alone || !kernel.is_loop_free() || variant.is_worth_timing(items),
            variant,
            is_new,
            flushes_denormals: info.flushes_denormals,
            header,
            local_args,
            arena,
            items,
            busy_nanos: AtomicU64::new(0),
            printed,
            checker,
            args,
            tallies: Tallies::default(),
        })
    }

    /// Tells a checked launch, before it runs, what it may touch.
    pub fn set_reach(&mut self, reach: &Reach) {
        self.checker.iter_mut().for_each(|checker| checker.set_reach(reach));
    }

    /// The report of a check that has failed. Such a launch leaves work undone.
    pub fn verdict(&self) -> Result<(), LaunchError> {
        self.checker.as_ref().map_or(Ok(()), |checker| checker.verdict())
    }

    /// The target of the launch's code, and whether that is of the first tier.
    pub fn lowering(&self) -> String {
        let tier = if self.variant.tier == Tier::General { " (quick)" } else { "" };
        format!("{}{tier}", self.variant.target)
    }

    pub fn units(&self) -> usize {
        if self.is_alone { 1 } else { self.tiles() }
    }

    fn tiles(&self) -> usize {
        self.header.tiles.iter().product::<u64>() as usize
    }

    /// The time that all units would take on one thread. `None` if the code has not run before.
    pub fn estimate_nanos(&self) -> Option<u64> {
        (!self.is_new).then(|| self.variant.estimate_nanos(self.items) as u64)
    }

    /// The most stack that [`Self::run`] uses.
    pub fn stack_bytes(&self) -> usize {
        self.variant.code.frame_bytes() + HOST_STACK_BYTES
    }

    /// Runs some units on this thread, whatever its floating-point mode.
    ///
    /// # Safety
    /// The addresses in the argument block are valid for all that the kernel does with them, until
    /// the launch has finished.
    pub unsafe fn run(&self, units: Range<usize>, arena: &mut Arena) -> Result<(), LaunchError> {
        let checker = self.checker.as_deref();
        if units.is_empty() || checker.is_some_and(Checker::has_failed) {
            return Ok(());
        }
        let args = checker.map_or(self.args, Checker::block);
        let units = if self.is_alone { 0..self.tiles() } else { units };
        let arena = arena.reserve(self.arena)?;
        let (start, mode) = (self.is_timed.then(Instant::now), DefaultFloatMode::enter());
        if self.flushes_denormals {
            mode.flush_denormals();
        }
        self.tallies.with_args(&self.variant.tallies, args, |args| {
            let header = LaunchHeader {
                args: args.as_ptr().expose_provenance() as u64,
                local_args: self.local_args.as_ptr().expose_provenance() as u64,
                printf_state: (&raw const self.printed).expose_provenance() as u64,
                ..self.header
            };
            let (entry, header) =
                (self.variant.code.entry(), (&raw const header).expose_provenance());
            // SAFETY: the variant admits this launch, the header and the arena are laid out as its
            // `Layout` asks and outlive the call, and the caller vouches for the arguments.
            unsafe { entry(header as u64, arena, units.start as u64, units.end as u64) };
        })?;
        if let Some(start) = start {
            self.busy_nanos.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Ends the launch, giving what it printed.
    pub fn finish(self) -> Vec<u8> {
        // SAFETY: there are copies only if `run` was called, whose caller vouched for the buffers.
        unsafe { self.tallies.merge(&self.variant.tallies, self.args) };
        if self.is_timed {
            self.variant.record_time(self.items, self.busy_nanos.into_inner(), self.is_alone);
        } else {
            self.variant.count_launch();
        }
        self.printed.into_inner()
    }
}

/// A box of whole gangs: rows as long as possible, since those stream best.
fn free_tile(layout: &Layout, global: [u64; 3], threads: usize, nanos: f64) -> [u64; 3] {
    let items = global.iter().fold(1u64, |items, &size| items.saturating_mul(size));
    let share = items / (threads.max(1) as u64 * TILES_PER_THREAD);
    let wanted = share.max((MIN_TILE_NANOS / nanos * items as f64) as u64).clamp(1, 1 << 30);
    let [width, height] = layout.gang.map(u64::from);
    let columns = wanted.div_ceil(height).min(global[0]).next_multiple_of(width);
    let rows = (wanted / columns).clamp(1, global[1]).next_multiple_of(height);
    [columns, rows, (wanted / (columns * rows)).clamp(1, global[2])]
}

/// What generated code calls for `printf`.
///
/// # Safety
/// `state` is a launch's `printed`, and the others are as [`gantry_ir::Op::Printf`] describes.
unsafe extern "C" fn print(
    state: *const Mutex<Vec<u8>>,
    format: *const u8,
    arguments: *const u8,
) -> u64 {
    // SAFETY: the launch outlives its run, and the kernel passed what the formatter expects.
    unsafe { crate::printf::format(&mut (*state).lock(), format, arguments) as u64 }
}
