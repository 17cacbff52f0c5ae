//! Image objects: their formats and limits, their queries, and their use as arguments.

mod create;
mod transfer;

pub use create::*;
use runtime::compiler::{Access, ImageType};
use runtime::{ChannelOrder, ChannelType, Format, FormatError, Image, Shape};
pub use transfer::*;

use super::prelude::*;
use super::{MemKind, check_mem_flags};

const SHAPES: [(cl_mem_object_type, Shape); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, Shape::Line),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::BufferLine),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, Shape::LineArray),
    (CL_MEM_OBJECT_IMAGE2D, Shape::Plane),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, Shape::PlaneArray),
    (CL_MEM_OBJECT_IMAGE3D, Shape::Volume),
];

fn shape_of(object_type: cl_mem_object_type) -> Option<Shape> {
    SHAPES.iter().find(|row| row.0 == object_type).map(|row| row.1)
}

pub fn object_type(shape: Shape) -> cl_mem_object_type {
    SHAPES.iter().find(|row| row.1 == shape).expect("every shape has a row").0
}

fn parse_format(format: Option<&cl_image_format>) -> ApiResult<Format> {
    let Some(&cl_image_format {
        image_channel_order: order,
        image_channel_data_type: channel_type,
    }) = format
    else {
        bail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
    };
    let Some(order) = ChannelOrder::from_repr(order) else {
        bail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "unknown channel order {order:#x}");
    };
    let Some(channel_type) = ChannelType::from_repr(channel_type) else {
        bail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "unknown channel type {channel_type:#x}");
    };
    Format::new(order, channel_type).map_err(|why| match why {
        FormatError::Invalid(..) => error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{why}"),
        FormatError::Unsupported(..) => error!(CL_IMAGE_FORMAT_NOT_SUPPORTED, "{why}"),
    })
}

fn api_format(format: Format) -> cl_image_format {
    cl_image_format {
        image_channel_order: format.order() as cl_channel_order,
        image_channel_data_type: format.channel_type() as cl_channel_type,
    }
}

/// The language has depth images of two dimensions only.
fn suits(format: Format, shape: Shape) -> bool {
    format.order() != ChannelOrder::Depth || matches!(shape, Shape::Plane | Shape::PlaneArray)
}

impl Mem {
    fn image(&self) -> ApiResult<&Image> {
        match &self.kind {
            MemKind::Image(image) => Ok(image),
            _ => bail!(CL_INVALID_MEM_OBJECT, "the memory object is not an image"),
        }
    }
}

/// What the argument block holds for an image.
pub fn descriptor(mem: &Mem, parameter: ImageType, access: Access) -> ApiResult<[u8; 64]> {
    let image = mem.image()?;
    let (given, wanted) = (image.shape(), Shape::of(parameter));
    ensure!(
        given == wanted,
        CL_INVALID_ARG_VALUE,
        "the image is a {given:?}, and the argument takes a {wanted:?}"
    );
    let forbidding = match access {
        Access::ReadOnly => CL_MEM_WRITE_ONLY,
        Access::WriteOnly => CL_MEM_READ_ONLY,
        Access::ReadWrite => 0,
    };
    ensure!(
        mem.flags & forbidding == 0,
        CL_INVALID_ARG_VALUE,
        "the image's flags forbid {access:?} access"
    );
    Ok(image.descriptor(mem.memory.address()))
}

/// The last of the device's queries.
pub fn device_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    let limit = |shape: Shape, axis: usize| shape.max_size()[axis];
    match name {
        CL_DEVICE_IMAGE_SUPPORT => sink.flag(true),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => sink.value::<cl_uint>(128),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => {
            sink.value::<cl_uint>(1)
        }
        CL_DEVICE_IMAGE2D_MAX_WIDTH => sink.value::<usize>(limit(Shape::Plane, 0)),
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => sink.value::<usize>(limit(Shape::Plane, 1)),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => sink.value::<usize>(limit(Shape::Volume, 0)),
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => sink.value::<usize>(limit(Shape::Volume, 1)),
        CL_DEVICE_IMAGE3D_MAX_DEPTH => sink.value::<usize>(limit(Shape::Volume, 2)),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => sink.value::<usize>(limit(Shape::BufferLine, 0)),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => sink.value::<usize>(limit(Shape::PlaneArray, 2)),
        _ => bail!(CL_INVALID_VALUE, "unknown device query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetSupportedImageFormats(
    context: Handle<'_, Context>,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    num_entries: cl_uint,
    formats: *mut cl_image_format,
    num_formats: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: as specified.
    let out = unsafe { OutList::new(num_entries, formats, num_formats) };
    ffi::call("clGetSupportedImageFormats", context, || {
        context.get()?;
        check_mem_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
        let Some(shape) = shape_of(image_type) else {
            bail!(CL_INVALID_VALUE, "unknown image type {image_type:#x}");
        };
        ensure!(
            formats.is_null() || num_entries > 0,
            CL_INVALID_VALUE,
            "a list is given, but num_entries is 0"
        );
        let supported: Vec<_> = Format::all().filter(|&format| suits(format, shape)).collect();
        out.fill(supported.into_iter().map(api_format));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetImageInfo(
    image: Handle<'_, Mem>,
    name: cl_image_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetImageInfo", image, || image_info(image.get()?, name, sink))
}

fn image_info(mem: &Mem, name: cl_image_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    let image = mem.image()?;
    let [width, second, third] = image.size();
    let (height, depth, layers) = match image.shape() {
        Shape::Line | Shape::BufferLine => (0, 0, 0),
        Shape::LineArray => (0, 0, second),
        Shape::Plane => (second, 0, 0),
        Shape::PlaneArray => (second, 0, third),
        Shape::Volume => (second, third, 0),
    };
    match name {
        CL_IMAGE_FORMAT => sink.value::<cl_image_format>(api_format(image.format())),
        CL_IMAGE_ELEMENT_SIZE => sink.value::<usize>(image.format().pixel_bytes()),
        CL_IMAGE_ROW_PITCH => sink.value::<usize>(image.row_pitch()),
        CL_IMAGE_SLICE_PITCH => sink.value::<usize>(image.slice_pitch()),
        CL_IMAGE_WIDTH => sink.value::<usize>(width),
        CL_IMAGE_HEIGHT => sink.value::<usize>(height),
        CL_IMAGE_DEPTH => sink.value::<usize>(depth),
        CL_IMAGE_ARRAY_SIZE => sink.value::<usize>(layers),
        CL_IMAGE_BUFFER => {
            let buffer = mem.parent.as_ref().filter(|parent| parent.is_buffer());
            sink.value::<cl_mem>(buffer.map_or(ptr::null_mut(), |buffer| buffer.raw()))
        }
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => sink.value::<cl_uint>(0),
        _ => bail!(CL_INVALID_VALUE, "unknown image query {name:#x}"),
    }
}
