use super::*;

/// Copies a region at the image's origin, to the buffer or from it.
fn copy(
    api: &ApiFixture,
    to_buffer: bool,
    image: &Buffer,
    region: Triple,
    buffer: &Buffer,
    offset: usize,
) -> Status {
    let (queue, image, buffer, origin) = (api.queue.raw(), image.raw(), buffer.raw(), [0; 3]);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    // SAFETY: each list has three sizes.
    Status(unsafe {
        match to_buffer {
            true => clEnqueueCopyImageToBuffer(
                queue,
                image,
                buffer,
                origin,
                region,
                offset,
                0,
                null(),
                null_mut(),
            ),
            false => clEnqueueCopyBufferToImage(
                queue,
                buffer,
                image,
                offset,
                origin,
                region,
                0,
                null(),
                null_mut(),
            ),
        }
    })
}

#[track_caller]
fn assert_refused(
    api: &ApiFixture,
    image: &Buffer,
    region: Triple,
    buffer: &Buffer,
    offset: usize,
    code: cl_int,
) {
    for to_buffer in [false, true] {
        assert_eq!(copy(api, to_buffer, image, region, buffer, offset), Status(code));
    }
}

#[test]
fn GivenOffsetWhenCopyingImageToBufferThenThePixelsArePackedThere() {
    let api = ApiFixture::new();
    let buffer = api.buffer_of(&[99u8; 6]);
    copy(&api, true, &VOLUME.numbered(&api), [1, 2, 2], &buffer, 1).expect_success();
    assert_eq!(api.read::<u8>(&buffer), [99, 0, 4, 12, 16, 99]);
}

#[test]
fn GivenOffsetWhenCopyingBufferToImageThenPackedPixelsAreTakenFromThere() {
    let api = ApiFixture::new();
    let image = PLANE.numbered(&api);
    copy(&api, false, &image, [2, 2, 1], &api.buffer_of(&[50u8, 51, 52, 53, 54]), 1)
        .expect_success();
    assert_eq!(pixels(&api, &image, [3, 2, 1]), [51, 52, 2, 53, 54, 6]);
}

#[test]
fn GivenRegionOutsideTheImageOrTheBufferWhenCopyingThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    let (image, buffer) = (PLANE.create(&api), api.buffer(0, 8));
    for (region, offset) in [([5, 1, 1], 0), ([2, 2, 1], 5), ([2, 2, 1], usize::MAX - 1)] {
        assert_refused(&api, &image, region, &buffer, offset, CL_INVALID_VALUE);
    }
}

#[test]
fn GivenSwappedObjectsOrTheImagesOwnBufferWhenCopyingThenInvalidMemObjectIsReturned() {
    let api = ApiFixture::new();
    let buffer = api.buffer(0, 8);
    let image = Request { image_type: CL_MEM_OBJECT_IMAGE1D_BUFFER, parent: buffer.raw(), ..PLANE }
        .create(&api);
    for (image, buffer) in [(&buffer, &buffer), (&image, &image), (&image, &buffer)] {
        assert_refused(&api, image, [1; 3], buffer, 4, CL_INVALID_MEM_OBJECT);
    }
}
