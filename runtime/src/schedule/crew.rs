//! Shares the units of one command among threads.
//!
//! The leading thread posts a job and starts on it at once. Each thread that joins takes a *seat*,
//! which comes with a contiguous share of the units, so that repeated launches find their data in
//! the same core's cache. Chunks are claimed from the share's atomic counter, and a thread that has
//! finished its share goes on to the others'. So the job ends even if nobody joins.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Pool;
use crate::Device;
use crate::host::wait::wait_until;
use crate::host::{clock_nanos, thread};
use crate::work::is_light;

/// The least work that pays for a seat, given a thread that is already awake.
const SEAT_NANOS: u64 = 1_200;

/// The least work that pays for claiming a chunk.
const CHUNK_NANOS: u64 = 800;

/// A job thought too small to share is timed over its first part if it has this many units.
const PROBE_DIVISOR: usize = 8;

/// The stack that the runtime and the host's signal handlers may need beside a job's own.
const STACK_MARGIN: usize = 32 << 10;

type Body<'a> = dyn Fn(Range<usize>) -> Result<(), String> + Sync + 'a;

#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub units: usize,
    /// The likely time on one thread.
    pub nanos: Option<u64>,
    pub stack_bytes: usize,
}

impl Load {
    pub fn fits_this_stack(&self) -> bool {
        self.stack_bytes == 0 || thread::stack_left() >= self.stack_bytes + STACK_MARGIN
    }
}

/// The threads that a command may use.
#[derive(Clone, Copy)]
pub(crate) struct Crew<'a> {
    device: &'a Device,
    /// Tells a waiting host thread whether the job is one that it waits for.
    owner: usize,
}

impl<'a> Crew<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, owner: 0 }
    }

    pub(super) fn owned_by(self, owner: usize) -> Self {
        Self { owner, ..self }
    }

    pub fn size(self) -> usize {
        self.device.compute_units()
    }

    /// Runs `body` over all units, in chunks, and returns when every chunk has ended.
    pub fn run(self, load: Load, body: &Body<'_>) -> Result<(), String> {
        if load.nanos.is_none_or(|nanos| nanos >= 2 * SEAT_NANOS) {
            return self.share(0, load, body);
        }
        let probe = load.units / PROBE_DIVISOR;
        if probe == 0 || self.size() == 1 {
            return body(0..load.units);
        }
        // The estimate comes from earlier launches, and this one's data may be harder.
        let started = clock_nanos();
        body(0..probe)?;
        let nanos = (clock_nanos() - started) * (PROBE_DIVISOR as u64 - 1);
        if is_light(Some(nanos)) {
            return body(probe..load.units);
        }
        self.share(probe, Load { units: load.units - probe, nanos: Some(nanos), ..load }, body)
    }

    /// Shares `load.units` units, starting at `first`.
    fn share(self, first: usize, load: Load, body: &Body<'_>) -> Result<(), String> {
        let worthwhile = load.nanos.map_or(usize::MAX, |nanos| (nanos / SEAT_NANOS) as usize);
        let seats = self.size().min(load.units).min(worthwhile).max(1);
        let job = Job::new(self, first, load, seats, body);
        if seats == 1 {
            job.work(0);
        } else {
            let pool = Pool::get();
            let _posted = pool.jobs.post(&job);
            if job.is_light() {
                pool.jobs.missed.store(true, Relaxed);
            } else {
                pool.summon(seats - 1);
            }
            job.work(0);
        }
        job.error.into_inner().map_or(Ok(()), Err)
    }
}

#[repr(align(128))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

pub(super) struct Job<'a> {
    crew: Crew<'a>,
    load: Load,
    body: &'a Body<'a>,
    shares: SmallVec<[Share; 4]>,
    smallest_chunk: usize,
    largest_chunk: usize,
    /// The threads that have joined and not yet left.
    guests: AtomicUsize,
    error: OnceLock<String>,
}

impl<'a> Job<'a> {
    fn new(crew: Crew<'a>, first: usize, load: Load, seats: usize, body: &'a Body<'a>) -> Self {
        let (each, extra) = (load.units / seats, load.units % seats);
        let start = |seat: usize| first + seat * each + seat.min(extra);
        let shares =
            (0..seats).map(|seat| Share { next: start(seat).into(), end: start(seat + 1) });
        let chunks = load.nanos.map_or(u64::MAX, |nanos| (nanos / CHUNK_NANOS).max(1));
        let smallest_chunk = load.units.div_ceil(chunks as usize).max(1);
        Self {
            crew,
            load,
            body,
            shares: shares.collect(),
            smallest_chunk,
            largest_chunk: (each / 8).max(smallest_chunk),
            guests: AtomicUsize::new(0),
            error: OnceLock::new(),
        }
    }

