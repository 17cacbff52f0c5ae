//! `clCreateBufferWithProperties`.

use crate::api::support::*;

create_call!(cl::clCreateBufferWithProperties => Object::Buffer, |s| {
    context: cl_context = s.context(),
    properties: *const cl_mem_properties = null(),
    flags: cl_mem_flags = 0,
    size: usize = SIZE,
    host: *mut c_void = null_mut(),
});

new_buffer_tests!();

refusals! { |s, call|
    CL_INVALID_PROPERTY {
        GivenUnknownPropertyWhenCreatingThenInvalidProperty:
            call.properties = s.list([0x4fff, 1, 0]);
    }
}

#[test]
fn GivenNoListOrAnEmptyOneWhenCreatingThenTheBufferReportsWhich() {
    Call::test(|s, call| {
        let reported = |call: &Call| {
            get_list::<cl_ulong>(cl::clGetMemObjectInfo, call.create(s), CL_MEM_PROPERTIES)
        };
        assert!(reported(call).is_empty());
        assert_eq!(reported(&Call { properties: s.list([0]), ..*call }), [0]);
    });
}
