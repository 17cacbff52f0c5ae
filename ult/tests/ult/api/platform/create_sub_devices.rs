//! `clCreateSubDevices`.

use crate::api::support::*;

const BY_COUNTS: isize = CL_DEVICE_PARTITION_BY_COUNTS;
const BY_DOMAIN: isize = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
const EQUALLY: isize = CL_DEVICE_PARTITION_EQUALLY;

status_call!(cl::clCreateSubDevices, |s| {
    device: cl_device_id = s.root,
    how: *const isize = s.list([EQUALLY, 1, 0]),
    room: cl_uint = units as cl_uint,
    devices: *mut cl_device_id = s.list(vec![null_mut(); units as usize]),
    count: *mut cl_uint = s.list([0]),
} with {
    units: isize = s.sub_devices().len() as isize,
});

impl Call {
    fn partition(&self, s: &Scene) -> Vec<cl_device_id> {
        self.status().expect_success();
        let devices = peek_list(self.devices, peek(self.count) as usize);
        devices.into_iter().map(|device| s.own(Object::Device, device)).collect()
    }
}

fn units_of(device: cl_device_id) -> isize {
    get::<cl_uint>(cl::clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS) as isize
}

refusals! { |s, call|
    CL_INVALID_DEVICE {
        GivenInvalidDeviceWhenPartitioningThenInvalidDevice:
            call.device = s.invalid(Object::Device);
    }
    CL_INVALID_VALUE {
        GivenNoPropertiesWhenPartitioningThenInvalidValue:
            call.how = s.each([null(), s.list([0]).cast_const()]);
        GivenUnknownSchemeWhenPartitioningThenInvalidValue: call.how = s.list([0x4fff, 1, 0]);
        GivenEqualPartsOfNoUnitsWhenPartitioningThenInvalidValue:
            call.how = s.list([EQUALLY, 0, 0]);
        GivenUnknownDomainWhenPartitioningThenInvalidValue:
            call.how = s.list([BY_DOMAIN, 1 << 20, 0]);
        GivenTooLittleRoomWhenPartitioningThenInvalidValue: call.room -= 1;
    }
    CL_INVALID_DEVICE_PARTITION_COUNT {
        GivenPartsLargerThanTheDeviceWhenPartitioningThenInvalidPartitionCount:
            call.how = s.list([EQUALLY, call.units + 1, 0]);
        GivenMoreCountsThanUnitsWhenPartitioningThenInvalidPartitionCount:
            call.how =
                s.list([vec![BY_COUNTS], vec![1; call.units as usize + 1], vec![0, 0]].concat());
        GivenCountsThatExceedTheUnitsWhenPartitioningThenInvalidPartitionCount:
            call.how = s.list([BY_COUNTS, s.each([call.units, isize::MAX]), 1, 0, 0]);
        GivenNegativeCountWhenPartitioningThenInvalidPartitionCount:
            call.how = s.list([BY_COUNTS, -1, 2, 0, 0]);
    }
}

#[test]
fn GivenEqualPartsWhenPartitioningThenEachKnowsItsSizeParentAndScheme() {
    Call::test(|s, call| {
        let devices = call.partition(s);
        assert_eq!(devices.len() as isize, units_of(s.root));
        for device in devices {
            assert_eq!(units_of(device), 1);
            assert_eq!(
                get::<cl_device_id>(cl::clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE),
                s.root
            );
            assert_eq!(
                get_list::<isize>(cl::clGetDeviceInfo, device, CL_DEVICE_PARTITION_TYPE),
                [EQUALLY, 1, 0]
            );
        }
    });
}

#[test]
fn GivenCountsWhenPartitioningThenTheDevicesHaveThoseUnits() {
    Call::test(|s, call| {
        call.how = s.list([BY_COUNTS, call.units - 1, 1, 0, 0]);
        assert_eq!(
            Vec::from_iter(call.partition(s).into_iter().map(units_of)),
            [call.units - 1, 1]
        );
    });
}

#[test]
fn GivenNoListWhenPartitioningThenOnlyTheCountIsWritten() {
    Call::test(|_, call| {
        Call { room: 0, devices: null_mut(), ..*call }.status().expect_success();
        assert_eq!(peek(call.count) as isize, call.units);
    });
}

#[test]
fn GivenSubDeviceWhenPartitioningItAgainThenItIsTheParent() {
    Call::test(|s, call| {
        call.device = Call { how: s.list([BY_COUNTS, 2, 0, 0]), ..*call }.partition(s)[0];
        let parent =
            |device| get::<cl_device_id>(cl::clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
        assert_eq!(Vec::from_iter(call.partition(s).into_iter().map(parent)), [call.device; 2]);
    });
}

#[test]
fn GivenDeviceOfOneUnitWhenPartitioningThenItFailsOrOffersNoScheme() {
    Call::test(|s, call| {
        call.device = s.sub_devices()[0];
        let schemes =
            get_list::<isize>(cl::clGetDeviceInfo, call.device, CL_DEVICE_PARTITION_PROPERTIES);
        let expected =
            if schemes.contains(&EQUALLY) { CL_DEVICE_PARTITION_FAILED } else { CL_INVALID_VALUE };
        assert_eq!(call.status(), Status(expected));
    });
}

#[test]
fn GivenAffinityDomainWhenPartitioningThenItWorksExactlyIfAdvertised() {
    Call::test(|s, call| {
        let domain = 1 << s.each([0, 1, 2, 3, 4, 5]);
        call.how = s.list([BY_DOMAIN, domain as isize, 0]);
        if get::<cl_bitfield>(cl::clGetDeviceInfo, s.root, CL_DEVICE_PARTITION_AFFINITY_DOMAIN)
            & domain
            == 0
        {
            assert_eq!(call.status(), Status(CL_INVALID_VALUE));
        } else {
            assert_eq!(call.partition(s).into_iter().map(units_of).sum::<isize>(), call.units);
        }
    });
}
