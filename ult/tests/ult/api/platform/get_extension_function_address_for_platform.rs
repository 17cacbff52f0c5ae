//! `clGetExtensionFunctionAddressForPlatform`.

use opencl_sys::cl_function_types::clCreateCommandQueueWithProperties_t;

use crate::api::support::*;

const NAME: &str = "clCreateCommandQueueWithPropertiesKHR";

fn address_of(s: &Scene, platform: cl_platform_id, name: &str) -> *mut c_void {
    // SAFETY: the name is terminated.
    unsafe { cl::clGetExtensionFunctionAddressForPlatform(platform, s.text(name)) }
}

#[test]
fn GivenFunctionOfAnExtensionWhenCallingTheResultThenItWorks() {
    Scene::explore(|s| {
        // SAFETY: the extension's function has the signature of the core one.
        let function: clCreateCommandQueueWithProperties_t =
            unsafe { std::mem::transmute(address_of(s, s.platform, NAME)) };
        // SAFETY: there are no properties.
        let queue =
            create(|code| unsafe { function.unwrap()(s.context(), s.device, null(), code) });
        assert_eq!(Object::Queue.references(s.own(Object::Queue, queue.unwrap())), 1);
    });
}

#[test]
fn GivenUnknownNameOrInvalidPlatformWhenLookingUpThenNullIsReturned() {
    Scene::explore(|s| {
        assert!(address_of(s, s.platform, "clUnknownKHR").is_null());
        assert!(address_of(s, s.device, NAME).is_null());
    });
}
