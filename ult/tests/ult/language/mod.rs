//! The front end on its own. What programs compute is in `ult/filetests/language`, and which
//! diagnostics they get is in `ult/filetests/diagnostics`.

mod includes;
mod limits;
mod log;
mod lowering;
mod macros;
mod source_forms;

use gantry_clc::{Config, compile, preprocess};
use gantry_ir::{Module, verify_module};

/// Builds on a small stack, as a host's thread may have.
fn build_with(source: impl AsRef<[u8]>, config: &Config) -> (String, Option<Module>) {
    let source = source.as_ref();
    let (log, module) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        let job = || compile(&preprocess(source, config), config);
        thread.spawn_scoped(scope, job).unwrap().join().unwrap()
    });
    if let Some(module) = &module {
        verify_module(module).unwrap();
    }
    (log, module)
}

fn whole_program() -> Config {
    Config { whole_program: true, ..Config::default() }
}

/// The log of a build that fails.
fn errors(source: impl AsRef<[u8]>) -> String {
    let (log, module) = build_with(source, &whole_program());
    assert!(module.is_none(), "the build succeeds");
    log
}

/// The module of a build whose log is empty.
fn module(source: impl AsRef<[u8]>) -> Module {
    let (log, module) = build_with(source, &whole_program());
    assert_eq!(log, "");
    module.unwrap()
}

/// The source's tokens after preprocessing, between single spaces.
fn expanded_with(source: &str, config: &Config) -> String {
    let text = preprocess(format!("BEGIN\n{source}").as_bytes(), config).to_text();
    let text = String::from_utf8(text).unwrap();
    let lines = text.split_once("BEGIN").unwrap().1.lines().filter(|it| !it.starts_with("#line"));
    lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn expanded(source: &str) -> String {
    expanded_with(source, &Config::default())
}
