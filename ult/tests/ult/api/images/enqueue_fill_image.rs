//! `clEnqueueFillImage`.

use super::{PLANE, Request, VOLUME, pixels};
use crate::api::support::*;

enqueue_call!(cl::clEnqueueFillImage => CL_COMMAND_FILL_IMAGE, |s| {
    image: cl_mem = VOLUME.in_scene(s),
    color: *const c_void = s.data([77u32; 4]),
    origin: *const usize = s.list([1, 1, 0]),
    region: *const usize = s.list([2, 2, 1]),
});

image_region_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoColourWhenFillingThenInvalidValue: call.color = null();
    }
}

#[track_caller]
fn assert_pixel<T: Copy + 'static>(format: (cl_uint, cl_uint), color: &[T], expected: &[u8]) {
    Call::test(|s, call| {
        let image = Request { format, ..PLANE }.in_scene(s);
        Call { image, color: s.data(color), origin: s.list([0; 3]), ..*call }.complete(s);
        assert_eq!(pixels(s, image, [1; 3]), expected);
    });
}

#[test]
fn GivenRegionWhenFillingThenOnlyItChanges() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(pixels(s, call.image, [4, 3, 1]), [0, 1, 2, 3, 4, 77, 77, 7, 8, 77, 77, 11]);
    });
}

#[test]
fn GivenFloatColourWhenFillingThenItIsRoundedClampedAndOrderedForTheFormat() {
    assert_pixel((CL_BGRA, CL_UNORM_INT8), &[0.5, 2.0, f32::NAN, -1.0], &[0, 255, 128, 0]);
    assert_pixel((CL_RA, CL_SNORM_INT8), &[-9f32, 0.0, 0.0, 1.0], &[0x80, 0x7f]);
    assert_pixel((CL_RGB, CL_UNORM_SHORT_565), &[1f32, 0.0, 0.5, 1.0], &[0x10, 0xf8]);
    assert_pixel((CL_sRGBA, CL_UNORM_INT8), &[0.2159f32, 0.0, 1.0, 0.2], &[128, 0, 255, 51]);
    assert_pixel((CL_INTENSITY, CL_HALF_FLOAT), &[1f32, 2.0, 3.0, 4.0], &[0x00, 0x3c]);
    assert_pixel((CL_DEPTH, CL_UNORM_INT16), &[1f32], &[255, 255]);
}

#[test]
fn GivenIntegerColourOutOfRangeWhenFillingThenItSaturates() {
    assert_pixel((CL_RG, CL_SIGNED_INT8), &[-300, 300, 0, 0], &[0x80, 0x7f]);
    assert_pixel((CL_R, CL_UNSIGNED_INT16), &[u32::MAX; 4], &[255, 255]);
}
