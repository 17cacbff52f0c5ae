//! `clEnqueueMarkerWithWaitList`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueMarkerWithWaitList => CL_COMMAND_MARKER, |s| {});

#[test]
fn GivenNoWaitListWhenMarkingThenItWaitsForEarlierCommandsAndHoldsNoLaterOne() {
    Call::test(|s, call| {
        call.queue = s.other_queue(OUT_OF_ORDER);
        let gate = s.gate();
        let earlier = s.fill(call.queue, s.buffer(), 1, Some(gate));
        let marker = call.enqueue(s);
        wait(s.fill(call.queue, s.buffer(), 2, None)).expect_success();
        assert!(execution_status(marker) > CL_RUNNING);
        s.settle(gate, CL_COMPLETE);
        wait(marker).expect_success();
        assert_eq!(execution_status(earlier), CL_COMPLETE);
    });
}

#[test]
fn GivenWaitListWhenMarkingOutOfOrderThenOtherEarlierCommandsAreNotAwaited() {
    Call::test(|s, call| {
        call.queue = s.other_queue(OUT_OF_ORDER);
        let held = s.fill(call.queue, s.buffer(), 1, Some(s.gate()));
        call.wait_for(s, s.fill(call.queue, s.buffer(), 2, None));
        call.complete(s);
        assert!(execution_status(held) > CL_RUNNING);
    });
}
