//! `clGetKernelSuggestedLocalWorkSize`, and its alias in `cl_khr_suggested_local_work_size`.

use crate::api::support::*;

status_call!(cl::clGetKernelSuggestedLocalWorkSize, |s| {
    queue: cl_command_queue = s.queue(),
    kernel: cl_kernel = s.adder(buffer),
    rank: cl_uint = 1,
    offset: *const usize = null(),
    global: *const usize = s.list([SIZE, 1, 1, 1]),
    suggested: *mut usize = s.list([0; 4]),
} with {
    buffer: cl_mem = s.buffer(),
});

kernel_tests!();
launch_tests!();

refusals! { |s, call|
    CL_INVALID_COMMAND_QUEUE {
        GivenInvalidQueueWhenAskingThenInvalidCommandQueue: call.queue = s.invalid(Object::Queue);
    }
    CL_INVALID_WORK_DIMENSION {
        GivenRankOutOfRangeWhenAskingThenInvalidWorkDimension: call.rank = s.each([0, 4]);
    }
    CL_INVALID_GLOBAL_OFFSET {
        GivenOffsetThatOverflowsWhenAskingThenInvalidGlobalOffset:
            call.offset = s.list([usize::MAX - 8]);
    }
    CL_INVALID_GLOBAL_WORK_SIZE {
        GivenNoWorkItemsWhenAskingThenInvalidGlobalWorkSize:
            call.global = s.each([null_mut(), s.list([0])]);
    }
    CL_INVALID_VALUE {
        GivenNowhereToAnswerWhenAskingThenInvalidValue: call.suggested = null_mut();
    }
}

#[test]
fn GivenSuggestedSizeWhenLaunchingWithoutOneThenTheKernelSeesTheSame() {
    Call::test(|s, call| {
        let attribute = s.each(["", "__attribute__((reqd_work_group_size(3, 2, 1)))"]);
        call.kernel = s.kernel_of(&format!(
            "kernel {attribute} void k(global ulong2 *out) {{
                 *out = (ulong2)(get_local_size(0), get_local_size(1));
             }}"
        ));
        s.set(call.kernel, 0, call.buffer);
        (call.rank, call.global) = (2, s.list(s.each([[96, 50], [3, 14]])));

        call.status().expect_success();

        let Call { queue, kernel, global, .. } = *call;
        // SAFETY: there is a size for each dimension.
        Status(unsafe {
            cl::clEnqueueNDRangeKernel(
                queue,
                kernel,
                2,
                null(),
                global,
                null(),
                0,
                null(),
                null_mut(),
            )
        })
        .expect_success();
        let seen = s.contents::<usize>(call.buffer);
        assert_eq!(peek_list(call.suggested, 3), [seen[0], seen[1], 0]);
    });
}

#[test]
fn GivenTheExtensionsNameWhenLookingItUpThenItIsTheSameFunction() {
    Scene::explore(|s| {
        let name = s.text("clGetKernelSuggestedLocalWorkSizeKHR");
        // SAFETY: the name is terminated.
        let found = unsafe { cl::clGetExtensionFunctionAddressForPlatform(s.platform, name) };
        assert_eq!(found, cl::clGetKernelSuggestedLocalWorkSize as *mut c_void);
    });
}
