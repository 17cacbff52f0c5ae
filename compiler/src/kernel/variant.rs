//! Machine code for the launches of a kernel that share some properties.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gantry_backend::Code;
use gantry_ir::{Function, Target};
use gantry_passes::scalar::Effort;
use gantry_passes::{Layout, Lowered, Request, Tally, legalize, lower_kernel};

use super::outline::Outline;
use super::signature::Key;
use super::tiers::Tier;
use super::{Kernel, LaunchError};
use crate::float_mode::DefaultFloatMode;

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

/// Runs part of the compiler. Its constant folding gets the default floating-point mode, and a
/// panic in it becomes an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, LaunchError>) -> Result<T, LaunchError> {
    let _mode = DefaultFloatMode::enter();
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        Err(LaunchError(format!("internal compiler error: {}", crate::panic_message(&*panic))))
    })
}

/// The target, and the packets in a gang unless the cost model is to choose.
///
/// A launch that gets general code has few work-items. Without loops it is then surely short, and
/// scalar code is the quickest to make. Sub-groups have no scalar code.
pub fn lowering(kernel: &Kernel, outline: &Outline, tier: Tier) -> (Target, Option<u8>) {
    let settings = &kernel.program.settings;
    let packets = if let Tier::Rival(packets) = tier { Some(packets) } else { settings.packets };
    match settings.target {
        Some(target) => (target, packets),
        None if tier == Tier::General && !outline.has_loops && !outline.sees_sub_groups => {
            (Target::Cranelift, Some(0))
        }
        None => (Target::best(), packets),
    }
}

/// Prints a stage if the settings ask for it. Debug builds also verify it.
fn observe(kernel: &Kernel, stage: &str, func: &Function) {
    dump(kernel, stage, func);
    if cfg!(debug_assertions)
        && let Err(error) = gantry_ir::verify(func)
    {
        panic!("the {stage} code of `{}` is malformed: {error}", kernel.info().name);
    }
}

fn wants_dump(kernel: &Kernel, stage: &str) -> bool {
    kernel.program.settings.dump.iter().any(|name| name == stage)
}

fn dump(kernel: &Kernel, stage: &str, text: impl std::fmt::Display) {
    if wants_dump(kernel, stage) {
        // One write, so that the dumps of two threads do not mix.
        let dump = format!("; {stage} of {}\n{text}\n", kernel.info().name.escape_debug());
        match &kernel.program.settings.dump_into {
            Some(dumps) => *dumps.lock() += &dump,
            None => eprint!("{dump}"),
        }
    }
}

pub fn lower(
    kernel: &Kernel,
    outline: &Outline,
    key: &Key,
    tier: Tier,
    wants_remarks: bool,
) -> Result<Lowered, LaunchError> {
    let (target, packets) = lowering(kernel, outline, tier);
    let request = Request {
        target,
        effort: if tier == Tier::General { Effort::Quick } else { Effort::Full },
        packets,
        few_items: key.has_few_items(),
        cache_bytes: kernel.program.settings.cache_bytes,
        threads: kernel.threads.load(Ordering::Relaxed),
        addresses: &kernel.program.addresses,
        is_checked: outline.checks.is_some(),
        wants_remarks,
        observe: &|stage, func| observe(kernel, stage, func),
    };
    let facts = key.facts(kernel.program.module(), kernel.info(), outline);
    lower_kernel(outline.func.clone(), &facts, request).map_err(LaunchError::new)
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

pub fn generate(
    kernel: &Kernel,
    func: &Function,
    target: Target,
    tier: Tier,
) -> Result<Code, LaunchError> {
    let legal = legalize(func, target);
    dump(kernel, "legal", &legal);
    let effort = if tier == Tier::General {
        gantry_backend::Effort::Quick
    } else {
        gantry_backend::Effort::Full
    };
    let code = gantry_backend::compile(&legal, target, effort, wants_dump(kernel, "asm"))
        .map_err(LaunchError::new)?;
    dump(kernel, "asm", code.assembly().unwrap_or_default());
    Ok(code)
}
