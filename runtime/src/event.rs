//! Events: the state of a command, and who is told when it changes.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::clock_nanos;
use crate::host::wait::{Spinner, wait_until};
use crate::schedule::{Help, Stream, Urgency};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the application failed a user event with status {0}")]
    User(i32),
    #[error("an event in the wait list has failed")]
    Dependency,
    #[error("a command could not be run")]
    Execution,
    #[error("worker threads cannot be started")]
    NoWorkers,
    #[error("the queue was running a command when the process forked")]
    Forked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Submitted,
    Running,
    Complete,
    Failed(Failure),
}

/// A point in a command's life that a callback can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Milestone {
    Submitted,
    Running,
    Ended,
}

/// The stage after the milestones: the event has ended and its callbacks have returned.
const SETTLED: u8 = Milestone::Ended as u8 + 1;

/// Readings of [`clock_nanos`].
#[derive(Clone, Copy, Debug)]
pub struct Timestamps {
    pub queued: u64,
    pub started: u64,
    pub ended: u64,
}

/// It is told of the failure, if that is how the event passed its milestone.
type Callback = Box<dyn FnOnce(Option<Failure>) + Send>;

pub struct Event {
    /// A [`Milestone`] or [`SETTLED`]. It changes only while `watchers` is locked.
    stage: AtomicU8,
    polled: AtomicBool,
    failure: OnceLock<Failure>,
    /// `None` for a user event.
    stream: Option<Arc<Stream>>,
    ticket: AtomicU64,
    /// When each milestone was reached, if the queue profiles.
    times: Option<[AtomicU64; 3]>,
    watchers: Mutex<Watchers>,
}

#[derive(Default)]
struct Watchers {
    blocked: SmallVec<[Arc<Stream>; 2]>,
    callbacks: Vec<(Milestone, Callback)>,
    sleepers: Vec<Thread>,
}

impl Event {
    /// An event that the application ends.
    pub fn user() -> Arc<Self> {
        Self::new(None)
    }

    pub(crate) fn new(stream: Option<&Arc<Stream>>) -> Arc<Self> {
        let profiling = stream.is_some_and(|stream| stream.home.profiling.load(Relaxed));
        Arc::new(Self {
            stage: AtomicU8::new(Milestone::Submitted as u8),
            polled: AtomicBool::new(false),
            failure: OnceLock::new(),
            stream: stream.cloned(),
            ticket: AtomicU64::new(u64::MAX),
            times: profiling.then(|| [clock_nanos(), 0, 0].map(AtomicU64::new)),
            watchers: Mutex::default(),
        })
    }

    pub(crate) fn set_ticket(&self, ticket: u64) {
        self.ticket.store(ticket, Relaxed);
    }

    fn has_reached(&self, stage: u8) -> bool {
        self.stage.load(Acquire) >= stage
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_reached(Milestone::Ended as u8)
    }

    pub(crate) fn failure(&self) -> Option<Failure> {
        self.failure.get().copied()
    }

    /// The status now. This never waits, but sees to it that the command runs soon.
    pub fn poll(&self) -> Status {
        if !self.has_ended() {
            self.spur();
        }
        if self.has_ended() {
            self.failure().map_or(Status::Complete, Status::Failed)
        } else if self.has_reached(Milestone::Running as u8) {
            Status::Running
        } else {
            Status::Submitted
        }
    }

    /// Runs the command if that is sure to be brief, and otherwise calls for a worker.
    fn spur(&self) {
        thread_local!(static FRUITLESS_POLLS: Cell<u8> = const { Cell::new(0) });
        // Asking on every poll would keep the stream's lock from the worker.
        let mut asks = !self.polled.load(Relaxed);
        if asks {
            self.polled.store(true, Relaxed);
        } else if FRUITLESS_POLLS.replace(FRUITLESS_POLLS.get().wrapping_add(1)) == u8::MAX {
            // The worker may be waiting for the CPU that this thread polls on.
            thread::yield_now();
            asks = true;
        }
        if let Some(stream) = self.stream.as_ref().filter(|_| asks)
            && !stream.run_if_brief(self.ticket.load(Relaxed))
        {
            stream.hurry();
        }
    }

