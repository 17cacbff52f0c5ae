//! `clEnqueueWriteImage`.

use super::{PLANE, Request, VOLUME, pixels};
use crate::api::support::*;

host_image_call!(cl::clEnqueueWriteImage => CL_COMMAND_WRITE_IMAGE, not CL_MEM_HOST_READ_ONLY);

#[test]
fn GivenHostPitchWhenWritingARegionThenOnlyItChanges() {
    Call::test(|s, call| {
        Call { row_pitch: 5, ..*call }.complete(s);
        assert_eq!(pixels(s, call.image, [4, 3, 1]), [0, 1, 2, 3, 4, 100, 101, 7, 8, 105, 106, 11]);
    });
}
