//! `clSetProgramSpecializationConstant`.

use super::{il_module, stored_by};
use crate::api::support::*;

status_call!(cl::clSetProgramSpecializationConstant, |s| {
    program: cl_program = s.unbuilt_il(&il_module()),
    id: cl_uint = 1,
    size: usize = 4,
    value: *const c_void = s.data([7u32, 0]),
});

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidProgramWhenSettingThenInvalidProgram: call.program = s.invalid(Object::Program);
        GivenProgramFromSourceWhenSettingThenInvalidProgram: call.program = s.unbuilt(ADD);
    }
    CL_INVALID_SPEC_ID {
        GivenUnknownIdWhenSettingThenInvalidSpecId: call.id = 2;
    }
    CL_INVALID_VALUE {
        GivenWrongSizeWhenSettingThenInvalidValue: call.size = s.each([0, 1, 8]);
        GivenNoValueWhenSettingThenInvalidValue: call.value = null();
    }
}

#[test]
fn GivenBuiltProgramWhenSettingThenOnlyTheNextBuildAndItsBinaryHaveTheValue() {
    Call::test(|s, call| {
        build(call.program).expect_success();
        call.status().expect_success();
        let before = s.loaded(&binary_of(call.program));
        build(call.program).expect_success();
        let after = s.loaded(&binary_of(call.program));

        let stored = [before, after].map(|program| {
            build(program).expect_success();
            stored_by(s, program)
        });

        assert_eq!((stored, stored_by(s, call.program)), ([42, 7], 7));
    });
}
