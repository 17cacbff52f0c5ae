//! The SPIR-V front end: a module for the OpenCL environment in, item code out.
//!
//! [`Binary::parse`] finds the instructions and their decorations. [`compile`] reads the
//! declarations and then each function, turning a composite into a value for each of its scalars,
//! which are its *leaves*. Functions call each other as those of OpenCL C do, so the two link.
//!
//! The reader itself checks ids, shapes and sizes. The IR's verifier then checks the types of
//! operands and their dominance, so no pass sees invalid code.

#![forbid(unsafe_code)]

/// Fails with a formatted message.
macro_rules! bail {
    ($($why:tt)+) => { return Err(format!($($why)+)) };
}

macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            bail!($($why)+);
        }
    };
}

mod arithmetic;
mod atomic;
mod binary;
mod call;
mod composite;
mod constants;
mod control;
mod conversion;
mod extended;
mod image;
mod input;
mod kernel;
mod library;
mod memory;
mod reader;
mod sub_group;
mod support;
mod types;
mod work_group;

use std::collections::BTreeMap;

pub use binary::Binary;
use gantry_clc::Config;
use gantry_ir::Module;
pub use support::{CAPABILITIES, EXTENSIONS, INSTRUCTION_SETS, MINOR_VERSIONS};

/// The bits of specialisation constants, by their `SpecId`.
pub type Specializations = BTreeMap<u32, u64>;

type Id = u32;
type Result<T = ()> = std::result::Result<T, String>;

/// Gives the module, or the build log. What is used but not defined is an import.
pub fn compile(binary: &Binary, values: &Specializations, config: &Config) -> Result<Module> {
    reader::Reader::new(binary, values, config).read().map_err(|why| format!("error: {why}\n"))
}
