//! `clReleaseEvent`.

use crate::api::support::*;

release_tests!(cl::clRetainEvent, Object::Event, CL_INVALID_EVENT);

#[test]
fn GivenPendingEventWithCallbackAndDependantWhenReleasingItThenBothStillHappen() {
    Scene::explore(|s| {
        let (listener, gate, buffer, mut event) =
            (Listener::new(), s.gate(), s.buffer(), null_mut());
        // SAFETY: the list has one event.
        Status(unsafe { cl::clEnqueueMarkerWithWaitList(s.other_queue(0), 1, &gate, &mut event) })
            .expect_success();
        listener.watch(event, CL_COMPLETE).expect_success();
        s.fill(s.queue(), buffer, 7, Some(event));
        Object::Event.release(event).expect_success();
        s.settle(gate, CL_COMPLETE);
        assert_eq!((listener.next().handle, s.bytes(buffer)), (event as usize, vec![7; SIZE]));
    });
}
