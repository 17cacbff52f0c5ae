//! Samplers.

use super::prelude::*;

/// Each addressing mode with its `CLK_` bits, as `compiler/builtins/public.h` defines them.
const ADDRESSING_MODES: [(cl_addressing_mode, u32); 5] = [
    (CL_ADDRESS_NONE, 0),
    (CL_ADDRESS_CLAMP_TO_EDGE, 2),
    (CL_ADDRESS_CLAMP, 4),
    (CL_ADDRESS_REPEAT, 6),
    (CL_ADDRESS_MIRRORED_REPEAT, 8),
];
const FILTER_MODES: [(cl_filter_mode, u32); 2] =
    [(CL_FILTER_NEAREST, 0x10), (CL_FILTER_LINEAR, 0x20)];
const COORDINATE_MODES: [(cl_bool, u32); 2] = [(CL_FALSE, 0), (CL_TRUE, 1)];

pub struct Sampler {
    context: Ref<Context>,
    modes: Modes,
    kernel_bits: u32,
    properties: Vec<cl_sampler_properties>,
}

kind!(Sampler, "sampler", CL_INVALID_SAMPLER, |sampler| Some(&sampler.context));

struct Modes {
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
}

impl Sampler {
    fn new(
        context: &Object<Context>,
        modes: Modes,
        properties: Vec<cl_sampler_properties>,
    ) -> ApiResult<Self> {
        let bits = |table: &[(cl_uint, u32)], mode: cl_uint, what: &str| {
            let row = table.iter().find(|row| row.0 == mode);
            row.map(|row| row.1).ok_or_else(|| error!(CL_INVALID_VALUE, "{mode:#x} is not {what}"))
        };
        let kernel_bits = bits(&COORDINATE_MODES, modes.normalized, "true or false")?
            | bits(&ADDRESSING_MODES, modes.addressing, "an addressing mode")?
            | bits(&FILTER_MODES, modes.filter, "a filter mode")?;
        Ok(Self { context: context.share(), modes, kernel_bits, properties })
    }
}

/// What the argument block holds for a sampler.
pub fn kernel_bits(context: &Context, sampler: Handle<'_, Sampler>) -> ApiResult<u32> {
    let sampler = sampler.get()?;
    context.check_owns(&sampler.context, "the sampler")?;
    Ok(sampler.kernel_bits)
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateSampler(
    context: Handle<'_, Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    errcode: Out<'_, cl_int>,
) -> cl_sampler {
    let modes = Modes { normalized, addressing, filter };
    ffi::create("clCreateSampler", context, errcode, || {
        Sampler::new(context.get()?, modes, Vec::new())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateSamplerWithProperties(
    context: Handle<'_, Context>,
    properties: Properties<'_, cl_sampler_properties>,
    errcode: Out<'_, cl_int>,
) -> cl_sampler {
    ffi::create("clCreateSamplerWithProperties", context, errcode, || {
        let context = context.get()?;
        let mut modes =
            Modes { normalized: CL_TRUE, addressing: CL_ADDRESS_CLAMP, filter: CL_FILTER_NEAREST };
        let accept = |name, value| {
            let mode = match cl_uint::try_from(name) {
                Ok(CL_SAMPLER_NORMALIZED_COORDS) => &mut modes.normalized,
                Ok(CL_SAMPLER_ADDRESSING_MODE) => &mut modes.addressing,
                Ok(CL_SAMPLER_FILTER_MODE) => &mut modes.filter,
                _ => bail!(CL_INVALID_VALUE, "unknown sampler property {name:#x}"),
            };
            *mode = cl_uint::try_from(value)
                .map_err(|_| error!(CL_INVALID_VALUE, "{value:#x} is not a mode"))?;
            Ok(())
        };
        let given = properties.parse(|why| error!(CL_INVALID_VALUE, "{why}"), accept)?;
        Sampler::new(context, modes, given)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainSampler(sampler: Handle<'_, Sampler>) -> cl_int {
    ffi::call("clRetainSampler", sampler, || sampler.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseSampler(sampler: Handle<'_, Sampler>) -> cl_int {
    ffi::call("clReleaseSampler", sampler, || sampler.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetSamplerInfo(
    sampler: Handle<'_, Sampler>,
    name: cl_sampler_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetSamplerInfo", sampler, || sampler_info(sampler.get()?, name, sink))
}

fn sampler_info(
    sampler: &Object<Sampler>,
    name: cl_sampler_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_SAMPLER_REFERENCE_COUNT => sink.value::<cl_uint>(sampler.api_references()),
        CL_SAMPLER_CONTEXT => sink.value::<cl_context>(sampler.context.raw()),
        CL_SAMPLER_NORMALIZED_COORDS => sink.value::<cl_bool>(sampler.modes.normalized),
        CL_SAMPLER_ADDRESSING_MODE => sink.value::<cl_addressing_mode>(sampler.modes.addressing),
        CL_SAMPLER_FILTER_MODE => sink.value::<cl_filter_mode>(sampler.modes.filter),
        CL_SAMPLER_PROPERTIES => sink.slice::<cl_sampler_properties>(&sampler.properties),
        _ => bail!(CL_INVALID_VALUE, "unknown sampler query {name:#x}"),
    }
}
