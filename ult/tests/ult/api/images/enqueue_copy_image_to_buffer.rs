//! `clEnqueueCopyImageToBuffer`.

use super::{BUFFER_LINE, PLANE, Request, VOLUME};
use crate::api::support::*;

enqueue_call!(cl::clEnqueueCopyImageToBuffer => CL_COMMAND_COPY_IMAGE_TO_BUFFER, |s| {
    image: cl_mem = VOLUME.in_scene(s),
    buffer: cl_mem = s.buffer(),
    origin: *const usize = s.list([1, 1, 0]),
    region: *const usize = s.list([2, 2, 1]),
    offset: usize = 21,
});

image_and_buffer_tests!();

#[test]
fn GivenOffsetWhenCopyingThenThePixelsArePackedThere() {
    Call::test(|s, call| {
        Call { region: s.list([1, 2, 2]), ..*call }.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(21, &[5, 9, 17, 21]));
    });
}
