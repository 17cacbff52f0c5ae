//! Maps. Memory objects are host memory, so a map only gives an address and orders itself.

use parking_lot::Mutex;
use runtime::{Layout, View, Work};

use super::linear_layout;
use super::prelude::*;

const WRITING: cl_map_flags = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

/// The regions of a memory object that are mapped.
#[derive(Default)]
pub struct Mappings(Mutex<Vec<Mapping>>);

struct Mapping {
    view: View,
    writable: bool,
}

impl Mappings {
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }

    fn add(&self, new: Mapping) -> ApiResult {
        let mut mappings = self.0.lock();
        let clashes = |old: &Mapping| old.writable && old.view.overlaps(&new.view);
        let clash = new.writable && mappings.iter().any(clashes);
        ensure!(!clash, CL_INVALID_OPERATION, "part of the region is already mapped for writing");
        mappings.push(new);
        Ok(())
    }

    /// The latest mapping at `address`.
    fn remove(&self, address: usize) -> Option<Mapping> {
        let mut mappings = self.0.lock();
        let index = mappings.iter().rposition(|mapping| mapping.view.address() == address)?;
        Some(mappings.remove(index))
    }
}

pub fn check_map_flags(flags: cl_map_flags) -> ApiResult {
    check_flags("map", flags, CL_MAP_READ | WRITING)?;
    let alone = flags & CL_MAP_WRITE_INVALIDATE_REGION == 0 || flags.is_power_of_two();
    ensure!(alone, CL_INVALID_VALUE, "CL_MAP_WRITE_INVALIDATE_REGION excludes the other flags");
    Ok(())
}

/// Maps a box of a memory object, giving the address of its first byte.
pub fn map_region(
    enqueue: Enqueue<'_>,
    command: cl_command_type,
    mem: &Object<Mem>,
    layout: Layout,
    flags: cl_map_flags,
) -> ApiResult<*mut c_void> {
    let view = mem.view(layout)?;
    check_map_flags(flags)?;
    let writable = flags & WRITING != 0;
    if flags & CL_MAP_READ != 0 {
        mem.check_host_may_read()?;
    }
    if writable {
        mem.check_host_may_write()?;
    }
    let address = view.address();
    mem.mappings.add(Mapping { view, writable })?;
    // A callback may release the object while we wait.
    let mem = mem.share();
    enqueue.submit(command, Work::nothing()).inspect_err(|_| drop(mem.mappings.remove(address)))?;
    Ok(ptr::with_exposed_provenance_mut(address))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Handle<'_, Queue>,
    buffer: Handle<'_, Mem>,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
    errcode: Out<'_, cl_int>,
) -> *mut c_void {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    ffi::produce("clEnqueueMapBuffer", queue, errcode, || {
        let buffer = queue.get()?.context.buffer(buffer)?;
        ensure!(size != 0, CL_INVALID_VALUE, "the region is empty");
        let layout = linear_layout(offset, size)?;
        map_region(enqueue.blocking(blocking), CL_COMMAND_MAP_BUFFER, buffer, layout, flags)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: Handle<'_, Queue>,
    mem: Handle<'_, Mem>,
    mapped_ptr: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    ffi::call("clEnqueueUnmapMemObject", queue, || {
        let mappings = &queue.get()?.context.mem(mem)?.mappings;
        let Some(mapping) = mappings.remove(mapped_ptr.get()) else {
            bail!(CL_INVALID_VALUE, "the pointer is not that of a current map of this object");
        };
        enqueue
            .submit(CL_COMMAND_UNMAP_MEM_OBJECT, Work::nothing())
            .inspect_err(|_| mappings.0.lock().push(mapping))
    })
}
