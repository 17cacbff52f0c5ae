//! The entry points of images and samplers, and what their tests share.

/// The tests of a `Call` with fields `image`, `origin` and `region`, on a [`VOLUME`].
macro_rules! image_region_tests {
    () => {
        region_tests!();

        refusals! { |s, call|
            CL_INVALID_MEM_OBJECT {
                GivenInvalidImageWhenEnqueueingThenInvalidMemObject:
                    call.image = s.invalid(Object::Buffer);
                GivenBufferAsImageWhenEnqueueingThenInvalidMemObject: call.image = s.buffer();
            }
            CL_INVALID_CONTEXT {
                GivenImageOfAnotherContextWhenEnqueueingThenInvalidContext:
                    call.image = VOLUME.in_scene(s.foreign());
            }
            CL_INVALID_VALUE {
                GivenNoOriginWhenEnqueueingThenInvalidValue: call.origin = null();
                GivenOriginThatPutsTheRegionOutsideWhenEnqueueingThenInvalidValue:
                    call.origin = s.list(s.each([[3, 0, 0], [0, 2, 0], [usize::MAX, 0, 0]]));
                GivenCoordinateThatTheImageLacksWhenEnqueueingThenInvalidValue:
                    (call.image, call.origin) = (PLANE.in_scene(s), s.list([0, 0, 1]));
            }
        }
    };
}

/// A transfer between 2 by 2 pixels of an image and host memory, given the flag that forbids it.
macro_rules! host_image_call {
    ($function:path => $command:expr, not $forbids:ident) => {
        enqueue_call!($function => $command, |s| {
            image: cl_mem = VOLUME.in_scene(s),
            blocking: cl_bool = CL_FALSE,
            origin: *const usize = s.list([1, 1, 0]),
            region: *const usize = s.list([2, 2, 1]),
            row_pitch: usize = 0,
            slice_pitch: usize = 0,
            host: *mut c_void = s.data(Vec::from_iter(100..200u8)),
        });

        blocking_tests!();
        image_region_tests!();

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenNoHostPointerWhenEnqueueingThenInvalidValue: call.host = null_mut();
                GivenPitchBelowItsContentsWhenEnqueueingThenInvalidValue:
                    (call.row_pitch, call.slice_pitch) = s.each([(1, 0), (0, 3)]);
                GivenSlicePitchForAnImageWithoutSlicesWhenEnqueueingThenInvalidValue:
                    (call.image, call.slice_pitch) = (PLANE.in_scene(s), 4);
            }
            CL_INVALID_OPERATION {
                GivenImageThatForbidsThisHostAccessWhenEnqueueingThenInvalidOperation: {
                    let flags = s.each([$forbids, CL_MEM_HOST_NO_ACCESS]);
                    call.image = Request { flags, ..VOLUME }.in_scene(s);
                };
            }
        }
    };
}

/// The tests of a copy between 2 by 2 pixels of `image` and the bytes of `buffer` from `offset`.
macro_rules! image_and_buffer_tests {
    () => {
        buffer_tests!();
        image_region_tests!();

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenPixelsPastTheEndOfTheBufferWhenCopyingThenInvalidValue:
                    call.offset = s.each([SIZE - 3, usize::MAX - 1]);
            }
            CL_INVALID_MEM_OBJECT {
                GivenImageAsBufferWhenCopyingThenInvalidMemObject: call.buffer = VOLUME.in_scene(s);
                GivenImageMadeFromTheBufferWhenCopyingThenInvalidMemObject: {
                    let line = Request { parent: call.buffer, ..BUFFER_LINE }.create(s);
                    call.image = s.own(Object::Buffer, line.into_raw());
                    (call.origin, call.region) = (s.list([0; 3]), s.list([1; 3]));
                };
            }
        }
    };
}

mod create_image;
mod create_image_from_object;
mod create_sampler;
mod enqueue_copy_buffer_to_image;
mod enqueue_copy_image;
mod enqueue_copy_image_to_buffer;
mod enqueue_fill_image;
mod enqueue_map_image;
mod enqueue_read_image;
mod enqueue_write_image;
mod get_image_info;
mod get_supported_image_formats;
mod set_image_arg;

use std::ptr::{null, null_mut};

use cl_sys::*;
use gantry_ult::fixture::{ApiFixture, Buffer, Status, create};

use super::support::{Object, Scene, get, get_list};

type Triple = [usize; 3];

