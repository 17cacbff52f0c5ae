//! `clEnqueueSVMMemcpy`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueSVMMemcpy => CL_COMMAND_SVM_MEMCPY, |s| {
    blocking: cl_bool = CL_FALSE,
    to: *mut c_void = s.shared(),
    from: *mut c_void = s.data([99u8; 4]),
    size: usize = 4,
});

blocking_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoDestinationWhenCopyingThenInvalidValue: call.to = null_mut();
        GivenNoSourceWhenCopyingThenInvalidValue: call.from = null_mut();
    }
    CL_MEM_COPY_OVERLAP {
        GivenOverlapWhenCopyingThenCopyOverlap:
            call.from = call.to.wrapping_byte_add(s.each([0, 3]));
    }
}

#[test]
fn GivenHostOrAdjacentSharedSourceWhenCopyingThenOnlyTheRangeChanges() {
    Call::test(|s, call| {
        let (from, bytes) =
            s.each([(call.from, [99; 4]), (call.to.wrapping_byte_add(4), [4, 5, 6, 7])]);
        Call { from, ..*call }.complete(s);
        assert_eq!(peek_list(call.to.cast::<u8>(), SIZE), patched(0, &bytes));
    });
}
