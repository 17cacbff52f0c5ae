//! `libgantry.so`: the OpenCL entry points.
//!
//! An entry point's parameters have types from [`ffi`] that say what the specification requires of
//! each pointer. It checks its arguments in the specification's order, with a sentence for every
//! error, and leaves the work to `gantry_runtime`.

#[macro_use]
mod error;
#[macro_use]
mod ffi;
mod inspect;

mod api;
mod dispatch;
