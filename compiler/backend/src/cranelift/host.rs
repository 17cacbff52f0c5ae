//! Cranelift's settings for this CPU, and the routines that stand in for missing instructions.

use std::sync::OnceLock;

use cranelift_codegen::ir::LibCall;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::JITBuilder;

use crate::{Effort, Error};

/// A builder whose code can call only the routines here, never the host's symbols.
pub fn jit_builder(effort: Effort) -> Result<JITBuilder, Error> {
    static ISAS: [OnceLock<Result<OwnedTargetIsa, &str>>; 2] = [const { OnceLock::new() }; 2];
    let isa =
        ISAS[effort as usize].get_or_init(|| host_isa(effort)).clone().map_err(Error::Host)?;
    let mut builder = JITBuilder::with_isa(isa, Box::new(|call| call.to_string()));
    // This is asked before the builder's own look-up, and answers every name that can occur.
    builder.symbol_lookup_fn(Box::new(|name| Some(routine(name.parse().ok()?))));
    Ok(builder)
}

fn host_isa(effort: Effort) -> Result<OwnedTargetIsa, &'static str> {
    let allocator = match effort {
        Effort::Quick => "single_pass",
        Effort::Full => "backtracking",
    };
    let mut flags = settings::builder();
    for (name, value) in [
        // The code is already optimised and in a chosen order, which the mid-end would undo.
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags));
    isa.map_err(|_| "its features do not agree with the settings")
}

/// The address of a function with the C calling convention that calls a method.
macro_rules! routine {
    ($float:ident::$method:ident($($parameter:ident),+)) => {{
        extern "C" fn routine($($parameter: $float),+) -> $float {
            $float::$method($($parameter),+)
        }
        routine as *const u8
    }};
}

fn routine(call: LibCall) -> *const u8 {
    match call {
        LibCall::CeilF32 => routine!(f32::ceil(x)),
        LibCall::CeilF64 => routine!(f64::ceil(x)),
        LibCall::FloorF32 => routine!(f32::floor(x)),
        LibCall::FloorF64 => routine!(f64::floor(x)),
        LibCall::TruncF32 => routine!(f32::trunc(x)),
        LibCall::TruncF64 => routine!(f64::trunc(x)),
        LibCall::NearestF32 => routine!(f32::round_ties_even(x)),
        LibCall::NearestF64 => routine!(f64::round_ties_even(x)),
        LibCall::FmaF32 => routine!(f32::mul_add(x, y, z)),
        LibCall::FmaF64 => routine!(f64::mul_add(x, y, z)),
        #[cfg(target_arch = "x86_64")]
        LibCall::X86Pshufb => shuffle_bytes as *const u8,
        _ => unreachable!("no lowered operation needs {call}"),
    }
}

/// `pshufb`, for CPUs without SSSE3.
#[cfg(target_arch = "x86_64")]
#[expect(improper_ctypes_definitions, reason = "the System V ABI passes these in registers")]
extern "C" fn shuffle_bytes(
    bytes: std::arch::x86_64::__m128i,
    picks: std::arch::x86_64::__m128i,
) -> std::arch::x86_64::__m128i {
    use std::arch::x86_64::__m128i;
    use std::mem::transmute;

    // SAFETY: both types are 16 bytes, of which any bits are valid.
    let [bytes, picks] = unsafe { transmute::<[__m128i; 2], [[u8; 16]; 2]>([bytes, picks]) };
    let picked = picks.map(|pick| if pick < 0x80 { bytes[usize::from(pick % 16)] } else { 0 });
    // SAFETY: as above.
    unsafe { transmute::<[u8; 16], __m128i>(picked) }
}
