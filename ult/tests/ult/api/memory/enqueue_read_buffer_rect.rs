//! `clEnqueueReadBufferRect`.

use crate::api::support::*;

host_rectangle_call!(cl::clEnqueueReadBufferRect => CL_COMMAND_READ_BUFFER_RECT);
host_transfer_tests!(allowed by CL_MEM_HOST_READ_ONLY, not CL_MEM_HOST_WRITE_ONLY);

#[test]
fn GivenCubeInsideTheBufferWhenReadingThenItArrivesPackedAtTheHostOrigin() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(
            peek_list(call.host.cast::<u8>(), 10),
            [100, 21, 22, 25, 26, 37, 38, 41, 42, 109]
        );
    });
}

#[test]
fn GivenCubeThatEndsAtTheLastByteWhenReadingThenItIsInBounds() {
    Call::test(|s, call| {
        Call { buffer_origin: s.list([2, 2, 2]), ..*call }.complete(s);
        assert_eq!(peek_list(call.host.cast::<u8>(), 9)[8], 63);
    });
}
