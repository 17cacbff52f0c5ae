//! `clCreateKernelsInProgram`.

use crate::api::support::*;

status_call!(cl::clCreateKernelsInProgram, |s| {
    program: cl_program = s.built("kernel void a() {} void helper() {} kernel void b() {}", ""),
    room: cl_uint = 3,
    kernels: *mut cl_kernel = s.list([null_mut(); 3]),
    count: *mut cl_uint = s.list([9]),
});

executable_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenTooLittleRoomWhenCreatingThenInvalidValue: call.room = 1;
    }
}

#[test]
fn GivenRoomWhenCreatingThenEachKernelIsMadeOnce() {
    Call::test(|s, call| {
        call.status().expect_success();
        let kernels = peek_list(call.kernels, 3);
        let name = |index: usize| {
            get_text(
                cl::clGetKernelInfo,
                s.own(Object::Kernel, kernels[index]),
                CL_KERNEL_FUNCTION_NAME,
            )
        };
        assert_eq!(
            (peek(call.count), name(0) + &name(1), kernels[2]),
            (2, "ab".to_owned(), null_mut())
        );
    });
}

#[test]
fn GivenNoListWhenCreatingThenOnlyTheCountIsWrittenAndNoKernelIsAttached() {
    Call::test(|_, call| {
        Call { room: 0, kernels: null_mut(), ..*call }.status().expect_success();
        assert_eq!((peek(call.count), build(call.program)), (2, Status(CL_SUCCESS)));
    });
}
