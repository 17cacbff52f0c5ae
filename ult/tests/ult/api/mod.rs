//! The C entry points, tested from the specification: a file for each, named as it is.

#[macro_use]
pub mod support;

mod context;
mod event;
mod images;
mod info_walk;
mod kernel;
mod loader;
mod memory;
mod platform;
mod program;
mod queue;
mod svm;
mod threads;
