//! `clGetImageInfo`.

use super::*;

#[test]
fn GivenEachTypeOfImageWhenQueryingItsSizesThenThoseItLacksAreZero() {
    let api = ApiFixture::new();
    let names = [
        CL_IMAGE_WIDTH,
        CL_IMAGE_HEIGHT,
        CL_IMAGE_DEPTH,
        CL_IMAGE_ARRAY_SIZE,
        CL_IMAGE_ROW_PITCH,
        CL_IMAGE_SLICE_PITCH,
    ];
    for (image_type, expected) in [
        (CL_MEM_OBJECT_IMAGE1D, [4, 0, 0, 0, 8, 0]),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, [4, 0, 0, 2, 8, 8]),
        (CL_MEM_OBJECT_IMAGE2D, [4, 3, 0, 0, 8, 0]),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, [4, 3, 0, 2, 8, 24]),
        (CL_MEM_OBJECT_IMAGE3D, [4, 3, 2, 0, 8, 24]),
    ] {
        let image = Request { image_type, format: (CL_RG, CL_SNORM_INT8), ..VOLUME }.create(&api);
        assert_eq!(names.map(|name| image_info::<usize>(image.raw(), name)), expected);
        assert_eq!(mem_info::<cl_mem_object_type>(&image, CL_MEM_TYPE), image_type);
    }
}

#[test]
fn GivenPackedFormatWhenQueryingItThenTheElementIsTheWholePixel() {
    let image =
        Request { format: (CL_RGB, CL_UNORM_SHORT_565), ..PLANE }.create(&ApiFixture::new());
    assert_eq!(
        image_info::<[cl_uint; 2]>(image.raw(), CL_IMAGE_FORMAT),
        [CL_RGB, CL_UNORM_SHORT_565]
    );
    assert_eq!(image_info::<usize>(image.raw(), CL_IMAGE_ELEMENT_SIZE), 2);
    assert_eq!(image_info::<cl_uint>(image.raw(), CL_IMAGE_NUM_MIP_LEVELS), 0);
}

#[test]
fn GivenBufferUnknownNameOrTooLittleRoomWhenQueryingImageThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let (image, buffer, mut answer) = (PLANE.create(&api), api.buffer(0, 4), 0usize);
    let to = (&raw mut answer).cast();
    let query = |mem: &Buffer, name, size| {
        // SAFETY: `answer` has at least `size` bytes.
        Status(unsafe { clGetImageInfo(mem.raw(), name, size, to, null_mut()) })
    };
    assert_eq!(query(&buffer, CL_IMAGE_WIDTH, 8), Status(CL_INVALID_MEM_OBJECT));
    assert_eq!(query(&image, CL_MEM_SIZE, 8), Status(CL_INVALID_VALUE));
    assert_eq!(query(&image, CL_IMAGE_WIDTH, 7), Status(CL_INVALID_VALUE));
}
