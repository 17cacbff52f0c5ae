//! `clEnqueueMarker`.

use crate::api::support::*;

status_call!(cl::clEnqueueMarker, |s| {
    queue: cl_command_queue = s.queue(),
    event: *mut cl_event = s.list([null_mut()]),
});

refusals! { |s, call|
    CL_INVALID_COMMAND_QUEUE {
        GivenInvalidQueueWhenMarkingThenInvalidCommandQueue: call.queue = s.invalid(Object::Queue);
    }
    CL_INVALID_VALUE {
        GivenNoEventPointerWhenMarkingThenInvalidValue: call.event = null_mut();
    }
}

#[test]
fn GivenEarlierCommandWhenWaitingForTheMarkerThenItIsComplete() {
    Call::test(|s, call| {
        call.queue = s.other_queue(OUT_OF_ORDER);
        let earlier = s.fill(call.queue, s.buffer(), 1, None);
        call.status().expect_success();
        let marker = s.own(Object::Event, peek(call.event));
        wait(marker).expect_success();
        assert_eq!(execution_status(earlier), CL_COMPLETE);
        assert_eq!(
            get::<cl_uint>(cl::clGetEventInfo, marker, CL_EVENT_COMMAND_TYPE),
            CL_COMMAND_MARKER
        );
    });
}
