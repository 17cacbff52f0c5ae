//! `clReleaseProgram`.

use crate::api::support::*;

release_tests!(cl::clRetainProgram, Object::Program, CL_INVALID_PROGRAM);

#[test]
fn GivenKernelWhenReleasingItsProgramThenItStillRunsAndNamesTheProgram() {
    Scene::explore(|s| {
        let (program, buffer) = (s.program(ADD, "").into_raw(), s.buffer());
        let kernel = s.aim(s.kernel_in(program, "add"), buffer);
        Object::Program.release(program).expect_success();
        s.run(kernel);
        assert_eq!(s.bytes(buffer), added(1));
        assert_eq!(
            get_text(
                cl::clGetProgramInfo,
                get(cl::clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
                CL_PROGRAM_SOURCE
            ),
            ADD
        );
    });
}
