//! Running a program to its end, so that there is time for a last word after it.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::{io, mem, ptr};

const ENDING_SIGNALS: [i32; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];

/// Waits for `command`. From now on, a signal that would end this process ends only that one.
/// This process must have no other thread.
pub fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    // SAFETY: zero is a valid signal set, and each call gets sets that outlive it. Only the child
    // runs the closure, which makes one async-signal-safe call.
    let awaited = unsafe {
        let [mut awaited, mut before]: [libc::sigset_t; 2] = mem::zeroed();
        libc::sigemptyset(&mut awaited);
        for signal in ENDING_SIGNALS.into_iter().chain([libc::SIGCHLD]) {
            libc::sigaddset(&mut awaited, signal);
        }
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut before);
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_SETMASK, &before, ptr::null_mut());
            Ok(())
        });
        awaited
    };
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: zero is a valid `siginfo_t`. The child has not been reaped, so the id is its own.
        unsafe {
            let mut details: libc::siginfo_t = mem::zeroed();
            let signal = libc::sigwaitinfo(&awaited, &mut details);
            // A terminal sends its signals to the child as well.
            if ENDING_SIGNALS.contains(&signal) && details.si_code != libc::SI_KERNEL {
                libc::kill(child.id().cast_signed(), signal);
            }
        }
    }
}
