//! `clGetContextInfo`.

use crate::api::support::*;

query_call!(cl::clGetContextInfo => CL_CONTEXT_DEVICES, |s| { context: cl_context = s.context(), });

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenQueryingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
}

#[test]
fn GivenContextWithoutPropertiesWhenQueryingThenItHasItsDeviceAndAnEmptyList() {
    Call::test(|s, call| {
        assert_eq!(info::<cl_uint>(call.ask(CL_CONTEXT_NUM_DEVICES)), 1);
        assert_eq!(info::<cl_device_id>(call.ask(CL_CONTEXT_DEVICES)), s.device);
        assert!(info_slice::<isize>(call.ask(CL_CONTEXT_PROPERTIES)).is_empty());
    });
}
