//! The entry points, a file for each object or topic.
//!
//! Those that take a pointer together with a count or a size are `unsafe`: the two must agree as
//! the specification says. Their `SAFETY` comments mean that rule when they say "as specified".

#![allow(non_snake_case)]

mod absent;
mod buffer;
mod build;
mod context;
mod device;
mod device_info;
mod enqueue;
mod event;
mod il;
mod image;
mod kernel;
mod kernel_info;
mod launch;
mod map;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod sub_group;
mod svm;
mod transfer;

pub use absent::*;
pub use buffer::*;
pub use build::*;
pub use context::*;
pub use device::*;
pub use device_info::*;
pub use enqueue::*;
pub use event::*;
pub use il::*;
pub use image::*;
pub use kernel::*;
pub use kernel_info::*;
pub use launch::*;
pub use map::*;
pub use memory::*;
pub use platform::*;
pub use program::*;
pub use queue::*;
pub use sampler::*;
pub use sub_group::*;
pub use svm::*;
pub use transfer::*;

/// What nearly every file here uses.
mod prelude {
    pub use std::ffi::c_void;
    pub use std::ptr;
    pub use std::sync::Arc;

    pub use gantry_runtime as runtime;
    pub use opencl_sys::*;

    pub use super::{Context, Device, Enqueue, Event, Kernel, Mem, Platform, Program, Queue};
    pub use crate::error::{ApiResult, check_flags};
    pub(crate) use crate::ffi;
    pub use crate::ffi::{
        Address, Answered, Handle, InfoSink, List, Object, Out, OutList, Properties, Ref, Text,
        UserData,
    };
}
