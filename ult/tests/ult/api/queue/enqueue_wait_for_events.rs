//! `clEnqueueWaitForEvents`.

use crate::api::support::*;

status_call!(cl::clEnqueueWaitForEvents, |s| {
    queue: cl_command_queue = s.queue(),
    count: cl_uint = 1,
    events: *mut cl_event = s.list([s.gate()]),
});

refusals! { |s, call|
    CL_INVALID_COMMAND_QUEUE {
        GivenInvalidQueueWhenEnqueueingThenInvalidCommandQueue:
            call.queue = s.invalid(Object::Queue);
    }
    CL_INVALID_CONTEXT {
        GivenEventOfAnotherContextWhenEnqueueingThenInvalidContext:
            call.events = s.list([s.foreign().gate()]);
    }
    CL_INVALID_VALUE {
        GivenCountOfZeroWhenEnqueueingThenInvalidValue: call.count = 0;
        GivenNoListWhenEnqueueingThenInvalidValue: call.events = null_mut();
    }
    CL_INVALID_EVENT {
        GivenInvalidEventWhenEnqueueingThenInvalidEvent:
            call.events = s.list([s.invalid(Object::Event)]);
    }
}

#[test]
fn GivenWaitForEventWhenEnqueueingMoreThenLaterCommandsWait() {
    Scene::explore(|s| {
        super::assert_orders(s, |queue, earlier| {
            Call { queue, count: 1, events: s.list([earlier]) }.status()
        });
    });
}
