//! `clEnqueueBarrier`.

use crate::api::support::*;

queue_only_call!(cl::clEnqueueBarrier);

#[test]
fn GivenBarrierWhenEnqueueingMoreThenLaterCommandsWait() {
    Scene::explore(|s| super::assert_orders(s, |queue, _| Call { queue }.status()));
}
