//! The cost of making, moving and mapping memory.

use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use gantry_client::sys::*;
use gantry_client::{ImageShape, Memory, call, call_raw, create};

use super::Probe;
use super::rig::Rig;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

pub const PROBES: &[(&str, Probe)] = &[
    ("memory/read_4_bytes", |rig| read(rig, 4)),
    ("memory/read_1_mb", |rig| read(rig, MB)),
    ("memory/read_64_mb", |rig| read(rig, 64 * MB)),
    ("memory/write_4_bytes", |rig| write(rig, 4)),
    ("memory/write_64_mb", |rig| write(rig, 64 * MB)),
    ("memory/copy_4_kb", |rig| copy(rig, 4 * KB)),
    ("memory/copy_1_mb", |rig| copy(rig, MB)),
    ("memory/copy_64_mb", |rig| copy(rig, 64 * MB)),
    ("memory/fill_4_kb", |rig| fill_existing(rig, 4 * KB)),
    ("memory/fill_64_mb", |rig| fill_existing(rig, 64 * MB)),
    ("memory/new_filled_4_kb", |rig| fill_new(rig, 4 * KB)),
    ("memory/new_filled_1_mb", |rig| fill_new(rig, MB)),
    ("memory/new_filled_64_mb", |rig| fill_new(rig, 64 * MB)),
    ("memory/map_4_kb", |rig| map(rig, 4 * KB)),
    ("memory/map_64_mb", |rig| map(rig, 64 * MB)),
    ("memory/copy_rect_4_kb", |rig| copy_rect(rig, [64, 64, 1])),
    ("memory/copy_rect_column", |rig| copy_rect(rig, [4, 64 * KB, 1])),
    ("memory/copy_rect_32_mb", |rig| copy_rect(rig, [KB, KB, 32])),
    ("memory/read_rect_4_kb", |rig| read_rect(rig, [64, 64, 1])),
    ("memory/read_rect_32_mb", |rig| read_rect(rig, [KB, KB, 32])),
    ("memory/sub_buffer", sub_buffer),
    ("memory/svm_alloc_4_kb", |rig| rig.time(|| Shared::new(rig, 4 * KB).map(drop))),
    ("memory/svm_copy_4_kb", |rig| svm_copy(rig, 4 * KB)),
    ("memory/svm_copy_64_mb", |rig| svm_copy(rig, 64 * MB)),
    ("memory/svm_fill_and_map_4_kb", |rig| svm_fill_and_map(rig, 4 * KB)),
    ("memory/svm_fill_and_map_64_mb", |rig| svm_fill_and_map(rig, 64 * MB)),
    ("memory/image_fill_and_copy_4_kb", |rig| image_fill_and_copy(rig, 32)),
    ("memory/image_fill_and_copy_16_mb", |rig| image_fill_and_copy(rig, 2 * KB)),
    ("memory/image_round_trip_4_kb", |rig| image_round_trip(rig, 32)),
    ("memory/image_round_trip_16_mb", |rig| image_round_trip(rig, 2 * KB)),
];

fn read(rig: &Rig, bytes: usize) -> Result<f64> {
    let (buffer, mut host) = (rig.buffer(bytes, 7)?, vec![1; bytes]);
    let seconds = rig.time(|| rig.queue.read(&buffer, &mut host))?;
    ensure!(host == vec![7; bytes], "wrong result");
    Ok(seconds)
}

fn write(rig: &Rig, bytes: usize) -> Result<f64> {
    let (buffer, host) = (rig.buffer(bytes, 1)?, vec![7; bytes]);
    let seconds = rig.time(|| rig.queue.write(&buffer, &host))?;
    rig.expect_start(&buffer, &host).map(|()| seconds)
}

fn copy(rig: &Rig, bytes: usize) -> Result<f64> {
    let (queue, from, to) = (rig.queue.raw(), rig.buffer(bytes, 7)?, rig.buffer(bytes, 1)?);
    let seconds = rig.time(|| {
        // SAFETY: the objects are live, and there is no wait list.
        unsafe {
            call!(clEnqueueCopyBuffer(
                queue,
                from.raw(),
                to.raw(),
                0,
                0,
                bytes,
                0,
                null(),
                null_mut()
            ))?;
        }
        rig.queue.finish()
    })?;
    rig.expect_start(&to, &vec![7; bytes]).map(|()| seconds)
}