    pub(crate) fn has_callbacks(&self) -> bool {
        !self.watchers.lock().callbacks.is_empty()
    }

    /// `None` unless the queue profiles and the command is complete.
    pub fn timestamps(&self) -> Option<Timestamps> {
        let times = self.times.as_ref().filter(|_| self.poll() == Status::Complete)?;
        let [queued, started, ended] = times.each_ref().map(|time| time.load(Relaxed));
        Some(Timestamps { queued, started, ended })
    }

    /// Calls `callback` once the event has reached `milestone`, which may be at once.
    pub fn on(
        self: &Arc<Self>,
        milestone: Milestone,
        callback: impl FnOnce(Option<Failure>) + Send + 'static,
    ) {
        let mut watchers = self.watchers.lock();
        if self.has_reached(milestone as u8) {
            drop(watchers);
            let failure = self.failure();
            return call_back(move || callback(failure));
        }
        watchers.callbacks.push((milestone, Box::new(callback)));
        drop(watchers);
        self.stream.iter().for_each(Stream::hurry);
    }

    /// Ends a user event. False if it has ended before.
    pub fn set(self: &Arc<Self>, failure: Option<Failure>) -> bool {
        assert!(self.stream.is_none(), "only its stream ends a command's event");
        let first = self.ticket.swap(0, Relaxed) != 0;
        if first && let Some(announcement) = self.end(failure, Urgency::Now) {
            announcement.deliver();
        }
        first
    }

    fn stamp(&self, milestone: Milestone) {
        if let Some(times) = &self.times {
            times[milestone as usize].store(clock_nanos(), Relaxed);
        }
    }

    pub(crate) fn begin(self: &Arc<Self>) {
        let mut watchers = self.watchers.lock();
        self.stage.store(Milestone::Running as u8, Release);
        if !watchers.callbacks.is_empty() {
            let is_due = |(milestone, _): &mut (Milestone, _)| *milestone == Milestone::Running;
            let due: Vec<_> = watchers.callbacks.extract_if(.., is_due).collect();
            drop(watchers);
            for (_, callback) in due {
                call_back(|| callback(None));
            }
        }
        self.stamp(Milestone::Running);
    }

    /// Ends the event and readies the streams that it blocked. The caller delivers the callbacks.
    pub(crate) fn end(
        self: &Arc<Self>,
        failure: Option<Failure>,
        urgency: Urgency,
    ) -> Option<Announcement> {
        self.stamp(Milestone::Ended);
        let mut watchers = self.watchers.lock();
        if let Some(failure) = failure {
            self.failure.get_or_init(|| failure);
        }
        let blocked = mem::take(&mut watchers.blocked);
        let announcement = if watchers.callbacks.is_empty() {
            self.settle(watchers);
            None
        } else {
            if let Some(stream) = &self.stream {
                stream.home.announcing.fetch_add(1, Relaxed);
            }
            self.stage.store(Milestone::Ended as u8, Release);
            let callbacks = mem::take(&mut watchers.callbacks);
            drop(watchers);
            Some(Announcement { event: self.clone(), callbacks })
        };
        for stream in blocked {
            stream.unblock(urgency);
        }
        announcement
    }

    fn settle(&self, mut watchers: parking_lot::MutexGuard<'_, Watchers>) {
        self.stage.store(SETTLED, Release);
        let sleepers = mem::take(&mut watchers.sleepers);
        drop(watchers);
        sleepers.iter().for_each(Thread::unpark);
    }

