//! What the runtime needs of the process that it is a guest in, and of the machine.

pub mod fork;
pub mod machine;
pub mod thread;
pub mod wait;

/// The clock behind profiling and the host and device timers.
const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

pub fn clock_nanos() -> u64 {
    ask_clock(libc::clock_gettime)
}

pub fn clock_resolution_nanos() -> u64 {
    ask_clock(libc::clock_getres).max(1)
}

fn ask_clock(call: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both callers' functions only write a `timespec`.
    unsafe { call(CLOCK, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Writes through C's `stdout`, so that the bytes follow what the host has printed already.
pub fn write_stdout(bytes: &[u8]) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: `stdout` is the C library's own stream, and `bytes` is readable.
    unsafe {
        libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout);
        libc::fflush(stdout);
    }
}
