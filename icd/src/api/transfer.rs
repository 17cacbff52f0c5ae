//! Reads, writes, copies and fills of buffers.

use runtime::{Extent, Layout, View, Work};

use super::prelude::*;

/// Null, or three sizes.
pub type Triple<'a> = Option<&'a [usize; 3]>;

pub fn required_triple(triple: Triple<'_>, name: &str) -> ApiResult<[usize; 3]> {
    triple.copied().ok_or_else(|| error!(CL_INVALID_VALUE, "{name} is null"))
}

pub fn linear_layout(offset: usize, size: usize) -> ApiResult<Layout> {
    let Some(end) = offset.checked_add(size) else {
        bail!(CL_INVALID_VALUE, "offset {offset} plus size {size} overflows");
    };
    Ok(Layout::linear(offset..end))
}

/// # Safety
/// `pointer` is null, or the box at it stays valid until the view is dropped.
pub unsafe fn host_view(pointer: Address, layout: Layout) -> ApiResult<View> {
    // SAFETY: the caller's promise.
    let view = unsafe { View::host(pointer.required("the host pointer")?, layout) };
    view.ok_or_else(|| error!(CL_INVALID_VALUE, "the host region passes the end of memory"))
}

/// A copy between views that must not overlap.
pub fn disjoint_copy(source: View, target: View) -> ApiResult<Work> {
    ensure!(!source.overlaps(&target), CL_MEM_COPY_OVERLAP, "source and destination overlap");
    Ok(Work::copy(source, target))
}

/// A fill of `size` bytes that start `offset` bytes from an aligned place.
///
/// # Safety
/// `pattern` is null or addresses `pattern_size` bytes.
pub unsafe fn pattern_fill(
    target: View,
    offset: usize,
    size: usize,
    pattern: Address,
    pattern_size: usize,
) -> ApiResult<Work> {
    let valid = pattern_size.is_power_of_two() && pattern_size <= 128;
    ensure!(valid, CL_INVALID_VALUE, "pattern size {pattern_size} is not a power of two up to 128");
    // SAFETY: the caller's promise.
    let Some(pattern) = (unsafe { pattern.bytes(pattern_size) }) else {
        bail!(CL_INVALID_VALUE, "pattern is null");
    };
    let aligned = (offset | size).is_multiple_of(pattern_size);
    ensure!(aligned, CL_INVALID_VALUE, "the start or the size is not a multiple of {pattern_size}");
    Ok(Work::fill(target, pattern))
}

/// One side of a rectangular transfer. A pitch of 0 means tightly packed.
#[derive(Clone, Copy)]
struct Rect<'a> {
    origin: Triple<'a>,
    row_pitch: usize,
    slice_pitch: usize,
}

impl Rect<'_> {
    fn pitches(self, [width, rows, _]: Extent) -> ApiResult<(usize, usize)> {
        let row = if self.row_pitch == 0 { width } else { self.row_pitch };
        ensure!(row >= width, CL_INVALID_VALUE, "row pitch {row} is less than the width {width}");
        let packed = rows.saturating_mul(row);
        let slice = if self.slice_pitch == 0 { packed } else { self.slice_pitch };
        let valid = slice >= packed && slice.is_multiple_of(row);
        ensure!(
            valid,
            CL_INVALID_VALUE,
            "slice pitch {slice} is not {rows} or more whole rows of {row}"
        );
        Ok((row, slice))
    }

    fn layout(self, region: Triple<'_>) -> ApiResult<Layout> {
        let origin = required_triple(self.origin, "an origin")?;
        let extent = required_triple(region, "region")?;
        ensure!(!extent.contains(&0), CL_INVALID_VALUE, "region {extent:?} is empty");
        let (row_pitch, slice_pitch) = self.pitches(extent)?;
        Layout::boxed(origin, extent, row_pitch, slice_pitch)
            .ok_or_else(|| error!(CL_INVALID_VALUE, "the region's end overflows"))
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Read,
    Write,
}

