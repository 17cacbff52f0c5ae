//! Runs IR directly. Tests take its results as the truth.
//!
//! It shares nothing with the optimiser but [`eval`](crate::eval). It runs item code as the front
//! end gives it, one work-item at a time, and it runs single functions of packet code.
//!
//! A work-item runs until it returns or reaches a barrier. Once all of a group have done either,
//! those that wait go on. Within that, the items of a sub-group meet at its operations.
//!
//! Needs: the code passes the verifier. `printf` and calls of the host are faults.

mod code;
mod memory;
mod races;
mod sub_group;
mod thread;

use std::cell::OnceCell;

use cranelift_entity::PrimaryMap;

use crate::{ArgKind, DEFAULT_SUB_GROUP_SIZE, FuncId, KernelInfo, Module, Query};
use code::Code;
pub use memory::Memory;
use races::History;
use sub_group::SubGroup;
use thread::{Stop, Thread};

/// The work-items of a launch. Unused dimensions have offset 0 and size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkItems {
    pub dimensions: u32,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
}

impl WorkItems {
    const ONE: Self = Self { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };

    fn groups(&self) -> [usize; 3] {
        std::array::from_fn(|d| self.global[d].div_ceil(self.local[d]))
    }

    fn group_size(&self, group: [usize; 3]) -> [usize; 3] {
        std::array::from_fn(|d| self.local[d].min(self.global[d] - group[d] * self.local[d]))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Also fault on what the source must not do: break a no-wrap, alignment or address-space
    /// promise, race, or wait at two barriers at once. Optimised code may do these.
    pub strict: bool,
    /// Run groups and work-items from last to first. A result may not depend on that.
    pub backwards: bool,
    /// Each byte of an undefined value, and of memory that nothing has written.
    pub junk: u8,
    /// The most blocks to run.
    pub fuel: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { strict: false, backwards: false, junk: 0xcd, fuel: 1 << 32 }
    }
}

/// Why a run stopped, and where.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

pub struct Interpreter<'m> {
    module: &'m Module,
    settings: Settings,
    code: PrimaryMap<FuncId, OnceCell<Code<'m>>>,
}

/// What the work-items of a group share.
struct Group<'g> {
    memory: &'g mut Memory,
    items: &'g WorkItems,
    id: [usize; 3],
    arg_block: u64,
    /// What `Op::Arg` reads: a copy of the block that has addresses for local arguments.
    arg_values: u64,
    fuel: u64,
    sub_group_size: usize,
    barriers_passed: u64,
    /// Those of the sub-group that is running.
    sub_group_barriers_passed: u64,
    global_history: History,
    local_history: History,
}

impl<'m> Interpreter<'m> {
    pub fn new(module: &'m Module, settings: Settings) -> Self {
        Self { module, settings, code: module.functions.keys().map(|_| OnceCell::new()).collect() }
    }

    /// Runs a kernel. `args` is its argument block, with addresses in `memory`.
    pub fn launch(
        &self,
        memory: &mut Memory,
        kernel: &KernelInfo,
        items: &WorkItems,
        args: &[u8],
    ) -> Result<(), Fault> {
        let mut values = args.to_vec();
        for arg in kernel.args.iter().filter(|arg| arg.kind == ArgKind::Local) {
            let word = values[arg.offset as usize..].first_chunk_mut().expect("a whole block");
            *word = memory.allocate_local(u64::from_le_bytes(*word)).to_le_bytes();
        }
        let mut group = Group::new(memory, items, args, values, self.settings.fuel);
        group.sub_group_size = kernel.sub_group_size();
        self.points(items.groups()).into_iter().try_for_each(|id| {
            group.id = id;
            self.run_group(&mut group, kernel.entry)
        })
    }

    /// Calls a function as the only work-item. Each argument, and the result, is a list of lanes.
    pub fn call(
        &self,
        memory: &mut Memory,
        func: FuncId,
        args: &[Vec<u64>],
        arg_block: &[u8],
    ) -> Result<Vec<u64>, Fault> {
        let mut group =
            Group::new(memory, &WorkItems::ONE, arg_block, arg_block.to_vec(), self.settings.fuel);
        let mut thread = Thread::new(self);
        thread.start(func, [0; 3], &args.concat())?;
        loop {
            match thread.resume(&mut group)? {
                Stop::Returned(lanes) => return Ok(lanes),
                Stop::SubGroup => sub_group::run_together(&mut [&mut thread], &group),
                Stop::Barrier | Stop::Polling => {}
            }
        }
    }

