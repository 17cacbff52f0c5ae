//! `clGetSupportedImageFormats`.

use super::*;

/// The first `room` formats.
fn formats(
    context: cl_context,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    room: usize,
) -> Result<Vec<(cl_uint, cl_uint)>, Status> {
    let (mut list, mut count) = (vec![[0; 2]; room], 0);
    // SAFETY: the list has room for as many formats as the call is told.
    let code = unsafe {
        clGetSupportedImageFormats(
            context,
            flags,
            image_type,
            room as cl_uint,
            list.as_mut_ptr().cast(),
            &mut count,
        )
    };
    let list = list.into_iter().take(count as usize).map(<(_, _)>::from).collect();
    if code == CL_SUCCESS { Ok(list) } else { Err(Status(code)) }
}

#[test]
fn GivenEachListedFormatWhenCreatingAnImageThenItHasThatFormat() {
    let api = ApiFixture::new();
    for request in [PLANE, VOLUME] {
        let list =
            formats(api.context.raw(), CL_MEM_KERNEL_READ_AND_WRITE, request.image_type, 999)
                .unwrap();
        assert!(list.contains(&(CL_BGRA, CL_UNORM_INT8)));
        assert_eq!(
            list.contains(&(CL_DEPTH, CL_FLOAT)),
            request.image_type == CL_MEM_OBJECT_IMAGE2D
        );
        for format in list {
            let image = Request { format, ..request }.create(&api);
            assert_eq!(
                image_info::<[cl_uint; 2]>(image.raw(), CL_IMAGE_FORMAT),
                [format.0, format.1]
            );
        }
    }
}

#[test]
fn GivenRoomForOneWhenListingFormatsThenTheFirstIsGiven() {
    let api = ApiFixture::new();
    let list = |room| formats(api.context.raw(), 0, CL_MEM_OBJECT_IMAGE2D, room).unwrap();
    assert_eq!(list(1), list(999)[..1]);
}

#[test]
fn GivenBadContextFlagsTypeOrRoomWhenListingFormatsThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let (context, plane) = (api.context.raw(), CL_MEM_OBJECT_IMAGE2D);
    assert_eq!(formats(null_mut(), 0, plane, 1), Err(Status(CL_INVALID_CONTEXT)));
    assert_eq!(formats(context, 1 << 40, plane, 1), Err(Status(CL_INVALID_VALUE)));
    assert_eq!(formats(context, 0, CL_MEM_OBJECT_BUFFER, 1), Err(Status(CL_INVALID_VALUE)));
    assert_eq!(formats(context, 0, plane, 0), Err(Status(CL_INVALID_VALUE)));
}
