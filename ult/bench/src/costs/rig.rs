//! What the probes share: a queue, a stopwatch and a light kernel.

use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gantry_client::{Argument, Event, Kernel, Memory, Queue, Session, call};

/// Operations are timed in batches at least this long, so that the clock's own cost vanishes and
/// an occasional slow call counts.
const BATCH: Duration = Duration::from_millis(1);

pub const COUNTER_SOURCE: &str =
    "kernel void count(global uint *counts, uint step) { counts[get_global_id(0)] += step; }";

pub struct Rig<'a> {
    pub session: &'a Session,
    pub queue: Queue,
    budget: Duration,
}

impl<'a> Rig<'a> {
    pub fn new(session: &'a Session, budget: Duration) -> Result<Self> {
        Ok(Self { session, queue: session.queue(0)?, budget })
    }

    /// The mean seconds of `operation` in its fastest batch.
    pub fn time(&self, mut operation: impl FnMut() -> Result<()>) -> Result<f64> {
        let deadline = Instant::now() + self.budget;
        let (mut best, mut count) = (f64::MAX, 1u32);
        while best == f64::MAX || Instant::now() < deadline {
            let start = Instant::now();
            (0..count).try_for_each(|_| operation())?;
            let elapsed = start.elapsed();
            if elapsed < BATCH {
                count *= 2;
            } else {
                best = best.min(elapsed.as_secs_f64() / f64::from(count));
            }
        }
        Ok(best)
    }

    /// A buffer whose pages are all in memory.
    pub fn buffer(&self, bytes: usize, value: u8) -> Result<Memory> {
        let buffer = self.session.buffer(bytes)?;
        self.queue.write(&buffer, &vec![value; bytes])?;
        Ok(buffer)
    }

    pub fn expect_start(&self, buffer: &Memory, expected: &[u8]) -> Result<()> {
        let mut found = vec![0; expected.len()];
        self.queue.read(buffer, &mut found)?;
        ensure!(found == expected, "wrong result");
        Ok(())
    }

    /// A counter of `items` that has been launched once, so that it is compiled.
    pub fn counter(&self, items: usize) -> Result<Counter<'_>> {
        let kernel = self.session.build(COUNTER_SOURCE, "")?.kernel("count")?;
        let counts = self.buffer(4 * items, 0)?;
        kernel.set_argument(0, Argument::Memory(&counts))?;
        let counter = Counter { rig: self, kernel, counts, items, step: 0.into(), total: 0.into() };
        counter.set_step(1)?;
        counter.launch()?;
        self.queue.finish()?;
        Ok(counter)
    }
}

/// A kernel that adds to each element of a buffer, so that a launch that is lost shows.
pub struct Counter<'a> {
    rig: &'a Rig<'a>,
    kernel: Kernel,
    counts: Memory,
    items: usize,
    step: Cell<u32>,
    total: Cell<u32>,
}

impl Counter<'_> {
    pub fn set_step(&self, step: u32) -> Result<()> {
        self.step.set(step);
        self.kernel.set_argument(1, Argument::Value(&step.to_ne_bytes()))
    }

    fn tally(&self) {
        self.total.set(self.total.get().wrapping_add(self.step.get()));
    }

    pub fn launch(&self) -> Result<()> {
        self.tally();
        self.rig.queue.launch(&self.kernel, &[self.items], &[])
    }

    pub fn launch_after(&self, queue: &Queue, earlier: Option<&Event>) -> Result<Event> {
        self.tally();
        let earlier = earlier.map(Event::raw);
        let (count, list) = earlier.as_ref().map_or((0, null()), |event| (1, event));
        let (queue, kernel, mut event) = (queue.raw(), self.kernel.raw(), null_mut());
        // SAFETY: there is one size and `count` events, and the new event is ours.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                queue,
                kernel,
                1,
                null(),
                &self.items,
                null(),
                count,
                list,
                &mut event
            ))?;
            Ok(Event::from_raw(event))
        }
    }

    pub fn verify(&self) -> Result<()> {
        self.rig.expect_start(&self.counts, &self.total.get().to_ne_bytes().repeat(self.items))
    }
}
