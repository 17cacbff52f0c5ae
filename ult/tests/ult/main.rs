//! The unit-level tests. They form one binary, because linking the driver is the slow part.

#![allow(non_snake_case)]

mod api;
mod backend;
mod builtins;
mod guest;
mod ir;
mod language;
mod launch;
mod math;
mod passes;
mod program;
