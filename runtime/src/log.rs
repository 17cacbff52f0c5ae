//! What the driver writes to standard error, and to the files that the settings name.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;
use std::sync::Once;

use crate::settings::SETTINGS;

/// Prints an error on standard error if `GANTRY_LOG` asks for that.
pub fn log_error(message: &str) {
    if SETTINGS.log_errors {
        print(message);
    }
}

/// Prints a report of checked mode, unless [`log_error`] will, and adds it to `GANTRY_CHECK_LOG`.
pub(crate) fn log_check(report: &str) {
    if !SETTINGS.log_errors {
        print(report);
    }
    SETTINGS.check_log.iter().for_each(|path| append_line(path, report));
}

/// One write keeps the lines of threads and processes apart, and loses nothing to a crash. No
/// descriptor stays open, since the host may close those that it does not know.
pub(crate) fn append_line(path: &Path, line: &str) {
    static COMPLAINT: Once = Once::new();
    let file = OpenOptions::new().create(true).append(true).open(path);
    if let Err(why) = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())) {
        COMPLAINT.call_once(|| print(&format!("cannot write {path:?}: {why}")));
    }
}

pub(crate) fn print(message: &str) {
    // One write keeps the lines of different threads apart. A closed stream is not our problem.
    let _ = std::io::stderr().write_all(format!("gantry: {message}\n").as_bytes());
}
