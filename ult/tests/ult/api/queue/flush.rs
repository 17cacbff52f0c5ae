//! `clFlush`.

use crate::api::support::*;

queue_only_call!(cl::clFlush);

#[test]
fn GivenFlushedCommandWhenTheHostCallsNothingMoreThenItCompletes() {
    Call::test(|s, call| {
        let (listener, event) = (Listener::new(), s.fill(call.queue, s.buffer(), 7, None));
        listener.watch(event, CL_COMPLETE).expect_success();
        call.status().expect_success();
        assert_eq!(listener.next().status, CL_COMPLETE);
    });
}

#[test]
fn GivenHeldCommandWhenFlushingThenTheCallReturnsWithoutIt() {
    Call::test(|s, call| {
        let event = s.fill(call.queue, s.buffer(), 7, Some(s.gate()));
        call.status().expect_success();
        assert!(execution_status(event) > CL_RUNNING);
    });
}
