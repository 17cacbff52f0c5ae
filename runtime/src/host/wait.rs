//! Waiting for another thread without its help: by spinning, and then by sleeping.

use std::thread;
use std::time::Duration;

use super::clock_nanos;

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
