//! Keeps the runtime usable in the child of a `fork`.
//!
//! Only the forking thread lives on in the child. So a fork first lets the driver's own threads
//! reach a point where they hold no lock and no command, and the child then counts as a new
//! *generation*, which starts a pool of its own. A fork does not wait out a long kernel: the queue
//! running it is lost to the child, and says so when waited for.

use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::clock_nanos;
use super::wait::wait_until;

/// How long a fork waits for running commands and builds.
const PATIENCE_NANOS: u64 = 100_000_000;

/// Workers write these all the time, so they have a cache line to themselves.
#[repr(align(128))]
struct Gate {
    inside: AtomicUsize,
    forks: AtomicUsize,
}

static GATE: Gate = Gate { inside: AtomicUsize::new(0), forks: AtomicUsize::new(0) };
static GENERATION: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between this process and the one that first used the driver.
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

/// Starts following forks. Call it before starting a thread.
pub fn watch() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        // SAFETY: the library is never unloaded, so the handlers stay callable.
        unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
    });
}

/// Runs `body` on one of the driver's threads, holding forks off meanwhile.
pub fn excluded<T>(body: impl FnOnce() -> T) -> T {
    loop {
        GATE.inside.fetch_add(1, SeqCst);
        if GATE.forks.load(SeqCst) == 0 {
            break;
        }
        GATE.inside.fetch_sub(1, SeqCst);
        wait_until(|| GATE.forks.load(SeqCst) == 0);
    }
    let entered = generation();
    let result = body();
    // A callback in `body` may itself have forked, which resets the count in the child.
    if generation() == entered {
        GATE.inside.fetch_sub(1, SeqCst);
    }
    result
}

pub fn is_pending() -> bool {
    GATE.forks.load(Relaxed) != 0
}

extern "C" fn before() {
    GATE.forks.fetch_add(1, SeqCst);
    let deadline = clock_nanos() + PATIENCE_NANOS;
    wait_until(|| GATE.inside.load(SeqCst) == 0 || clock_nanos() > deadline);
}

extern "C" fn in_parent() {
    GATE.forks.fetch_sub(1, SeqCst);
}

extern "C" fn in_child() {
    GATE.inside.store(0, SeqCst);
    GATE.forks.store(0, SeqCst);
    GENERATION.fetch_add(1, SeqCst);
}
