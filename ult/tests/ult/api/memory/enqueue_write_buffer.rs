//! `clEnqueueWriteBuffer`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueWriteBuffer => CL_COMMAND_WRITE_BUFFER, |s| {
    buffer: cl_mem = s.buffer(),
    blocking: cl_bool = CL_FALSE,
    offset: usize = 5,
    size: usize = 3,
    host: *mut c_void = s.data([99u8; SIZE]),
});

buffer_range_tests!();
host_transfer_tests!(allowed by CL_MEM_HOST_WRITE_ONLY, not CL_MEM_HOST_READ_ONLY);

#[test]
fn GivenRangeWhenWritingThenOnlyItChanges() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(5, &[99; 3]));
    });
}

#[test]
fn GivenBufferOverHostMemoryWhenWritingThatMemoryToItselfThenNothingChanges() {
    Call::test(|s, call| {
        let host = s.data(counting(SIZE));
        (call.buffer, call.host) =
            (s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, host), host.wrapping_byte_add(5));
        call.complete(s);
        assert_eq!(s.bytes(call.buffer), counting(SIZE));
    });
}
