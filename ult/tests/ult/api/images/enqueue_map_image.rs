//! `clEnqueueMapImage`.

use super::{LINES, PLANE, Request, VOLUME, pixels};
use crate::api::support::*;

/// The entry point in the shape of other enqueues: a status, with the address through `mapped`.
#[expect(clippy::too_many_arguments, reason = "they are the entry point's")]
unsafe fn map_image(
    queue: cl_command_queue,
    image: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: *const usize,
    region: *const usize,
    row_pitch: *mut usize,
    slice_pitch: *mut usize,
    mapped: *mut *mut c_void,
    count: cl_uint,
    waits: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    // SAFETY: the caller's pointers are valid.
    unsafe {
        let call = |code| {
            cl::clEnqueueMapImage(
                queue,
                image,
                blocking,
                flags,
                origin,
                region,
                row_pitch,
                slice_pitch,
                count,
                waits,
                event,
                code,
            )
        };
        create(call)
            .map(|address| mapped.write(address))
            .map_or_else(|error| error.0, |()| CL_SUCCESS)
    }
}

enqueue_call!(map_image => CL_COMMAND_MAP_IMAGE, |s| {
    image: cl_mem = VOLUME.in_scene(s),
    blocking: cl_bool = CL_FALSE,
    flags: cl_map_flags = CL_MAP_WRITE,
    origin: *const usize = s.list([1, 1, 0]),
    region: *const usize = s.list([2, 2, 1]),
    row_pitch: *mut usize = s.list([99]),
    slice_pitch: *mut usize = s.list([99]),
    mapped: *mut *mut c_void = s.list([null_mut()]),
});

blocking_tests!();
image_region_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenUnknownFlagWhenMappingThenInvalidValue: call.flags = 1 << 9;
        GivenNoPlaceForTheRowPitchWhenMappingThenInvalidValue: call.row_pitch = null_mut();
        GivenNoPlaceForTheSlicePitchOfSlicesWhenMappingThenInvalidValue:
            (call.image, call.slice_pitch) = (s.each([VOLUME, LINES]).in_scene(s), null_mut());
    }
    CL_INVALID_OPERATION {
        GivenImageThatTheHostMayOnlyReadWhenMappingToWriteThenInvalidOperation:
            call.image = Request { flags: CL_MEM_HOST_READ_ONLY, ..VOLUME }.in_scene(s);
    }
}

#[test]
fn GivenUseHostPtrWhenMappingThenThePointerAndPitchesAreTheHosts() {
    Call::test(|s, call| {
        let host_ptr = s.data([0u8; 40]);
        let image = Request { flags: CL_MEM_USE_HOST_PTR, host_ptr, pitches: [5, 20], ..VOLUME };
        call.image = s.own(Object::Buffer, image.create(s).into_raw());
        Call { origin: s.list([2, 1, 1]), ..*call }.complete(s);
        assert_eq!(peek(call.mapped), host_ptr.wrapping_byte_add(27));
        assert_eq!((peek(call.row_pitch), peek(call.slice_pitch)), (5, 20));
    });
}

#[test]
fn GivenMappedPlaneWhenTheHostWritesAndUnmapsItThenTheImageHasTheChange() {
    Call::test(|s, call| {
        (call.image, call.slice_pitch) = (PLANE.in_scene(s), null_mut());
        call.complete(s);
        let mapped = peek(call.mapped);
        poke(mapped, &[77]);
        // SAFETY: the driver checks the handles and the address.
        let code = unsafe {
            cl::clEnqueueUnmapMemObject(call.queue, call.image, mapped, 0, null(), null_mut())
        };
        Status(code).expect_success();
        assert_eq!(pixels(s, call.image, [2, 2, 1]), [0, 1, 4, 77]);
    });
}
