//! `clEnqueueCopyImage`.

use super::{LINES, PLANE, Request, VOLUME, pixels};
use crate::api::support::*;

enqueue_call!(cl::clEnqueueCopyImage => CL_COMMAND_COPY_IMAGE, |s| {
    source: cl_mem = VOLUME.in_scene(s),
    image: cl_mem = VOLUME.in_scene(s),
    source_origin: *const usize = s.list([2, 0, 1]),
    origin: *const usize = s.list([0, 1, 0]),
    region: *const usize = s.list([2, 2, 1]),
});

image_region_tests!();

refusals! { |s, call|
    CL_INVALID_MEM_OBJECT {
        GivenBufferAsSourceWhenCopyingThenInvalidMemObject: call.source = s.buffer();
    }
    CL_INVALID_CONTEXT {
        GivenSourceOfAnotherContextWhenCopyingThenInvalidContext:
            call.source = VOLUME.in_scene(s.foreign());
    }
    CL_IMAGE_FORMAT_MISMATCH {
        GivenFormatsThatDifferWhenCopyingThenFormatMismatch:
            call.source = Request { format: (CL_R, CL_SIGNED_INT8), ..VOLUME }.in_scene(s);
    }
    CL_INVALID_VALUE {
        GivenRegionOutsideTheSourceWhenCopyingThenInvalidValue:
            call.source_origin = s.list([3, 0, 0]);
    }
    CL_MEM_COPY_OVERLAP {
        GivenRegionsThatShareAPixelWhenCopyingThenCopyOverlap:
            (call.source, call.source_origin) = (call.image, s.list([1, 0, 0]));
    }
}

#[test]
fn GivenImagesOfDifferentTypesWhenCopyingThenASliceBecomesLayers() {
    Call::test(|s, call| {
        call.image = LINES.in_scene(s);
        call.complete(s);
        assert_eq!(pixels(s, call.image, [3, 3, 1]), [0, 1, 2, 14, 15, 6, 18, 19, 10]);
    });
}

#[test]
fn GivenRegionsSideBySideWhenCopyingWithinAnImageThenTheyDoNotOverlap() {
    Call::test(|s, call| {
        Call { source: call.image, source_origin: s.list([2, 0, 0]), ..*call }.complete(s);
        assert_eq!(pixels(s, call.image, [2, 3, 1]), [0, 1, 2, 3, 6, 7]);
    });
}
