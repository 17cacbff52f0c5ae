//! `clGetProgramBuildInfo`.

use crate::api::support::*;

query_call!(cl::clGetProgramBuildInfo => CL_PROGRAM_BUILD_STATUS, |s| {
    program: cl_program = s.unbuilt(ADD),
    device: cl_device_id = s.device,
});

refusals! { |s, call|
    CL_INVALID_PROGRAM {
        GivenInvalidProgramWhenQueryingThenInvalidProgram:
            call.program = s.invalid(Object::Program);
    }
    CL_INVALID_DEVICE {
        GivenDeviceOutsideTheContextWhenQueryingThenInvalidDevice:
            call.device = s.unusable_device();
    }
}

impl Call {
    fn state(&self) -> (cl_build_status, cl_program_binary_type, String) {
        let options = info_string(self.ask(CL_PROGRAM_BUILD_OPTIONS));
        (info(self.ask(CL_PROGRAM_BUILD_STATUS)), info(self.ask(CL_PROGRAM_BINARY_TYPE)), options)
    }
}

#[test]
fn GivenUnbuiltProgramWhenQueryingThenThereIsNothing() {
    Call::test(|s, call| {
        assert_eq!(call.state(), (CL_BUILD_NONE, CL_PROGRAM_BINARY_TYPE_NONE, String::new()));
        assert_eq!(s.log(call.program), "");
    });
}

#[test]
fn GivenBuiltProgramWhenQueryingThenItIsAnExecutableWithItsOptionsAsGiven() {
    Call::test(|s, call| {
        call.program = s.built(ADD, " -D  X=1");
        assert_eq!(
            call.state(),
            (CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, " -D  X=1".to_owned())
        );
    });
}

#[test]
fn GivenBuildForOneOfTwoDevicesWhenQueryingThenOnlyThatOneIsBuilt() {
    Call::test(|s, call| {
        let devices = s.sub_devices();
        call.program = s.unbuilt_in(s.context_of(&devices[..2]));
        s.build_for(devices[1], call.program, "");
        assert_eq!(
            [0, 1].map(|i| Call { device: devices[i], ..*call }.state().0),
            [CL_BUILD_NONE, CL_BUILD_SUCCESS]
        );
    });
}
