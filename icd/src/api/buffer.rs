//! Creating buffers and sub-buffers.

use runtime::{BASE_ALIGNMENT, Layout};

use super::prelude::*;
use super::{MemKind, check_host_pointer, check_mem_flags, linear_layout, parse_mem_properties};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateBuffer(
    context: Handle<'_, Context>,
    flags: cl_mem_flags,
    size: usize,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    // SAFETY: as specified.
    ffi::create("clCreateBuffer", context, errcode, || unsafe {
        create_buffer(context.get()?, Properties::NULL, flags, size, host_ptr)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateBufferWithProperties(
    context: Handle<'_, Context>,
    properties: Properties<'_, cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    // SAFETY: as specified.
    ffi::create("clCreateBufferWithProperties", context, errcode, || unsafe {
        create_buffer(context.get()?, properties, flags, size, host_ptr)
    })
}

/// # Safety
/// `host_ptr` is null or addresses `size` bytes, for as long as the flags need them.
unsafe fn create_buffer(
    context: &Object<Context>,
    properties: Properties<'_, cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host_ptr: Address,
) -> ApiResult<Mem> {
    let properties = parse_mem_properties(properties)?;
    check_mem_flags(flags)?;
    let limit = runtime::Device::max_allocation_bytes();
    ensure!(
        (1..=limit).contains(&size),
        CL_INVALID_BUFFER_SIZE,
        "size {size} is not from 1 to {limit}"
    );
    check_host_pointer(flags, host_ptr)?;
    let address = host_ptr.get();
    if address != 0
        && let Some(shared) = context.core.shared_allocation_at(address)
    {
        let room = shared.end - address;
        ensure!(size <= room, CL_INVALID_BUFFER_SIZE, "the SVM allocation has only {room} bytes");
    }

    // SAFETY: the caller's promise.
    let buffer = unsafe {
        Mem::with_own_memory(
            context,
            MemKind::Buffer,
            flags,
            size,
            Layout::linear(0..size),
            host_ptr,
        )
    }?;
    Ok(Mem { properties, ..buffer })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateSubBuffer(
    buffer: Handle<'_, Mem>,
    flags: cl_mem_flags,
    create_type: cl_buffer_create_type,
    create_info: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    let region = match create_type {
        // SAFETY: with this type, the pointer is null or addresses a region.
        CL_BUFFER_CREATE_TYPE_REGION => unsafe { create_info.read() },
        _ => None,
    };
    ffi::create("clCreateSubBuffer", buffer, errcode, || {
        create_sub_buffer(buffer.get()?, flags, region)
    })
}

fn create_sub_buffer(
    parent: &Object<Mem>,
    flags: cl_mem_flags,
    region: Option<cl_buffer_region>,
) -> ApiResult<Mem> {
    ensure!(parent.is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
    ensure!(parent.parent.is_none(), CL_INVALID_MEM_OBJECT, "sub-buffers do not nest");
    let flags = parent.child_flags(flags)?;
    let Some(cl_buffer_region { origin, size }) = region else {
        bail!(CL_INVALID_VALUE, "unknown create type, or no region given");
    };
    let layout = linear_layout(origin, size)?;
    parent.view(layout)?;
    ensure!(size != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    let aligned = origin.is_multiple_of(BASE_ALIGNMENT);
    ensure!(
        aligned,
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "origin {origin} is not a multiple of {BASE_ALIGNMENT}"
    );

    let part = Mem::new(&parent.context, parent.memory.part(layout.span()), MemKind::Buffer, flags);
    Ok(Mem { parent: Some(parent.share()), ..part })
}
