//! The OpenCL C front end: source in, item code out.

#![forbid(unsafe_code)]

mod config;
mod features;

pub use config::{Config, EmbeddedHeader, MacroOption, Version, Warnings};
pub use features::{Capability, EXTENSIONS, FEATURES, supports};

/// A preprocessed translation unit.
pub struct Unit {}

/// Never fails: [`compile`] reports what went wrong.
pub fn preprocess(_source: &[u8], _config: &Config) -> Unit {
    todo!()
}

impl Unit {
    /// Self-contained text, with line markers and the pragmas that matter.
    pub fn to_text(&self) -> Vec<u8> {
        todo!()
    }

    /// Reads what [`Self::to_text`] gave. It opens no file and expands no macro.
    pub fn from_text(_text: &[u8], _config: &Config) -> Self {
        todo!()
    }
}

/// Gives the build log, and the module unless there was an error.
pub fn compile(_unit: &Unit, _config: &Config) -> (String, Option<gantry_ir::Module>) {
    todo!()
}
