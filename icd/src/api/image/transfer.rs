//! Reads, writes, copies, fills and maps of images.

use runtime::{ChannelOrder, Image, Layout, Shape, View, Work};

use crate::api::prelude::*;
use crate::api::{Direction, Triple, disjoint_copy, host_transfer, map_region, required_triple};

/// A box of an image's pixels.
struct Region<'a> {
    mem: &'a Object<Mem>,
    image: &'a Image,
    size: [usize; 3],
    layout: Layout,
}

impl<'a> Region<'a> {
    fn new(
        queue: &Queue,
        image: Handle<'a, Mem>,
        origin: Triple<'_>,
        size: Triple<'_>,
    ) -> ApiResult<Self> {
        let mem = queue.context.mem(image)?;
        let image = mem.image()?;
        let (origin, size) =
            (required_triple(origin, "an origin")?, required_triple(size, "region")?);
        let Some(layout) = image.region(origin, size) else {
            bail!(
                CL_INVALID_VALUE,
                "region {size:?} at {origin:?} is empty or leaves the image of {:?}",
                image.size()
            );
        };
        Ok(Self { mem, image, size, layout })
    }

    fn view(&self) -> ApiResult<View> {
        self.mem.view(self.layout)
    }

    /// Where a copy of the region lies in the host's memory.
    fn host_layout(&self, row_pitch: usize, slice_pitch: usize) -> ApiResult<Layout> {
        let shape = self.image.shape();
        ensure!(
            slice_pitch == 0 || shape.has_slices(),
            CL_INVALID_VALUE,
            "a {shape:?} image has no slice pitch"
        );
        match Image::new(shape, self.image.format(), self.size, row_pitch, slice_pitch) {
            Ok(copy) => Ok(copy.whole()),
            Err(why) => bail!(CL_INVALID_VALUE, "{why}"),
        }
    }

    /// A tightly packed copy of the region in a buffer.
    fn packed_in(&self, buffer: &Object<Mem>, offset: usize) -> ApiResult<View> {
        let is_own =
            self.image.shape() == Shape::BufferLine && self.mem.parent.as_deref() == Some(buffer);
        ensure!(!is_own, CL_INVALID_MEM_OBJECT, "the image was made from this buffer");
        let extent @ [width, rows, _] = self.layout.extent();
        let Some(layout) = Layout::boxed([offset, 0, 0], extent, width, width * rows) else {
            bail!(CL_INVALID_VALUE, "offset {offset} plus the region's size overflows");
        };
        buffer.view(layout)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadImage(
    queue: Handle<'_, Queue>,
    image: Handle<'_, Mem>,
    blocking: cl_bool,
    origin: Triple<'_>,
    region: Triple<'_>,
    row_pitch: usize,
    slice_pitch: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueReadImage", CL_COMMAND_READ_IMAGE, |queue| {
        let source = Region::new(queue, image, origin, region)?;
        let host = source.host_layout(row_pitch, slice_pitch)?;
        // SAFETY: the application keeps its memory until the command ends.
        unsafe { host_transfer(Direction::Read, source.mem, source.layout, pointer, host) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteImage(
    queue: Handle<'_, Queue>,
    image: Handle<'_, Mem>,
    blocking: cl_bool,
    origin: Triple<'_>,
    region: Triple<'_>,
    row_pitch: usize,
    slice_pitch: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueWriteImage", CL_COMMAND_WRITE_IMAGE, |queue| {
        let target = Region::new(queue, image, origin, region)?;
        let host = target.host_layout(row_pitch, slice_pitch)?;
        // SAFETY: the application keeps its memory until the command ends.
        unsafe { host_transfer(Direction::Write, target.mem, target.layout, pointer, host) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyImage(
    queue: Handle<'_, Queue>,
    source: Handle<'_, Mem>,
    target: Handle<'_, Mem>,
    source_origin: Triple<'_>,
    target_origin: Triple<'_>,
    region: Triple<'_>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueCopyImage", CL_COMMAND_COPY_IMAGE, |queue| {
        let format =
            |image| Ok::<_, crate::error::ApiError>(queue.context.mem(image)?.image()?.format());
        ensure!(
            format(source)? == format(target)?,
            CL_IMAGE_FORMAT_MISMATCH,
            "the images' formats differ"
        );
        let source = Region::new(queue, source, source_origin, region)?;
        let target = Region::new(queue, target, target_origin, region)?;
        disjoint_copy(source.view()?, target.view()?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyImageToBuffer(
    queue: Handle<'_, Queue>,
    image: Handle<'_, Mem>,
    buffer: Handle<'_, Mem>,
    origin: Triple<'_>,
    region: Triple<'_>,
    offset: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueCopyImageToBuffer", CL_COMMAND_COPY_IMAGE_TO_BUFFER, |queue| {
        let buffer = queue.context.buffer(buffer)?;
        let source = Region::new(queue, image, origin, region)?;
        Ok(Work::copy(source.view()?, source.packed_in(buffer, offset)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBufferToImage(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    image: Handle<'_, Mem>,
    offset: usize,
    origin: Triple<'_>,
    region: Triple<'_>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueCopyBufferToImage", CL_COMMAND_COPY_BUFFER_TO_IMAGE, |queue| {
        let buffer = queue.context.buffer(buffer)?;
        let target = Region::new(queue, image, origin, region)?;
        Ok(Work::copy(target.packed_in(buffer, offset)?, target.view()?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueFillImage(
    queue: Handle<'_, Queue>,
    image: Handle<'_, Mem>,
    color: Address,
    origin: Triple<'_>,
    region: Triple<'_>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueFillImage", CL_COMMAND_FILL_IMAGE, |queue| {
        let target = Region::new(queue, image, origin, region)?;
        let format = target.image.format();
        // SAFETY: the colour is null, or one word for a depth image and four for any other.
        let color = unsafe {
            match format.order() {
                ChannelOrder::Depth => color.read::<u32>().map(|depth| [depth; 4]),
                _ => color.read::<[u32; 4]>(),
            }
        };
        let Some(color) = color else { bail!(CL_INVALID_VALUE, "fill_color is null") };
        Ok(Work::fill(target.view()?, &format.encode(color)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMapImage(
    queue: Handle<'_, Queue>,
    image: Handle<'_, Mem>,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: Triple<'_>,
    region: Triple<'_>,
    row_pitch: Out<'_, usize>,
    slice_pitch: Out<'_, usize>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
    errcode: Out<'_, cl_int>,
) -> *mut c_void {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    ffi::produce("clEnqueueMapImage", queue, errcode, || {
        let Region { mem, image, layout, .. } = Region::new(queue.get()?, image, origin, region)?;
        ensure!(!row_pitch.is_null(), CL_INVALID_VALUE, "image_row_pitch is null");
        ensure!(
            !(slice_pitch.is_null() && image.shape().has_slices()),
            CL_INVALID_VALUE,
            "image_slice_pitch is null, and the image has slices"
        );
        row_pitch.write(image.row_pitch());
        slice_pitch.write(image.slice_pitch());
        map_region(enqueue.blocking(blocking), CL_COMMAND_MAP_IMAGE, mem, layout, flags)
    })
}
