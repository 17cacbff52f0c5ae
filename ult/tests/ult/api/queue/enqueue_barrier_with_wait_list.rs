//! `clEnqueueBarrierWithWaitList`.

use super::assert_orders;
use crate::api::support::*;

enqueue_call!(cl::clEnqueueBarrierWithWaitList => CL_COMMAND_BARRIER, |s| {});

#[test]
fn GivenBarrierWithOrWithoutWaitListWhenEnqueueingMoreThenLaterCommandsWait() {
    Call::test(|s, call| {
        assert_orders(s, |queue, earlier| {
            let mut call = Call { queue, ..*call };
            if s.each([false, true]) {
                call.wait_for(s, earlier);
            }
            call.status()
        });
    });
}
