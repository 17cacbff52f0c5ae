//! `clSetCommandQueueProperty`.

use crate::api::support::*;

status_call!(cl::clSetCommandQueueProperty, |s| {
    queue: cl_command_queue = s.queue(),
    flags: cl_command_queue_properties = CL_QUEUE_PROFILING_ENABLE,
    enable: cl_bool = CL_TRUE,
    old_flags: *mut cl_command_queue_properties = s.list([99]),
});

refusals! { |s, call|
    CL_INVALID_COMMAND_QUEUE {
        GivenInvalidQueueWhenSettingThenInvalidCommandQueue: call.queue = s.invalid(Object::Queue);
    }
    CL_INVALID_VALUE {
        GivenUnknownOrNewerFlagWhenSettingThenInvalidValue:
            call.flags = s.each([1 << 20, CL_QUEUE_ON_DEVICE]);
    }
}

#[test]
fn GivenProfilingWhenEnablingAndDisablingItThenLaterCommandsFollowAndOldFlagsAreReported() {
    Call::test(|s, call| {
        for (enable, old_flags, status) in
            [(CL_TRUE, 0, CL_SUCCESS), (CL_FALSE, call.flags, CL_PROFILING_INFO_NOT_AVAILABLE)]
        {
            Call { enable, ..*call }.status().expect_success();
            let event = s.fill(call.queue, s.buffer(), 0, None);
            wait(event).expect_success();
            let query = ask(cl::clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
            assert_eq!(
                (peek(call.old_flags), Status(query(8, s.data([0u64]), null_mut()))),
                (old_flags, Status(status))
            );
        }
    });
}
