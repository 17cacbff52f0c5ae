//! Owned OpenCL objects on the first device of the first platform.
//!
//! Kernels are trusted as the library is: one that writes out of bounds corrupts this process.

use std::ffi::{CString, OsStr, c_void};
use std::mem;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, bail, ensure};
use opencl_sys::*;

use crate::{call, call_raw, create, entry_points};

macro_rules! owned_handle {
    ($($name:ident($handle:ty) released by $release:ident;)*) => {$(
        pub struct $name($handle);

        impl $name {
            /// # Safety
            /// `handle` is live, and the caller gives up one reference to it.
            pub unsafe fn from_raw(handle: $handle) -> Self {
                Self(handle)
            }

            pub fn raw(&self) -> $handle {
                self.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this value owns one reference.
                unsafe { call_raw!($release(self.0)) };
            }
        }
    )*};
}

owned_handle! {
    Queue(cl_command_queue) released by clReleaseCommandQueue;
    Memory(cl_mem) released by clReleaseMemObject;
    Program(cl_program) released by clReleaseProgram;
    Kernel(cl_kernel) released by clReleaseKernel;
    Event(cl_event) released by clReleaseEvent;
}

/// A device and a context on it.
pub struct Session {
    platform: cl_platform_id,
    device: cl_device_id,
    context: cl_context,
}

// SAFETY: the calls that take a platform, device or context are thread-safe.
unsafe impl Sync for Session {}

/// A 2D image if the depth is 1, and otherwise a 3D one.
#[derive(Clone, Copy)]
pub struct ImageShape {
    pub order: cl_channel_order,
    pub channel_type: cl_channel_type,
    pub extent: [usize; 3],
}

pub enum Argument<'a> {
    Memory(&'a Memory),
    Value(&'a [u8]),
    LocalBytes(usize),
}

impl Session {
    /// Opens a loader or a driver. A process can do so once.
    pub fn open(library: impl AsRef<OsStr>) -> Result<Self> {
        entry_points::load(library.as_ref())?;
        let (mut platform, mut device) = (null_mut(), null_mut());
        // SAFETY: each call is given room for the one handle that it is asked for.
        let context = unsafe {
            call!(clGetPlatformIDs(1, &mut platform, null_mut())).context("no platform")?;
            call!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()))?;
            create!(clCreateContext(null(), 1, &device, None, null_mut()))?
        };
        Ok(Self { platform, device, context })
    }

    pub fn context(&self) -> cl_context {
        self.context
    }

    pub fn platform_text(&self, name: cl_platform_info) -> Result<String> {
        platform_text(self.platform, name)
    }

    pub fn device_text(&self, name: cl_device_info) -> Result<String> {
        // SAFETY: `query_text` passes room for `size` bytes.
        query_text(|size, value, needed| unsafe {
            call!(clGetDeviceInfo(self.device, name, size, value, needed))
        })
    }

    pub fn queue(&self, flags: cl_command_queue_properties) -> Result<Queue> {
        let list = [CL_QUEUE_PROPERTIES.into(), flags, 0];
        // SAFETY: the list is terminated.
        unsafe {
            create!(clCreateCommandQueueWithProperties(self.context, self.device, list.as_ptr()))
        }
        .map(Queue)
    }

    pub fn buffer(&self, bytes: usize) -> Result<Memory> {
        // SAFETY: no host memory is involved.
        unsafe { create!(clCreateBuffer(self.context, CL_MEM_READ_WRITE, bytes, null_mut())) }
            .map(Memory)
    }

    pub fn image(&self, shape: ImageShape) -> Result<Memory> {
        let format = cl_image_format {
            image_channel_order: shape.order,
            image_channel_data_type: shape.channel_type,
        };
        // SAFETY: the description holds only integers and a handle, which may be null.
        let mut desc: cl_image_desc = unsafe { mem::zeroed() };
        [desc.image_width, desc.image_height, desc.image_depth] = shape.extent;
        desc.image_type =
            if desc.image_depth == 1 { CL_MEM_OBJECT_IMAGE2D } else { CL_MEM_OBJECT_IMAGE3D };
        // SAFETY: the format and the description outlive the call.
        unsafe {
            create!(clCreateImage(self.context, CL_MEM_READ_WRITE, &format, &desc, null_mut()))
        }
        .map(Memory)
    }

    /// Builds `source`. The error of a failed build holds its log.
    pub fn build(&self, source: &str, options: &str) -> Result<Program> {
        let (mut text, length) = (source.as_ptr().cast(), source.len());
        // SAFETY: one string is passed, with its length.
        let program =
            unsafe { create!(clCreateProgramWithSource(self.context, 1, &mut text, &length)) };
        self.finish_build(Program(program?), options)
    }

    /// Builds a SPIR-V module.
    pub fn build_il(&self, il: &[u8], options: &str) -> Result<Program> {
        // SAFETY: the module is passed with its length.
        let program =
            unsafe { create!(clCreateProgramWithIL(self.context, il.as_ptr().cast(), il.len())) };
        self.finish_build(Program(program?), options)
    }

    /// Builds what [`Program::binary`] gave.
    pub fn build_binary(&self, binary: &[u8]) -> Result<Program> {
        let (context, mut bytes, length) = (self.context, binary.as_ptr(), binary.len());
        // SAFETY: one binary is passed, with its length.
        let program = unsafe {
            create!(clCreateProgramWithBinary(
                context,
                1,
                &self.device,
                &length,
                &mut bytes,
                null_mut()
            ))
        };
        self.finish_build(Program(program?), "")
    }

    fn finish_build(&self, program: Program, options: &str) -> Result<Program> {
        let options = CString::new(options)?;
        // SAFETY: the options are terminated, and without a callback the build ends in the call.
        let built = unsafe {
            call!(clBuildProgram(program.0, 0, null(), options.as_ptr(), None, null_mut()))
        };
        if let Err(error) = built {
            let name = CL_PROGRAM_BUILD_LOG;
            // SAFETY: `query_text` passes room for `size` bytes.
            let log = query_text(|size, value, needed| unsafe {
                call!(clGetProgramBuildInfo(program.0, self.device, name, size, value, needed))
            })?;
            bail!("{error}\n{}", log.trim_end());
        }
        Ok(program)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: this value owns one reference.
        unsafe { call_raw!(clReleaseContext(self.context)) };
    }
}

