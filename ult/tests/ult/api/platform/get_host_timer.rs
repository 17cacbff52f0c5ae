//! `clGetHostTimer`.

use crate::api::support::*;

status_call!(cl::clGetHostTimer, |s| {
    device: cl_device_id = s.device,
    time: *mut cl_ulong = s.list([0]),
});

refusals! { |s, call|
    CL_INVALID_DEVICE {
        GivenInvalidDeviceWhenReadingThenInvalidDevice: call.device = s.invalid(Object::Device);
    }
    CL_INVALID_VALUE {
        GivenNoTimeWhenReadingThenInvalidValue: call.time = null_mut();
    }
}

#[test]
fn GivenEarlierPairedReadingWhenReadingThenTheHostTimerHasNotGoneBack() {
    Call::test(|s, call| {
        let earlier = s.list([0]);
        // SAFETY: both pointers are the scene's.
        Status(unsafe { cl::clGetDeviceAndHostTimer(s.device, s.list([0]), earlier) })
            .expect_success();
        call.status().expect_success();
        assert!((1..=peek(call.time)).contains(&peek(earlier)));
    });
}
