//! `clEnqueueCopyBufferToImage`.

use super::{BUFFER_LINE, PLANE, Request, VOLUME, pixels};
use crate::api::support::*;

enqueue_call!(cl::clEnqueueCopyBufferToImage => CL_COMMAND_COPY_BUFFER_TO_IMAGE, |s| {
    buffer: cl_mem = s.buffer(),
    image: cl_mem = VOLUME.in_scene(s),
    offset: usize = 21,
    origin: *const usize = s.list([1, 1, 0]),
    region: *const usize = s.list([2, 2, 1]),
});

image_and_buffer_tests!();

#[test]
fn GivenOffsetWhenCopyingThenPackedPixelsAreTakenFromThere() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(pixels(s, call.image, [4, 3, 1]), [0, 1, 2, 3, 4, 21, 22, 7, 8, 23, 24, 11]);
    });
}
