//! A line of commands that run one after another.
//!
//! The thread whose turn it is takes a whole batch out of the backlog, so that it shares no lock
//! and no memory with the enqueueing thread while it runs. A command that must wait for an event
//! blocks the stream, and the event makes the stream ready again when it ends. Nothing here runs
//! another stream's commands, so chains of events need no recursion.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::{Mutex, MutexGuard};

use super::backlog::{Backlog, Batch};
use super::{Crew, Pool};
use crate::event::Announcement;
use crate::host::fork;
use crate::work::{Setback, Weight};
use crate::{Context, Device, Event, Failure, WaitList, Work};

/// The most commands that one poll runs: enough for some writes, a launch and a read.
const MAX_POLLED_COMMANDS: u64 = 8;

pub(crate) struct Command {
    pub work: Work,
    /// The events still to be waited for.
    pub waits: WaitList,
    /// How many of the first `waits` pass their failure on. The others only give order.
    pub needed: usize,
    pub doomed: bool,
    pub event: Option<Arc<Event>>,
}

impl Command {
    #[inline(always)]
    pub fn new(work: Work, waits: WaitList) -> Self {
        Self { work, needed: waits.len(), waits, doomed: false, event: None }
    }

    /// An event that the command still waits for.
    pub fn obstacle(&mut self) -> Option<&Arc<Event>> {
        while let Some(event) = self.waits.last().filter(|event| event.has_ended()) {
            self.doomed |= self.waits.len() <= self.needed && event.failure().is_some();
            self.waits.pop();
            self.needed = self.needed.min(self.waits.len());
        }
        self.waits.last()
    }
}

/// What the streams of one queue share.
pub(crate) struct Home {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    pub profiling: AtomicBool,
    /// Whether a command has failed by its own fault since the host last heard.
    pub faulted: AtomicBool,
    /// The commands that have ended but whose callbacks have not.
    pub announcing: AtomicUsize,
}

/// How soon a worker should look at a stream that has become ready.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// The caller is a worker that is about to look itself.
    Own,
    Soon,
    Now,
}

enum Phase {
    Idle,
    Ready,
    Running { generation: u32 },
    Blocked(Arc<Event>),
}

/// Commands have *tickets*, which count from 1.
struct State {
    phase: Phase,
    backlog: Backlog,
    last_ticket: u64,
    last_ended: u64,
    last_heavy: u64,
    /// The generation of the pool whose list has this stream.
    listed_in: Option<u32>,
    /// Whether the stream has become ready since a worker last looked.
    fresh: bool,
    /// Whether a worker should take it even so.
    due: bool,
    /// Whether a worker has been called for it since the last turn.
    hurried: bool,
    /// Whether a host thread has declined the first command.
    needs_worker: bool,
}

pub(crate) struct Stream {
    pub home: Arc<Home>,
    state: Mutex<State>,
}

/// What a worker finds in a listed stream.
pub(super) enum Finding<'a> {
    /// Nothing; the stream is no longer listed.
    Quiet,
    Active,
    Due(Turn<'a>),
}

/// What came of a waiting thread's attempt to run a stream.
pub(crate) enum Help {
    /// The command has ended.
    Done,
    Progressed,
    /// Only another thread can go on.
    Busy,
    Blocked(Arc<Event>),
    /// The thread that was running the stream did not survive a fork.
    Lost,
}

impl Stream {
    pub fn new(home: Arc<Home>) -> Arc<Self> {
        let state = State {
            phase: Phase::Idle,
            backlog: Backlog::new(),
            last_ticket: 0,
            last_ended: 0,
            last_heavy: 0,
            listed_in: None,
            fresh: false,
            due: false,
            hurried: false,
            needs_worker: false,
        };
        Arc::new(Self { home, state: Mutex::new(state) })
    }

    /// Runs a command that waits for nothing on this thread, if nothing is ahead of it.
    pub fn run_now(self: &Arc<Self>, command: &mut Command) -> bool {
        let mut state = self.state.lock();
        if !matches!(state.phase, Phase::Idle) {
            return false;
        }
        state.phase = Phase::Running { generation: fork::generation() };
        drop(state);
        let outcome = self.execute(command);
        self.release(self.state.lock(), Urgency::Soon);
        outcome.is_some()
    }

