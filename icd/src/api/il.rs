//! Programs from SPIR-V, and what the device says of it.

use std::ffi::CStr;

use runtime::compiler::{Capability, Il, spirv};

use super::device_info::absent_feature_info;
use super::name_versions;
use super::prelude::*;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithIL(
    context: Handle<'_, Context>,
    il: Address,
    length: usize,
    errcode: Out<'_, cl_int>,
) -> cl_program {
    ffi::create("clCreateProgramWithIL", context, errcode, || {
        let context = context.get()?;
        // SAFETY: as specified.
        let bytes = unsafe { il.bytes(length) };
        let Some(bytes @ [_, ..]) = bytes else { bail!(CL_INVALID_VALUE, "il is null or empty") };
        let il = Il::parse(bytes).map_err(|why| error!(CL_INVALID_VALUE, "{why}"))?;
        let devices = context.devices.clone();
        let core = runtime::Program::with_il(context.core.clone(), devices.len(), il);
        Ok(Program { core, devices, context: context.share(), linked: false })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSetProgramSpecializationConstant(
    program: Handle<'_, Program>,
    spec_id: cl_uint,
    spec_size: usize,
    spec_value: Address,
) -> cl_int {
    ffi::call("clSetProgramSpecializationConstant", program, || -> ApiResult {
        let program = &program.get()?.core;
        let Some(il) = program.il() else { bail!(CL_INVALID_PROGRAM, "the program has no IL") };
        let Some(size) = il.binary.constant_size(spec_id) else {
            bail!(CL_INVALID_SPEC_ID, "the module has no constant with the SpecId {spec_id}")
        };
        ensure!(
            spec_size == size,
            CL_INVALID_VALUE,
            "the constant has {size} bytes, not {spec_size}"
        );
        // SAFETY: as specified.
        let value = unsafe { spec_value.bytes(size) };
        let Some(value) = value else { bail!(CL_INVALID_VALUE, "spec_value is null") };
        let mut bits = [0; 8];
        bits[..size].copy_from_slice(value);
        program.specialize(spec_id, u64::from_le_bytes(bits));
        Ok(())
    })
}

pub(super) fn il_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    let addresses = |names: &[&'static CStr]| -> Vec<usize> {
        names.iter().map(|name| name.as_ptr().expose_provenance()).collect()
    };
    match name {
        CL_DEVICE_IL_VERSION => {
            let names = spirv::MINOR_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}"));
            sink.text(Vec::from_iter(names).join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            let version = |minor| Capability { name: "SPIR-V", version: (1, minor, 0) };
            sink.slice(&name_versions(&Vec::from_iter(spirv::MINOR_VERSIONS.map(version))))
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => {
            sink.slice(&addresses(spirv::INSTRUCTION_SETS))
        }
        CL_DEVICE_SPIRV_EXTENSIONS => sink.slice(&addresses(spirv::EXTENSIONS)),
        CL_DEVICE_SPIRV_CAPABILITIES => {
            sink.slice(&Vec::from_iter(spirv::CAPABILITIES.iter().map(|&it| it as cl_uint)))
        }
        _ => absent_feature_info(name, sink),
    }
}