const PATTERN: [u8; 4] = [1, 2, 3, 4];

fn fill(rig: &Rig, buffer: &Memory, bytes: usize) -> Result<()> {
    let (queue, pattern) = (rig.queue.raw(), PATTERN.as_ptr().cast());
    // SAFETY: the pattern has the size given, and there is no wait list.
    unsafe {
        call!(clEnqueueFillBuffer(
            queue,
            buffer.raw(),
            pattern,
            4,
            0,
            bytes,
            0,
            null(),
            null_mut()
        ))?;
    }
    rig.queue.finish()
}

fn fill_existing(rig: &Rig, bytes: usize) -> Result<f64> {
    let buffer = rig.buffer(bytes, 0)?;
    let seconds = rig.time(|| fill(rig, &buffer, bytes))?;
    rig.expect_start(&buffer, &PATTERN.repeat(bytes / 4)).map(|()| seconds)
}

fn fill_new(rig: &Rig, bytes: usize) -> Result<f64> {
    rig.time(|| fill(rig, &rig.session.buffer(bytes)?, bytes))
}

fn map(rig: &Rig, bytes: usize) -> Result<f64> {
    let buffer = rig.buffer(bytes, 0)?;
    let (queue, memory, flags) = (rig.queue.raw(), buffer.raw(), CL_MAP_READ | CL_MAP_WRITE);
    let seconds = rig.time(|| {
        // SAFETY: the map blocks, so its first byte may be written until the unmap.
        unsafe {
            let host = create!(clEnqueueMapBuffer(
                queue,
                memory,
                CL_TRUE,
                flags,
                0,
                bytes,
                0,
                null(),
                null_mut()
            ))?;
            host.cast::<u8>().write(7);
            call!(clEnqueueUnmapMemObject(queue, memory, host, 0, null(), null_mut()))?;
        }
        rig.queue.finish()
    })?;
    rig.expect_start(&buffer, &[7, 0]).map(|()| seconds)
}

/// Packs `region` from rows that are 64 bytes longer.
fn copy_rect(rig: &Rig, region: [usize; 3]) -> Result<f64> {
    let (pitch, rows) = (region[0] + 64, region[1] * region[2]);
    let (from, to) = (rig.buffer(pitch * rows, 7)?, rig.buffer(region[0] * rows, 1)?);
    let (queue, origin) = (rig.queue.raw(), [0; 3]);
    let seconds = rig.time(|| {
        let (from, to, origin, region) = (from.raw(), to.raw(), origin.as_ptr(), region.as_ptr());
        // SAFETY: each list has three sizes, and there is no wait list.
        unsafe {
            call!(clEnqueueCopyBufferRect(
                queue,
                from,
                to,
                origin,
                origin,
                region,
                pitch,
                0,
                0,
                0,
                0,
                null(),
                null_mut()
            ))?;
        }
        rig.queue.finish()
    })?;
    rig.expect_start(&to, &vec![7; region[0] * rows]).map(|()| seconds)
}

/// Reads `region` from rows that are 64 bytes longer.
fn read_rect(rig: &Rig, region: [usize; 3]) -> Result<f64> {
    let (pitch, rows) = (region[0] + 64, region[1] * region[2]);
    let (buffer, mut host) = (rig.buffer(pitch * rows, 7)?, vec![1u8; region[0] * rows]);
    let (queue, from, to, origin) =
        (rig.queue.raw(), buffer.raw(), host.as_mut_ptr().cast(), [0; 3]);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    // SAFETY: each list has three sizes, the read blocks, and the host has room for it.
    let seconds = rig.time(|| unsafe {
        call!(clEnqueueReadBufferRect(
            queue,
            from,
            CL_TRUE,
            origin,
            origin,
            region,
            pitch,
            0,
            0,
            0,
            to,
            0,
            null(),
            null_mut()
        ))
    })?;
    ensure!(host.iter().all(|&byte| byte == 7), "wrong result");
    Ok(seconds)
}

fn sub_buffer(rig: &Rig) -> Result<f64> {
    let (parent, region) = (rig.buffer(MB, 0)?, cl_buffer_region { origin: 4 * KB, size: KB });
    let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
    rig.time(|| {
        // SAFETY: the region outlives the call, and the new buffer is ours.
        unsafe {
            drop(Memory::from_raw(create!(clCreateSubBuffer(parent.raw(), 0, kind, region))?))
        };
        Ok(())
    })
}

