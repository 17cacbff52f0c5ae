//! `clGetEventProfilingInfo`.

use crate::api::support::*;

query_call!(cl::clGetEventProfilingInfo => CL_PROFILING_COMMAND_END, |s| {
    event: cl_event = completed(s, CL_QUEUE_PROFILING_ENABLE),
});

fn completed(s: &Scene, flags: cl_command_queue_properties) -> cl_event {
    let event = s.fill(s.other_queue(flags), s.buffer(), 1, None);
    wait(event).expect_success();
    event
}

refusals! { |s, call|
    CL_INVALID_EVENT {
        GivenInvalidEventWhenQueryingThenInvalidEvent: call.event = s.invalid(Object::Event);
    }
    CL_PROFILING_INFO_NOT_AVAILABLE {
        GivenQueueWithoutProfilingWhenQueryingThenNotAvailable: call.event = completed(s, 0);
        GivenPendingCommandWhenQueryingThenNotAvailable:
            call.event = s.marker(s.other_queue(CL_QUEUE_PROFILING_ENABLE), &[s.gate()]);
        GivenCompleteUserEventWhenQueryingThenNotAvailable: {
            call.event = s.gate();
            s.settle(call.event, CL_COMPLETE);
        };
    }
}

#[test]
fn GivenTwoCommandsInOrderWhenQueryingThenTheSecondStartsAfterTheFirstEnds() {
    Call::test(|s, call| {
        let queue = s.other_queue(CL_QUEUE_PROFILING_ENABLE);
        let [first, second] = [1, 2].map(|byte| s.fill(queue, s.buffer(), byte, None));
        wait(second).expect_success();
        let stamp = |event, name| info::<cl_ulong>(Call { event, ..*call }.ask(name));
        assert!(
            stamp(first, CL_PROFILING_COMMAND_END) <= stamp(second, CL_PROFILING_COMMAND_START)
        );
    });
}
