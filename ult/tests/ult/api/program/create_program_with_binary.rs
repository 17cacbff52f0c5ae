//! `clCreateProgramWithBinary`.

use crate::api::support::*;

create_call!(cl::clCreateProgramWithBinary => Object::Program, |s| {
    context: cl_context = s.context(),
    count: cl_uint = 1,
    devices: *const cl_device_id = s.list([s.device]),
    lengths: *const usize = s.list([binary_of(original).len()]),
    binaries: *const *const u8 = s.list([s.list(binary_of(original)).cast_const()]),
    statuses: *mut cl_int = s.list([1]),
} with {
    original: cl_program = s.built(ADD, ""),
});

impl Call {
    fn use_binary(&mut self, s: &Scene, binary: Vec<u8>) {
        (self.lengths, self.binaries) =
            (s.list([binary.len()]), s.list([s.list(binary).cast_const()]));
    }
}

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
    CL_INVALID_VALUE {
        GivenNoDevicesWhenCreatingThenInvalidValue: call.devices = null();
        GivenCountOfZeroWhenCreatingThenInvalidValue: call.count = 0;
        GivenNoLengthsWhenCreatingThenInvalidValue: call.lengths = null();
        GivenNoBinariesWhenCreatingThenInvalidValue: call.binaries = null();
        GivenLengthOfZeroWhenCreatingThenInvalidValue: call.lengths = s.list([0]);
        GivenNullBinaryWhenCreatingThenInvalidValue: call.binaries = s.list([null()]);
    }
    CL_INVALID_DEVICE {
        GivenDeviceOutsideTheContextWhenCreatingThenInvalidDevice:
            call.devices = s.list([s.unusable_device()]);
    }
    CL_INVALID_BINARY {
        GivenAnotherDriversBinaryWhenCreatingThenInvalidBinary:
            call.use_binary(s, b"\x7fELF".repeat(64));
    }
}

#[test]
fn GivenBinaryCutOrChangedAtAnyByteWhenCreatingThenItIsInvalidForItsDevice() {
    Call::test(|s, call| {
        let whole = binary_of(call.original);
        for index in 1..whole.len() {
            let mut changed = whole.clone();
            changed[index] ^= 0x10;
            for damaged in [whole[..index].to_vec(), changed] {
                call.use_binary(s, damaged);
                call.statuses = s.list([1]);
                assert_eq!(
                    [call.status(), Status(peek(call.statuses))],
                    [Status(CL_INVALID_BINARY); 2],
                    "at {index}"
                );
            }
        }
    });
}

#[test]
fn GivenBinaryOfAnExecutableWhenBuildingItThenItsKernelRuns() {
    Call::test(|s, call| {
        let program = call.create(s);
        assert_eq!(peek(call.statuses), CL_SUCCESS);
        assert_eq!(
            s.build_info::<cl_uint>(program, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_EXECUTABLE
        );
        build(program).expect_success();
        assert_eq!(s.result_of(program), added(1));
    });
}

#[test]
fn GivenBinaryBuiltWithDefinitionsWhenBuildingItWithoutThenTheyStillHold() {
    Call::test(|s, call| {
        call.use_binary(s, binary_of(s.built(&ADD.replace("+= amount", "+= STEP"), "-D STEP=5")));
        let program = call.create(s);
        build(program).expect_success();
        assert_eq!(s.result_of(program), added(5));
    });
}

#[test]
fn GivenBinaryOfACompiledObjectWhenLinkingItThenItsKernelRuns() {
    Call::test(|s, call| {
        call.use_binary(s, binary_of(s.compiled(ADD)));
        assert_eq!(s.result_of(s.linked(&[call.create(s)])), added(1));
    });
}
