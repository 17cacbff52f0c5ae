//! The C boundary.
//!
//! Types marked `repr(transparent)` here are pointers as C passes them. Rust code cannot make one,
//! so holding one means that the application passed it, under the rules that its type describes.

mod info;
#[macro_use]
mod object;
mod pointers;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use info::{Answered, InfoSink};
pub use object::{Handle, Kind, Object, Recycler, Ref, set_dispatch_data};
use opencl_sys::{CL_SUCCESS, cl_int};
pub use pointers::{Address, List, Out, OutList, Properties, Text, UserData};

use crate::error::{ApiError, ApiResult};

/// Runs the body of an entry point. An error or a panic is reported to `subject`'s context.
#[inline(always)]
fn guard<T: Kind, R>(
    name: &str,
    subject: Handle<'_, T>,
    body: impl FnOnce() -> ApiResult<R>,
) -> Result<R, cl_int> {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        bail!(
            CL_OUT_OF_RESOURCES,
            "internal error: {}",
            gantry_runtime::compiler::panic_message(&*payload)
        )
    });
    result.map_err(|error| report(name, subject, &error))
}

#[cold]
fn report<T: Kind>(name: &str, subject: Handle<'_, T>, error: &ApiError) -> cl_int {
    let message = format!("{name}: {error}");
    match subject.get().ok().and_then(|object| object.context()) {
        Some(context) => context.core.clone().report(&message),
        None => gantry_runtime::log_error(&message),
    }
    error.code()
}

/// An entry point that returns a status.
#[inline(always)]
pub fn call<T: Kind, R>(
    name: &str,
    subject: Handle<'_, T>,
    body: impl FnOnce() -> ApiResult<R>,
) -> cl_int {
    guard(name, subject, body).err().unwrap_or(CL_SUCCESS)
}

/// An entry point that returns a pointer, or null, and stores its status.
pub fn produce<T: Kind>(
    name: &str,
    subject: Handle<'_, T>,
    errcode: Out<'_, cl_int>,
    body: impl FnOnce() -> ApiResult<*mut c_void>,
) -> *mut c_void {
    let result = guard(name, subject, body);
    errcode.write(result.err().unwrap_or(CL_SUCCESS));
    result.unwrap_or(std::ptr::null_mut())
}

/// An entry point that returns a new object.
pub fn create<T: Kind, New: Kind>(
    name: &str,
    subject: Handle<'_, T>,
    errcode: Out<'_, cl_int>,
    body: impl FnOnce() -> ApiResult<New>,
) -> *mut c_void {
    produce(name, subject, errcode, || Ok(Ref::new(body()?).publish()))
}
