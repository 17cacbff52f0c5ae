//! The entry point behind `gantry build`. It is no part of OpenCL.

use std::ffi::c_void;

use gantry_runtime::protocol::{Inspect, Receive};

const _: Inspect = gantry_inspect;

/// # Safety
/// `inquiry` addresses `bytes` bytes, and `receive` may be called with `context`.
#[unsafe(no_mangle)]
unsafe extern "C" fn gantry_inspect(
    inquiry: *const u8,
    bytes: usize,
    receive: Receive,
    context: *mut c_void,
) {
    // SAFETY: the caller's promise.
    let answer = gantry_runtime::inspect(unsafe { std::slice::from_raw_parts(inquiry, bytes) });
    // SAFETY: the caller's promise, and the answer outlives the call.
    unsafe { receive(context, answer.as_ptr(), answer.len()) }
}
