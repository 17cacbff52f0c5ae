//! `clEnqueueReadImage`.

use super::{LINES, PLANE, Request, VOLUME};
use crate::api::support::*;

host_image_call!(cl::clEnqueueReadImage => CL_COMMAND_READ_IMAGE, not CL_MEM_HOST_WRITE_ONLY);

#[test]
fn GivenHostPitchesWhenReadingAVolumeThenThePaddingIsLeftAlone() {
    Call::test(|s, call| {
        Call { region: s.list([2, 2, 2]), row_pitch: 3, slice_pitch: 7, ..*call }.complete(s);
        let expected = [5, 6, 102, 9, 10, 105, 106, 17, 18, 109, 21, 22, 112];
        assert_eq!(peek_list(call.host.cast::<u8>(), 13), expected);
    });
}

#[test]
fn GivenSlicePitchWhenReadingALineArrayThenItSeparatesTheLayers() {
    Call::test(|s, call| {
        Call { image: LINES.in_scene(s), slice_pitch: 3, ..*call }.complete(s);
        assert_eq!(peek_list(call.host.cast::<u8>(), 6), [5, 6, 102, 9, 10, 105]);
    });
}