    pub(crate) fn unblock_at_end(&self, stream: &Arc<Stream>) {
        let mut watchers = self.watchers.lock();
        if self.has_ended() {
            drop(watchers);
            stream.unblock(Urgency::Soon);
        } else {
            watchers.blocked.push(stream.clone());
        }
    }

    /// Returns once the event has ended and its callbacks have returned, working towards that.
    pub fn wait(&self) -> Result<(), Failure> {
        if in_callback() {
            // Workers may all be in callbacks too, and this one may be the event's own.
            let mut helped = Ok(());
            wait_until(|| {
                helped = self.help();
                helped.is_err() || self.has_ended()
            });
            helped?;
        } else if !self.has_reached(SETTLED) {
            self.help()?;
            self.sleep();
        }
        self.failure().map_or(Ok(()), Err)
    }

    /// Runs the commands that the event depends on, for as long as this thread is of use. It runs
    /// no others: they might be waiting for something that the host does afterwards.
    fn help(&self) -> Result<(), Failure> {
        let mut obstacles = Vec::<Arc<Self>>::new();
        let mut spinner = Spinner::default();
        while !self.has_ended() {
            let event = obstacles.last().map_or(self, Arc::as_ref);
            let help = match &event.stream {
                _ if event.has_ended() => Help::Done,
                Some(stream) => match stream.help(Some(event.ticket.load(Relaxed))) {
                    Help::Busy if stream.join_job(|| !event.has_ended()) => Help::Progressed,
                    help => help,
                },
                None => Help::Busy,
            };
            match help {
                Help::Done => drop(obstacles.pop()),
                Help::Progressed => spinner = Spinner::default(),
                Help::Blocked(obstacle) => obstacles.push(obstacle),
                Help::Busy if spinner.pause() => {}
                Help::Busy => {
                    event.stream.iter().for_each(Stream::hurry);
                    break;
                }
                Help::Lost => return Err(Failure::Forked),
            }
        }
        Ok(())
    }

    fn sleep(&self) {
        if self.has_reached(SETTLED) {
            return;
        }
        self.watchers.lock().sleepers.push(thread::current());
        while !self.has_reached(SETTLED) {
            thread::park();
        }
    }
}

/// The callbacks of an event that has ended.
#[must_use]
pub(crate) struct Announcement {
    event: Arc<Event>,
    callbacks: Vec<(Milestone, Callback)>,
}

impl Announcement {
    pub fn deliver(self) {
        let Self { event, callbacks } = self;
        call_back(move || {
            for (_, callback) in callbacks {
                callback(event.failure());
            }
            event.settle(event.watchers.lock());
            if let Some(stream) = &event.stream {
                stream.home.announcing.fetch_sub(1, Release);
            }
        });
    }
}

/// Callbacks that set user events run those events' callbacks. Beyond this depth, they are put off
/// until the stack has unwound.
const MAX_CALLBACK_DEPTH: u32 = 4;

type Postponed = Box<dyn FnOnce()>;

thread_local! {
    static CALLBACK_DEPTH: Cell<u32> = const { Cell::new(0) };
    /// Empty between callbacks. It has no destructor, so that it also works while the thread exits.
    static POSTPONED: RefCell<ManuallyDrop<Vec<Postponed>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

pub(crate) fn in_callback() -> bool {
    CALLBACK_DEPTH.get() > 0
}

fn call_back(callback: impl FnOnce() + 'static) {
    let depth = CALLBACK_DEPTH.get();
    if depth == MAX_CALLBACK_DEPTH {
        return POSTPONED.with_borrow_mut(|postponed| postponed.push(Box::new(callback)));
    }
    CALLBACK_DEPTH.set(depth + 1);
    callback();
    loop {
        let postponed = POSTPONED.with_borrow_mut(|postponed| mem::take(&mut **postponed));
        if postponed.is_empty() {
            break;
        }
        postponed.into_iter().for_each(|callback| callback());
    }
    CALLBACK_DEPTH.set(depth);
}