    /// Appends a command. If the caller is about to wait for it, no worker is woken.
    #[inline(always)]
    pub fn push(self: &Arc<Self>, command: Command, weight: Weight, awaited: bool) {
        let mut state = self.state.lock();
        state.last_ticket += 1;
        if let Some(event) = &command.event {
            event.set_ticket(state.last_ticket);
        }
        state.backlog.push(command);
        let heavy = weight == Weight::Heavy && !awaited;
        let first_heavy = heavy && state.last_heavy <= state.last_ended;
        if heavy {
            state.last_heavy = state.last_ticket;
        }
        match state.phase {
            Phase::Idle => self.release(state, Urgency::Soon),
            Phase::Ready if first_heavy => self.offer(state, Urgency::Now),
            // After a fork, a ready stream is still on the list of the parent's pool.
            Phase::Ready => self.offer(state, Urgency::Soon),
            Phase::Running { .. } | Phase::Blocked(_) => {}
        }
    }

    /// Asks for a worker now, because the host will not run the stream itself.
    pub fn hurry(self: &Arc<Self>) {
        let state = self.state.lock();
        let offered = state.hurried && state.listed_in == Some(fork::generation());
        if matches!(state.phase, Phase::Ready) && !offered {
            self.offer(state, Urgency::Now);
        }
    }

    /// Takes note that the event which blocked the stream has ended.
    pub fn unblock(self: &Arc<Self>, urgency: Urgency) {
        let mut state = self.state.lock();
        state.due = true;
        self.release(state, urgency);
    }

    /// Leaves the stream to whichever thread comes next.
    fn release(self: &Arc<Self>, mut state: MutexGuard<'_, State>, urgency: Urgency) {
        if state.last_ended == state.last_ticket {
            state.phase = Phase::Idle;
            return;
        }
        state.phase = Phase::Ready;
        state.fresh = true;
        let heavy = state.last_heavy > state.last_ended || state.needs_worker;
        state.due |= heavy;
        self.offer(state, if heavy && urgency != Urgency::Own { Urgency::Now } else { urgency });
    }

    fn offer(self: &Arc<Self>, mut state: MutexGuard<'_, State>, urgency: Urgency) {
        let generation = Some(fork::generation());
        let unlisted = mem::replace(&mut state.listed_in, generation) != generation;
        state.hurried |= urgency == Urgency::Now;
        state.due |= state.hurried;
        drop(state);
        if unlisted || urgency == Urgency::Now {
            Pool::get().offer(unlisted.then(|| self.clone()), urgency);
        }
    }

    pub(super) fn inspect(self: &Arc<Self>) -> Finding<'_> {
        let mut state = self.state.lock();
        let ready = matches!(state.phase, Phase::Ready);
        if mem::take(&mut state.fresh) && !(ready && state.due) {
            return Finding::Active;
        }
        state.listed_in = None;
        if ready { Finding::Due(self.take_turn(state, u64::MAX)) } else { Finding::Quiet }
    }

    /// Whether the stream has no commands, in which case it counts as listed no longer.
    pub(super) fn unlist_if_idle(&self) -> bool {
        let mut state = self.state.lock();
        matches!(state.phase, Phase::Idle) && state.listed_in.take().is_some()
    }

    /// Runs what it can of the commands up to `ticket`, or of all there are now, on this thread.
    pub fn help(self: &Arc<Self>, ticket: Option<u64>) -> Help {
        let state = self.state.lock();
        let ticket = ticket.unwrap_or(state.last_ticket);
        match &state.phase {
            Phase::Running { generation } if *generation != fork::generation() => Help::Lost,
            _ if state.last_ended >= ticket => Help::Done,
            Phase::Ready if !state.needs_worker => {
                let last_ended = self.take_turn(state, ticket).run(false);
                if last_ended >= ticket { Help::Done } else { Help::Progressed }
            }
            Phase::Blocked(event) if !event.has_ended() => Help::Blocked(event.clone()),
            _ => Help::Busy,
        }
    }

    /// Runs the few commands up to `ticket` on this thread, for as long as each is sure to be
    /// brief. False if that leaves any.
    pub fn run_if_brief(self: &Arc<Self>, ticket: u64) -> bool {
        // A host that polls may hold a lock that its callbacks take.
        let suits = |command: &Command| {
            command.work.is_surely_brief()
                && !command.event.as_ref().is_some_and(|event| event.has_callbacks())
        };
        loop {
            let state = self.state.lock();
            let next = state.last_ended + 1;
            let runs = matches!(state.phase, Phase::Ready)
                && !state.needs_worker
                && (next..next + MAX_POLLED_COMMANDS).contains(&ticket)
                && state.backlog.first().is_some_and(suits);
            if !runs || self.take_turn(state, next).run(false) != next {
                return false;
            }
            if next == ticket {
                return true;
            }
        }
    }

    /// Joins in the command that another thread is leading, provided that `still_wanted`.
    pub fn join_job(&self, still_wanted: impl Fn() -> bool) -> bool {
        let seat = Pool::get().jobs.take_seat(|owner| owner == self.identity() && still_wanted());
        seat.map(|seat| seat.work()).is_some()
    }

    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn take_turn(self: &Arc<Self>, mut state: MutexGuard<'_, State>, last_ticket: u64) -> Turn<'_> {
        let state = &mut *state;
        state.phase = Phase::Running { generation: fork::generation() };
        (state.due, state.hurried, state.needs_worker) = (false, false, false);
        let batch = state.backlog.take_batch();
        Turn { stream: self, batch, last_ended: state.last_ended, last_ticket }
    }

    /// Runs a command that waits for nothing and ends its event, unless this thread cannot.
    fn execute(&self, command: &mut Command) -> Option<Option<Announcement>> {
        let Command { work, event, .. } = command;
        let failure = if command.doomed {
            Some(Failure::Dependency)
        } else {
            let crew = Crew::new(&self.home.device).owned_by(self.identity());
            let begin = || event.iter().for_each(Event::begin);
            match crate::contain_panic(|| work.run(crew, begin)) {
                Ok(Ok(())) => None,
                Ok(Err(Setback::NeedsWorker)) => return None,
                Ok(Err(Setback::Failed(message))) | Err(message) => Some(self.fault(&message)),
            }
        };
        // Whoever sees the event end must find the command's memory released.
        *work = Work::nothing();
        Some(event.as_ref().and_then(|event| event.end(failure, Urgency::Soon)))
    }

    #[cold]
    fn fault(&self, message: &str) -> Failure {
        self.home.context.report(&format!("a command failed: {message}"));
        self.home.faulted.store(true, Release);
        Failure::Execution
    }
}

