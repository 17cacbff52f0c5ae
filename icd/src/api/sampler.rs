//! Samplers, which a device without images does not have.

use super::prelude::*;

pub enum Sampler {}

kind!(Sampler, "sampler", CL_INVALID_SAMPLER, |_| None);

/// What the argument block holds for a sampler.
pub fn kernel_bits(_context: &Context, sampler: Handle<'_, Sampler>) -> ApiResult<u32> {
    match **sampler.get()? {}
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateSampler(
    context: Handle<'_, Context>,
    _normalized: cl_bool,
    _addressing: cl_addressing_mode,
    _filter: cl_filter_mode,
    errcode: Out<'_, cl_int>,
) -> cl_sampler {
    ffi::produce("clCreateSampler", context, errcode, || super::no_images(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateSamplerWithProperties(
    context: Handle<'_, Context>,
    _properties: Properties<'_, cl_sampler_properties>,
    errcode: Out<'_, cl_int>,
) -> cl_sampler {
    ffi::produce("clCreateSamplerWithProperties", context, errcode, || super::no_images(context))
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
pub extern "C" fn clGetSamplerInfo(sampler: Handle<'_, Sampler>) -> cl_int {
    ffi::call("clGetSamplerInfo", sampler, || sampler.get())
}
