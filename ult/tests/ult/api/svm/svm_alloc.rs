//! `clSVMAlloc`.

use crate::api::support::*;

call_struct!(|s| {
    context: cl_context = s.context(),
    flags: cl_svm_mem_flags = CL_MEM_READ_WRITE,
    size: usize = SIZE,
    alignment: cl_uint = 0,
});

impl Call {
    fn allocate(&self) -> *mut c_void {
        // SAFETY: the driver checks the context.
        unsafe { cl::clSVMAlloc(self.context, self.flags, self.size, self.alignment) }
    }
}

#[test]
fn GivenInvalidContextWhenAllocatingThenNullIsReturned() {
    Call::test(|s, call| {
        assert!(Call { context: s.invalid(Object::Context), ..*call }.allocate().is_null())
    });
}

#[test]
fn GivenUnknownOrConflictingFlagsWhenAllocatingThenNullIsReturned() {
    Call::test(|s, call| {
        call.flags = s.each([
            1 << 40,
            CL_MEM_USE_HOST_PTR,
            CL_MEM_SVM_ATOMICS,
            CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
        ]);
        assert!(call.allocate().is_null());
    });
}

#[test]
fn GivenSizeOutOfRangeWhenAllocatingThenNullIsReturned() {
    Call::test(|s, call| {
        call.size = s.each([0, s.max_allocation() + 1, usize::MAX]);
        assert!(call.allocate().is_null());
    });
}

#[test]
fn GivenAlignmentThatIsNoPowerOfTwoWhenAllocatingThenNullIsReturned() {
    Call::test(|_, call| assert!(Call { alignment: 24, ..*call }.allocate().is_null()));
}

#[test]
fn GivenFlagsAndAlignmentWhenAllocatingThenTheAddressIsAligned() {
    Call::test(|s, call| {
        let fine = CL_MEM_SVM_FINE_GRAIN_BUFFER;
        call.flags = s.each([0, CL_MEM_READ_ONLY, fine, fine | CL_MEM_SVM_ATOMICS]);
        let expected;
        (call.alignment, expected) = s.each([(0, 128), (1, 1), (128, 128), (4096, 4096)]);
        let address = s.own_shared(call.allocate()) as usize;
        assert!(address != 0 && address.is_multiple_of(expected));
    });
}