    fn is_light(&self) -> bool {
        is_light(self.load.nanos)
    }

    fn work(&self, seat: usize) {
        let run_chunks = || {
            let (earlier, later) = self.shares.split_at(seat);
            for share in later.iter().chain(earlier) {
                while let Some(chunk) = self.claim(share) {
                    (self.body)(chunk)?;
                }
            }
            Ok(())
        };
        let contained = || crate::contain_panic(run_chunks).flatten();
        let result = match self.crew.device.cpus() {
            Some(cpus) if !self.is_light() => thread::confined_to(cpus, contained),
            _ => contained(),
        };
        if let Err(message) = result {
            self.error.get_or_init(|| message);
        }
    }

    /// Chunks shrink towards the end of a share, so that the threads finish together.
    fn claim(&self, share: &Share) -> Option<Range<usize>> {
        let end_from = |start: usize| {
            let left = share.end - start;
            start + (left / 4).clamp(self.smallest_chunk, self.largest_chunk).min(left)
        };
        let advance =
            |start| (start < share.end && self.error.get().is_none()).then(|| end_from(start));
        let start = share.next.fetch_update(Relaxed, Relaxed, advance).ok()?;
        Some(start..end_from(start))
    }
}

/// The jobs that have a free seat.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct JobBoard {
    postings: Mutex<SmallVec<[Posting; 2]>>,
    /// The number of postings, for spinning on.
    open: AtomicUsize,
    /// Whether there was a job too light to wake anyone for. More are likely to follow.
    pub missed: AtomicBool,
}

struct Posting {
    job: &'static Job<'static>,
    next_seat: usize,
}

impl JobBoard {
    pub fn has_open_seat(&self) -> bool {
        self.open.load(Relaxed) != 0
    }

    fn post<'a>(&'a self, job: &'a Job<'a>) -> Posted<'a> {
        // SAFETY: `Posted`, which borrows the job and is never leaked, withdraws this reference and
        // outlasts every `Seat` made from it.
        let unbound = unsafe { std::mem::transmute::<&'a Job<'a>, &'static Job<'static>>(job) };
        let mut postings = self.postings.lock();
        postings.push(Posting { job: unbound, next_seat: 1 });
        self.open.store(postings.len(), Relaxed);
        Posted { board: self, job }
    }

    /// A seat in any job whose owner `wanted` accepts.
    pub fn take_seat(&self, wanted: impl Fn(usize) -> bool) -> Option<Seat> {
        if !self.has_open_seat() {
            return None;
        }
        let mut postings = self.postings.lock();
        let suits = |job: &Job<'_>| wanted(job.crew.owner) && job.load.fits_this_stack();
        let index = postings.iter().position(|posting| suits(posting.job))?;
        let Posting { job, next_seat: number } = postings[index];
        job.guests.fetch_add(1, Relaxed);
        postings[index].next_seat += 1;
        if number + 1 == job.shares.len() {
            postings.remove(index);
            self.open.store(postings.len(), Relaxed);
        }
        Some(Seat { job, number })
    }
}

struct Posted<'a> {
    board: &'a JobBoard,
    job: &'a Job<'a>,
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        let mut postings = self.board.postings.lock();
        postings.retain(|posting| !std::ptr::addr_eq(posting.job, self.job));
        self.board.open.store(postings.len(), Relaxed);
        drop(postings);
        wait_until(|| self.job.guests.load(Acquire) == 0);
    }
}

/// A thread's place in a job. The job's leader waits until it is dropped.
pub(super) struct Seat {
    job: *const Job<'static>,
    number: usize,
}

impl Seat {
    fn job(&self) -> &Job<'static> {
        // SAFETY: the leader keeps the job until this seat is dropped.
        unsafe { &*self.job }
    }

    pub fn is_light(&self) -> bool {
        self.job().is_light()
    }

    /// The seats that were still free when this one was taken.
    pub fn seats_left(&self) -> usize {
        self.job().shares.len() - self.number - 1
    }

    pub fn work(self) {
        self.job().work(self.number);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.job().guests.fetch_sub(1, Release);
    }
}
