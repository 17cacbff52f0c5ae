//! Queries on kernels.

use runtime::compiler::{
    Access, ArgInfo, ArgKind, KernelInfo, MAX_GROUP_ITEMS, Space, TypeQualifiers,
};

use super::PREFERRED_GROUP_MULTIPLE;
use super::prelude::*;

impl Kernel {
    /// The code that a query about `device` concerns. Null means the only device.
    pub fn queried_code(&self, device: Handle<'_, Device>) -> ApiResult<&runtime::Code> {
        let device = match &self.program.devices[..] {
            [only] if device.is_null() => only,
            _ => device.get()?,
        };
        self.program.index_of(device)?;
        let code = self.code_on(device).map(Arc::as_ref);
        code.ok_or_else(|| error!(CL_INVALID_DEVICE, "the kernel was not built for the device"))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelInfo(
    kernel: Handle<'_, Kernel>,
    name: cl_kernel_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetKernelInfo", kernel, || kernel_info(kernel.get()?, name, sink))
}

fn kernel_info(
    kernel: &Object<Kernel>,
    name: cl_kernel_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    let info = kernel.core.info();
    match name {
        CL_KERNEL_FUNCTION_NAME => sink.text(&info.name),
        CL_KERNEL_NUM_ARGS => sink.value(info.args.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => sink.value::<cl_uint>(kernel.api_references()),
        CL_KERNEL_CONTEXT => sink.value::<cl_context>(kernel.program.context.raw()),
        CL_KERNEL_PROGRAM => sink.value::<cl_program>(kernel.program.raw()),
        CL_KERNEL_ATTRIBUTES => sink.text(&info.attributes),
        _ => bail!(CL_INVALID_VALUE, "unknown kernel query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelWorkGroupInfo(
    kernel: Handle<'_, Kernel>,
    device: Handle<'_, Device>,
    name: cl_kernel_work_group_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetKernelWorkGroupInfo", kernel, || {
        work_group_info(kernel.get()?, device, name, sink)
    })
}

/// The most work-items that a group of the kernel may have.
pub(super) fn most_group_items(kernel: &KernelInfo) -> usize {
    let required = kernel.implied_local_size().unwrap_or([MAX_GROUP_ITEMS, 1, 1]);
    required.into_iter().fold(1, usize::saturating_mul).min(MAX_GROUP_ITEMS)
}

fn work_group_info(
    kernel: &Kernel,
    device: Handle<'_, Device>,
    name: cl_kernel_work_group_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    let code = kernel.queried_code(device)?;
    let required = code.info().required_local_size;
    match name {
        CL_KERNEL_WORK_GROUP_SIZE => sink.value::<usize>(most_group_items(code.info())),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => sink.slice::<usize>(&required.unwrap_or_default()),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            sink.value::<usize>(PREFERRED_GROUP_MULTIPLE)
        }
        CL_KERNEL_LOCAL_MEM_SIZE => sink.value(kernel.core.local_bytes(code) as cl_ulong),
        CL_KERNEL_PRIVATE_MEM_SIZE => sink.value(code.private_bytes() as cl_ulong),
        CL_KERNEL_SPILL_MEM_SIZE_INTEL => sink.value(code.spill_bytes() as cl_ulong),
        CL_KERNEL_GLOBAL_WORK_SIZE => {
            bail!(CL_INVALID_VALUE, "only built-in kernels have a global size")
        }
        _ => bail!(CL_INVALID_VALUE, "unknown work-group query {name:#x}"),
    }
}

/// As with clang, only names need `-cl-kernel-arg-info`. Hosts check types without it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetKernelArgInfo(
    kernel: Handle<'_, Kernel>,
    index: cl_uint,
    name: cl_kernel_arg_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetKernelArgInfo", kernel, || {
        let (parameter, program) = (kernel.get()?.parameter(index)?, &kernel.get()?.program);
        let hides = |device: &Ref<Device>| program.build_for(device).hides_argument_names;
        ensure!(
            name != CL_KERNEL_ARG_NAME || !program.devices.iter().all(hides),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the build options lack -cl-kernel-arg-info"
        );
        argument_info(parameter, name, sink)
    })
}

fn argument_info(
    parameter: &ArgInfo,
    name: cl_kernel_arg_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_KERNEL_ARG_NAME => sink.text(&parameter.name),
        CL_KERNEL_ARG_TYPE_NAME => sink.text(&parameter.type_name),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => {
            sink.value::<cl_kernel_arg_address_qualifier>(match parameter.kind {
                ArgKind::Buffer(Space::Constant) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
                ArgKind::Buffer(_) | ArgKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
                ArgKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
                ArgKind::Value { .. } | ArgKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
            })
        }
        CL_KERNEL_ARG_ACCESS_QUALIFIER => {
            sink.value::<cl_kernel_arg_access_qualifier>(match parameter.kind {
                ArgKind::Image(_, Access::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
                ArgKind::Image(_, Access::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                ArgKind::Image(_, Access::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
                _ => CL_KERNEL_ARG_ACCESS_NONE,
            })
        }
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bits = [
                (TypeQualifiers::CONST, CL_KERNEL_ARG_TYPE_CONST),
                (TypeQualifiers::RESTRICT, CL_KERNEL_ARG_TYPE_RESTRICT),
                (TypeQualifiers::VOLATILE, CL_KERNEL_ARG_TYPE_VOLATILE),
            ];
            let present =
                bits.iter().filter(|(qualifier, _)| parameter.qualifiers.contains(*qualifier));
            // opencl-sys gives this type 32 bits; the headers make it a bit-field.
            sink.value::<cl_bitfield>(present.map(|&(_, bit)| cl_bitfield::from(bit)).sum())
        }
        _ => bail!(CL_INVALID_VALUE, "unknown argument query {name:#x}"),
    }
}
