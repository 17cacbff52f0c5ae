//! Enqueueing kernels and native functions.

use runtime::compiler::{KernelInfo, MAX_GROUP_ITEMS, NdRange};
use runtime::{ArgumentError, Work};

use super::prelude::*;

/// A launch's sizes as the application gave them. Each slice has an item for each dimension.
struct Sizes<'a> {
    dimensions: cl_uint,
    offset: Option<&'a [usize]>,
    global: Option<&'a [usize]>,
    local: Option<&'a [usize]>,
}

impl Sizes<'_> {
    /// The checked range, or `None` if it has no work-items.
    fn range(&self, kernel: &KernelInfo) -> ApiResult<Option<NdRange>> {
        let dimensions = self.dimensions;
        ensure!(
            (1..=3).contains(&dimensions),
            CL_INVALID_WORK_DIMENSION,
            "work_dim {dimensions} is not 1, 2 or 3"
        );
        let padded =
            |sizes: &[usize], rest| [0, 1, 2].map(|axis| *sizes.get(axis).unwrap_or(&rest));
        let offset = padded(self.offset.unwrap_or_default(), 0);
        let global = self.global.map_or([0; 3], |global| padded(global, 1));
        let within = (0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some());
        ensure!(
            within,
            CL_INVALID_GLOBAL_OFFSET,
            "offset {offset:?} plus size {global:?} overflows"
        );
        if global.contains(&0) {
            return Ok(None);
        }
        let countable = global.into_iter().try_fold(1, usize::checked_mul).is_some();
        ensure!(
            countable,
            CL_INVALID_GLOBAL_WORK_SIZE,
            "the number of items in {global:?} overflows"
        );

        let local = self.local.map(|local| padded(local, 1)).or(kernel.implied_local_size());
        if let Some(local) = local {
            check_local_size(kernel, global, local)?;
        }
        Ok(Some(NdRange { dimensions, offset, global, local }))
    }
}