/// Shared virtual memory.
struct Shared(cl_context, *mut std::ffi::c_void);

impl Shared {
    fn new(rig: &Rig, bytes: usize) -> Result<Self> {
        let context = rig.session.context();
        // SAFETY: the context is live.
        let address = unsafe { call_raw!(clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0)) };
        ensure!(!address.is_null(), "clSVMAlloc returned null");
        Ok(Self(context, address))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: every command on this memory has blocked until its end.
        unsafe { call_raw!(clSVMFree(self.0, self.1)) };
    }
}

fn svm_copy(rig: &Rig, bytes: usize) -> Result<f64> {
    let (from, to, mut host) =
        (Shared::new(rig, bytes)?, Shared::new(rig, bytes)?, vec![7u8; bytes]);
    let queue = rig.queue.raw();
    // SAFETY: the copy blocks, and each of the three allocations below has `bytes`.
    let copy = |to, from| unsafe {
        call!(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, bytes, 0, null(), null_mut()))
    };
    copy(from.1, host.as_ptr().cast())?;
    host.fill(1);
    copy(to.1, host.as_ptr().cast())?;
    let seconds = rig.time(|| copy(to.1, from.1))?;
    copy(host.as_mut_ptr().cast(), to.1)?;
    ensure!(host == vec![7; bytes], "wrong result");
    Ok(seconds)
}

fn svm_fill_and_map(rig: &Rig, bytes: usize) -> Result<f64> {
    let shared = Shared::new(rig, bytes)?;
    let (queue, address, pattern) = (rig.queue.raw(), shared.1, PATTERN.as_ptr().cast());
    // SAFETY: the allocation has `bytes`, and is read only while it is mapped.
    rig.time(|| unsafe {
        call!(clEnqueueSVMMemFill(queue, address, pattern, 4, bytes, 0, null(), null_mut()))?;
        call!(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, address, bytes, 0, null(), null_mut()))?;
        ensure!(address.byte_add(bytes - 4).cast::<[u8; 4]>().read() == PATTERN, "wrong result");
        call!(clEnqueueSVMUnmap(queue, address, 0, null(), null_mut()))?;
        rig.queue.finish()
    })
}

fn rgba_image(rig: &Rig, extent: [usize; 3]) -> Result<Memory> {
    rig.session.image(ImageShape { order: CL_RGBA, channel_type: CL_UNORM_INT8, extent })
}

fn image_fill_and_copy(rig: &Rig, side: usize) -> Result<f64> {
    let (extent, origin, colour) =
        ([side, side, 1], [0; 3], PATTERN.map(|it| f32::from(it) / 255.0));
    let (source, target) = (rgba_image(rig, extent)?, rgba_image(rig, extent)?);
    let (queue, from, to) = (rig.queue.raw(), source.raw(), target.raw());
    let (origin, region, colour) = (origin.as_ptr(), extent.as_ptr(), colour.as_ptr().cast());
    // SAFETY: each list has three sizes, the colour has four floats, and there is no wait list.
    let seconds = rig.time(|| unsafe {
        call!(clEnqueueFillImage(queue, from, colour, origin, region, 0, null(), null_mut()))?;
        call!(clEnqueueCopyImage(queue, from, to, origin, origin, region, 0, null(), null_mut()))?;
        rig.queue.finish()
    })?;
    let mut received = vec![9; 4 * side * side];
    // SAFETY: that is four bytes for each pixel.
    unsafe { rig.queue.read_image(&target, extent, &mut received)? };
    ensure!(received == PATTERN.repeat(side * side), "wrong result");
    Ok(seconds)
}

fn image_round_trip(rig: &Rig, side: usize) -> Result<f64> {
    let extent = [side, side, 1];
    let image = rgba_image(rig, extent)?;
    let (sent, mut received) = (PATTERN.repeat(side * side), vec![9; 4 * side * side]);
    // SAFETY: both hold four bytes for each pixel.
    let seconds = rig.time(|| unsafe {
        rig.queue.write_image(&image, extent, &sent)?;
        rig.queue.read_image(&image, extent, &mut received)
    })?;
    ensure!(received == sent, "wrong result");
    Ok(seconds)
}
