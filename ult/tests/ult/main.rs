//! The unit-level tests. They form one binary, because linking the driver is the slow part.

#![allow(non_snake_case)]
mod backend;
mod builtins;
mod guest;
#[path = "api/images/mod.rs"]
mod images;
mod passes;
