//! `clGetPlatformIDs`.

use crate::api::support::*;

status_call!(cl::clGetPlatformIDs, |s| {
    room: cl_uint = 2,
    platforms: *mut cl_platform_id = s.list([null_mut(); 2]),
    count: *mut cl_uint = s.list([0]),
});

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenListWithoutRoomWhenListingThenInvalidValue: call.room = 0;
        GivenNeitherListNorCountWhenListingThenInvalidValue:
            (call.platforms, call.count) = (null_mut(), null_mut());
    }
}

#[test]
fn GivenRoomForTwoWhenListingThenOnePlatformIsWritten() {
    Call::test(|s, call| {
        call.status().expect_success();
        assert_eq!(
            (peek(call.count), peek_list(call.platforms, 2)),
            (1, vec![s.platform, null_mut()])
        );
    });
}

#[test]
fn GivenNoListWhenListingThenOnlyTheCountIsWritten() {
    Call::test(|_, call| {
        Call { room: 0, platforms: null_mut(), ..*call }.status().expect_success();
        assert_eq!(peek(call.count), 1);
    });
}
