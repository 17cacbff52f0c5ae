//! `clRetainDevice`.

use crate::api::support::*;

retain_tests!(cl::clRetainDevice, Object::Device, CL_INVALID_DEVICE);

#[test]
fn GivenRootDeviceWhenRetainingThenItsCountStaysOne() {
    Call::test(|s, _| {
        Call { handle: s.root }.status().expect_success();
        assert_eq!(Object::Device.references(s.root), 1);
    });
}
