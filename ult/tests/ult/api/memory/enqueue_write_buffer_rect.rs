//! `clEnqueueWriteBufferRect`.

use crate::api::support::*;

host_rectangle_call!(cl::clEnqueueWriteBufferRect => CL_COMMAND_WRITE_BUFFER_RECT);
host_transfer_tests!(allowed by CL_MEM_HOST_WRITE_ONLY, not CL_MEM_HOST_READ_ONLY);

#[test]
fn GivenPackedCubeWhenWritingThenOnlyItsRowsInTheBufferChange() {
    Call::test(|s, call| {
        call.complete(s);
        let mut expected = counting(SIZE);
        for (index, byte) in [21, 22, 25, 26, 37, 38, 41, 42].into_iter().zip(101..) {
            expected[index] = byte;
        }
        assert_eq!(s.bytes(call.buffer), expected);
    });
}
