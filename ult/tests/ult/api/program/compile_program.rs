//! `clCompileProgram`.

use crate::api::support::*;

status_call!(cl::clCompileProgram, |s| {
    program: cl_program = s.unbuilt(ADD),
    device_count: cl_uint = 0,
    devices: *const cl_device_id = null(),
    options: *const c_char = null(),
    header_count: cl_uint = 1,
    headers: *const cl_program = s.list([s.unbuilt("#define STEP 4")]),
    header_names: *const *const c_char = s.list([s.text("lib/step.h")]),
    notify: cl::Callback = None,
    user_data: *mut c_void = null_mut(),
});

build_tests!();
translation_tests!(options CL_INVALID_COMPILER_OPTIONS, failure CL_COMPILE_PROGRAM_FAILURE);

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidHeaderWhenCompilingThenInvalidProgram:
            call.headers = s.list([s.invalid(Object::Program)]);
    }
    CL_INVALID_CONTEXT {
        GivenHeaderOfAnotherContextWhenCompilingThenInvalidContext:
            call.headers = s.list([s.foreign().unbuilt("//")]);
    }
    CL_INVALID_VALUE {
        GivenHeadersWithoutCountWhenCompilingThenInvalidValue:
            (call.header_count, call.header_names) = (0, null());
        GivenNamesWithoutCountWhenCompilingThenInvalidValue:
            (call.header_count, call.headers) = (0, null());
        GivenCountWithoutHeadersWhenCompilingThenInvalidValue: call.headers = null();
        GivenCountWithoutNamesWhenCompilingThenInvalidValue: call.header_names = null();
    }
    CL_INVALID_OPERATION {
        GivenProgramWithoutSourceWhenCompilingThenInvalidOperation:
            call.program = s.loaded(&binary_of(s.built(ADD, "")));
    }
}

#[test]
fn GivenTwoEmbeddedHeadersOfOneNameWhenCompilingThenTheFirstIsIncluded() {
    Call::test(|s, call| {
        call.program =
            s.unbuilt(&format!("#include <lib/step.h>\n{}", ADD.replace("+= amount", "+= STEP")));
        call.headers = s.list([peek(call.headers), s.unbuilt("#define STEP 9")]);
        Call { header_count: 2, header_names: s.list([peek(call.header_names); 2]), ..*call }
            .status()
            .expect_success();
        assert_eq!(
            s.build_info::<cl_uint>(call.program, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
        );
        assert_eq!(s.result_of(s.linked(&[call.program])), added(4));
    });
}
