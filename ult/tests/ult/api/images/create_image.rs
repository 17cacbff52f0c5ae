//! `clCreateImage`, `clCreateImageWithProperties`, `clCreateImage2D` and `clCreateImage3D`.

use super::*;

unsafe extern "C" {
    fn clCreateImageWithProperties(
        context: cl_context,
        properties: *const u64,
        flags: cl_mem_flags,
        format: *const cl_image_format,
        description: *const cl_image_desc,
        host_ptr: *mut c_void,
        code: *mut cl_int,
    ) -> cl_mem;
}

fn with_properties(api: &ApiFixture, properties: &[u64]) -> Result<Buffer, Status> {
    let (format, description) = (PLANE.api_format(), PLANE.description());
    // SAFETY: a test ends its list, and there is no host pointer.
    let image = create(|code| unsafe {
        clCreateImageWithProperties(
            api.context.raw(),
            properties.as_ptr(),
            0,
            &format,
            &description,
            null_mut(),
            code,
        )
    });
    image.map(Buffer::own)
}

/// Creates a 2D or 3D image with the call of OpenCL 1.0.
fn legacy(api: &ApiFixture, request: Request) -> Result<Buffer, Status> {
    let Request { flags, size: [width, height, depth], pitches: [row, slice], host_ptr, .. } =
        request;
    let (context, format) = (api.context.raw(), request.api_format());
    // SAFETY: a test's host pointer is large enough.
    let image = create(|code| unsafe {
        match request.image_type {
            CL_MEM_OBJECT_IMAGE2D => clCreateImage2D(
                context,
                flags,
                (&raw const format).cast_mut(),
                width,
                height,
                row,
                host_ptr,
                code,
            ),
            _ => clCreateImage3D(
                context,
                flags,
                (&raw const format).cast_mut(),
                width,
                height,
                depth,
                row,
                slice,
                host_ptr,
                code,
            ),
        }
    });
    image.map(Buffer::own)
}

#[test]
fn GivenPitchedHostMemoryWhenCopyingItIntoAnImageThenThePaddingIsSkipped() {
    let api = ApiFixture::new();
    let image = Request { size: [2, 2, 2], pitches: [3, 9], ..VOLUME }.numbered(&api);
    assert_eq!(pixels(&api, image.raw(), [2, 2, 2]), [0, 1, 3, 4, 9, 10, 12, 13]);
}

#[test]
fn GivenLineArrayWhenItHasASlicePitchThenItsLayersAreThatFarApart() {
    let api = ApiFixture::new();
    let image = Request { pitches: [5, 10], ..LINES }.numbered(&api);
    assert_eq!(pixels(&api, image.raw(), [2, 3, 1]), [0, 1, 10, 11, 20, 21]);
}

#[test]
fn GivenUseHostPtrWhenTheHostChangesItsMemoryThenTheImageHasTheChange() {
    let (api, mut host) = (ApiFixture::new(), [0u8; 12]);
    let host_ptr: *mut u8 = host.as_mut_ptr();
    let image =
        Request { flags: CL_MEM_USE_HOST_PTR, host_ptr: host_ptr.cast(), ..PLANE }.create(&api);
    // SAFETY: no command is using the memory.
    unsafe { host_ptr.add(4).write(7) };
    assert_eq!(pixels(&api, image.raw(), [1, 3, 1]), [0, 7, 0]);
}

#[test]
fn GivenNullArgumentsWhenCreatingImageThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let (format, description) = (PLANE.api_format(), PLANE.description());
    let call = |context, format, description| {
        // SAFETY: each pointer is null or valid.
        create(|code| unsafe { clCreateImage(context, 0, format, description, null_mut(), code) })
    };
    assert_eq!(
        call(null_mut(), &raw const format, &raw const description),
        Err(Status(CL_INVALID_CONTEXT))
    );
    assert_eq!(
        call(api.context.raw(), null(), &raw const description),
        Err(Status(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR))
    );
    assert_eq!(
        call(api.context.raw(), &raw const format, null()),
        Err(Status(CL_INVALID_IMAGE_DESCRIPTOR))
    );
}

#[test]
fn GivenFlagsThatExcludeEachOtherWhenCreatingImageThenInvalidValueIsReturned() {
    Request { flags: CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, ..PLANE }
        .assert_refused(&ApiFixture::new(), CL_INVALID_VALUE);
}

