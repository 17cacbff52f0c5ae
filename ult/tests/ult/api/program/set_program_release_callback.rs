//! `clSetProgramReleaseCallback`.

use crate::api::support::*;

status_call!(cl::clSetProgramReleaseCallback, |s| {
    program: cl_program = s.built(ADD, ""),
    notify: cl::Callback = Some(on_object),
    user_data: *mut c_void = Listener::new().data(0),
});

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidProgramWhenRegisteringThenInvalidProgram:
            call.program = s.invalid(Object::Program);
    }
    CL_INVALID_OPERATION {
        GivenDeviceWithoutDestructorsWhenRegisteringThenInvalidOperation:
            assert_eq!(
                get::<cl_bool>(cl::clGetProgramInfo, call.program, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT),
                CL_FALSE
            );
    }
}
