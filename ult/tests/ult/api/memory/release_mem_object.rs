//! `clReleaseMemObject`.

use crate::api::support::*;

release_tests!(cl::clRetainMemObject, Object::Buffer, CL_INVALID_MEM_OBJECT);

#[test]
fn GivenSubBufferWhenReleasingItsParentThenItsBytesRemain() {
    Scene::explore(|s| {
        let parent = Object::Buffer.create(s);
        let part = s.sub_buffer(parent, 0, 16);
        Object::Buffer.release(parent).expect_success();
        assert_eq!(s.bytes(part), counting(16));
    });
}