    fn run_group(&self, group: &mut Group<'_>, entry: FuncId) -> Result<(), Fault> {
        group.memory.scramble_local(self.settings.junk);
        group.local_history = History::default();
        let points = self.points(group.items.group_size(group.id));
        let (mut sub_groups, mut idle) = (Vec::new(), Vec::new());
        let numbers: Vec<usize> = points.iter().map(|&id| group.sub_group_place(id).0).collect();
        let mut points = points.into_iter();
        for members in numbers.chunk_by(|a, b| a == b) {
            let mut sub_group = SubGroup::default();
            for local_id in points.by_ref().take(members.len()) {
                let mut thread = idle.pop().unwrap_or_else(|| Thread::new(self));
                thread.start(entry, local_id, &[])?;
                sub_group.add(thread, group, &mut idle)?;
            }
            sub_group.advance(group, &mut idle)?;
            sub_groups.push(sub_group);
        }
        loop {
            while sub_groups.iter().any(SubGroup::is_polling) {
                sub_groups.iter_mut().try_for_each(|it| it.advance(group, &mut idle))?;
            }
            let waiting = || sub_groups.iter().flat_map(SubGroup::threads);
            let Some(first) = waiting().next() else { return Ok(()) };
            let astray = waiting().find(|thread| !thread.is_level_with(first));
            if let Some(astray) = astray.filter(|_| self.settings.strict) {
                return Err(astray.fault("others wait at another barrier", Some(group)));
            }
            group.barriers_passed += 1;
            for sub_group in &mut sub_groups {
                sub_group.pass_barrier();
                sub_group.advance(group, &mut idle)?;
            }
        }
    }

    /// The points of a box, in the order to run them.
    fn points(&self, [width, height, depth]: [usize; 3]) -> Vec<[usize; 3]> {
        let point = |index| [index % width, index / width % height, index / width / height];
        let points = (0..width * height * depth).map(point);
        if self.settings.backwards { points.rev().collect() } else { points.collect() }
    }

    fn code(&self, id: FuncId) -> &Code<'m> {
        self.code[id].get_or_init(|| Code::new(&self.module.functions[id], self.settings.junk))
    }
}

impl<'g> Group<'g> {
    fn new(
        memory: &'g mut Memory,
        items: &'g WorkItems,
        args: &[u8],
        values: Vec<u8>,
        fuel: u64,
    ) -> Self {
        Self {
            arg_block: memory.allocate(args.to_vec()),
            arg_values: memory.allocate(values),
            memory,
            items,
            id: [0; 3],
            fuel,
            sub_group_size: DEFAULT_SUB_GROUP_SIZE as usize,
            barriers_passed: 0,
            sub_group_barriers_passed: 0,
            global_history: History::default(),
            local_history: History::default(),
        }
    }

    /// The number of a work-item's sub-group, and its lane there.
    fn sub_group_place(&self, [x, y, z]: [usize; 3]) -> (usize, usize) {
        let [width, height, _] = self.items.group_size(self.id);
        let linear = (z * height + y) * width + x;
        (linear / self.sub_group_size, linear % self.sub_group_size)
    }

    fn query(&self, query: Query, local_id: [usize; 3]) -> u64 {
        let items = self.items;
        let global_id = |d: usize| items.offset[d] + self.id[d] * items.local[d] + local_id[d];
        let answer = match query {
            Query::WorkDim => items.dimensions as usize,
            Query::GlobalId(d) => global_id(d.into()),
            Query::LocalId(d) => local_id[usize::from(d)],
            Query::GroupId(d) => self.id[usize::from(d)],
            Query::GlobalOffset(d) => items.offset[usize::from(d)],
            Query::GlobalSize(d) => items.global[usize::from(d)],
            Query::LocalSize(d) => items.group_size(self.id)[usize::from(d)],
            Query::EnqueuedLocalSize(d) => items.local[usize::from(d)],
            Query::NumGroups(d) => items.groups()[usize::from(d)],
            Query::SubGroupSize => self.sub_group_size,
            Query::LocalStart => return memory::LOCAL_START,
            Query::PrivateStart => return memory::PRIVATE_START,
            Query::PrivateEnd => return memory::PRIVATE_END,
        };
        answer as u64
    }
}
