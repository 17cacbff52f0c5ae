//! `clCreateProgramWithIL`.

use super::{il_module, stored_by};
use crate::api::support::*;

create_call!(cl::clCreateProgramWithIL => Object::Program, |s| {
    context: cl_context = s.context(),
    il: *const c_void = s.data(il_module()),
    length: usize = il_module().len(),
});

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext: call.context = s.invalid(Object::Context);
    }
    CL_INVALID_VALUE {
        GivenNoModuleWhenCreatingThenInvalidValue: call.il = null();
        GivenEmptyOrTruncatedModuleWhenCreatingThenInvalidValue:
            call.length = s.each([0, 3, 20, 24, call.length - 1]);
        GivenBytesThatAreNoModuleWhenCreatingThenInvalidValue:
            call.il = s.data(vec![0u8; call.length]);
        GivenLaterVersionWhenCreatingThenInvalidValue: {
            let mut module = il_module();
            module[5] = 7;
            call.il = s.data(module);
        };
    }
}

#[test]
fn GivenModuleWhenQueryingTheProgramThenItHasTheIlAndNoSource() {
    Call::test(|s, call| {
        let program = call.create(s);
        assert_eq!(get_list::<u8>(cl::clGetProgramInfo, program, CL_PROGRAM_IL), il_module());
        assert_eq!(get_text(cl::clGetProgramInfo, program, CL_PROGRAM_SOURCE), "");
    });
}

#[test]
fn GivenModuleWhenBuildingOrCompilingAndLinkingThenItsKernelRuns() {
    Call::test(|s, call| {
        let (whole, object) = (call.create(s), call.create(s));
        build(whole).expect_success();
        compile(object).expect_success();
        assert_eq!([stored_by(s, whole), stored_by(s, s.linked(&[object]))], [42, 42]);
    });
}
