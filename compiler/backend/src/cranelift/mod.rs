//! The lowering through Cranelift, for x86-64 and AArch64.

mod host;
mod lanes;
mod lower;

use cranelift_codegen::Context;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::Module;
use gantry_ir::Function;

pub use host::jit_builder;

use crate::{Code, Effort, Error};

/// The return address, the frame pointer and the registers that a function may save.
const LINKAGE_BYTES: usize = 256;

pub fn compile(func: &Function, effort: Effort, want_assembly: bool) -> Result<Code, Error> {
    let mut context = Context::new();
    context.set_disasm(want_assembly);
    let mut code = Code::load(jit_builder(effort)?, &func.name, |module, id, signature| {
        context.func.signature = signature;
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        lower::lower(func, &mut builder, module.isa());
        builder.seal_all_blocks();
        builder.finalize(module.target_config());
        module.define_function(id, &mut context).map_err(Box::new)
    })?;
    let compiled = context.take_compiled_code().expect("the function was just defined");
    let frame = compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
    code.frame_bytes = frame as usize + LINKAGE_BYTES;
    code.assembly = compiled.vcode;
    Ok(code)
}
