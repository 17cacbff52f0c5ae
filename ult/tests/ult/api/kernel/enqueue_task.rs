//! `clEnqueueTask`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueTask => CL_COMMAND_TASK, |s| {
    kernel: cl_kernel = s.adder(buffer),
} with {
    buffer: cl_mem = s.buffer(),
});

kernel_tests!();
launch_tests!();

refusals! { |s, call|
    CL_INVALID_WORK_GROUP_SIZE {
        GivenRequiredGroupOfSeveralItemsWhenEnqueueingThenInvalidWorkGroupSize:
            call.kernel =
                s.kernel_of("kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k() {}");
    }
}

#[test]
fn GivenKernelWhenRunningItAsATaskThenOneItemRuns() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(0, &[1]));
    });
}
