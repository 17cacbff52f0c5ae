use super::*;

fn fill<T>(
    api: &ApiFixture,
    image: &Buffer,
    color: *const T,
    origin: Triple,
    region: Triple,
) -> Status {
    // SAFETY: a test's colour is null or suits its image, and each list has three sizes.
    Status(unsafe {
        clEnqueueFillImage(
            api.queue.raw(),
            image.raw(),
            color.cast(),
            origin.as_ptr(),
            region.as_ptr(),
            0,
            null(),
            null_mut(),
        )
    })
}

#[track_caller]
fn assert_pixel<T>(format: (cl_channel_order, cl_channel_type), color: T, expected: &[u8]) {
    let api = ApiFixture::new();
    let image = Request { format, ..PLANE }.create(&api);
    fill(&api, &image, &color, [0; 3], [1; 3]).expect_success();
    assert_eq!(pixels(&api, &image, [1; 3]), expected);
}

#[test]
fn GivenRegionWhenFillingImageThenOnlyItChanges() {
    let api = ApiFixture::new();
    let image = PLANE.numbered(&api);
    fill(&api, &image, &[77u32; 4], [1, 1, 0], [2, 2, 1]).expect_success();
    assert_eq!(pixels(&api, &image, [4, 3, 1]), [0, 1, 2, 3, 4, 77, 77, 7, 8, 77, 77, 11]);
}

#[test]
fn GivenFloatColourWhenFillingThenItIsRoundedClampedAndOrderedForTheFormat() {
    assert_pixel((CL_BGRA, CL_UNORM_INT8), [0.5, 2.0, f32::NAN, -1.0], &[0, 255, 128, 0]);
    assert_pixel((CL_RA, CL_SNORM_INT8), [-9f32, 0.0, 0.0, 1.0], &[0x80, 0x7f]);
    assert_pixel((CL_RGB, CL_UNORM_SHORT_565), [1f32, 0.0, 0.5, 1.0], &[0x10, 0xf8]);
    assert_pixel((CL_sRGBA, CL_UNORM_INT8), [0.2159f32, 0.0, 1.0, 0.2], &[128, 0, 255, 51]);
    assert_pixel((CL_INTENSITY, CL_HALF_FLOAT), [1f32, 2.0, 3.0, 4.0], &[0x00, 0x3c]);
    assert_pixel((CL_DEPTH, CL_UNORM_INT16), 1f32, &[255, 255]);
}

#[test]
fn GivenIntegerColourOutOfRangeWhenFillingThenItSaturates() {
    assert_pixel((CL_RG, CL_SIGNED_INT8), [-300, 300, 0, 0], &[0x80, 0x7f]);
    assert_pixel((CL_R, CL_UNSIGNED_INT16), [u32::MAX; 4], &[255, 255]);
}

#[test]
fn GivenNullColourBadRegionOrBufferWhenFillingImageThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let image = PLANE.create(&api);
    assert_eq!(fill(&api, &image, null::<u32>(), [0; 3], [1; 3]), Status(CL_INVALID_VALUE));
    assert_eq!(fill(&api, &image, &[0; 4], [0, 3, 0], [1; 3]), Status(CL_INVALID_VALUE));
    assert_eq!(
        fill(&api, &api.buffer(0, 4), &[0; 4], [0; 3], [1; 3]),
        Status(CL_INVALID_MEM_OBJECT)
    );
}
