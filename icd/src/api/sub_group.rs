//! Queries on sub-groups.

use runtime::compiler::{KernelInfo, MAX_GROUP_ITEMS, SUB_GROUP_SIZES};

use super::prelude::*;

const WORD_BYTES: usize = size_of::<usize>();

pub(super) fn device_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            sink.value::<cl_uint>(MAX_GROUP_ITEMS as cl_uint / SUB_GROUP_SIZES[0])
        }
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => sink.flag(true),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => sink.slice(&SUB_GROUP_SIZES.map(|size| size as usize)),
        _ => super::image::device_info(name, sink),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelSubGroupInfo(
    kernel: Handle<'_, Kernel>,
    device: Handle<'_, Device>,
    name: cl_kernel_sub_group_info,
    input_value_size: usize,
    input_value: Address,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    // SAFETY: as specified. It is called only for the queries that do not ignore their input.
    let input = || unsafe { input_value.bytes(input_value_size) };
    ffi::call("clGetKernelSubGroupInfo", kernel, || {
        let info = kernel.get()?.queried_code(device)?.info();
        sub_group_info(info, name, input, param_value_size, sink)
    })
}

fn sub_group_info<'a>(
    kernel: &KernelInfo,
    name: cl_kernel_sub_group_info,
    input: impl FnOnce() -> Option<&'a [u8]>,
    room: usize,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    let size = kernel.sub_group_size();
    match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => {
            words(input(), 3).and_then(|_| sink.value(size))
        }
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => {
            let items = words(input(), 3)?.fold(1, usize::saturating_mul);
            sink.value::<usize>(items.div_ceil(size))
        }
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let local = local_size_for(kernel, words(input(), 1)?.sum());
            sink.slice::<usize>(&local[..(room / WORD_BYTES).clamp(1, 3)])
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => sink.value(super::most_group_items(kernel).div_ceil(size)),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => {
            sink.value(kernel.required_sub_groups.unwrap_or(0) as usize)
        }
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            sink.value(kernel.required_sub_group_size.unwrap_or(0) as usize)
        }
        _ => bail!(CL_INVALID_VALUE, "unknown sub-group query {name:#x}"),
    }
}

/// The input of a query, which is from one to `most` sizes.
fn words(input: Option<&[u8]>, most: usize) -> ApiResult<impl Iterator<Item = usize>> {
    let Some(bytes) = input else { bail!(CL_INVALID_VALUE, "input_value is null") };
    let (words, rest) = bytes.as_chunks::<WORD_BYTES>();
    ensure!(
        rest.is_empty() && (1..=most).contains(&words.len()),
        CL_INVALID_VALUE,
        "the input has {} bytes, which is not 1 to {most} sizes",
        bytes.len()
    );
    Ok(words.iter().map(|&word| usize::from_ne_bytes(word)))
}

/// One row of `count` whole sub-groups, or zeros if the kernel cannot be launched with that.
fn local_size_for(kernel: &KernelInfo, count: usize) -> [usize; 3] {
    let local = [count.saturating_mul(kernel.sub_group_size()), 1, 1];
    let is_allowed = (1..=MAX_GROUP_ITEMS).contains(&local[0])
        && kernel.required_local_size.is_none_or(|required| required == local)
        && kernel.required_sub_groups.is_none_or(|required| required as usize == count);
    if is_allowed { local } else { [0; 3] }
}
