//! The OpenCL C preprocessor: bytes in, tokens out.
//!
//! It is a crate of its own because the front end's build script runs it too, on the built-in
//! library.

#![forbid(unsafe_code)]

mod config;
mod diagnostic;
mod features;
mod lexer;
pub mod limits;
pub mod literal;
mod preprocess;
mod print;
mod source;
mod symbol;
mod token;

pub use config::{Config, EmbeddedHeader, MacroOption, Version, Warnings};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use features::{Capability, EXTENSIONS, FEATURES, supports};
pub use lexer::token_bytes;
pub use preprocess::Preprocessor;
pub use print::{print_lines, spell};
pub use source::{Loc, Position, Sources};
pub use symbol::{Symbol, Symbols};
pub use token::{Kind, Token};
