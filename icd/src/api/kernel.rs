//! Creating kernels and setting their arguments.

use runtime::compiler::{self, ArgInfo, ArgKind};
use runtime::{Argument, KernelError};

use super::prelude::*;
use super::{image, sampler};

pub struct Kernel {
    pub core: runtime::Kernel,
    pub program: Ref<Program>,
}

kind!(Kernel, "kernel", CL_INVALID_KERNEL, |kernel| Some(&kernel.program.context));

impl Kernel {
    fn new(program: &Object<Program>, name: &[u8]) -> ApiResult<Self> {
        let core = runtime::Kernel::new(&program.core, name).map_err(|why| match why {
            KernelError::NoExecutable => error!(CL_INVALID_PROGRAM_EXECUTABLE, "{why}"),
            KernelError::UnknownName(_) => error!(CL_INVALID_KERNEL_NAME, "{why}"),
            KernelError::Inconsistent(_) => error!(CL_INVALID_KERNEL_DEFINITION, "{why}"),
        })?;
        Ok(Self { core, program: program.share() })
    }

    pub fn parameter(&self, index: cl_uint) -> ApiResult<&ArgInfo> {
        let compiler::KernelInfo { name, args, .. } = self.core.info();
        args.get(index as usize).ok_or_else(|| {
            error!(
                CL_INVALID_ARG_INDEX,
                "kernel {name:?} has no argument {index}; it has {}",
                args.len()
            )
        })
    }

