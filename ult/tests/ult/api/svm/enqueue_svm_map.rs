//! `clEnqueueSVMMap`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueSVMMap => CL_COMMAND_SVM_MAP, |s| {
    blocking: cl_bool = CL_FALSE,
    flags: cl_map_flags = CL_MAP_READ,
    address: *mut c_void = s.shared(),
    size: usize = SIZE,
});

blocking_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoAddressWhenMappingThenInvalidValue: call.address = null_mut();
        GivenSizeOfZeroWhenMappingThenInvalidValue: call.size = 0;
        GivenUnknownOrConflictingFlagsWhenMappingThenInvalidValue:
            call.flags = s.each([1 << 20, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION]);
    }
}

#[test]
fn GivenEarlierCommandOnTheMemoryWhenMappingThenTheHostSeesItsResult() {
    Call::test(|s, call| {
        s.fill(call.queue, s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, call.address), 7, None);
        call.complete(s);
        assert_eq!(peek_list(call.address.cast::<u8>(), SIZE), [7; SIZE]);
    });
}
