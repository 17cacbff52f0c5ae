//! The environment variables, read once. `docs/settings.md` describes them.

use std::io::Write;
use std::sync::LazyLock;

use gantry_compiler::{CodegenSettings, Target};

use crate::Machine;

pub(crate) struct Settings {
    log_errors: bool,
    pub codegen: CodegenSettings,
}

pub(crate) static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    log_errors: read("GANTRY_LOG", parse_log).unwrap_or(false),
    codegen: CodegenSettings {
        target: read("GANTRY_TARGET", parse_target),
        dump: read("GANTRY_DUMP", parse_list).unwrap_or_default(),
        packets: read("GANTRY_PACKETS", parse_packets),
        cache_bytes: Machine::get().cache_bytes,
        general: false,
    },
});

/// A variable's value. One that makes no sense is reported and ignored.
fn read<T>(name: &str, parse: fn(&str) -> Result<T, String>) -> Option<T> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty())?;
    parse(&text.to_string_lossy()).inspect_err(|why| print(&format!("ignoring {name}: {why}"))).ok()
}

fn parse_log(text: &str) -> Result<bool, String> {
    match text {
        "errors" => Ok(true),
        "off" => Ok(false),
        _ => Err(format!("expected \"errors\" or \"off\", found {text:?}")),
    }
}

fn parse_target(text: &str) -> Result<Target, String> {
    let target: Target =
        text.parse().map_err(|_| "it is not cranelift, avx2 or avx512".to_owned())?;
    if target.is_available() { Ok(target) } else { Err(format!("this CPU cannot run {text}")) }
}

fn parse_packets(text: &str) -> Result<u8, String> {
    text.parse()
        .ok()
        .filter(|&count| count <= 8)
        .ok_or_else(|| "it is not a number from 0 to 8".into())
}

fn parse_list(text: &str) -> Result<Vec<String>, String> {
    Ok(text.split(',').map(|item| item.trim().to_owned()).collect())
}

/// Prints an error on standard error if `GANTRY_LOG` asks for that.
pub fn log_error(message: &str) {
    if SETTINGS.log_errors {
        print(message);
    }
}

fn print(message: &str) {
    // One write keeps the lines of different threads apart. A closed stream is not our problem.
    let _ = std::io::stderr().write_all(format!("gantry: {message}\n").as_bytes());
}