/// The right to run a stream's commands.
pub(super) struct Turn<'a> {
    stream: &'a Arc<Stream>,
    batch: Batch,
    last_ended: u64,
    last_ticket: u64,
}

/// Why a turn ended.
enum Pause {
    Finished,
    Blocked(Arc<Event>),
    NeedsWorker,
    /// Callbacks run outside the turn, so that they may wait for the stream.
    Callbacks(Announcement),
}

impl Turn<'_> {
    pub fn run_as_worker(self) {
        self.run(true);
    }

    /// Gives the ticket of the last command that has ended.
    fn run(mut self, worker: bool) -> u64 {
        let pause = self.run_batch(worker);
        let Self { stream, mut batch, last_ended, .. } = self;
        Backlog::trim(&mut batch);
        let mut state = stream.state.lock();
        state.backlog.put_back(batch);
        state.last_ended = last_ended;
        match pause {
            Pause::Finished => {
                stream.release(state, if worker { Urgency::Own } else { Urgency::Soon });
            }
            Pause::NeedsWorker => {
                state.needs_worker = true;
                stream.release(state, Urgency::Now);
            }
            Pause::Blocked(event) => {
                state.phase = Phase::Blocked(event.clone());
                drop(state);
                event.unblock_at_end(stream);
            }
            Pause::Callbacks(announcement) => {
                state.due |= worker && state.last_ticket > last_ended;
                stream.release(state, Urgency::Soon);
                announcement.deliver();
            }
        }
        last_ended
    }

    fn run_batch(&mut self, worker: bool) -> Pause {
        while self.last_ended < self.last_ticket
            && let Some(command) = self.batch.front_mut()
        {
            if let Some(event) = command.obstacle() {
                return Pause::Blocked(event.clone());
            }
            let announcement = match self.stream.execute(command) {
                Some(announcement) => announcement,
                None if worker => {
                    let failure = self.stream.fault("it needs more stack than a worker has");
                    command.event.as_ref().and_then(|event| event.end(Some(failure), Urgency::Soon))
                }
                None => return Pause::NeedsWorker,
            };
            self.batch.pop_front();
            self.last_ended += 1;
            if let Some(announcement) = announcement {
                return Pause::Callbacks(announcement);
            }
            if worker && fork::is_pending() {
                break;
            }
        }
        Pause::Finished
    }
}

impl Home {
    pub fn take_fault(&self) -> Result<(), Failure> {
        let faulted = self.faulted.load(Relaxed) && self.faulted.swap(false, Relaxed);
        if faulted { Err(Failure::Execution) } else { Ok(()) }
    }
}
