//! Shared virtual memory. Kernels can use any host address, so every kind is the same.

use runtime::{BASE_ALIGNMENT, Layout, Work};

use super::prelude::*;
use super::{
    KERNEL_ACCESS, check_map_flags, check_mem_flags, check_migration_flags, disjoint_copy,
    host_view, pattern_fill,
};

#[unsafe(no_mangle)]
pub extern "C" fn clSVMAlloc(
    context: Handle<'_, Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> *mut c_void {
    ffi::produce("clSVMAlloc", context, Out::NULL, || {
        allocate(context.get()?, flags, size, alignment as usize)
            .map(ptr::with_exposed_provenance_mut)
    })
}

fn allocate(
    context: &Context,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: usize,
) -> ApiResult<usize> {
    let sharing = flags & !KERNEL_ACCESS;
    let fine = CL_MEM_SVM_FINE_GRAIN_BUFFER;
    let valid = [0, fine, fine | CL_MEM_SVM_ATOMICS].contains(&sharing);
    ensure!(valid, CL_INVALID_VALUE, "flags {sharing:#x} are not a kind of SVM");
    check_mem_flags(flags & KERNEL_ACCESS)?;
    let limit = runtime::Device::max_allocation_bytes();
    ensure!((1..=limit).contains(&size), CL_INVALID_VALUE, "size {size} is not from 1 to {limit}");
    let alignment = if alignment == 0 { BASE_ALIGNMENT } else { alignment };
    ensure!(
        alignment.is_power_of_two(),
        CL_INVALID_VALUE,
        "alignment {alignment} is not a power of two"
    );
    Ok(context.core.allocate_shared(size, alignment, flags & CL_MEM_READ_ONLY != 0)?)
}

#[unsafe(no_mangle)]
pub extern "C" fn clSVMFree(context: Handle<'_, Context>, pointer: Address) {
    ffi::call("clSVMFree", context, || free(context.get()?, pointer.get()));
}

fn free(context: &Context, address: usize) -> ApiResult {
    let freed = address == 0 || context.core.free_shared(address);
    ensure!(freed, CL_INVALID_VALUE, "{address:#x} is not an SVM allocation of this context");
    Ok(())
}

type FreeCallback = extern "C" fn(cl_command_queue, cl_uint, *mut usize, UserData);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMFree(
    queue: Handle<'_, Queue>,
    num_pointers: cl_uint,
    pointers: *const Address,
    callback: Option<FreeCallback>,
    user_data: UserData,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    // SAFETY: as specified.
    let pointers = unsafe { List::new(num_pointers, pointers) };
    enqueue.call("clEnqueueSVMFree", CL_COMMAND_SVM_FREE, |_| {
        let queue = queue.get()?.share();
        let mut addresses: Vec<_> =
            pointers.optional("svm_pointers")?.iter().map(|pointer| pointer.get()).collect();
        Ok(Work::call(move || match callback {
            Some(callback) => {
                callback(queue.raw(), num_pointers, addresses.as_mut_ptr(), user_data)
            }
            None => {
                for error in addresses.iter().filter_map(|&at| free(&queue.context, at).err()) {
                    queue.context.core.report(&format!("clEnqueueSVMFree: {error}"));
                }
            }
        }))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMMemcpy(
    queue: Handle<'_, Queue>,
    blocking: cl_bool,
    target: Address,
    source: Address,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueSVMMemcpy", CL_COMMAND_SVM_MEMCPY, |_| {
        let layout = Layout::linear(0..size);
        // SAFETY: the application keeps its memory until the command ends.
        unsafe { disjoint_copy(host_view(source, layout)?, host_view(target, layout)?) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMMemFill(
    queue: Handle<'_, Queue>,
    pointer: Address,
    pattern: Address,
    pattern_size: usize,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    // SAFETY: the pattern is as specified, and the application keeps its memory until the end.
    enqueue.call("clEnqueueSVMMemFill", CL_COMMAND_SVM_MEMFILL, |_| unsafe {
        let target = host_view(pointer, Layout::linear(0..size))?;
        pattern_fill(target, pointer.get(), size, pattern, pattern_size)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMMap(
    queue: Handle<'_, Queue>,
    blocking: cl_bool,
    flags: cl_map_flags,
    pointer: Address,
    size: usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.blocking(blocking).call("clEnqueueSVMMap", CL_COMMAND_SVM_MAP, |_| {
        pointer.required("svm_ptr")?;
        ensure!(size != 0, CL_INVALID_VALUE, "the region is empty");
        check_map_flags(flags)?;
        Ok(Work::nothing())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMUnmap(
    queue: Handle<'_, Queue>,
    pointer: Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    enqueue.call("clEnqueueSVMUnmap", CL_COMMAND_SVM_UNMAP, |_| {
        pointer.required("svm_ptr").map(|_| Work::nothing())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueSVMMigrateMem(
    queue: Handle<'_, Queue>,
    num_pointers: cl_uint,
    pointers: *const Address,
    sizes: *const usize,
    flags: cl_mem_migration_flags,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    // SAFETY: as specified.
    let (pointers, sizes) =
        unsafe { (List::new(num_pointers, pointers), List::new(num_pointers, sizes)) };
    enqueue.call("clEnqueueSVMMigrateMem", CL_COMMAND_SVM_MIGRATE_MEM, |queue| {
        let pointers = pointers.required("svm_pointers")?;
        check_migration_flags(flags)?;
        for (pointer, &size) in pointers.iter().zip(sizes.given().unwrap_or_default()) {
            let shared = queue.context.core.shared_allocation_at(pointer.get());
            let room = shared.map_or(0, |shared| shared.end - pointer.get());
            ensure!(
                size <= room,
                CL_INVALID_VALUE,
                "a range does not lie within an SVM allocation"
            );
        }
        Ok(Work::nothing())
    })
}
