//! Command queues.
//!
//! An in-order queue is one stream. An out-of-order queue puts light commands that can run at once
//! on its main stream, and gives every other command a stream of its own.
//!
//! Failure passes along wait lists. The order of a queue does not pass it on.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::event::in_callback;
use crate::host::wait::wait_until;
use crate::schedule::{Command, Help, Home, Pool, Stream};
use crate::work::Weight;
use crate::{Context, Device, Event, Failure, Work};

pub type WaitList = SmallVec<[Arc<Event>; 2]>;

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueMode {
    pub out_of_order: bool,
    pub profiling: bool,
}

/// How a command is enqueued.
#[derive(Default)]
pub struct Submission {
    pub waits: WaitList,
    /// Return only when the command has ended.
    pub blocking: bool,
    pub wants_event: bool,
}

/// Dropping it leaves its commands to finish.
pub struct Queue {
    main: Arc<Stream>,
    out_of_order: AtomicBool,
    graph: Mutex<Graph>,
}

/// The commands of an out-of-order queue that have streams of their own.
#[derive(Default)]
struct Graph {
    barrier: Option<Arc<Event>>,
    /// When these have ended, all have.
    outstanding: Vec<Arc<Event>>,
}

impl Graph {
    fn add(&mut self, event: Arc<Event>) {
        if self.outstanding.len() == self.outstanding.capacity() {
            self.outstanding.retain(|event| !event.has_ended());
            // Room for as many again keeps the cost of pruning constant for each command.
            self.outstanding.reserve(self.outstanding.len());
        }
        self.outstanding.push(event);
    }
}

/// A command's part in the order of an out-of-order queue.
#[derive(Clone, Copy, Default)]
struct Role {
    follows_all: bool,
    precedes_all: bool,
}

/// The command's event, if one was wanted.
type Submitted = Result<Option<Arc<Event>>, Failure>;

impl Queue {
    pub fn new(context: Arc<Context>, device: Arc<Device>, mode: QueueMode) -> Self {
        let home = Home {
            context,
            device,
            profiling: mode.profiling.into(),
            faulted: false.into(),
            announcing: 0.into(),
        };
        Self {
            main: Stream::new(Arc::new(home)),
            out_of_order: mode.out_of_order.into(),
            graph: Mutex::default(),
        }
    }

    pub fn mode(&self) -> QueueMode {
        QueueMode {
            out_of_order: self.out_of_order.load(Relaxed),
            profiling: self.main.home.profiling.load(Relaxed),
        }
    }

    /// Sets the mode of later commands. A change of order waits for the earlier ones.
    pub fn set_mode(&self, mode: QueueMode) -> Result<(), Failure> {
        if mode.out_of_order != self.mode().out_of_order {
            self.finish()?;
        }
        self.out_of_order.store(mode.out_of_order, Relaxed);
        self.main.home.profiling.store(mode.profiling, Relaxed);
        Ok(())
    }

    fn graph(&self) -> Option<&Mutex<Graph>> {
        self.out_of_order.load(Relaxed).then_some(&self.graph)
    }

    /// Enqueues a command. Unless it is blocking, this never waits for a kernel.
    #[inline(always)]
    pub fn submit(&self, work: Work, submission: Submission) -> Submitted {
        self.enqueue(work, submission, Role::default())
    }

    /// A command that ends after its wait list or, if that is empty, after all earlier commands.
    pub fn marker(&self, submission: Submission) -> Submitted {
        let role = Role { follows_all: submission.waits.is_empty(), precedes_all: false };
        self.enqueue(Work::nothing(), submission, role)
    }

    /// A marker that all later commands wait for.
    pub fn barrier(&self, submission: Submission) -> Submitted {
        let role = Role { follows_all: submission.waits.is_empty(), precedes_all: true };
        self.enqueue(Work::nothing(), submission, role)
    }

    /// Waits for all commands so far and their callbacks. Fails if one of them could not be run.
    pub fn finish(&self) -> Result<(), Failure> {
        let all_on_main = self.graph().is_none_or(|graph| {
            let mut graph = graph.lock();
            while graph.outstanding.pop_if(|event| event.has_ended()).is_some() {}
            graph.outstanding.is_empty()
        });
        if !(all_on_main && matches!(self.main.help(None), Help::Done)) {
            self.marker(Submission { blocking: true, ..Submission::default() })?;
        }
        let home = &self.main.home;
        wait_until(|| home.announcing.load(Acquire) == 0 || in_callback());
        home.take_fault()
    }

    /// Inlined, so that the work is built where the command lies. It is large, and moves show.
    #[inline(always)]
    fn enqueue(&self, work: Work, submission: Submission, role: Role) -> Submitted {
        let Submission { waits, blocking, wants_event } = submission;
        self.enqueue_command(Command::new(work, waits), blocking, wants_event, role)
    }

    fn enqueue_command(
        &self,
        mut command: Command,
        blocking: bool,
        wants_event: bool,
        role: Role,
    ) -> Submitted {
        let weight = command.work.weight();
        let own_stream = match self.graph() {
            Some(graph) => self.place(graph, &mut command, weight, role)?,
            None => None,
        };
        let stream = own_stream.as_ref().unwrap_or(&self.main);
        if wants_event {
            command.event.get_or_insert_with(|| Event::new(Some(stream)));
        }

        let may_run_here =
            (blocking || weight == Weight::Immediate) && command.obstacle().is_none();
        let event = if may_run_here && stream.run_now(&mut command) {
            if blocking && command.doomed {
                return Err(Failure::Dependency);
            }
            command.event
        } else {
            start_workers()?;
            if blocking {
                command.event.get_or_insert_with(|| Event::new(Some(stream)));
            }
            let event = command.event.clone();
            stream.push(command, weight, blocking);
            if blocking && let Some(event) = &event {
                event.wait().and(self.main.home.take_fault())?;
            }
            event
        };
        if blocking {
            self.main.home.take_fault()?;
        }
        Ok(event.filter(|_| wants_event))
    }

    /// Orders a command of an out-of-order queue, giving its stream unless that is the main one.
    fn place(
        &self,
        graph: &Mutex<Graph>,
        command: &mut Command,
        weight: Weight,
        role: Role,
    ) -> Result<Option<Arc<Stream>>, Failure> {
        start_workers()?;
        let mut graph = graph.lock();
        graph.barrier.take_if(|barrier| barrier.has_ended());
        command.waits.extend(graph.barrier.clone());
        if role.follows_all {
            command.waits.extend(mem::take(&mut graph.outstanding));
            let mut end_of_main = Command::new(Work::nothing(), WaitList::new());
            command.waits.push(end_of_main.event.insert(Event::new(Some(&self.main))).clone());
            self.main.push(end_of_main, Weight::Immediate, false);
        } else if weight != Weight::Heavy && !role.precedes_all && command.obstacle().is_none() {
            return Ok(None);
        }
        let stream = Stream::new(self.main.home.clone());
        let event = command.event.insert(Event::new(Some(&stream)));
        if role.precedes_all {
            graph.barrier = Some(event.clone());
        }
        graph.add(event.clone());
        Ok(Some(stream))
    }
}

fn start_workers() -> Result<(), Failure> {
    Pool::get().start().map(drop).ok_or(Failure::NoWorkers)
}
