//! The lowering for AVX2 and AVX-512.
//!
//!     select     legal code to x86 instructions on virtual registers
//!     prune      drops the instructions that selection folded into their users
//!     hoist      keeps constants in the registers that an inner loop leaves free
//!     spill      cuts live ranges where a block has more values than registers
//!     allocate   regalloc2, whose three classes are general, vector and mask registers
//!     encode     the frame, the allocator's moves and each block's bytes, with iced-x86
//!     link       places blocks, sizes jumps and appends the constants

mod allocate;
mod encode;
mod hoist;
mod link;
mod machine;
#[rustfmt::skip]
mod opcodes;
mod select;
mod spill;

use cranelift_module::Module;
use gantry_ir::{Function, Target};

use crate::cranelift::jit_builder;
use crate::{Code, Effort, Error};

/// The alignment of a function, a frame and the largest constants: a cache line.
const LINE_BYTES: usize = 64;

pub fn compile(
    func: &Function,
    target: Target,
    effort: Effort,
    want_assembly: bool,
) -> Result<Code, Error> {
    let mut machine = select::select(func, target);
    machine.prune();
    if effort == Effort::Full {
        hoist::hoist_constants(&mut machine);
        spill::split_live_ranges(&mut machine);
    }
    let allocation = allocate::allocate(&mut machine, effort)?;
    let encoded = encode::encode(&machine, &allocation)?;
    let image = link::link(&machine, &encoded)?;
    let mut code = Code::load(jit_builder(effort)?, &func.name, |module, id, _| {
        module.define_function_bytes(id, LINE_BYTES as u64, &image.bytes, &[]).map_err(Box::new)
    })?;
    code.frame_bytes = encoded.frame_bytes;
    code.assembly = want_assembly.then(|| image.disassemble());
    Ok(code)
}
