//! Takes a kernel's outline through the passes and the back end, printing the stages asked for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;

use gantry_backend::Code;
use gantry_ir::{Function, Target};
use gantry_passes::scalar::Effort;
use gantry_passes::{Lowered, Request, legalize, lower_kernel};

use super::outline::Outline;
use super::signature::Key;
use super::tiers::Tier;
use super::{Kernel, LaunchError};
use crate::float_mode::DefaultFloatMode;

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

pub fn wants_dump(kernel: &Kernel, stage: &str) -> bool {
    kernel.program.settings.dump.iter().any(|name| name == stage)
}

pub fn dump(kernel: &Kernel, stage: &str, text: impl std::fmt::Display) {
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
