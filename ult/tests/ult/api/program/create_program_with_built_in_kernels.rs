//! `clCreateProgramWithBuiltInKernels`.

use crate::api::support::*;

status_call!(create_program, |s| {
    context: cl_context = s.context(),
    count: cl_uint = 1,
    devices: *const cl_device_id = s.list([s.device]),
    names: *const c_char = s.text("add"),
});

/// The device has no built-in kernel, so every call fails.
unsafe fn create_program(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    names: *const c_char,
) -> cl_int {
    // SAFETY: the caller's pointers are valid.
    create(|code| unsafe {
        cl::clCreateProgramWithBuiltInKernels(context, count, devices, names.cast(), code)
    })
    .unwrap_err()
    .0
}

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
    CL_INVALID_VALUE {
        GivenNoDevicesWhenCreatingThenInvalidValue: call.devices = null();
        GivenCountOfZeroWhenCreatingThenInvalidValue: call.count = 0;
        GivenNoNamesWhenCreatingThenInvalidValue: call.names = null();
        GivenNameThatTheDeviceLacksWhenCreatingThenInvalidValue:
            assert_eq!(get_text(cl::clGetDeviceInfo, s.device, CL_DEVICE_BUILT_IN_KERNELS), "");
    }
    CL_INVALID_DEVICE {
        GivenDeviceOutsideTheContextWhenCreatingThenInvalidDevice:
            call.devices = s.list([s.unusable_device()]);
    }
}
