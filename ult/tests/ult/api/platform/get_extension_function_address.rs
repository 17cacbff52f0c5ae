//! `clGetExtensionFunctionAddress`.

use opencl_sys::cl_function_types::clGetPlatformIDs_t;

use crate::api::support::*;

fn address_of(s: &Scene, name: &str) -> *mut c_void {
    // SAFETY: the name is terminated.
    unsafe { cl::clGetExtensionFunctionAddress(s.text(name)) }
}

#[test]
fn GivenTheNameThatLoadersAskForWhenCallingTheResultThenItListsThePlatform() {
    Scene::explore(|s| {
        // SAFETY: `cl_khr_icd` gives it the signature of `clGetPlatformIDs`.
        let list: clGetPlatformIDs_t =
            unsafe { std::mem::transmute(address_of(s, "clIcdGetPlatformIDsKHR")) };
        let platform = s.list([null_mut()]);
        // SAFETY: there is room for one platform.
        Status(unsafe { list.unwrap()(1, platform, null_mut()) }).expect_success();
        assert_eq!(peek(platform), s.platform);
    });
}

#[test]
fn GivenUnknownOrNoNameWhenLookingUpThenNullIsReturned() {
    Scene::explore(|s| {
        assert!(address_of(s, s.each(["", "clUnknownKHR", "malloc"])).is_null());
        // SAFETY: the driver checks for null.
        assert!(unsafe { cl::clGetExtensionFunctionAddress(null()) }.is_null());
    });
}