    /// The code for `device`, if the program was built for it or for a parent of it.
    pub fn code_on(&self, device: &Object<Device>) -> Option<&Arc<runtime::Code>> {
        self.program.lineage(device).find_map(|index| self.core.code_on(index))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateKernel(
    program: Handle<'_, Program>,
    name: Text<'_>,
    errcode: Out<'_, cl_int>,
) -> cl_kernel {
    ffi::create("clCreateKernel", program, errcode, || {
        let program = program.get()?;
        let Some(name) = name.bytes() else { bail!(CL_INVALID_VALUE, "kernel_name is null") };
        Kernel::new(program, name)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateKernelsInProgram(
    program: Handle<'_, Program>,
    num_kernels: cl_uint,
    kernels: *mut cl_kernel,
    num_kernels_ret: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: as specified.
    let out = unsafe { OutList::new(num_kernels, kernels, num_kernels_ret) };
    ffi::call("clCreateKernelsInProgram", program, || {
        let program = program.get()?;
        let executable = program.executable()?;
        // A kernel that differs between devices is left out.
        let create =
            |code: &Arc<compiler::Kernel>| Kernel::new(program, code.info().name.as_bytes()).ok();
        let kernels: Vec<_> = executable.kernels().iter().filter_map(create).collect();
        out.check_room_for(kernels.len())?;
        out.fill(kernels.into_iter().map(|kernel| Ref::new(kernel).publish()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clCloneKernel(kernel: Handle<'_, Kernel>, errcode: Out<'_, cl_int>) -> cl_kernel {
    ffi::create("clCloneKernel", kernel, errcode, || {
        let kernel = kernel.get()?;
        Ok(Kernel { core: kernel.core.clone(), program: kernel.program.clone() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainKernel(kernel: Handle<'_, Kernel>) -> cl_int {
    ffi::call("clRetainKernel", kernel, || kernel.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseKernel(kernel: Handle<'_, Kernel>) -> cl_int {
    ffi::call("clReleaseKernel", kernel, || kernel.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clSetKernelArg(
    kernel: Handle<'_, Kernel>,
    index: cl_uint,
    size: usize,
    value: Address,
) -> cl_int {
    // SAFETY: as specified.
    ffi::call("clSetKernelArg", kernel, || unsafe {
        set_argument(kernel.get()?, index, size, value)
    })
}

/// # Safety
/// `value` is null or addresses `size` bytes, which are a handle if the parameter is an object.
#[inline(always)]
unsafe fn set_argument(kernel: &Kernel, index: cl_uint, size: usize, value: Address) -> ApiResult {
    let Some(kind) = kernel.core.parameter_kind(index as usize) else {
        return kernel.parameter(index).map(drop);
    };
    let name = || &kernel.core.info().args[index as usize].name;
    let check_size = |expected: usize| {
        ensure!(
            size == expected,
            CL_INVALID_ARG_SIZE,
            "argument {:?} takes {expected} bytes, not {size}",
            name()
        );
        Ok(())
    };
    let context = &kernel.program.context;
    let (core, index) = (&kernel.core, index as usize);
    match kind {
        ArgKind::Value { size: expected } => {
            ensure!(value.get() != 0, CL_INVALID_ARG_VALUE, "the value of {:?} is null", name());
            check_size(expected as usize)?;
            // SAFETY: the caller's promise.
            core.set_argument(
                index,
                Argument::Bytes(unsafe { value.bytes(size) }.unwrap_or_default()),
            );
        }
        ArgKind::Local => {
            ensure!(
                value.get() == 0,
                CL_INVALID_ARG_VALUE,
                "local argument {:?} takes no value",
                name()
            );
            core.set_argument(index, Argument::Local(size));
        }
        ArgKind::Buffer(_) => {
            check_size(size_of::<cl_mem>())?;
            // SAFETY: the caller's promise.
            let handle = unsafe { handle_at(value) };
            let buffer = (!handle.is_null()).then(|| context.buffer(handle)).transpose()?;
            core.set_argument(index, Argument::Buffer(buffer.map(|buffer| &buffer.memory)));
        }
        ArgKind::Image(image_type, access) => {
            check_size(size_of::<cl_mem>())?;
            // SAFETY: the caller's promise.
            let mem = context.mem(unsafe { handle_at(value) })?;
            let descriptor = image::descriptor(mem, image_type, access)?;
            core.set_argument(
                index,
                Argument::Image { descriptor: &descriptor, pixels: &mem.memory },
            );
        }
        ArgKind::Sampler => {
            check_size(size_of::<cl_sampler>())?;
            // SAFETY: the caller's promise.
            let bits = sampler::kernel_bits(context, unsafe { handle_at(value) })?;
            core.set_argument(index, Argument::Bytes(&bits.to_ne_bytes()));
        }
    }
    Ok(())
}

/// # Safety
/// `value` is null or addresses a handle.
unsafe fn handle_at<'a, T: ffi::Kind>(value: Address) -> Handle<'a, T> {
    // SAFETY: the caller's promise.
    unsafe { value.read() }.unwrap_or(Handle::NULL)
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetKernelArgSVMPointer(
    kernel: Handle<'_, Kernel>,
    index: cl_uint,
    pointer: Address,
) -> cl_int {
    ffi::call("clSetKernelArgSVMPointer", kernel, || {
        let kernel = kernel.get()?;
        let ArgInfo { kind, name, .. } = kernel.parameter(index)?;
        let suits = matches!(kind, ArgKind::Buffer(_));
        ensure!(suits, CL_INVALID_ARG_VALUE, "{name:?} is not a global or constant pointer");
        kernel.core.set_argument(index as usize, Argument::Pointer(pointer.get()));
        Ok(())
    })
}

/// Kernels can reach all host memory whatever they are told here.
#[unsafe(no_mangle)]
pub extern "C" fn clSetKernelExecInfo(
    kernel: Handle<'_, Kernel>,
    name: cl_kernel_exec_info,
    size: usize,
    value: Address,
) -> cl_int {
    ffi::call("clSetKernelExecInfo", kernel, || {
        kernel.get()?;
        let valid_size = match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS => size.is_multiple_of(size_of::<Address>()),
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => size == size_of::<cl_bool>(),
            _ => bail!(CL_INVALID_VALUE, "unknown execution setting {name:#x}"),
        };
        ensure!(valid_size, CL_INVALID_VALUE, "setting {name:#x} cannot take {size} bytes");
        ensure!(size == 0 || value.get() != 0, CL_INVALID_VALUE, "param_value is null");
        Ok(())
    })
}
