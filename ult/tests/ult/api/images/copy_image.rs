use super::*;

/// Copies 2 by 2 pixels.
fn copy(
    api: &ApiFixture,
    (source, from): (&Buffer, Triple),
    (target, to): (&Buffer, Triple),
) -> Status {
    let (queue, region) = (api.queue.raw(), [2, 2, 1]);
    // SAFETY: each list has three sizes.
    Status(unsafe {
        clEnqueueCopyImage(
            queue,
            source.raw(),
            target.raw(),
            from.as_ptr(),
            to.as_ptr(),
            region.as_ptr(),
            0,
            null(),
            null_mut(),
        )
    })
}

#[test]
fn GivenImagesOfDifferentTypesWhenCopyingThenASliceBecomesLayers() {
    let api = ApiFixture::new();
    let (volume, lines) = (VOLUME.numbered(&api), LINES.numbered(&api));
    copy(&api, (&volume, [2, 0, 1]), (&lines, [0, 1, 0])).expect_success();
    assert_eq!(pixels(&api, &lines, [3, 3, 1]), [0, 1, 2, 14, 15, 6, 18, 19, 10]);
}

#[test]
fn GivenRegionsSideBySideWhenCopyingWithinAnImageThenTheyDoNotOverlap() {
    let api = ApiFixture::new();
    let image = PLANE.numbered(&api);
    copy(&api, (&image, [2, 1, 0]), (&image, [0, 0, 0])).expect_success();
    assert_eq!(pixels(&api, &image, [2, 2, 1]), [6, 7, 10, 11]);
}

#[test]
fn GivenRegionsThatShareAPixelWhenCopyingThenCopyOverlapIsReturned() {
    let api = ApiFixture::new();
    let image = PLANE.create(&api);
    assert_eq!(copy(&api, (&image, [1, 1, 0]), (&image, [0; 3])), Status(CL_MEM_COPY_OVERLAP));
}

#[test]
fn GivenFormatsThatDifferWhenCopyingThenFormatMismatchIsReturned() {
    let api = ApiFixture::new();
    let other = Request { format: (CL_R, CL_SIGNED_INT8), ..PLANE }.create(&api);
    assert_eq!(
        copy(&api, (&PLANE.create(&api), [0; 3]), (&other, [0; 3])),
        Status(CL_IMAGE_FORMAT_MISMATCH)
    );
}

#[test]
fn GivenRegionOutsideEitherImageWhenCopyingThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    let (source, target) = (PLANE.create(&api), PLANE.create(&api));
    assert_eq!(copy(&api, (&source, [3, 0, 0]), (&target, [0; 3])), Status(CL_INVALID_VALUE));
    assert_eq!(copy(&api, (&source, [0; 3]), (&target, [0, 2, 0])), Status(CL_INVALID_VALUE));
}

#[test]
fn GivenBufferWhenCopyingImagesThenInvalidMemObjectIsReturned() {
    let api = ApiFixture::new();
    assert_eq!(
        copy(&api, (&PLANE.create(&api), [0; 3]), (&api.buffer(0, 64), [0; 3])),
        Status(CL_INVALID_MEM_OBJECT)
    );
}
