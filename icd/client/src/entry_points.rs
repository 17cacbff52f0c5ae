//! The `cl*` functions of the one OpenCL library that this process has opened.

use std::ffi::OsStr;
use std::mem;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_SUCCESS, cl_int};

static TABLE: OnceLock<cl_icd_dispatch> = OnceLock::new();

macro_rules! resolve {
    ($library:ident into $table:ident: $($name:ident)*) => {$(
        // SAFETY: the field of the same name has this entry point's type.
        $table.$name = Some(*unsafe { $library.get(stringify!($name).as_bytes()) }?);
    )*};
}

pub fn open_library(path: &OsStr) -> Result<Library> {
    // SAFETY: the caller names an OpenCL library, whose initialisers are trusted.
    unsafe { Library::new(path) }.with_context(|| format!("cannot load {path:?}"))
}

/// Opens `path` for the rest of the process.
pub(crate) fn load(path: &OsStr) -> Result<()> {
    let library = open_library(path)?;
    // SAFETY: each field is an optional function pointer, for which zero is `None`.
    let mut table: cl_icd_dispatch = unsafe { mem::zeroed() };
    resolve!(library into table:
        clBuildProgram clCreateBuffer clCreateCommandQueueWithProperties clCreateContext
        clCreateImage clCreateKernel clCreateProgramWithBinary clCreateProgramWithIL
        clCreateProgramWithSource
        clCreateSubBuffer clCreateUserEvent clEnqueueCopyBuffer clEnqueueCopyBufferRect
        clEnqueueFillBuffer clEnqueueMapBuffer clEnqueueMarkerWithWaitList clEnqueueNDRangeKernel
        clEnqueueReadBuffer clEnqueueReadImage clEnqueueSVMMemcpy clEnqueueUnmapMemObject
        clEnqueueWriteBuffer clEnqueueWriteImage clFinish clFlush clGetDeviceIDs clGetDeviceInfo
        clGetEventInfo clGetPlatformIDs clGetPlatformInfo clGetProgramBuildInfo clGetProgramInfo
        clReleaseCommandQueue clReleaseContext clReleaseEvent clReleaseKernel clReleaseMemObject
        clReleaseProgram clSVMAlloc clSVMFree clSetEventCallback clSetKernelArg
        clSetKernelArgSVMPointer
        clSetUserEventStatus clWaitForEvents clEnqueueCopyImage clEnqueueFillImage
        clEnqueueReadBufferRect clEnqueueSVMMap clEnqueueSVMMemFill clEnqueueSVMUnmap
    );
    ensure!(TABLE.set(table).is_ok(), "this process already has an OpenCL library");
    mem::forget(library);
    Ok(())
}

#[doc(hidden)]
pub fn table() -> &'static cl_icd_dispatch {
    TABLE.get().expect("a session is open")
}

#[doc(hidden)]
#[inline]
pub fn check(function: &str, status: cl_int) -> Result<()> {
    ensure!(status == CL_SUCCESS, "{function} returned {status}");
    Ok(())
}

/// Calls an entry point and gives what it returns. Unsafe, as the entry point is.
#[macro_export]
macro_rules! call_raw {
    ($name:ident($($argument:expr),* $(,)?)) => {
        ($crate::entry_points::table().$name.expect("the entry point is resolved"))($($argument),*)
    };
}

/// Calls an entry point that returns a status, giving a `Result<()>`.
#[macro_export]
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::entry_points::check(stringify!($name), $crate::call_raw!($name($($argument),*)))
    };
}

/// Calls an entry point whose last parameter is `errcode_ret`, which is left out here.
#[macro_export]
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let object = $crate::call_raw!($name($($argument,)* &mut status));
        $crate::entry_points::check(stringify!($name), status).map(|()| object)
    }};
}
