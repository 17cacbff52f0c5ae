//! The records that `GANTRY_PROFILE` asks for.

use gantry_protocol::{Activity, Record};

use crate::host::{clock_nanos, thread};
use crate::log::append_line;
use crate::settings::SETTINGS;

/// When something began, if a profile is being written.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<u64>);

impl Stopwatch {
    #[inline]
    pub fn start() -> Self {
        Self(SETTINGS.profile.is_some().then(clock_nanos))
    }

    /// Records what has been done since the start.
    #[inline]
    pub fn stop(self, activity: impl FnOnce() -> Activity) {
        if let Some(start_nanos) = self.0 {
            write(start_nanos, clock_nanos() - start_nanos, activity());
        }
    }
}

#[cold]
fn write(start_nanos: u64, nanos: u64, activity: Activity) {
    let (process, thread) = (std::process::id(), thread::system_id());
    let record = Record { process, thread, start_nanos, nanos, activity };
    let line = serde_json::to_string(&record).expect("a record is plain data");
    SETTINGS.profile.iter().for_each(|path| append_line(path, &line));
}
