//! `clGetDeviceIDs`.

use crate::api::support::*;

status_call!(cl::clGetDeviceIDs, |s| {
    platform: cl_platform_id = s.platform,
    kind: cl_device_type = CL_DEVICE_TYPE_CPU,
    room: cl_uint = 2,
    devices: *mut cl_device_id = s.list([null_mut(); 2]),
    count: *mut cl_uint = s.list([9]),
});

refusals! { |s, call|
    CL_INVALID_PLATFORM {
        GivenHandleOfAnotherTypeWhenListingThenInvalidPlatform: call.platform = s.device;
    }
    CL_INVALID_DEVICE_TYPE {
        GivenUnknownTypeWhenListingThenInvalidDeviceType: call.kind = s.each([0, 1 << 20]);
    }
    CL_INVALID_VALUE {
        GivenListWithoutRoomWhenListingThenInvalidValue: call.room = 0;
        GivenNeitherListNorCountWhenListingThenInvalidValue:
            (call.devices, call.count) = (null_mut(), null_mut());
    }
    CL_DEVICE_NOT_FOUND {
        GivenTypeOtherThanCpuWhenListingThenDeviceNotFound:
            call.kind =
                s.each([CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CUSTOM]);
    }
}

#[test]
fn GivenTypeThatCoversTheCpuWhenListingThenOnlyTheRootDeviceIsWritten() {
    Call::test(|s, call| {
        let either = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU;
        call.kind = s.each([
            CL_DEVICE_TYPE_CPU,
            CL_DEVICE_TYPE_DEFAULT,
            CL_DEVICE_TYPE_ALL,
            either,
            u64::MAX,
        ]);
        call.status().expect_success();
        assert_eq!((peek(call.count), peek_list(call.devices, 2)), (1, vec![s.root, null_mut()]));
    });
}

#[test]
fn GivenNoListWhenListingThenOnlyTheCountIsWritten() {
    Call::test(|_, call| {
        Call { room: 0, devices: null_mut(), ..*call }.status().expect_success();
        assert_eq!(peek(call.count), 1);
    });
}
