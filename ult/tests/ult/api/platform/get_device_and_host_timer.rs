//! `clGetDeviceAndHostTimer`.

use crate::api::support::*;

status_call!(cl::clGetDeviceAndHostTimer, |s| {
    device: cl_device_id = s.device,
    device_time: *mut cl_ulong = s.list([0]),
    host_time: *mut cl_ulong = s.list([0]),
});

refusals! { |s, call|
    CL_INVALID_DEVICE {
        GivenInvalidDeviceWhenReadingThenInvalidDevice: call.device = s.invalid(Object::Device);
    }
    CL_INVALID_VALUE {
        GivenNoDeviceTimeWhenReadingThenInvalidValue: call.device_time = null_mut();
        GivenNoHostTimeWhenReadingThenInvalidValue: call.host_time = null_mut();
    }
}

#[test]
fn GivenReadingsAroundACommandWhenComparingThenItsProfileLiesBetweenThem() {
    Call::test(|s, call| {
        let read = || {
            call.status().expect_success();
            peek(call.device_time)
        };
        let before = read();
        let event = s.fill(s.other_queue(CL_QUEUE_PROFILING_ENABLE), s.buffer(), 0, None);
        wait(event).expect_success();
        let stamp = |name| get(cl::clGetEventProfilingInfo, event, name);
        assert!(
            [before, stamp(CL_PROFILING_COMMAND_QUEUED), stamp(CL_PROFILING_COMMAND_END), read()]
                .is_sorted()
        );
    });
}