impl Program {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = CString::new(name)?;
        // SAFETY: the name is terminated.
        let kernel = unsafe { create!(clCreateKernel(self.0, c_name.as_ptr())) };
        kernel.map(Kernel).with_context(|| format!("kernel `{name}`"))
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let query = |name, word: *mut c_void| {
            // SAFETY: for one device, both answers below take one word.
            unsafe { call!(clGetProgramInfo(self.0, name, size_of::<usize>(), word, null_mut())) }
        };
        let mut size = 0usize;
        query(CL_PROGRAM_BINARY_SIZES, (&raw mut size).cast())?;
        let mut binary = vec![0u8; size];
        let mut destination = binary.as_mut_ptr();
        query(CL_PROGRAM_BINARIES, (&raw mut destination).cast())?;
        Ok(binary)
    }
}

impl Kernel {
    pub fn set_argument(&self, index: u32, argument: Argument<'_>) -> Result<()> {
        let (size, value) = match argument {
            Argument::Memory(memory) => (size_of::<cl_mem>(), (&raw const memory.0).cast()),
            Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Argument::LocalBytes(size) => (size, null()),
        };
        // SAFETY: `value` is null or addresses `size` bytes.
        unsafe { call!(clSetKernelArg(self.0, index, size, value)) }
            .with_context(|| format!("argument {index}"))
    }

    pub fn set_arguments<'a>(&self, all: impl IntoIterator<Item = Argument<'a>>) -> Result<()> {
        (0..).zip(all).try_for_each(|(index, argument)| self.set_argument(index, argument))
    }
}

impl Queue {
    /// Enqueues `kernel`. An empty `local` leaves the choice to the driver.
    pub fn launch(&self, kernel: &Kernel, global: &[usize], local: &[usize]) -> Result<()> {
        ensure!(local.is_empty() || local.len() == global.len(), "the sizes differ in rank");
        let local = if local.is_empty() { null() } else { local.as_ptr() };
        let (rank, global) = (global.len() as cl_uint, global.as_ptr());
        // SAFETY: both sizes have `rank` elements.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                self.0,
                kernel.0,
                rank,
                null(),
                global,
                local,
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.0)) }
    }

    pub fn write(&self, buffer: &Memory, bytes: &[u8]) -> Result<()> {
        let (size, from) = (bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the call blocks, and reads `size` bytes.
        unsafe {
            call!(clEnqueueWriteBuffer(
                self.0,
                buffer.0,
                CL_TRUE,
                0,
                size,
                from,
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub fn read(&self, buffer: &Memory, bytes: &mut [u8]) -> Result<()> {
        let (size, to) = (bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, and writes `size` bytes.
        unsafe {
            call!(clEnqueueReadBuffer(
                self.0,
                buffer.0,
                CL_TRUE,
                0,
                size,
                to,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// # Safety
    /// `bytes` holds as many packed pixels as `extent` covers.
    pub unsafe fn write_image(
        &self,
        image: &Memory,
        extent: [usize; 3],
        bytes: &[u8],
    ) -> Result<()> {
        let (origin, region, from) = ([0; 3], extent.as_ptr(), bytes.as_ptr().cast_mut().cast());
        // SAFETY: the call blocks, and the caller vouches for the length.
        unsafe {
            call!(clEnqueueWriteImage(
                self.0,
                image.0,
                CL_TRUE,
                origin.as_ptr(),
                region,
                0,
                0,
                from,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// # Safety
    /// `bytes` has room for as many packed pixels as `extent` covers.
    pub unsafe fn read_image(
        &self,
        image: &Memory,
        extent: [usize; 3],
        bytes: &mut [u8],
    ) -> Result<()> {
        let (origin, region, to) = ([0; 3], extent.as_ptr(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, and the caller vouches for the length.
        unsafe {
            call!(clEnqueueReadImage(
                self.0,
                image.0,
                CL_TRUE,
                origin.as_ptr(),
                region,
                0,
                0,
                to,
                0,
                null(),
                null_mut()
            ))
        }
    }
}

/// Opens a loader, as a process can once, and lists what it finds.
pub fn platform_names(library: &OsStr) -> Result<Vec<String>> {
    entry_points::load(library)?;
    let mut count = 0;
    // SAFETY: only the count is asked for.
    unsafe { call!(clGetPlatformIDs(0, null_mut(), &mut count)) }.context("no platform")?;
    let mut platforms = vec![null_mut(); count as usize];
    // SAFETY: there is room for `count` handles.
    unsafe { call!(clGetPlatformIDs(count, platforms.as_mut_ptr(), null_mut())) }?;
    platforms.into_iter().map(|platform| platform_text(platform, CL_PLATFORM_NAME)).collect()
}

fn platform_text(platform: cl_platform_id, name: cl_platform_info) -> Result<String> {
    // SAFETY: `query_text` passes room for `size` bytes.
    query_text(|size, value, needed| unsafe {
        call!(clGetPlatformInfo(platform, name, size, value, needed))
    })
}

/// Runs the two steps of a string query: `query(size, value, size_ret)`.
fn query_text(query: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = vec![0u8; size];
    query(size, bytes.as_mut_ptr().cast(), null_mut())?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}
