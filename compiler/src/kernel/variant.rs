//! Machine code for the launches of a kernel that share some properties.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gantry_backend::Code;
use gantry_ir::Target;
use gantry_passes::{Layout, Lowered, Tally};

use super::outline::Outline;
use super::pipeline::{dump, generate, guarded, lower, lowering, wants_dump};
use super::signature::Key;
use super::tiers::Tier;
use super::{Kernel, LaunchError};

/// For turning the cost model's cycles into time.
const NANOS_PER_CYCLE: f64 = 0.3;
const COLD_LAUNCHES: u64 = 4;
/// Reading the clock is a good part of a launch this short, so only one in so many is timed.
const TINY_NANOS: f64 = 500.0;
const TINY_LAUNCHES_PER_TIMING: u64 = 16;

pub struct Variant {
    pub key: Key,
    pub openness: usize,
    pub tier: Tier,
    pub target: Target,
    pub code: Code,
    pub layout: Layout,
    pub tallies: Vec<Tally>,
    pub compile_nanos: f64,
    /// The bits of an `f64`: the time for one work-item, as last measured.
    nanos_per_item: AtomicU64,
    /// The shortest launch so far.
    record_nanos: AtomicU64,
    launches: AtomicU64,
    /// The shortest launch that one thread ran alone, as a trial.
    alone_nanos: AtomicU64,
}

impl Variant {
    pub fn compile(
        kernel: &Kernel,
        outline: &Outline,
        key: Key,
        tier: Tier,
    ) -> Result<Self, LaunchError> {
        let (start, (target, _)) = (Instant::now(), lowering(kernel, outline, tier));
        let (code, layout, tallies) = guarded(|| {
            let Lowered { func, layout, tallies, remarks } =
                lower(kernel, outline, &key, tier, wants_dump(kernel, "remarks"))?;
            let lines =
                remarks.iter().map(|remark| format!("{}: {}\n", remark.pos.line, remark.text));
            dump(kernel, "remarks", lines.collect::<String>());
            Ok((generate(kernel, &func, target, tier)?, layout, tallies))
        })?;
        Ok(Self {
            openness: key.openness(),
            key,
            tier,
            target,
            code,
            layout,
            tallies,
            launches: AtomicU64::new(0),
            alone_nanos: AtomicU64::new(u64::MAX),
            compile_nanos: start.elapsed().as_nanos() as f64,
            record_nanos: AtomicU64::new(u64::MAX),
            nanos_per_item: AtomicU64::new(
                (f64::from(layout.cycles_per_item) * NANOS_PER_CYCLE).to_bits(),
            ),
        })
    }

    pub fn estimate_nanos(&self, items: f64) -> f64 {
        items * f64::from_bits(self.nanos_per_item.load(Ordering::Relaxed))
    }

    /// Of two exact variants, the one with the lower record runs. The first launches find the caches
    /// and the branch predictors cold, so they count for less.
    pub fn record(&self) -> u64 {
        let is_cold = self.launches.load(Ordering::Relaxed) < COLD_LAUNCHES;
        self.record_nanos.load(Ordering::Relaxed) >> u32::from(is_cold)
    }

    /// Whether one thread is to run the next launch. Atomics on lines that the cores share can make
    /// `threads` slower than one, so one gets a trial if they are far slower than the model expects.
    pub fn runs_alone(&self, items: f64, threads: usize) -> bool {
        if !self.layout.contends || self.openness > 0 || self.launches.load(Ordering::Relaxed) < 2 {
            return false;
        }
        let together = self.estimate_nanos(items) / threads as f64;
        let guess = items * f64::from(self.layout.cycles_per_item) * NANOS_PER_CYCLE;
        match self.alone_nanos.load(Ordering::Relaxed) {
            u64::MAX => guess < together,
            alone => (alone as f64) < together,
        }
    }

    /// For code without loops, whose time hardly depends on its data.
    pub fn is_worth_timing(&self, items: f64) -> bool {
        self.launches.load(Ordering::Relaxed).is_multiple_of(TINY_LAUNCHES_PER_TIMING)
            || self.estimate_nanos(items) > TINY_NANOS
    }

    pub fn count_launch(&self) {
        self.launches.store(self.launches.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    }

    pub fn record_time(&self, items: f64, nanos: u64, was_alone: bool) {
        if was_alone {
            self.alone_nanos.fetch_min(nanos, Ordering::Relaxed);
            return;
        }
        self.count_launch();
        self.record_nanos.fetch_min(nanos, Ordering::Relaxed);
        self.nanos_per_item.store((nanos as f64 / items).to_bits(), Ordering::Relaxed);
    }
}
