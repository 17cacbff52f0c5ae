//! The state of the current thread: its stack, floating-point mode, signal mask and affinity.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::time::Duration;
use std::{io, ptr, thread};

use super::{clock_nanos, fork};

/// The stack of the driver's own threads. Only the pages in use cost memory.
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

/// Sheds what one of the driver's threads inherits from the host thread that started it.
pub fn adopt() {
    float_mode::write(float_mode::DEFAULT);
    let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
    let mut blocked = MaybeUninit::uninit();
    // SAFETY: `sigfillset` initialises the set.
    unsafe {
        // The host's signals are for the host's threads. Faults and profilers' ticks are not.
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in faults.into_iter().chain([libc::SIGPROF]) {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), ptr::null_mut());
    }
}

fn builder() -> thread::Builder {
    fork::watch();
    thread::Builder::new().name("gantry-build".into()).stack_size(STACK_BYTES)
}

/// Runs `body` on a new thread, without waiting for it.
pub fn spawn(body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = builder().spawn(|| {
        adopt();
        body();
    });
    thread.map(drop)
}

/// Runs the compiler in `body` with the stack and floating-point mode that it needs.
pub fn with_room<T: Send>(body: impl FnOnce() -> T + Send) -> Result<T, String> {
    let body = || crate::contain_panic(|| with_default_float_mode(body));
    if stack_left() >= ROOMY_STACK_BYTES {
        return body();
    }
    thread::scope(|scope| {
        let thread = builder().spawn_scoped(scope, || {
            adopt();
            body()
        });
        let thread = thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        thread.join().expect("`body` contains its panics")
    })
}

/// Runs `body` rounding to nearest, with subnormals and without traps, whatever the host has set.
pub fn with_default_float_mode<T>(body: impl FnOnce() -> T) -> T {
    struct Restore(float_mode::Mode);
    impl Drop for Restore {
        fn drop(&mut self) {
            float_mode::write(self.0);
        }
    }

    let host = float_mode::read();
    let _restore = (host & float_mode::CONTROL != float_mode::DEFAULT).then(|| {
        float_mode::write(float_mode::DEFAULT);
        Restore(host)
    });
    body()
}

#[cfg(target_arch = "x86_64")]
mod float_mode {
    use std::arch::asm;

    /// The MXCSR register.
    pub type Mode = u32;
    pub const DEFAULT: Mode = 0x1f80;
    /// All but the sticky exception flags.
    pub const CONTROL: Mode = !0x3f;

    pub fn read() -> Mode {
        let mut mode = 0;
        // SAFETY: this only writes `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: the mode is the one that Rust assumes, or the host's own on the way back to it.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod float_mode {
    use std::arch::asm;

    /// The FPCR register.
    pub type Mode = u64;
    pub const DEFAULT: Mode = 0;
    pub const CONTROL: Mode = !0;

    pub fn read() -> Mode {
        let mode;
        // SAFETY: this only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    pub fn write(mode: Mode) {
        // SAFETY: the mode is the one that Rust assumes, or the host's own on the way back to it.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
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

/// Busy waiting for a limited time.
#[derive(Default)]
pub struct Spinner {
    rounds: u32,
    started: Option<u64>,
}

impl Spinner {
    /// A few times what sleeping and being woken would cost.
    const LIMIT_NANOS: u64 = 100_000;
    const ROUNDS_PER_YIELD: u32 = 64;

    /// Pauses for a moment. False once it is time to sleep.
    pub fn pause(&mut self) -> bool {
        self.rounds += 1;
        if self.rounds < Self::ROUNDS_PER_YIELD {
            (0..4).for_each(|_| std::hint::spin_loop());
            return true;
        }
        // The thread that we wait for may be waiting for this CPU.
        thread::yield_now();
        let patient = self.waited_nanos() < Self::LIMIT_NANOS;
        self.rounds = if patient { 0 } else { Self::ROUNDS_PER_YIELD };
        patient
    }

    fn waited_nanos(&mut self) -> u64 {
        let now = clock_nanos();
        now - *self.started.get_or_insert(now)
    }
}

/// Waits for something that nobody announces. Sleeps grow with the wait, so they add little to it.
pub fn wait_until(mut done: impl FnMut() -> bool) {
    let mut spinner = Spinner::default();
    while !done() {
        if !spinner.pause() {
            thread::sleep(Duration::from_nanos((spinner.waited_nanos() / 32).min(5_000_000)));
        }
    }
}
