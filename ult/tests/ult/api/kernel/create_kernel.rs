//! `clCreateKernel`.

use crate::api::support::*;

create_call!(cl::clCreateKernel => Object::Kernel, |s| {
    program: cl_program = s.built(&format!("void helper() {{}} {ADD}"), ""),
    name: *const c_char = s.text("add"),
});

executable_tests!();

refusals! { |s, call|
    CL_INVALID_KERNEL_NAME {
        GivenNameOfNoKernelWhenCreatingThenInvalidKernelName:
            call.name = s.text(s.each(["", "ad", "helper"]));
    }
    CL_INVALID_VALUE {
        GivenNoNameWhenCreatingThenInvalidValue: call.name = null();
    }
}

#[test]
fn GivenOtherArgumentsOnEachDeviceWhenCreatingThenInvalidKernelDefinition() {
    Call::test(|s, call| {
        let devices = s.sub_devices();
        call.program = s.unbuilt_in(s.context_of(&devices[..2]));
        for (device, options) in devices.iter().zip(["", "-Dint=long"]) {
            s.build_for(*device, call.program, options);
        }
        assert_eq!(call.status(), Status(CL_INVALID_KERNEL_DEFINITION));
    });
}

#[test]
fn GivenTwoKernelsOfOneNameWhenSettingArgumentsThenEachKeepsItsOwn() {
    Call::test(|s, call| {
        let buffers = [s.buffer(), s.buffer()];
        let kernels = buffers.map(|buffer| s.aim(call.create(s), buffer));
        s.run(kernels[0]);
        assert_eq!(buffers.map(|buffer| s.bytes(buffer)), [added(1), added(0)]);
    });
}

#[test]
fn GivenManyKernelsOutOfOrderWhenCreatingThenEachIsFoundByItsName() {
    Call::test(|s, call| {
        let names: Vec<_> = (0..200).map(|index| format!("k{}", index * 77 % 200)).collect();
        let source: String =
            names.iter().map(|name| format!("kernel void {name}() {{}}")).collect();
        call.program = s.built(&source, "");
        for name in names {
            call.name = s.text(&name);
            assert_eq!(
                get_text(cl::clGetKernelInfo, call.create(s), CL_KERNEL_FUNCTION_NAME),
                name
            );
        }
    });
}
