//! The state of the current thread: its stack, signal mask and affinity.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::{io, ptr, thread};

use super::fork;

/// The stack of a worker. Only the pages in use cost memory.
pub const STACK_BYTES: usize = 64 << 20;

/// The stack that a host thread must have left to run the compiler or a native kernel.
pub const ROOMY_STACK_BYTES: usize = 6 << 20;

/// The stack left below the caller. It is 0 on a stack that the thread did not start with, such as
/// a coroutine's.
pub fn stack_left() -> usize {
    thread_local!(static BOUNDS: Cell<Option<(usize, usize)>> = const { Cell::new(None) });
    let (low, size) = BOUNDS.get().unwrap_or_else(|| {
        let bounds = stack_bounds();
        BOUNDS.set(Some(bounds));
        bounds
    });
    let left = (&raw const low).addr().wrapping_sub(low);
    if left < size { left } else { 0 }
}

#[cold]
fn stack_bounds() -> (usize, usize) {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if the first call initialised them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    (low.addr(), size)
}

/// Keeps the host's signals, but for faults and profilers' ticks, from one of the driver's threads.
pub fn block_signals() {
    let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
    let mut blocked = MaybeUninit::uninit();
    // SAFETY: `sigfillset` initialises the set.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in faults.into_iter().chain([libc::SIGPROF]) {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), ptr::null_mut());
    }
}

/// Runs `body` on a new thread, without waiting for it.
pub fn spawn(body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    fork::watch();
    let thread = thread::Builder::new().name("gantry-build".into()).spawn(|| {
        block_signals();
        body();
    });
    thread.map(drop)
}

/// The CPU that this thread is on now.
pub fn current_cpu() -> i32 {
    // SAFETY: the call has no preconditions.
    unsafe { libc::sched_getcpu() }
}

fn affinity() -> Option<libc::cpu_set_t> {
    // SAFETY: a set is plain bits, and the call writes no more than the size given.
    unsafe {
        let mut set = std::mem::zeroed();
        (libc::sched_getaffinity(0, size_of_val(&set), &mut set) == 0).then_some(set)
    }
}

fn set_affinity(set: &libc::cpu_set_t) {
    // SAFETY: the call reads no more than the size given. A refusal leaves the thread as it was.
    unsafe { libc::sched_setaffinity(0, size_of_val(set), set) };
}

/// The CPUs that this thread may run on.
pub fn allowed_cpus() -> Vec<usize> {
    let Some(set) = affinity() else { return Vec::new() };
    // SAFETY: the indices are within the set.
    (0..libc::CPU_SETSIZE as usize).filter(|&cpu| unsafe { libc::CPU_ISSET(cpu, &set) }).collect()
}

/// Runs `body` on those of `cpus`, which are sorted, that this thread may use.
pub fn confined_to<T>(cpus: &[usize], body: impl FnOnce() -> T) -> T {
    let Some(before) = affinity() else { return body() };
    let mut confined = before;
    for cpu in (0..libc::CPU_SETSIZE as usize).filter(|cpu| cpus.binary_search(cpu).is_err()) {
        // SAFETY: the index is within the set.
        unsafe { libc::CPU_CLR(cpu, &mut confined) };
    }
    set_affinity(&confined);
    let result = body();
    set_affinity(&before);
    result
}

/// The number by which the system's tools know this thread.
pub fn system_id() -> u32 {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}