fn check_local_size(kernel: &KernelInfo, global: [usize; 3], local: [usize; 3]) -> ApiResult {
    let allowed = local.iter().all(|&size| size <= MAX_GROUP_ITEMS);
    ensure!(
        allowed,
        CL_INVALID_WORK_ITEM_SIZE,
        "local size {local:?} exceeds {MAX_GROUP_ITEMS} in a dimension"
    );
    let allowed = (1..=MAX_GROUP_ITEMS).contains(&local.iter().product());
    ensure!(
        allowed,
        CL_INVALID_WORK_GROUP_SIZE,
        "local size {local:?} is not 1 to {MAX_GROUP_ITEMS} items"
    );
    if let Some(required) = kernel.required_local_size {
        ensure!(
            local == required,
            CL_INVALID_WORK_GROUP_SIZE,
            "the kernel requires {required:?}, not {local:?}"
        );
    }
    if let Some(required) = kernel.required_sub_groups {
        let count = local.iter().product::<usize>().div_ceil(kernel.sub_group_size());
        ensure!(
            count == required as usize,
            CL_INVALID_WORK_GROUP_SIZE,
            "the kernel requires {required} sub-groups, and local size {local:?} has {count}"
        );
    }
    let divides = || (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
    ensure!(
        !kernel.uniform_groups || divides(),
        CL_INVALID_WORK_GROUP_SIZE,
        "local size {local:?} does not divide {global:?}"
    );
    Ok(())
}

#[inline(always)]
fn launch(queue: &Queue, kernel: Handle<'_, Kernel>, sizes: &Sizes<'_>) -> ApiResult<Work> {
    let kernel = kernel.get()?;
    queue.context.check_owns(&kernel.program.context, "the kernel")?;
    let Some(code) = kernel.code_on(&queue.device) else {
        bail!(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel was not built for the queue's device");
    };
    let range = sizes.range(code.info())?;
    // SAFETY: OpenCL makes the application answer for what its kernels do.
    unsafe { kernel.core.launch(code, range) }.map_err(|why| match why {
        ArgumentError::Unset(_) | ArgumentError::Released(_) => {
            error!(CL_INVALID_KERNEL_ARGS, "{why}")
        }
        ArgumentError::LocalMemory(_) => error!(CL_OUT_OF_RESOURCES, "{why}"),
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Handle<'_, Queue>,
    kernel: Handle<'_, Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    let count = if dimensions <= 3 { dimensions } else { 0 };
    // SAFETY: each is null or has an item for each dimension.
    let [offset, global, local] =
        [offset, global, local].map(|sizes| unsafe { List::new(count, sizes) }.given());
    let sizes = Sizes { dimensions, offset, global, local };
    enqueue.call("clEnqueueNDRangeKernel", CL_COMMAND_NDRANGE_KERNEL, |queue| {
        launch(queue, kernel, &sizes)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelSuggestedLocalWorkSize(
    queue: Handle<'_, Queue>,
    kernel: Handle<'_, Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    suggested: *mut usize,
) -> cl_int {
    let count = if dimensions <= 3 { dimensions } else { 0 };
    // SAFETY: each is null or has an item for each dimension.
    let [offset, global] = [offset, global].map(|sizes| unsafe { List::new(count, sizes) }.given());
    let sizes = Sizes { dimensions, offset, global, local: None };
    ffi::call("clGetKernelSuggestedLocalWorkSize", queue, || -> ApiResult {
        let local = suggested_local_size(queue.get()?, kernel, &sizes)?;
        ensure!(!suggested.is_null(), CL_INVALID_VALUE, "suggested_local_work_size is null");
        // SAFETY: as specified, and `dimensions` is now known to be at most 3.
        unsafe { suggested.copy_from_nonoverlapping(local.as_ptr(), dimensions as usize) };
        Ok(())
    })
}

fn suggested_local_size(
    queue: &Queue,
    kernel: Handle<'_, Kernel>,
    sizes: &Sizes<'_>,
) -> ApiResult<[usize; 3]> {
    // A launch that is never enqueued makes the same checks.
    launch(queue, kernel, sizes)?;
    let code = kernel.get()?.code_on(&queue.device).expect("the launch found the code");
    let Some(range) = sizes.range(code.info())? else {
        bail!(CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is null or has a zero");
    };
    Ok(code.choose_local_size(range.global, queue.device.core.compute_units()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueTask(
    queue: Handle<'_, Queue>,
    kernel: Handle<'_, Kernel>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    let sizes = Sizes { dimensions: 1, offset: None, global: Some(&[1]), local: Some(&[1]) };
    enqueue.call("clEnqueueTask", CL_COMMAND_TASK, |queue| launch(queue, kernel, &sizes))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueNativeKernel(
    queue: Handle<'_, Queue>,
    function: Option<extern "C" fn(*mut c_void)>,
    args: Address,
    args_size: usize,
    num_buffers: cl_uint,
    buffers: *const Handle<'_, Mem>,
    buffer_places: *const Address,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    // SAFETY: as specified.
    let (bytes, buffers, places) = unsafe {
        (
            args.bytes(args_size),
            List::new(num_buffers, buffers),
            List::new(num_buffers, buffer_places),
        )
    };
    enqueue.call("clEnqueueNativeKernel", CL_COMMAND_NATIVE_KERNEL, |queue| {
        let Some(function) = function else { bail!(CL_INVALID_VALUE, "user_func is null") };
        ensure!(
            bytes.is_some() == (args_size > 0),
            CL_INVALID_VALUE,
            "args must be null exactly when its size is 0"
        );
        let mut block = NativeBlock::new(bytes.unwrap_or_default());
        for (&buffer, place) in
            buffers.optional("mem_list")?.iter().zip(places.optional("args_mem_loc")?)
        {
            block.bind(
                place.get().wrapping_sub(args.get()),
                &queue.context.buffer(buffer)?.memory,
            )?;
        }
        Ok(Work::call(move || block.pass_to(function)))
    })
}

/// A copy of a native kernel's arguments, aligned for any type.
struct NativeBlock {
    storage: Vec<u8>,
    start: usize,
    buffers: Vec<Arc<runtime::Memory>>,
}

impl NativeBlock {
    fn new(bytes: &[u8]) -> Self {
        let mut storage = Vec::<u8>::with_capacity(bytes.len() + runtime::BASE_ALIGNMENT);
        let start = storage.as_ptr().align_offset(runtime::BASE_ALIGNMENT);
        storage.resize(start, 0);
        storage.extend_from_slice(bytes);
        Self { storage, start, buffers: Vec::new() }
    }

    /// Puts a buffer's address where the application had its handle.
    fn bind(&mut self, offset: usize, memory: &Arc<runtime::Memory>) -> ApiResult {
        let place = self.storage[self.start..].get_mut(offset..).and_then(<[u8]>::first_chunk_mut);
        let Some(place) = place else {
            bail!(CL_INVALID_VALUE, "an item of args_mem_loc is outside args")
        };
        *place = memory.address().to_ne_bytes();
        self.buffers.push(memory.clone());
        Ok(())
    }

    fn pass_to(mut self, function: extern "C" fn(*mut c_void)) {
        let bytes = &mut self.storage[self.start..];
        function(if bytes.is_empty() { ptr::null_mut() } else { bytes.as_mut_ptr().cast() });
    }
}