/// A transfer between a box in a memory object and one in the host's memory.
///
/// # Safety
/// `pointer` is null, or the box at it stays valid until the work is dropped.
pub unsafe fn host_transfer(
    direction: Direction,
    mem: &Mem,
    layout: Layout,
    pointer: Address,
    host_layout: Layout,
) -> ApiResult<Work> {
    let device = mem.view(layout)?;
    // SAFETY: the caller's promise.
    let host = unsafe { host_view(pointer, host_layout) }?;
    match direction {
        Direction::Read => mem.check_host_may_read().map(|()| Work::copy(device, host)),
        Direction::Write => mem.check_host_may_write().map(|()| Work::copy(host, device)),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadBuffer(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueReadBuffer", CL_COMMAND_READ_BUFFER, |queue| {
        let (buffer, layout) = (queue.context.buffer(buffer)?, linear_layout(offset, size)?);
        // SAFETY: the application keeps its memory until the command ends.
        unsafe { host_transfer(Direction::Read, buffer, layout, pointer, Layout::linear(0..size)) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueReadBufferRect(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    blocking: cl_bool,
    origin: Triple<'_>,
    host_origin: Triple<'_>,
    region: Triple<'_>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    let device = Rect { origin, row_pitch, slice_pitch };
    let host =
        Rect { origin: host_origin, row_pitch: host_row_pitch, slice_pitch: host_slice_pitch };
    enqueue.blocking(blocking).call(
        "clEnqueueReadBufferRect",
        CL_COMMAND_READ_BUFFER_RECT,
        |queue| {
            let (buffer, layout) = (queue.context.buffer(buffer)?, device.layout(region)?);
            // SAFETY: the application keeps its memory until the command ends.
            unsafe { host_transfer(Direction::Read, buffer, layout, pointer, host.layout(region)?) }
        },
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteBuffer(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueWriteBuffer", CL_COMMAND_WRITE_BUFFER, |queue| {
        let (buffer, layout) = (queue.context.buffer(buffer)?, linear_layout(offset, size)?);
        // SAFETY: the application keeps its memory until the command ends.
        unsafe { host_transfer(Direction::Write, buffer, layout, pointer, Layout::linear(0..size)) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWriteBufferRect(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    blocking: cl_bool,
    origin: Triple<'_>,
    host_origin: Triple<'_>,
    region: Triple<'_>,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    let device = Rect { origin, row_pitch, slice_pitch };
    let host =
        Rect { origin: host_origin, row_pitch: host_row_pitch, slice_pitch: host_slice_pitch };
    enqueue.blocking(blocking).call(
        "clEnqueueWriteBufferRect",
        CL_COMMAND_WRITE_BUFFER_RECT,
        |queue| {
            let (buffer, layout) = (queue.context.buffer(buffer)?, device.layout(region)?);
            // SAFETY: the application keeps its memory until the command ends.
            unsafe {
                host_transfer(Direction::Write, buffer, layout, pointer, host.layout(region)?)
            }
        },
    )
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBuffer(
    queue: Handle<'_, Queue>,
    source: Handle<'_, Mem>,
    target: Handle<'_, Mem>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueCopyBuffer", CL_COMMAND_COPY_BUFFER, |queue| {
        let (source, target) = (queue.context.buffer(source)?, queue.context.buffer(target)?);
        disjoint_copy(
            source.view(linear_layout(source_offset, size)?)?,
            target.view(linear_layout(target_offset, size)?)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueCopyBufferRect(
    queue: Handle<'_, Queue>,
    source: Handle<'_, Mem>,
    target: Handle<'_, Mem>,
    source_origin: Triple<'_>,
    target_origin: Triple<'_>,
    region: Triple<'_>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    let from = Rect {
        origin: source_origin,
        row_pitch: source_row_pitch,
        slice_pitch: source_slice_pitch,
    };
    let to = Rect {
        origin: target_origin,
        row_pitch: target_row_pitch,
        slice_pitch: target_slice_pitch,
    };
    enqueue.call("clEnqueueCopyBufferRect", CL_COMMAND_COPY_BUFFER_RECT, |queue| {
        let (source, target) = (queue.context.buffer(source)?, queue.context.buffer(target)?);
        let (from_layout, to_layout) = (from.layout(region)?, to.layout(region)?);
        let extent = from_layout.extent();
        let comparable = source != target || from.pitches(extent)? == to.pitches(extent)?;
        ensure!(comparable, CL_INVALID_VALUE, "a copy within a buffer needs equal pitches");
        disjoint_copy(source.view(from_layout)?, target.view(to_layout)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueFillBuffer(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    pattern: Address,
    pattern_size: usize,
    offset: usize,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueFillBuffer", CL_COMMAND_FILL_BUFFER, |queue| {
        let target = queue.context.buffer(buffer)?.view(linear_layout(offset, size)?)?;
        // SAFETY: as specified.
        unsafe { pattern_fill(target, offset, size, pattern, pattern_size) }
    })
}