#[test]
fn GivenFormatThatCannotExistWhenCreatingImageThenInvalidFormatDescriptorIsReturned() {
    let api = ApiFixture::new();
    for format in
        [(0, CL_FLOAT), (CL_R, 0), (CL_RGBA, CL_UNORM_SHORT_565), (CL_RGB, CL_UNORM_INT_101010_2)]
    {
        Request { format, ..PLANE }.assert_refused(&api, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    }
}

#[test]
fn GivenFormatThatTheDeviceLacksWhenCreatingImageThenFormatNotSupportedIsReturned() {
    let api = ApiFixture::new();
    Request { format: (CL_RGB, CL_FLOAT), ..PLANE }
        .assert_refused(&api, CL_IMAGE_FORMAT_NOT_SUPPORTED);
    Request { format: (CL_DEPTH, CL_FLOAT), ..VOLUME }
        .assert_refused(&api, CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

#[test]
fn GivenBufferTypeOrMipLevelsWhenCreatingImageThenInvalidDescriptorIsReturned() {
    let api = ApiFixture::new();
    Request { image_type: CL_MEM_OBJECT_BUFFER, ..PLANE }
        .assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
    Request { mip_levels: 2, ..PLANE }.assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
}

#[test]
fn GivenSizeOfZeroOrPastTheLimitWhenCreatingImageThenInvalidImageSizeIsReturned() {
    let api = ApiFixture::new();
    let width: usize = api.device_info(CL_DEVICE_IMAGE2D_MAX_WIDTH);
    let layers: usize = api.device_info(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    Request { size: [width, 1, 0], ..PLANE }.create(&api);
    Request { size: [width + 1, 1, 0], ..PLANE }.assert_refused(&api, CL_INVALID_IMAGE_SIZE);
    Request { size: [1, 0, layers + 1], ..LINES }.assert_refused(&api, CL_INVALID_IMAGE_SIZE);
    Request { size: [4, 3, 0], ..VOLUME }.assert_refused(&api, CL_INVALID_IMAGE_SIZE);
}

#[test]
fn GivenMoreBytesThanAnAllocationMayHaveWhenCreatingImageThenAllocationFailureIsReturned() {
    let image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
    Request { image_type, format: (CL_RGBA, CL_FLOAT), size: [16384, 16384, 2048], ..PLANE }
        .assert_refused(&ApiFixture::new(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

#[test]
fn GivenHostPointerThatDisagreesWithTheFlagsWhenCreatingImageThenInvalidHostPtrIsReturned() {
    let (api, mut host) = (ApiFixture::new(), [0u8; 12]);
    Request { flags: CL_MEM_COPY_HOST_PTR, ..PLANE }.assert_refused(&api, CL_INVALID_HOST_PTR);
    Request { host_ptr: host.as_mut_ptr().cast(), ..PLANE }
        .assert_refused(&api, CL_INVALID_HOST_PTR);
}

#[test]
fn GivenPitchWithoutHostPointerWhenCreatingImageThenInvalidDescriptorIsReturned() {
    Request { pitches: [8, 0], ..PLANE }
        .assert_refused(&ApiFixture::new(), CL_INVALID_IMAGE_DESCRIPTOR);
}

#[test]
fn GivenPitchesThatAreShortRaggedOrOverflowWhenCreatingImageThenInvalidDescriptorIsReturned() {
    let (api, mut host) = (ApiFixture::new(), [0u8; 256]);
    let (flags, host_ptr) = (CL_MEM_COPY_HOST_PTR, host.as_mut_ptr().cast());
    for pitches in [[6, 0], [9, 0], [8, 16], [8, 26], [1 << 63, 0], [8, 1 << 63]] {
        Request { flags, host_ptr, pitches, format: (CL_R, CL_HALF_FLOAT), ..VOLUME }
            .assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
    }
}

#[test]
fn GivenEmptyPropertyListWhenCreatingImageThenItCanBeQueried() {
    let image = with_properties(&ApiFixture::new(), &[0]).unwrap();
    assert_eq!(mem_info::<[u64; 1]>(&image, opencl_sys::CL_MEM_PROPERTIES), [0]);
}

#[test]
fn GivenUnknownPropertyWhenCreatingImageThenInvalidPropertyIsReturned() {
    assert_eq!(
        with_properties(&ApiFixture::new(), &[1, 1, 0]).err(),
        Some(Status(CL_INVALID_PROPERTY))
    );
}

#[test]
fn GivenTheCallsOfOpenCl10WhenCreatingImagesThenTheyHaveTheGivenSize() {
    let api = ApiFixture::new();
    assert_eq!(image_info::<usize>(legacy(&api, PLANE).unwrap().raw(), CL_IMAGE_HEIGHT), 3);
    assert_eq!(image_info::<usize>(legacy(&api, VOLUME).unwrap().raw(), CL_IMAGE_DEPTH), 2);
}

#[test]
fn GivenBadPitchOrOneSliceWhenUsingTheCallsOfOpenCl10ThenInvalidImageSizeIsReturned() {
    let api = ApiFixture::new();
    for request in [Request { pitches: [8, 0], ..PLANE }, Request { size: [4, 3, 1], ..VOLUME }] {
        assert_eq!(legacy(&api, request).err(), Some(Status(CL_INVALID_IMAGE_SIZE)));
    }
}
