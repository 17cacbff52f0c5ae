//! What Gantry's tests share.

// Links the driver, whose exports cl-sys declares.
extern crate gantry;

pub mod filetest;
pub mod fixture;
pub mod fuzz;
