//! `clReleaseDevice`.

use crate::api::support::*;

release_tests!(cl::clRetainDevice, Object::Device, CL_INVALID_DEVICE);

#[test]
fn GivenRootDeviceWhenReleasingThenItsCountStaysOne() {
    Scene::explore(|s| {
        Object::Device.release(s.root).expect_success();
        assert_eq!(Object::Device.references(s.root), 1);
    });
}

#[test]
fn GivenContextOnSubDeviceWhenReleasingTheDeviceThenTheContextStillHasIt() {
    Scene::explore(|s| {
        let device = Object::Device.create(s);
        let context = s.context_of(&[device]);
        Object::Device.release(device).expect_success();
        let held = get(cl::clGetContextInfo, context, CL_CONTEXT_DEVICES);
        assert_eq!(get::<cl_uint>(cl::clGetDeviceInfo, held, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    });
}
