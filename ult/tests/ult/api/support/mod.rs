//! What the tests of the entry points are written with.
//!
//! Each file declares a `Call`: the entry point's parameters, with values that make a valid call.
//! A test changes what it is about, and leaves the rest. The declaration also brings the tests that
//! all entry points of its kind share, such as those of wait lists.

#[macro_use]
mod calls;
#[macro_use]
mod shared_tests;
mod listener;
mod objects;
mod programs;
mod scene;

pub use std::ffi::{c_char, c_void};
pub use std::ptr::{null, null_mut};

pub use gantry_ult::fixture::{Status, create, info, info_slice, info_string};
pub use opencl_sys::*;

pub use self::listener::{Listener, on_event, on_object};
pub use self::objects::{Object, SIZE, counting, execution_status, patched, poke, wait, wait_list};
pub use self::programs::{ADD, Stalled, added, binary_of, build, compile};
pub use self::scene::{Scene, ask, get, get_list, get_text, peek, peek_list};

pub const OUT_OF_ORDER: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

/// The entry points: cl-sys's, and those that it lacks or declares wrongly.
pub mod cl {
    pub use cl_sys::*;

    pub type Callback = Option<extern "C" fn(*mut c_void, *mut c_void)>;

    unsafe extern "system" {
        pub fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void;
        pub fn clUnloadPlatformCompiler(platform: cl_platform_id) -> cl_int;
        pub fn clSetCommandQueueProperty(
            queue: cl_command_queue,
            properties: cl_command_queue_properties,
            enable: cl_bool,
            old_properties: *mut cl_command_queue_properties,
        ) -> cl_int;
        pub fn clSetProgramReleaseCallback(
            program: cl_program,
            notify: Callback,
            user_data: *mut c_void,
        ) -> cl_int;
        pub fn clSetProgramSpecializationConstant(
            program: cl_program,
            id: cl_uint,
            size: usize,
            value: *const c_void,
        ) -> cl_int;
        pub fn clCreateBufferWithProperties(
            context: cl_context,
            properties: *const cl_ulong,
            flags: cl_mem_flags,
            size: usize,
            host: *mut c_void,
            errcode_ret: *mut cl_int,
        ) -> cl_mem;
        pub fn clGetKernelSuggestedLocalWorkSize(
            queue: cl_command_queue,
            kernel: cl_kernel,
            rank: cl_uint,
            offset: *const usize,
            global: *const usize,
            suggested: *mut usize,
        ) -> cl_int;
        pub fn clSetContextDestructorCallback(
            context: cl_context,
            notify: Callback,
            user_data: *mut c_void,
        ) -> cl_int;
    }
}
