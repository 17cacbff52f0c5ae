//! The commands of a stream that have yet to run.
//!
//! Two batches take turns at being filled and run, so a steady stream allocates nothing. A backlog
//! that outgrows them goes on in large batches, which are never copied and are freed as they end.

use std::collections::VecDeque;
use std::mem;

use super::Command;
use crate::memory::prefer_huge_pages;

/// The most commands that an empty batch keeps room for.
const KEPT_CAPACITY: usize = 16 << 10;

/// Over 32 MB, so that the C library maps the batch apart from the host's heap.
const LARGE_CAPACITY: usize = (36 << 20) / size_of::<Command>();

pub(super) type Batch = VecDeque<Command>;

/// The commands are in the order of the fields.
pub(super) struct Backlog {
    /// What is left of the batch that was taken last.
    front: Batch,
    full: VecDeque<Batch>,
    back: Batch,
}

impl Backlog {
    pub fn new() -> Self {
        Self { front: Batch::new(), full: VecDeque::new(), back: Batch::with_capacity(1) }
    }

    #[inline]
    pub fn push(&mut self, command: Command) {
        if self.back.len() == self.back.capacity() && self.back.len() >= KEPT_CAPACITY {
            self.start_large_batch();
        }
        self.back.push_back(command);
    }

    /// Faults on small pages would cost as much as the commands in them.
    #[cold]
    fn start_large_batch(&mut self) {
        let mut commands = Vec::with_capacity(LARGE_CAPACITY);
        let room = commands.spare_capacity_mut().as_ptr_range();
        prefer_huge_pages(room.start.addr()..room.end.addr());
        self.full.push_back(mem::replace(&mut self.back, commands.into()));
    }

    /// The next command to run, while no batch is out.
    pub fn first(&self) -> Option<&Command> {
        self.front.front().or_else(|| self.full.front().unwrap_or(&self.back).front())
    }

    /// The oldest commands. What is not run of them must be [put back](Self::put_back).
    pub fn take_batch(&mut self) -> Batch {
        if self.front.is_empty() {
            match self.full.pop_front() {
                Some(batch) => self.front = batch,
                None => mem::swap(&mut self.front, &mut self.back),
            }
        }
        mem::take(&mut self.front)
    }

    /// Frees a large batch that has ended. That takes long, so it is apart from putting it back.
    pub fn trim(batch: &mut Batch) {
        if batch.is_empty() && batch.capacity() > KEPT_CAPACITY {
            *batch = Batch::new();
        }
    }

    pub fn put_back(&mut self, batch: Batch) {
        self.front = batch;
    }
}
