//! Command queues, and the commands that only order others.

use crate::api::support::*;

/// The tests of a `Call` with fields `context` and `device`.
macro_rules! queue_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_CONTEXT {
                GivenInvalidContextWhenCallingThenInvalidContext:
                    call.context = s.invalid(Object::Context);
            }
            CL_INVALID_DEVICE {
                GivenDeviceOutsideTheContextWhenCallingThenInvalidDevice:
                    call.device = s.unusable_device();
            }
        }
    };
}

/// An entry point that takes only a queue.
macro_rules! queue_only_call {
    ($function:path) => {
        status_call!($function, |s| { queue: cl_command_queue = s.queue(), });

        refusals! { |s, call|
            CL_INVALID_COMMAND_QUEUE {
                GivenInvalidQueueWhenCallingThenInvalidCommandQueue:
                    call.queue = s.invalid(Object::Queue);
            }
        }
    };
}

mod create_command_queue;
mod create_command_queue_with_properties;
mod enqueue_barrier;
mod enqueue_barrier_with_wait_list;
mod enqueue_marker;
mod enqueue_marker_with_wait_list;
mod enqueue_wait_for_events;
mod finish;
mod flush;
mod get_command_queue_info;
mod release_command_queue;
mod retain_command_queue;
mod set_command_queue_property;
mod set_default_device_command_queue;

/// Checks that `barrier(queue, earlier)` keeps a later command of an out-of-order queue behind
/// the held command `earlier`.
fn assert_orders(s: &Scene, barrier: impl Fn(cl_command_queue, cl_event) -> Status) {
    let (queue, buffer, gate) = (s.other_queue(OUT_OF_ORDER), s.buffer(), s.gate());
    barrier(queue, s.fill(queue, buffer, 1, Some(gate))).expect_success();
    let later = s.fill(queue, buffer, 2, None);
    assert!(execution_status(later) > CL_RUNNING);
    s.settle(gate, CL_COMPLETE);
    wait(later).expect_success();
    assert_eq!(s.bytes(buffer), [2; SIZE]);
}
