//! `clCreateContextFromType`.

use crate::api::support::*;

create_call!(cl::clCreateContextFromType => Object::Context, |s| {
    properties: *const isize = null(),
    kind: cl_device_type = CL_DEVICE_TYPE_CPU,
    notify: Option<super::Notify> = None,
    user_data: *mut c_void = null_mut(),
});

context_tests!();

refusals! { |s, call|
    CL_INVALID_DEVICE_TYPE {
        GivenUnknownTypeWhenCreatingThenInvalidDeviceType: call.kind = s.each([0, 1 << 20]);
    }
    CL_DEVICE_NOT_FOUND {
        GivenGpuTypeWhenCreatingThenDeviceNotFound: call.kind = CL_DEVICE_TYPE_GPU;
    }
}

#[test]
fn GivenTypeThatCoversTheCpuWhenCreatingThenTheContextHasTheRootDevice() {
    Call::test(|s, call| {
        call.kind = s.each([CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_ALL]);
        assert_eq!(
            get::<cl_device_id>(cl::clGetContextInfo, call.create(s), CL_CONTEXT_DEVICES),
            s.root
        );
    });
}