/// The arguments of `clCreateImage`.
#[derive(Clone, Copy)]
struct Request {
    flags: cl_mem_flags,
    format: (cl_channel_order, cl_channel_type),
    image_type: cl_mem_object_type,
    /// The last is both the depth and the number of layers.
    size: Triple,
    pitches: [usize; 2],
    mip_levels: cl_uint,
    parent: cl_mem,
    host_ptr: *mut c_void,
}

/// An image of 4 by 3 pixels, each a byte.
const PLANE: Request = Request {
    flags: 0,
    format: (CL_R, CL_UNSIGNED_INT8),
    image_type: CL_MEM_OBJECT_IMAGE2D,
    size: [4, 3, 0],
    pitches: [0, 0],
    mip_levels: 0,
    parent: null_mut(),
    host_ptr: null_mut(),
};
const VOLUME: Request = Request { image_type: CL_MEM_OBJECT_IMAGE3D, size: [4, 3, 2], ..PLANE };
const BUFFER_LINE: Request = Request { image_type: CL_MEM_OBJECT_IMAGE1D_BUFFER, ..PLANE };
/// Three lines of 4 pixels.
const LINES: Request =
    Request { image_type: CL_MEM_OBJECT_IMAGE1D_ARRAY, size: [4, 0, 3], ..PLANE };

impl Request {
    fn api_format(&self) -> cl_image_format {
        cl_image_format {
            image_channel_order: self.format.0,
            image_channel_data_type: self.format.1,
        }
    }

    fn description(&self) -> cl_image_desc {
        cl_image_desc {
            image_type: self.image_type,
            image_width: self.size[0],
            image_height: self.size[1],
            image_depth: self.size[2],
            image_array_size: self.size[2],
            image_row_pitch: self.pitches[0],
            image_slice_pitch: self.pitches[1],
            num_mip_levels: self.mip_levels,
            num_samples: 0,
            buffer: self.parent,
        }
    }

    fn try_create(&self, api: &ApiFixture) -> Result<Buffer, Status> {
        let (format, description) = (self.api_format(), self.description());
        // SAFETY: a test's host pointer is large enough, and outlives its image.
        let image = create(|code| unsafe {
            clCreateImage(api.context.raw(), self.flags, &format, &description, self.host_ptr, code)
        });
        image.map(Buffer::own)
    }

    #[track_caller]
    fn create(&self, api: &ApiFixture) -> Buffer {
        self.try_create(api).expect("an image")
    }

    /// An image whose bytes count up from 0.
    #[track_caller]
    fn numbered(&self, api: &ApiFixture) -> Buffer {
        let mut bytes: Vec<u8> = (0..=255).collect();
        let flags = self.flags | CL_MEM_COPY_HOST_PTR;
        Self { flags, host_ptr: bytes.as_mut_ptr().cast(), ..*self }.create(api)
    }

    /// As [`Self::numbered`], for a scene to own.
    #[track_caller]
    fn in_scene(&self, s: &Scene) -> cl_mem {
        s.own(Object::Buffer, self.numbered(s).into_raw())
    }

    #[track_caller]
    fn assert_refused(&self, api: &ApiFixture, code: cl_int) {
        assert_eq!(self.try_create(api).err(), Some(Status(code)));
    }
}

#[track_caller]
fn image_info<T: bytemuck::Zeroable + Copy>(image: cl_mem, name: cl_image_info) -> T {
    get(clGetImageInfo, image, name)
}

#[track_caller]
fn mem_info<T: bytemuck::Zeroable + Copy>(mem: &Buffer, name: cl_mem_info) -> T {
    get(clGetMemObjectInfo, mem.raw(), name)
}

/// The packed bytes of a region at the image's origin.
#[track_caller]
fn pixels(api: &ApiFixture, image: cl_mem, region: Triple) -> Vec<u8> {
    let pixel_bytes: usize = image_info(image, CL_IMAGE_ELEMENT_SIZE);
    let mut bytes = vec![0u8; pixel_bytes * region.iter().product::<usize>()];
    let (queue, origin, to) = (api.queue.raw(), [0; 3], bytes.as_mut_ptr().cast());
    // SAFETY: the read blocks, and `bytes` has room for it.
    let code = unsafe {
        clEnqueueReadImage(
            queue,
            image,
            CL_TRUE,
            origin.as_ptr(),
            region.as_ptr(),
            0,
            0,
            to,
            0,
            null(),
            null_mut(),
        )
    };
    Status(code).expect_success();
    bytes
}
