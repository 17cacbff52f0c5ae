//! The application's side of OpenCL, shared by the `gantry` command, the bench and the
//! conformance runner: finding a driver, showing it to a loader, and running kernels on it.
//!
//! Nothing here links to OpenCL. The entry points come from a library opened at run time, which
//! is either the system's loader or a driver that exports them itself.

pub mod entry_points;
mod inspect;
mod session;
mod staged_file;
mod supervise;
mod vendors;

pub use inspect::inspect;
pub use opencl_sys as sys;
pub use session::{
    Argument, Event, ImageShape, Kernel, Memory, Program, Queue, Session, platform_names,
};
pub use staged_file::StagedFile;
pub use supervise::supervise;
pub use vendors::{MANIFEST, Manifest, cache_folder, icd_file_contents, locate_library, show_only};

/// The file name of the system's ICD loader.
pub const SYSTEM_LOADER: &str = "libOpenCL.so.1";
