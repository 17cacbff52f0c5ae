//! The OpenCL C front end: source in, item code out.
//!
//! The preprocessor gives tokens. `parse` reads them and drives `check`, which builds a typed
//! `tree` of the whole program. `assemble` then has `lower` turn what is reached into IR, and
//! copies in the built-ins that the `library` has compiled in the same way.

#![forbid(unsafe_code)]

mod assemble;
mod check;
mod library;
mod lower;
mod parse;
mod report;
mod tree;
mod types;

pub use gantry_cpp::{
    Capability, Config, EXTENSIONS, EmbeddedHeader, FEATURES, MacroOption, Version, Warnings,
    supports,
};
use gantry_cpp::{Diagnostics, Preprocessor, Sources, Symbols, Token};
use gantry_ir::Module;

pub use self::check::ARGUMENT_BYTES;
use self::check::{Checker, Dialect, Scopes};
pub use self::library::compile_library;
use self::tree::Program;
pub use self::types::image_name;

/// The name of the program's own source in logs.
const SOURCE_NAME: &str = "<source>";

/// A preprocessed translation unit.
pub struct Unit {
    tokens: Vec<Token>,
    symbols: Symbols,
    sources: Sources,
    diagnostics: Diagnostics,
}

/// Never fails: [`compile`] reports what went wrong.
pub fn preprocess(source: &[u8], config: &Config) -> Unit {
    let (preprocessor, tokens) = Preprocessor::new(config, library::PUBLIC_HEADER);
    Unit::read(preprocessor, tokens, source)
}

impl Unit {
    fn read(mut preprocessor: Preprocessor, mut tokens: Vec<Token>, source: &[u8]) -> Self {
        let end = preprocessor.run(SOURCE_NAME, source, &mut tokens);
        tokens.push(end);
        let Preprocessor { symbols, sources, diagnostics, .. } = preprocessor;
        Self { tokens, symbols, sources, diagnostics }
    }

    /// Self-contained text, with line markers and the pragmas that matter.
    pub fn to_text(&self) -> Vec<u8> {
        gantry_cpp::print_lines(&self.tokens, &self.symbols, Some(&self.sources))
    }

    /// Reads what [`Self::to_text`] gave. It opens no file and expands no macro.
    pub fn from_text(text: &[u8], config: &Config) -> Self {
        Self::read(Preprocessor::verbatim(Diagnostics::new(config.warnings)), Vec::new(), text)
    }
}

/// Gives the build log, and the module unless there was an error. What is used but not defined is
/// an import.
pub fn compile(unit: &Unit, config: &Config) -> (String, Option<Module>) {
    let (mut program, mut scopes) = (Program::default(), Scopes::default());
    let (mut diagnostics, dialect) = (unit.diagnostics.clone(), Dialect::of_program(config));
    parse::parse(
        &unit.tokens,
        Checker::new(&unit.symbols, &mut program, &mut scopes, &mut diagnostics, dialect),
    );
    let log = report::render(&diagnostics, &unit.sources, &unit.symbols);
    if diagnostics.has_errors() {
        return (log, None);
    }
    match assemble::program(&program, unit, config) {
        Ok(module) => (log, Some(module)),
        Err(fault) => (log + &fault, None),
    }
}
