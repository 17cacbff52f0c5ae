//! The workers: a private rayon pool, started on first use.
//!
//! A worker is *on duty* from when it is summoned until it has found nothing to do for a while;
//! off duty, it sleeps inside rayon and costs nothing. On duty and *idle*, it spins for a moment
//! after each piece of work, and then one such worker takes naps while the others go off duty.
//!
//! The pool's promise: while any stream is listed, some worker is idle or all are at work.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;
use std::time::Duration;

use gantry_compiler::DefaultFloatMode;
use parking_lot::Mutex;

use super::crew::JobBoard;
use super::stream::{Finding, Stream, Urgency};
use crate::Device;
use crate::host::{clock_nanos, fork, thread};

/// The time between two surveys of the listed streams, which is also how long a light command is
/// left for the host to run.
const SURVEY_NANOS: u64 = 6_000;

/// How long a worker spins after its last work.
const SPIN_NANOS: u64 = 100_000;

const NAP: Duration = Duration::from_micros(100);

/// How long the last worker stays on watch with nothing listed.
const WATCH_NANOS: u64 = 2_000_000;

/// The most workers that one thread wakes for a job. Those wake the next.
const FAN_OUT: usize = 2;

pub(crate) struct Pool {
    generation: u32,
    size: usize,
    threads: OnceLock<Option<rayon::ThreadPool>>,
    pub(super) jobs: JobBoard,
    watch: Watch,
    bell: Bell,
}

/// Tells spinning workers to survey now. They read it all the time, so it has its own cache line.
#[derive(Default)]
#[repr(align(128))]
struct Bell {
    ringing: AtomicBool,
    /// Where the last thread to ring it ran.
    cpu: AtomicI32,
}

impl Bell {
    fn ring(&self) {
        self.cpu.store(thread::current_cpu(), Relaxed);
        self.ringing.store(true, Relaxed);
    }

    fn is_ringing(&self) -> bool {
        self.ringing.load(Relaxed)
    }

    fn answer(&self) -> bool {
        self.is_ringing() && self.ringing.swap(false, Relaxed)
    }

    fn was_rung_on_this_cpu(&self) -> bool {
        self.cpu.load(Relaxed) == thread::current_cpu()
    }
}

/// What idle workers write, apart from what host threads read.
#[derive(Default)]
#[repr(align(128))]
struct Watch {
    roster: Mutex<Roster>,
    next_survey: AtomicU64,
}

#[derive(Default)]
struct Roster {
    /// Streams that are ready, or were lately.
    streams: VecDeque<Arc<Stream>>,
    on_duty: usize,
    idle: usize,
    napper: Option<Thread>,
    /// Whether an urgent offer counts on a worker that may be just about to nap.
    urgent: bool,
}

impl Roster {
    const LEAST_ROOM: usize = 64;

    /// While all workers are busy, nobody surveys the streams that host threads have finished. So
    /// they are dropped here before the list grows.
    fn list(&mut self, stream: Arc<Stream>) {
        if self.streams.len() == self.streams.capacity() {
            // To drop another context's last stream would call its destructors, under our lock.
            let is_kin = |other: &Stream| Arc::ptr_eq(&other.home.context, &stream.home.context);
            self.streams.retain(|other| !(is_kin(other) && other.unlist_if_idle()));
            self.streams.reserve(self.streams.len().max(Self::LEAST_ROOM));
        }
        self.streams.push_back(stream);
    }

    fn napping(&self) -> usize {
        self.napper.is_some().into()
    }
}

/// Makes a worker spin less often while spinning finds nothing. On a crowded machine the worker may
/// have taken the CPU of the very thread that is to bring the work.
#[derive(Default)]
struct Backoff {
    spinning: bool,
    /// How many spins to leave out after the next one that finds nothing.
    penalty: u32,
    left_out: u32,
}

impl Backoff {
    const MAX_PENALTY: u32 = 63;

