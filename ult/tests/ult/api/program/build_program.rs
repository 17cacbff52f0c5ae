//! `clBuildProgram`.

use crate::api::support::*;

status_call!(cl::clBuildProgram, |s| {
    program: cl_program = s.unbuilt(ADD),
    device_count: cl_uint = 0,
    devices: *const cl_device_id = null(),
    options: *const c_char = null(),
    notify: cl::Callback = None,
    user_data: *mut c_void = null_mut(),
});

build_tests!();
translation_tests!(options CL_INVALID_BUILD_OPTIONS, failure CL_BUILD_PROGRAM_FAILURE);

refusals! { |s, call|
    CL_INVALID_OPERATION {
        GivenLinkedProgramWhenBuildingThenInvalidOperation:
            call.program = s.linked(&[s.compiled(ADD)]);
    }
    CL_BUILD_PROGRAM_FAILURE {
        GivenCallOfAnUndefinedFunctionWhenBuildingThenBuildFailure:
            call.program =
                s.unbuilt("int getpid(void); kernel void k(global int *p) { *p = getpid(); }");
    }
}

#[test]
fn GivenStandardOptionWhenBuildingThenTheKernelRunsAndTheLogIsEmpty() {
    Call::test(|s, call| {
        call.options = s.text(s.each([
            "",
            "-cl-std=CL1.1 -cl-strict-aliasing -w",
            "-cl-std=CL1.2 -Werror -g",
            "  -cl-std=CL3.0\t-cl-uniform-work-group-size\n-cl-no-subgroup-ifp ",
            "-cl-opt-disable -cl-kernel-arg-info",
            "-cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only",
            "-cl-fast-relaxed-math -cl-denorms-are-zero -cl-single-precision-constant",
        ]));
        call.status().expect_success();
        assert_eq!((s.result_of(call.program), s.log(call.program)), (added(1), String::new()));
    });
}

#[test]
fn GivenDefinitionsInEachSpellingWhenBuildingThenTheyApply() {
    Call::test(|s, call| {
        call.program = s.unbuilt(&ADD.replace("+= amount", "+= ONE + F(2) + SUM"));
        call.options = s.text(r#"-DONE -D F(x)=x*x -D "SUM=1 + 2""#);
        call.status().expect_success();
        assert_eq!(s.result_of(call.program), added(8));
    });
}

#[test]
fn GivenIncludeFolderWithASpaceWhenBuildingThenItsHeaderIsFound() {
    let folder = tempfile::TempDir::with_prefix("two words").unwrap();
    std::fs::write(folder.path().join("add.h"), ADD).unwrap();
    Call::test(|s, call| {
        call.program = s.unbuilt("#include \"add.h\"");
        call.options = s.text(&format!("-I{}\"{}\"", s.each(["", " "]), folder.path().display()));
        call.status().expect_success();
        assert_eq!(s.result_of(call.program), added(1));
    });
}

#[test]
fn GivenWarningWhenBuildingThenOptionsLogItHideItOrMakeItAnError() {
    Call::test(|s, call| {
        let (options, status, logged) = s.each([
            ("", CL_SUCCESS, true),
            ("-w", CL_SUCCESS, false),
            ("-Werror", CL_BUILD_PROGRAM_FAILURE, true),
        ]);
        (call.program, call.options) = (s.unbuilt("#warning mind the gap\n"), s.text(options));
        assert_eq!(
            (call.status(), s.log(call.program).contains("mind the gap")),
            (Status(status), logged)
        );
    });
}

#[test]
fn GivenReleasedKernelWhenRebuildingWithOtherOptionsThenTheNewCodeRuns() {
    Call::test(|s, call| {
        let program = s.program(&ADD.replace("+= amount", "+= STEP"), "-DSTEP=2");
        let (buffer, kernel, gate) = (s.buffer(), s.kernel(&program, "add"), s.gate());
        s.aim(kernel.raw(), buffer);
        s.marker(s.queue(), &[gate]);
        s.launch(&kernel, SIZE);
        drop(kernel);
        Call { program: program.raw(), options: s.text("-DSTEP=3"), ..*call }
            .status()
            .expect_success();
        s.settle(gate, CL_COMPLETE);
        assert_eq!((s.bytes(buffer), s.result_of(program.raw())), (added(2), added(3)));
    });
}

#[test]
fn GivenBuildInProgressWhenAskingForAKernelThenThereIsNoneUntilItEnds() {
    Scene::explore(|s| {
        let stalled = Stalled::building(s);
        // SAFETY: the name is terminated.
        let kernel =
            create(|code| unsafe { cl::clCreateKernel(stalled.program, s.text("add"), code) });
        assert_eq!(kernel, Err(Status(CL_INVALID_PROGRAM_EXECUTABLE)));
        assert_eq!(s.result_of(s.built(ADD, "")), added(1), "other programs are not held up");
        stalled.supply(ADD);
        assert_eq!(s.result_of(stalled.program), added(1));
    });
}

#[test]
fn GivenBuildForTheParentOnlyWhenLaunchingOnASubDeviceThenTheParentsExecutableIsUsed() {
    Call::test(|s, _| {
        let part = s.sub_devices()[0];
        let root: cl_device_id = get(cl::clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE);
        let context = s.context_of(&[part, root]);
        let program = s.unbuilt_in(context);
        s.build_for(root, program, "");

        // SAFETY: `info` passes valid pointers.
        let status: cl_build_status = info(|size, to, got| unsafe {
            cl::clGetProgramBuildInfo(program, part, CL_PROGRAM_BUILD_STATUS, size, to, got)
        });
        assert_eq!(status, CL_BUILD_SUCCESS);

        let data = s.data([1u8; 64]);
        let queue = s.queue_in(context, part);
        let kernel =
            s.aim(s.kernel_in(program, "add"), s.buffer_in(context, CL_MEM_USE_HOST_PTR, 64, data));
        s.set(kernel, 1, 5i32);
        // SAFETY: there is no wait list.
        Status(unsafe { cl::clEnqueueTask(queue, kernel, 0, null(), null_mut()) }).expect_success();
        // SAFETY: the queue is alive.
        Status(unsafe { cl::clFinish(queue) }).expect_success();
        assert_eq!(peek_list(data.cast::<u8>(), 2), [6, 1]);
    });
}
