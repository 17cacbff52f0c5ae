//! Gantry's runtime: devices, memory, programs, and the queues that run commands on them.
//!
//! Nothing here knows of handles or error codes; those belong to the C boundary. A [`Queue`] takes
//! [`Work`], orders it by [`Event`]s, and runs it on a pool of workers or on a host thread that
//! would otherwise wait for it.

mod arguments;
mod context;
mod device;
mod event;
mod host;
mod image;
mod inspect;
mod kernel;
mod log;
mod memory;
mod profile;
mod program;
mod queue;
mod schedule;
mod settings;
mod work;

pub use arguments::{Argument, ArgumentError};
pub use context::{Context, Destructors, ErrorListener};
pub use device::Device;
pub use event::{Event, Failure, Milestone, Status, Timestamps};
pub use gantry_compiler as compiler;
pub use gantry_protocol as protocol;
pub use host::machine::{Domain, Machine};
pub use host::{clock_nanos, clock_resolution_nanos};
pub use image::{ChannelOrder, ChannelType, Format, FormatError, Image, PitchError, Shape};
pub use inspect::inspect;
pub use kernel::{Code, Kernel, KernelError};
pub use log::log_error;
pub use memory::{BASE_ALIGNMENT, Extent, Layout, Memory, OutOfMemory, View};
pub use program::{Build, BuildError, BuildStatus, Program, Recipe, Source};
pub use queue::{Queue, QueueMode, Submission, WaitList};
pub use work::Work;

/// Runs `body`, turning a panic into a message.
fn contain_panic<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
        .map_err(|payload| format!("internal error: {}", compiler::panic_message(&*payload)))
}
