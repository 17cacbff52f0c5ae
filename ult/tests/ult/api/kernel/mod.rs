//! Kernels and their launches.

/// The test of a `Call` with a field `kernel`.
macro_rules! kernel_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_KERNEL {
                GivenInvalidKernelWhenCallingThenInvalidKernel:
                    call.kernel = s.invalid(Object::Kernel);
            }
        }
    };
}

/// The tests of a query about `kernel` on `device`.
macro_rules! kernel_device_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_DEVICE {
                GivenInvalidDeviceWhenQueryingThenInvalidDevice:
                    call.device = s.invalid_but_not_null(Object::Device);
                GivenDeviceOutsideTheContextWhenQueryingThenInvalidDevice:
                    call.device = s.sub_devices()[1];
                GivenNoDeviceAndAChoiceOfTwoWhenQueryingThenInvalidDevice:
                    (call.kernel, call.device) =
                        (s.kernel_in(s.built_for_two_devices(), "add"), null_mut());
            }
        }
    };
}

/// The tests of a `Call` that makes kernels from `program`.
macro_rules! executable_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_PROGRAM {
                GivenInvalidProgramWhenCreatingThenInvalidProgram:
                    call.program = s.invalid(Object::Program);
            }
            CL_INVALID_PROGRAM_EXECUTABLE {
                GivenUnbuiltOrOnlyCompiledProgramWhenCreatingThenInvalidProgramExecutable:
                    call.program = s.each([s.unbuilt(ADD), s.compiled(ADD)]);
                GivenFailedBuildWhenCreatingThenInvalidProgramExecutable: {
                    call.program = s.unbuilt("#error");
                    assert_eq!(build(call.program), Status(CL_BUILD_PROGRAM_FAILURE));
                };
            }
        }
    };
}

/// The tests that both ways of launching a kernel share.
macro_rules! launch_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_PROGRAM_EXECUTABLE {
                GivenKernelBuiltForAnotherDeviceWhenLaunchingThenInvalidProgramExecutable: {
                    let devices = s.sub_devices();
                    let context = s.context_of(&devices[..2]);
                    let program = s.unbuilt_in(context);
                    s.build_for(devices[0], program, "");
                    call.queue = s.queue_in(context, devices[1]);
                    call.kernel = s.aim(s.kernel_in(program, "add"), null_mut());
                };
            }
            CL_INVALID_CONTEXT {
                GivenKernelOfAnotherContextWhenLaunchingThenInvalidContext:
                    call.kernel = s.foreign().adder(s.foreign().buffer());
            }
            CL_INVALID_KERNEL_ARGS {
                GivenUnsetArgumentWhenLaunchingThenInvalidKernelArgs: {
                    call.kernel = s.valid(Object::Kernel);
                    s.set(call.kernel, 0, call.buffer);
                };
            }
        }
    };
}

mod clone_kernel;
mod create_kernel;
mod create_kernels_in_program;
mod enqueue_native_kernel;
mod enqueue_nd_range_kernel;
mod enqueue_task;
mod get_kernel_arg_info;
mod get_kernel_info;
mod get_kernel_sub_group_info;
mod get_kernel_suggested_local_work_size;
mod get_kernel_work_group_info;
mod release_kernel;
mod retain_kernel;
mod set_kernel_arg;
mod set_kernel_arg_svm_pointer;
mod set_kernel_exec_info;
