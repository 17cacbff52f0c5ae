//! `clGetProgramInfo`.

use crate::api::support::*;

query_call!(cl::clGetProgramInfo => CL_PROGRAM_CONTEXT, |s| {
    program: cl_program = s.unbuilt(ADD),
});

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidProgramWhenQueryingThenInvalidProgram:
            call.program = s.invalid(Object::Program);
    }
    CL_INVALID_PROGRAM_EXECUTABLE {
        GivenNoExecutableWhenQueryingAboutItThenInvalidProgramExecutable: {
            call.program = s.each([call.program, s.compiled(ADD)]);
            call.name = s.each([
                CL_PROGRAM_NUM_KERNELS,
                CL_PROGRAM_KERNEL_NAMES,
                CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT,
                CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT,
            ]);
        };
    }
}

#[test]
fn GivenUnbuiltProgramWhenQueryingThenItHasSourceAndDevicesAndNoBinary() {
    Call::test(|s, call| {
        assert_eq!(info::<cl_context>(call.ask(CL_PROGRAM_CONTEXT)), s.context());
        assert_eq!(info::<cl_device_id>(call.ask(CL_PROGRAM_DEVICES)), s.device);
        assert_eq!(info_string(call.ask(CL_PROGRAM_SOURCE)), ADD);
        assert_eq!(info::<usize>(call.ask(CL_PROGRAM_BINARY_SIZES)), 0);
        assert!(info_slice::<u8>(call.ask(CL_PROGRAM_IL)).is_empty());
    });
}

#[test]
fn GivenKernelsAndAHelperWhenQueryingThenOnlyTheKernelsAreNamed() {
    Call::test(|s, call| {
        call.program = s.built("kernel void a() {} void helper() {} kernel void b() {}", "");
        assert_eq!(info::<usize>(call.ask(CL_PROGRAM_NUM_KERNELS)), 2);
        assert_eq!(info_string(call.ask(CL_PROGRAM_KERNEL_NAMES)), "a;b");
    });
}

#[test]
fn GivenTwoDevicesAndOneNullPointerWhenQueryingBinariesThenThatDeviceIsPassedOver() {
    Call::test(|s, call| {
        call.program = s.built_for_two_devices();
        assert_eq!(info::<cl_uint>(call.ask(CL_PROGRAM_NUM_DEVICES)), 2);
        let size = info_slice::<usize>(call.ask(CL_PROGRAM_BINARY_SIZES))[1];
        let second = s.list(vec![0u8; size]);
        Call { name: CL_PROGRAM_BINARIES, size: 16, value: s.data([null_mut(), second]), ..*call }
            .status()
            .expect_success();
        build(s.loaded(&peek_list(second, size))).expect_success();
    });
}
