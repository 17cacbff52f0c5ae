//! The environment variables, read once. `docs/settings.md` describes them.

use std::path::PathBuf;
use std::sync::LazyLock;

use gantry_compiler::{Allowed, CodegenSettings, Target};
use gantry_protocol::{ALLOWANCES, CHECK, CHECK_ALLOW, CHECK_LOG, PROFILE};

use crate::Machine;
use crate::log::print;

pub(crate) struct Settings {
    pub log_errors: bool,
    pub check_log: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    pub codegen: CodegenSettings,
}

pub(crate) static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    log_errors: read("GANTRY_LOG", parse_log).unwrap_or(false),
    check_log: read_path(CHECK_LOG),
    profile: read_path(PROFILE),
    codegen: CodegenSettings {
        target: read("GANTRY_TARGET", parse_target),
        dump: read("GANTRY_DUMP", parse_list).unwrap_or_default(),
        dump_into: None,
        packets: read("GANTRY_PACKETS", parse_packets),
        cache_bytes: Machine::get().cache_bytes,
        check: (read(CHECK, parse_switch) == Some(true))
            .then(|| read(CHECK_ALLOW, parse_allowed).unwrap_or_default()),
        general: false,
    },
});

/// A variable's value. One that makes no sense is reported and ignored.
fn read<T>(name: &str, parse: fn(&str) -> Result<T, String>) -> Option<T> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty())?;
    parse(&text.to_string_lossy()).inspect_err(|why| print(&format!("ignoring {name}: {why}"))).ok()
}

/// Absolute, since the host may change its working folder.
fn read_path(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

fn parse_log(text: &str) -> Result<bool, String> {
    match text {
        "errors" => Ok(true),
        "off" => Ok(false),
        _ => Err(format!("expected \"errors\" or \"off\", found {text:?}")),
    }
}

fn parse_switch(text: &str) -> Result<bool, String> {
    match text {
        "1" => Ok(true),
        "0" => Ok(false),
        _ => Err(format!("expected 1 or 0, found {text:?}")),
    }
}

fn parse_allowed(text: &str) -> Result<Allowed, String> {
    let names = parse_list(text)?;
    if let Some(name) = names.iter().find(|name| !ALLOWANCES.contains(&name.as_str())) {
        return Err(format!("{name:?} is none of {}", ALLOWANCES.join(", ")));
    }
    let [read_only_writes, divergent_barriers, races] =
        ALLOWANCES.map(|fault| names.iter().any(|name| name == fault));
    Ok(Allowed { read_only_writes, divergent_barriers, races })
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
