//! Images, which the device reports as absent.

use runtime::compiler::{Access, ImageType};

use super::prelude::*;

pub fn no_images<T: ffi::Kind>(subject: Handle<'_, T>) -> ApiResult<*mut c_void> {
    subject.get()?;
    bail!(CL_INVALID_OPERATION, "the device does not support images")
}

/// What the argument block holds for an image.
pub fn descriptor(_mem: &Mem, _image_type: ImageType, _access: Access) -> ApiResult<[u8; 64]> {
    bail!(CL_INVALID_MEM_OBJECT, "the memory object is not an image")
}

/// The last of the device's queries.
pub fn device_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_IMAGE_SUPPORT => sink.flag(false),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => sink.value::<cl_uint>(0),
        CL_DEVICE_IMAGE2D_MAX_WIDTH
        | CL_DEVICE_IMAGE2D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => sink.value::<usize>(0),
        _ => bail!(CL_INVALID_VALUE, "unknown device query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateImage(
    context: Handle<'_, Context>,
    _flags: cl_mem_flags,
    _format: Address,
    _desc: Address,
    _host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    ffi::produce("clCreateImage", context, errcode, || no_images(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateImageWithProperties(
    context: Handle<'_, Context>,
    _properties: Address,
    _flags: cl_mem_flags,
    _format: Address,
    _desc: Address,
    _host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    ffi::produce("clCreateImageWithProperties", context, errcode, || no_images(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateImage2D(
    context: Handle<'_, Context>,
    _flags: cl_mem_flags,
    _format: Address,
    _width: usize,
    _height: usize,
    _row_pitch: usize,
    _host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    ffi::produce("clCreateImage2D", context, errcode, || no_images(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateImage3D(
    context: Handle<'_, Context>,
    _flags: cl_mem_flags,
    _format: Address,
    _width: usize,
    _height: usize,
    _depth: usize,
    _row_pitch: usize,
    _slice_pitch: usize,
    _host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    ffi::produce("clCreateImage3D", context, errcode, || no_images(context))
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetSupportedImageFormats(
    context: Handle<'_, Context>,
    _flags: cl_mem_flags,
    _image_type: cl_mem_object_type,
    _num_entries: cl_uint,
    _formats: Address,
    num_formats: Out<'_, cl_uint>,
) -> cl_int {
    ffi::call("clGetSupportedImageFormats", context, || context.get().map(|_| num_formats.write(0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetImageInfo(image: Handle<'_, Mem>) -> cl_int {
    ffi::call("clGetImageInfo", image, || -> ApiResult {
        bail!(CL_INVALID_MEM_OBJECT, "the memory object is not an image")
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueMapImage(
    queue: Handle<'_, Queue>,
    _image: Handle<'_, Mem>,
    _blocking: cl_bool,
    _flags: cl_map_flags,
    _origin: Address,
    _region: Address,
    _row_pitch: Address,
    _slice_pitch: Address,
    _num_events: cl_uint,
    _wait_list: Address,
    _event: Address,
    errcode: Out<'_, cl_int>,
) -> *mut c_void {
    ffi::produce("clEnqueueMapImage", queue, errcode, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueReadImage(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueReadImage", queue, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueWriteImage(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueWriteImage", queue, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueCopyImage(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueCopyImage", queue, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueFillImage(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueFillImage", queue, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueCopyImageToBuffer(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueCopyImageToBuffer", queue, || no_images(queue))
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueCopyBufferToImage(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueCopyBufferToImage", queue, || no_images(queue))
}
