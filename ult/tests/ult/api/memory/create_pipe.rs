//! `clCreatePipe`.

use crate::api::support::*;

status_call!(create_pipe, |s| { context: cl_context = s.context(), });

unsafe fn create_pipe(context: cl_context) -> cl_int {
    // SAFETY: there are no properties.
    create(|code| unsafe { cl::clCreatePipe(context, 0, 4, 16, null(), code) }).unwrap_err().0
}

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
    CL_INVALID_OPERATION {
        GivenDeviceWithoutPipesWhenCreatingThenInvalidOperation:
            assert_eq!(s.device_info::<cl_bool>(CL_DEVICE_PIPE_SUPPORT), CL_FALSE);
    }
}
