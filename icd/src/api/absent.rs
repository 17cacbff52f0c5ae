//! The entry points of optional features that the device reports as absent.
//!
//! They declare only the parameters up to the last that they read, which the C calling convention
//! allows.

use super::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn clCreatePipe(
    context: Handle<'_, Context>,
    _flags: cl_mem_flags,
    _packet_size: cl_uint,
    _max_packets: cl_uint,
    _properties: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    ffi::produce("clCreatePipe", context, errcode, || context.get().and_then(|_| lacks("pipes")))
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetPipeInfo(pipe: Handle<'_, Mem>) -> cl_int {
    ffi::call("clGetPipeInfo", pipe, || -> ApiResult {
        pipe.get()?;
        bail!(CL_INVALID_MEM_OBJECT, "the memory object is not a pipe")
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetDefaultDeviceCommandQueue(
    context: Handle<'_, Context>,
    device: Handle<'_, Device>,
) -> cl_int {
    ffi::call("clSetDefaultDeviceCommandQueue", context, || {
        context.get()?.member(device).and_then(|_| lacks("device queues"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetProgramReleaseCallback(program: Handle<'_, Program>) -> cl_int {
    ffi::call("clSetProgramReleaseCallback", program, || {
        program.get().and_then(|_| lacks("destructors of program variables"))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithBuiltInKernels(
    context: Handle<'_, Context>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    _kernel_names: Text<'_>,
    errcode: Out<'_, cl_int>,
) -> cl_program {
    // SAFETY: as specified.
    let devices = unsafe { List::new(num_devices, devices) };
    ffi::produce("clCreateProgramWithBuiltInKernels", context, errcode, || {
        context.get()?.members(devices.required("device_list")?)?;
        bail!(CL_INVALID_VALUE, "the device has no built-in kernels")
    })
}

fn lacks(feature: &str) -> ApiResult<*mut c_void> {
    bail!(CL_INVALID_OPERATION, "the device does not support {feature}")
}

/// Fills the dispatch slots of other extensions and versions that return a status.
pub extern "C" fn unsupported() -> cl_int {
    ffi::call("an extension function", Handle::<Platform>::NULL, || lacks("its extension"))
}

/// Fills those that return an object, by the position of their `errcode_ret`. Every earlier
/// parameter is an integer or a pointer, so each takes one word.
macro_rules! unsupported_creator {
    ($name:ident($($before:ty),*)) => {
        pub extern "C" fn $name($(_: $before,)* errcode: Out<'_, cl_int>) -> *mut c_void {
            errcode.write(unsupported());
            ptr::null_mut()
        }
    };
}

unsupported_creator!(unsupported_after_2(usize, usize));
unsupported_creator!(unsupported_after_3(usize, usize, usize));
unsupported_creator!(unsupported_after_4(usize, usize, usize, usize));
unsupported_creator!(unsupported_after_5(usize, usize, usize, usize, usize));
