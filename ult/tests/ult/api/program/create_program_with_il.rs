//! `clCreateProgramWithIL`.

use crate::api::support::*;

fn refusal(context: cl_context, il: *const c_void, length: usize) -> Status {
    // SAFETY: tests pass null or `length` bytes.
    create(|code| unsafe { cl::clCreateProgramWithIL(context, il, length, code) }).unwrap_err()
}

#[test]
fn GivenInvalidContextWhenCreatingThenInvalidContext() {
    Scene::explore(|s| {
        assert_eq!(
            refusal(s.invalid(Object::Context), s.data([0u32; 5]), 20),
            Status(CL_INVALID_CONTEXT)
        )
    });
}

#[test]
fn GivenNoModuleOrAMalformedOneWhenCreatingThenTheErrorFollowsTheDevicesSupport() {
    Scene::explore(|s| {
        let (il, length) =
            s.each([(null_mut(), 20), (s.data([0u32; 5]), 0), (s.data([0u32; 5]), 20)]);
        let expected = if super::takes_il(s) { CL_INVALID_VALUE } else { CL_INVALID_OPERATION };
        assert_eq!(refusal(s.context(), il, length), Status(expected));
    });
}
