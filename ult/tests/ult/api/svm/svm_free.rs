//! `clSVMFree`.

use crate::api::support::*;

#[test]
fn GivenFreedMemoryWhenMakingABufferAtItsAddressThenItIsNoLongerShared() {
    Scene::explore(|s| {
        let address = s.new_shared();
        // SAFETY: nothing uses the memory, and the buffer below is never read or written.
        unsafe { cl::clSVMFree(s.context(), address) };
        assert!(!super::is_shared(s, address));
    });
}

#[test]
fn GivenNullOrInvalidContextWhenFreeingThenNothingIsFreed() {
    Scene::explore(|s| {
        let address = s.shared();
        // SAFETY: neither call names memory of a valid context.
        unsafe {
            cl::clSVMFree(s.context(), null_mut());
            cl::clSVMFree(s.invalid(Object::Context), address);
        }
        assert!(super::is_shared(s, address));
    });
}
