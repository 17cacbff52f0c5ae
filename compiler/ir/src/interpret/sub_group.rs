//! Runs the work-items of a sub-group, and brings them together at its operations.
//!
//! Each item runs until it must wait. Those that have made the least progress then run their
//! operation, since no other item can still come to it.

use super::thread::{Stop, Thread};
use super::{Fault, Group};
use crate::{Op, SubGroupOp};

/// The items that have not returned, each with what it waits for.
#[derive(Default)]
pub struct SubGroup<'i, 'm> {
    items: Vec<(Thread<'i, 'm>, Option<Stop>)>,
    barriers_passed: u64,
}

/// Threads that have returned, for use again.
type Idle<'i, 'm> = Vec<Thread<'i, 'm>>;

impl<'i, 'm> SubGroup<'i, 'm> {
    /// Takes in a work-item, and runs it until it must wait.
    pub fn add(
        &mut self,
        mut thread: Thread<'i, 'm>,
        group: &mut Group<'_>,
        idle: &mut Idle<'i, 'm>,
    ) -> Result<(), Fault> {
        group.sub_group_barriers_passed = self.barriers_passed;
        match thread.resume(group)? {
            Stop::Returned(_) => idle.push(thread),
            stop => self.items.push((thread, Some(stop))),
        }
        Ok(())
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread<'i, 'm>> {
        self.items.iter().map(|(thread, _)| thread)
    }

    pub fn is_polling(&self) -> bool {
        self.items.iter().any(|(_, stop)| *stop == Some(Stop::Polling))
    }

    pub fn pass_barrier(&mut self) {
        self.items.iter_mut().for_each(|(_, stop)| *stop = None);
    }

    /// Runs until every item has returned or waits for the group, or some item keeps polling.
    pub fn advance(&mut self, group: &mut Group<'_>, idle: &mut Idle<'i, 'm>) -> Result<(), Fault> {
        loop {
            for (thread, stop) in std::mem::take(&mut self.items) {
                match stop {
                    None | Some(Stop::Polling) => self.add(thread, group, idle)?,
                    _ => self.items.push((thread, stop)),
                }
            }
            if self.is_polling() || !self.run_earliest(group) {
                return Ok(());
            }
        }
    }

    /// Tells whether any item waited at an operation of the sub-group.
    fn run_earliest(&mut self, group: &Group<'_>) -> bool {
        let waiting = self.items.iter_mut().filter(|(_, stop)| *stop == Some(Stop::SubGroup));
        let mut waiting: Vec<_> = waiting.map(|item| (item.0.progress(), item)).collect();
        let Some(least) = waiting.iter().map(|(progress, _)| progress).min().cloned() else {
            return false;
        };
        waiting.retain(|(progress, _)| *progress == least);
        let mut active: Vec<&mut Thread> = Vec::new();
        for (_, (thread, stop)) in waiting {
            *stop = None;
            active.push(thread);
        }
        self.barriers_passed +=
            u64::from(active[0].awaited().op == Op::SubGroup(SubGroupOp::Barrier));
        run_together(&mut active, group);
        true
    }
}

/// Runs the operation that all of `active` wait at.
pub fn run_together(active: &mut [&mut Thread<'_, '_>], group: &Group<'_>) {
    let step = active[0].awaited();
    let Op::SubGroup(op) = step.op else { unreachable!("they wait at an operation of theirs") };
    let lane = |thread: &Thread| group.sub_group_place(thread.local_id).1;
    let mut operands = vec![None; group.sub_group_size];
    active.iter().for_each(|thread| operands[lane(thread)] = Some(thread.awaited_operands()));
    let results = op.eval(step.ty, &operands);
    active.iter_mut().for_each(|thread| thread.finish_awaited(results[lane(thread)]));
}
