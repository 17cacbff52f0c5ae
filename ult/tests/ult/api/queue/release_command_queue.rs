//! `clReleaseCommandQueue`.

use crate::api::support::*;

release_tests!(cl::clRetainCommandQueue, Object::Queue, CL_INVALID_COMMAND_QUEUE);

#[test]
fn GivenHeldCommandWhenReleasingItsQueueThenItStillRuns() {
    Scene::explore(|s| {
        let (queue, buffer, gate) = (Object::Queue.create(s), s.buffer(), s.gate());
        let event = s.fill(queue, buffer, 7, Some(gate));
        Object::Queue.release(queue).expect_success();
        s.settle(gate, CL_COMPLETE);
        wait(event).expect_success();
        assert_eq!(s.bytes(buffer), [7; SIZE]);
    });
}
