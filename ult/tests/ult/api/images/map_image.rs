use super::*;

/// Maps one pixel. `wanted` says which of the two pitches have a place to go.
fn map(
    api: &ApiFixture,
    image: &Buffer,
    flags: cl_map_flags,
    origin: Triple,
    wanted: [bool; 2],
) -> Result<(*mut u8, [usize; 2]), Status> {
    let (mut row, mut slice, region) = (99, 99, [1; 3]);
    let place = |wanted, pitch: *mut usize| if wanted { pitch } else { null_mut() };
    let (row_at, slice_at) = (place(wanted[0], &mut row), place(wanted[1], &mut slice));
    // SAFETY: each list has three sizes, and each pitch is null or valid.
    let pixel = create(|code| unsafe {
        clEnqueueMapImage(
            api.queue.raw(),
            image.raw(),
            CL_TRUE,
            flags,
            origin.as_ptr(),
            region.as_ptr(),
            row_at,
            slice_at,
            0,
            null(),
            null_mut(),
            code,
        )
    })?;
    Ok((pixel.cast(), [row, slice]))
}

#[test]
fn GivenUseHostPtrWhenMappingImageThenThePointerAndPitchesAreTheHosts() {
    let (api, mut host) = (ApiFixture::new(), [0u8; 40]);
    let host_ptr = host.as_mut_ptr();
    let image = Request {
        flags: CL_MEM_USE_HOST_PTR,
        host_ptr: host_ptr.cast(),
        pitches: [5, 20],
        ..VOLUME
    }
    .create(&api);
    assert_eq!(
        map(&api, &image, CL_MAP_READ, [3, 2, 1], [true; 2]),
        Ok((host_ptr.wrapping_add(33), [5, 20]))
    );
}

#[test]
fn GivenMappedPixelWhenTheHostWritesAndUnmapsItThenTheImageHasIt() {
    let api = ApiFixture::new();
    let image = PLANE.numbered(&api);
    let (pixel, pitches) = map(&api, &image, CL_MAP_WRITE, [0, 1, 0], [true; 2]).unwrap();
    // SAFETY: the pixel is mapped for writing.
    let code = unsafe {
        pixel.write(77);
        clEnqueueUnmapMemObject(api.queue.raw(), image.raw(), pixel.cast(), 0, null(), null_mut())
    };
    Status(code).expect_success();
    assert_eq!((pixels(&api, &image, [1, 3, 1]), pitches), (vec![0, 77, 8], [4, 0]));
}

#[test]
fn GivenNoPlaceForAPitchWhenMappingThenItIsAnErrorOnlyIfTheImageHasThatPitch() {
    let api = ApiFixture::new();
    let outcome = |request: Request, wanted| {
        map(&api, &request.create(&api), CL_MAP_READ, [0; 3], wanted).err()
    };
    assert_eq!(outcome(PLANE, [true, false]), None);
    assert_eq!(outcome(PLANE, [false, true]), Some(Status(CL_INVALID_VALUE)));
    assert_eq!(outcome(LINES, [true, false]), Some(Status(CL_INVALID_VALUE)));
}

#[test]
fn GivenBadRegionFlagsOrAccessWhenMappingImageThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let image = Request { flags: CL_MEM_HOST_READ_ONLY, ..PLANE }.create(&api);
    assert_eq!(map(&api, &image, CL_MAP_READ, [4, 0, 0], [true; 2]), Err(Status(CL_INVALID_VALUE)));
    assert_eq!(map(&api, &image, 1 << 9, [0; 3], [true; 2]), Err(Status(CL_INVALID_VALUE)));
    assert_eq!(
        map(&api, &image, CL_MAP_WRITE, [0; 3], [true; 2]),
        Err(Status(CL_INVALID_OPERATION))
    );
    assert_eq!(
        map(&api, &api.buffer(0, 4), CL_MAP_READ, [0; 3], [true; 2]),
        Err(Status(CL_INVALID_MEM_OBJECT))
    );
}
