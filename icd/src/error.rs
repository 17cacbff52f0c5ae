//! Errors: the specified code, and a sentence that says which rule was broken.

use gantry_runtime::{Failure, OutOfMemory};
use opencl_sys::*;

#[derive(Debug)]
pub struct ApiError(Box<Details>);

#[derive(Debug)]
struct Details {
    code: cl_int,
    code_name: &'static str,
    reason: String,
}

pub type ApiResult<T = ()> = Result<T, ApiError>;

/// `error!(CL_INVALID_VALUE, "format", ...)`
macro_rules! error {
    ($code:ident, $($reason:tt)+) => {
        $crate::error::ApiError::new(opencl_sys::$code, stringify!($code), format_args!($($reason)+))
    };
}

macro_rules! bail {
    ($($error:tt)+) => {
        return Err(error!($($error)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            bail!($($error)+);
        }
    };
}

impl ApiError {
    #[cold]
    pub fn new(code: cl_int, code_name: &'static str, reason: std::fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details { code, code_name, reason: reason.to_string() }))
    }

    pub fn code(&self) -> cl_int {
        self.0.code
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.0.code_name, self.0.reason)
    }
}

impl From<OutOfMemory> for ApiError {
    fn from(why: OutOfMemory) -> Self {
        error!(CL_MEM_OBJECT_ALLOCATION_FAILURE, "{why}")
    }
}

impl From<Failure> for ApiError {
    fn from(why: Failure) -> Self {
        match why {
            Failure::User(_) | Failure::Dependency => {
                error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{why}")
            }
            Failure::Execution | Failure::NoWorkers | Failure::Forked => {
                error!(CL_OUT_OF_RESOURCES, "{why}")
            }
        }
    }
}

/// Refuses the bits of `flags` that are not `known`.
pub fn check_flags(kind: &str, flags: cl_bitfield, known: cl_bitfield) -> ApiResult {
    let unknown = flags & !known;
    ensure!(unknown == 0, CL_INVALID_VALUE, "unknown {kind} flags {unknown:#x}");
    Ok(())
}
