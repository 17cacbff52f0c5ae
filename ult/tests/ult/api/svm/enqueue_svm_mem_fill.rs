//! `clEnqueueSVMMemFill`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueSVMMemFill => CL_COMMAND_SVM_MEMFILL, |s| {
    address: *mut c_void = s.shared(),
    pattern: *const c_void = s.data([91u8, 92]),
    pattern_size: usize = 2,
    size: usize = 4,
});

pattern_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoAddressWhenFillingThenInvalidValue: call.address = null_mut();
        GivenAddressNotAlignedToThePatternWhenFillingThenInvalidValue:
            call.address = call.address.wrapping_byte_add(1);
    }
}

#[test]
fn GivenAddressInsideAnAllocationWhenFillingThenOnlyTheRangeChanges() {
    Call::test(|s, call| {
        Call { address: call.address.wrapping_byte_add(6), ..*call }.complete(s);
        assert_eq!(peek_list(call.address.cast::<u8>(), SIZE), patched(6, &[91, 92, 91, 92]));
    });
}
