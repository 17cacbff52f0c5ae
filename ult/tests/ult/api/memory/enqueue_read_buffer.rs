//! `clEnqueueReadBuffer`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueReadBuffer => CL_COMMAND_READ_BUFFER, |s| {
    buffer: cl_mem = s.buffer(),
    blocking: cl_bool = CL_FALSE,
    offset: usize = 5,
    size: usize = 3,
    host: *mut c_void = s.data([99u8; SIZE]),
});

buffer_range_tests!();
host_transfer_tests!(allowed by CL_MEM_HOST_READ_ONLY, not CL_MEM_HOST_WRITE_ONLY);

#[test]
fn GivenRangeWhenReadingThenOnlyItArrives() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(peek_list(call.host.cast::<u8>(), 4), [5, 6, 7, 99]);
    });
}

#[test]
fn GivenOddRangeOfManyMegabytesWhenReadingThenEveryByteArrives() {
    Call::test(|s, call| {
        let pattern = super::large_pattern();
        call.buffer = s.buffer_over(CL_MEM_COPY_HOST_PTR, pattern.len(), s.data(pattern.clone()));
        (call.size, call.host) = (pattern.len() - 5, s.data(vec![0u8; pattern.len()]));
        call.complete(s);
        assert!(
            peek_list(call.host.cast::<u8>(), pattern.len()) == [&pattern[5..], &[0; 5]].concat()
        );
    });
}
