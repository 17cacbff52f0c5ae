//! Having the driver build a program with no context.

use std::ffi::c_void;
use std::path::Path;

use anyhow::{Context, Error, Result};
use gantry_protocol::{Findings, INSPECT, Inquiry, Inspect};

use crate::entry_points::open_library;

pub fn inspect(driver: &Path, inquiry: &Inquiry) -> Result<Findings> {
    let library = open_library(driver.as_os_str())?;
    // SAFETY: the driver exports this name with this type.
    let inspect = *unsafe { library.get::<Inspect>(INSPECT.as_bytes()) }
        .with_context(|| format!("{driver:?} is not a Gantry of this version"))?;
    let (inquiry, mut answer) = (serde_json::to_vec(inquiry)?, Vec::<u8>::new());
    // SAFETY: the inquiry outlives the call, and the context is what `receive` expects.
    unsafe { inspect(inquiry.as_ptr(), inquiry.len(), receive, (&raw mut answer).cast()) };
    serde_json::from_slice::<Result<Findings, String>>(&answer)?.map_err(Error::msg)
}

/// # Safety
/// `context` addresses a `Vec<u8>`, and `answer` addresses `bytes` bytes.
unsafe extern "C" fn receive(context: *mut c_void, answer: *const u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { *context.cast::<Vec<u8>>() = std::slice::from_raw_parts(answer, bytes).to_vec() }
}
