//! Programs.

use gantry_ult::fixture::SpirvModule;

use crate::api::support::*;

/// The tests that building and compiling share, given their two error codes.
macro_rules! translation_tests {
    (options $bad_options:ident, failure $failure:ident) => {
        refusals! { |s, call|
            CL_INVALID_PROGRAM {
                GivenInvalidProgramWhenBuildingThenInvalidProgram:
                    call.program = s.invalid(Object::Program);
            }
            $bad_options {
                GivenUnknownOrIncompleteOptionWhenBuildingThenTheOptionsAreInvalid:
                    call.options =
                        s.text(s.each(["-unknown", "stray", "-D", "-I", "-cl-std=CL9.9"]));
            }
            CL_INVALID_OPERATION {
                GivenKernelOfTheProgramWhenBuildingAgainThenInvalidOperation: {
                    call.program = s.built(ADD, "");
                    s.kernel_in(call.program, "add");
                };
            }
        }

        #[test]
        fn GivenErrorInTheSourceWhenBuildingThenTheLogShowsItsPlaceAndLine() {
            Call::test(|s, call| {
                call.program = s.unbuilt("kernel void k(global int *p) {\n  *p = missing;\n}");
                assert_eq!(call.status(), Status($failure));
                assert_eq!(
                    s.build_info::<cl_int>(call.program, CL_PROGRAM_BUILD_STATUS),
                    CL_BUILD_ERROR
                );
                let log = s.log(call.program);
                assert!(log.contains(":2:8") && log.contains("*p = missing;"), "{log}");
            });
        }

        #[test]
        fn GivenCallbackWhenBuildingThenTheCallReturnsAndTheBuildIsInProgressUntilItIsCalled() {
            Call::test(|s, call| {
                let stalled = Stalled::new(s);
                let status = || s.build_info::<cl_int>(stalled.program, CL_PROGRAM_BUILD_STATUS);
                (call.program, call.user_data) = (stalled.program, stalled.listener.data(0));
                call.notify = Some(on_object);
                call.status().expect_success();

                assert_eq!(status(), CL_BUILD_IN_PROGRESS);
                assert_eq!(
                    [build(call.program), compile(call.program), call.status()],
                    [Status(CL_INVALID_OPERATION); 3]
                );
                stalled.listener.expect_silence();

                let (text, outcome) =
                    s.each([(ADD, CL_BUILD_SUCCESS), ("#error late", CL_BUILD_ERROR)]);
                stalled.supply(text);
                assert_eq!(status(), outcome);
                stalled.listener.expect_silence();
            });
        }
    };
}

mod build_program;
mod compile_program;
mod create_program_with_binary;
mod create_program_with_built_in_kernels;
mod create_program_with_il;
mod create_program_with_source;
mod get_program_build_info;
mod get_program_info;
mod link_program;
mod release_program;
mod retain_program;
mod set_program_release_callback;
mod set_program_specialization_constant;
mod unload_compiler;
mod unload_platform_compiler;

/// A module whose kernel `k` stores the constant with the `SpecId` 1, which is 42 by default.
fn il_module() -> Vec<u8> {
    let mut module = SpirvModule::default();
    let constant = module.adjustable(1, 42);
    module.finish(constant)
}

/// What a built [`il_module`] stores.
fn stored_by(s: &Scene, program: cl_program) -> u32 {
    let (kernel, buffer) = (s.kernel_in(program, "k"), s.buffer());
    s.set(kernel, 0, buffer);
    s.run(kernel);
    s.contents(buffer)[0]
}
