//! `clCreateImage`, of a buffer or of another image.

use super::*;

const COLOR: Request = Request { format: (CL_RGBA, CL_UNORM_INT8), ..PLANE };

#[test]
fn GivenBufferWhenMakingAPitchedImageOfItThenTheImageKeepsItsBytesAlive() {
    let api = ApiFixture::new();
    let buffer = api.buffer_of(&Vec::from_iter(0..15u8));
    let image = Request { parent: buffer.raw(), pitches: [5, 0], ..PLANE }.create(&api);
    assert_eq!(image_info::<cl_mem>(image.raw(), CL_IMAGE_BUFFER), buffer.raw());
    drop(buffer);
    assert_eq!(pixels(&api, image.raw(), [2, 3, 1]), [0, 1, 5, 6, 10, 11]);
}

#[test]
fn GivenNoFlagsWhenMakingAnImageOfABufferThenItInheritsTheBuffers() {
    let (api, flags) =
        (ApiFixture::new(), CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR);
    let buffer = api.buffer(flags, 4);
    let image = Request { parent: buffer.raw(), ..BUFFER_LINE }.create(&api);
    assert_eq!(mem_info::<cl_mem_flags>(&image, CL_MEM_FLAGS), flags);
}

#[test]
fn GivenFlagsThatAllowMoreThanTheBuffersWhenMakingAnImageThenInvalidValueIsReturned() {
    let api = ApiFixture::new();
    let buffer = api.buffer(CL_MEM_READ_ONLY, 4);
    for flags in [CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR] {
        Request { flags, parent: buffer.raw(), ..BUFFER_LINE }
            .assert_refused(&api, CL_INVALID_VALUE);
    }
}

#[test]
fn GivenBufferThatIsTooSmallWhenMakingAnImageThenInvalidImageSizeIsReturned() {
    let api = ApiFixture::new();
    let buffer = api.buffer(0, 11);
    Request { parent: buffer.raw(), ..PLANE }.assert_refused(&api, CL_INVALID_IMAGE_SIZE);
}

#[test]
fn GivenObjectThatDoesNotSuitTheTypeWhenMakingAnImageThenInvalidDescriptorIsReturned() {
    let api = ApiFixture::new();
    let (buffer, image, foreign) =
        (api.buffer(0, 64), PLANE.create(&api), ApiFixture::new().buffer(0, 64));
    BUFFER_LINE.assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
    for (request, parent) in [(VOLUME, &buffer), (BUFFER_LINE, &image), (PLANE, &foreign)] {
        Request { parent: parent.raw(), ..request }
            .assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
    }
}

#[test]
fn GivenLinearImageWhenMakingAnSrgbViewThenItSharesThePixels() {
    let api = ApiFixture::new();
    let linear = Request { pitches: [20, 0], ..COLOR }.numbered(&api);
    let view =
        Request { format: (CL_sRGBA, CL_UNORM_INT8), parent: linear.raw(), ..COLOR }.create(&api);
    assert_eq!(pixels(&api, view.raw(), [1, 2, 1]), [0, 1, 2, 3, 20, 21, 22, 23]);
    assert_eq!(mem_info::<cl_mem>(&view, CL_MEM_ASSOCIATED_MEMOBJECT), linear.raw());
}

#[test]
fn GivenAnotherOrderOrSizeWhenMakingAViewOfAnImageThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let image = COLOR.create(&api);
    let view = Request { parent: image.raw(), ..COLOR };
    Request { format: (CL_BGRA, CL_UNORM_INT8), ..view }
        .assert_refused(&api, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    Request { size: [4, 4, 0], ..view }.assert_refused(&api, CL_INVALID_IMAGE_DESCRIPTOR);
}
