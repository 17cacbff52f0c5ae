//! `clSetProgramSpecializationConstant`.

use crate::api::support::*;

status_call!(cl::clSetProgramSpecializationConstant, |s| {
    program: cl_program = s.unbuilt(ADD),
    id: cl_uint = 1,
    size: usize = 4,
    value: *const c_void = s.data([0]),
});

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidProgramWhenSettingThenInvalidProgram: call.program = s.invalid(Object::Program);
    }
}

#[test]
fn GivenProgramFromSourceWhenSettingThenTheErrorFollowsTheDevicesSupport() {
    Call::test(|s, call| {
        assert_eq!(
            call.status(),
            Status(if super::takes_il(s) { CL_INVALID_PROGRAM } else { CL_INVALID_OPERATION })
        );
    });
}
