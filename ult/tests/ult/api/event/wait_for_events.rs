//! `clWaitForEvents`.

use crate::api::support::*;

status_call!(cl::clWaitForEvents, |s| {
    count: cl_uint = 2,
    events: *const cl_event = s.list([first, s.fill(s.other_queue(0), s.buffer(), 2, None)]),
} with {
    first: cl_event = s.fill(s.queue(), s.buffer(), 1, None),
});

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenCountOfZeroWhenWaitingThenInvalidValue: call.count = 0;
        GivenNoListWhenWaitingThenInvalidValue: call.events = null();
    }
    CL_INVALID_CONTEXT {
        GivenEventsOfTwoContextsWhenWaitingThenInvalidContext:
            call.events = s.list([call.first, s.foreign().gate()]);
    }
    CL_INVALID_EVENT {
        GivenInvalidEventWhenWaitingThenInvalidEvent:
            call.events = s.list([call.first, s.invalid(Object::Event)]);
    }
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
        GivenFailedEventWhenWaitingThenExecStatusError:
            call.events = s.list([call.first, s.failed_event()]);
    }
}

#[test]
fn GivenEventsOfTwoQueuesWhenWaitingThenBothAreComplete() {
    Call::test(|_, call| {
        call.status().expect_success();
        assert_eq!(
            Vec::from_iter(peek_list(call.events, 2).into_iter().map(execution_status)),
            [CL_COMPLETE; 2]
        );
    });
}