    fn spins_after_work(&mut self) -> bool {
        if self.spinning {
            *self = Self::default();
        }
        let spins = self.left_out == 0;
        self.left_out = self.left_out.saturating_sub(1);
        spins
    }

    fn give_up(&mut self) {
        if std::mem::take(&mut self.spinning) {
            self.left_out = self.penalty;
            self.penalty = (2 * self.penalty + 1).min(Self::MAX_PENALTY);
        }
    }
}

impl Pool {
    /// This process's pool. One inherited through a fork has no threads, and is left as it is.
    pub fn get() -> &'static Self {
        static CURRENT: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());
        loop {
            let current = CURRENT.load(Acquire);
            // SAFETY: a pool that has been published is never freed.
            match unsafe { current.as_ref() } {
                Some(pool) if pool.generation == fork::generation() => return pool,
                _ => {
                    let fresh = Box::into_raw(Self::new());
                    if CURRENT.compare_exchange(current, fresh, AcqRel, Acquire).is_err() {
                        // SAFETY: no other thread has seen this one.
                        drop(unsafe { Box::from_raw(fresh) });
                    }
                }
            }
        }
    }

    #[cold]
    fn new() -> Box<Self> {
        fork::watch();
        Box::new(Self {
            generation: fork::generation(),
            size: Device::root().compute_units(),
            threads: OnceLock::new(),
            jobs: JobBoard::default(),
            watch: Watch::default(),
            bell: Bell::default(),
        })
    }

    /// Starts the threads if need be. `None` if the system refuses.
    pub fn start(&self) -> Option<&rayon::ThreadPool> {
        let threads = self.threads.get_or_init(|| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.size)
                .stack_size(thread::STACK_BYTES)
                .thread_name(|index| format!("gantry-{index}"))
                .start_handler(|_| thread::block_signals())
                .build()
                .ok()
        });
        threads.as_ref()
    }

    /// Lists `stream`, if given, and sees to it that a worker looks at the list.
    pub(super) fn offer(&'static self, stream: Option<Arc<Stream>>, urgency: Urgency) {
        let mut roster = self.watch.roster.lock();
        stream.into_iter().for_each(|stream| roster.list(stream));
        roster.urgent |= urgency == Urgency::Now;
        let wake = match urgency {
            Urgency::Own => false,
            Urgency::Soon => roster.idle == 0,
            Urgency::Now => roster.idle == roster.napping(),
        };
        drop(roster);
        if urgency == Urgency::Now {
            self.bell.ring();
        }
        if wake {
            self.summon(1);
        }
    }

    /// Wakes workers, as far as there are any, until `wanted` are awake and idle.
    pub(super) fn summon(&'static self, wanted: usize) {
        let Some(threads) = self.start() else { return };
        let mut roster = self.watch.roster.lock();
        let missing = wanted.saturating_sub(roster.idle - roster.napping()).min(FAN_OUT);
        let napper = roster.napper.take_if(|_| missing > 0);
        let recruits = (missing - usize::from(napper.is_some())).min(self.size - roster.on_duty);
        roster.on_duty += recruits;
        roster.idle += recruits;
        drop(roster);
        napper.inspect(Thread::unpark);
        for _ in 0..recruits {
            threads.spawn(|| {
                // A worker inherits the mode of the host thread that started the pool.
                let _mode = DefaultFloatMode::enter();
                self.serve();
            });
        }
    }

    /// One spell of duty.
    fn serve(&'static self) {
        let mut last_work = clock_nanos();
        let mut spin_end = last_work;
        let mut backoff = Backoff::default();
        let mut after_job = false;
        let mut look_now = true;
        loop {
            let mut called = false;
            let worked = fork::excluded(|| {
                if self.join_job() {
                    after_job = true;
                    return true;
                }
                called = self.bell.answer();
                let ran = (called || look_now || self.survey_is_due()) && self.survey();
                after_job &= !ran;
                ran
            });
            let now = clock_nanos();
            look_now = worked && !after_job;
            if worked {
                // On a full machine, the caller is now waiting to have its CPU back.
                let displaced = called && self.bell.was_rung_on_this_cpu();
                let spins = (backoff.spins_after_work() && !displaced) || after_job;
                (last_work, spin_end) = (now, if spins { now + SPIN_NANOS } else { now });
            } else if now < spin_end && self.may_spin(after_job) {
                backoff.spinning = true;
                self.spin_until(now + SURVEY_NANOS);
            } else {
                backoff.give_up();
                if !self.nap(now - last_work) {
                    return;
                }
                look_now = true;
                if self.jobs.missed.swap(false, Relaxed) {
                    last_work = clock_nanos();
                    (spin_end, after_job) = (last_work + SPIN_NANOS, true);
                }
            }
        }
    }

    /// Spinning must not take the CPU from the thread that is to bring the work. That is the host,
    /// unless another worker is leading a run of jobs.
    fn may_spin(&self, after_job: bool) -> bool {
        fork::excluded(|| {
            let roster = self.watch.roster.lock();
            let competing = if after_job { roster.idle } else { roster.on_duty };
            competing - roster.napping() < self.size
        })
    }

    fn spin_until(&self, deadline: u64) {
        while !self.jobs.has_open_seat() && !self.bell.is_ringing() && clock_nanos() < deadline {
            std::hint::spin_loop();
        }
    }

    /// Sleeps for a moment, or returns false to go off duty.
    fn nap(&self, idle_nanos: u64) -> bool {
        let me = std::thread::current();
        let stay = fork::excluded(|| {
            let mut roster = self.watch.roster.lock();
            if std::mem::take(&mut roster.urgent) || self.jobs.has_open_seat() {
                return Some(Duration::ZERO);
            }
            if roster.napper.is_some() || (roster.streams.is_empty() && idle_nanos > WATCH_NANOS) {
                roster.on_duty -= 1;
                roster.idle -= 1;
                return None;
            }
            roster.napper = Some(me.clone());
            Some(NAP)
        });
        let Some(length) = stay else { return false };
        // Even a wait of no length lasts for the timer's slack, which is 50 µs.
        if !length.is_zero() {
            std::thread::park_timeout(length);
            let is_me = |napper: &mut Thread| napper.id() == me.id();
            fork::excluded(|| self.watch.roster.lock().napper.take_if(is_me));
        }
        true
    }

    fn join_job(&'static self) -> bool {
        let Some(seat) = self.jobs.take_seat(|_| true) else { return false };
        if seat.is_light() {
            seat.work();
        } else {
            self.while_at_work(seat.seats_left(), || seat.work());
        }
        true
    }

    fn survey_is_due(&self) -> bool {
        let now = clock_nanos();
        let postpone = |due| (now >= due).then_some(now + SURVEY_NANOS);
        self.watch.next_survey.fetch_update(Relaxed, Relaxed, postpone).is_ok()
    }

    /// Looks at the listed streams in turn, and runs the first that has waited long enough.
    fn survey(&'static self) -> bool {
        let listed = self.watch.roster.lock().streams.len();
        for _ in 0..listed {
            let Some(stream) = self.watch.roster.lock().streams.pop_front() else { break };
            match stream.inspect() {
                Finding::Quiet => {}
                Finding::Active => self.watch.roster.lock().streams.push_back(stream.clone()),
                Finding::Due(turn) => {
                    self.while_at_work(0, || turn.run_as_worker());
                    return true;
                }
            }
        }
        false
    }

    /// Runs `work` while not counted as idle, first calling for `helpers` more workers.
    fn while_at_work(&'static self, helpers: usize, work: impl FnOnce()) {
        let mut roster = self.watch.roster.lock();
        roster.idle -= 1;
        let unwatched = roster.idle == 0 && !roster.streams.is_empty();
        drop(roster);
        if helpers > 0 || unwatched {
            self.summon(helpers.max(1));
        }
        work();
        self.watch.roster.lock().idle += 1;
    }
}
