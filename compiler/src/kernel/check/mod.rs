//! The host's side of a checked launch: the bounds that its code compares with, and its failure.

mod report;

use std::ops::Range;

use gantry_ir::{ArgInfo, ArgKind, Space};
use gantry_passes::check::{Checks, Extension, Extent, Failure, Object, Services};
use parking_lot::Mutex;

use super::signature::word;
use super::{Kernel, LaunchError, NdRange};

/// No allocation is below this address, so an access there goes through a null pointer.
const NULL_PAGE_BYTES: u64 = 4096;

/// What a checked launch must know of memory that its argument block does not say.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The indices of the buffer arguments that kernels may not write.
    pub read_only: Vec<usize>,
    /// The allocations of shared virtual memory, and whether each is read-only.
    pub shared: Vec<(Range<u64>, bool)>,
}

pub(super) struct Checker<'a> {
    kernel: &'a Kernel,
    checks: &'a Checks,
    range: NdRange,
    local: [u64; 3],
    args: &'a [u8],
    /// Where the shadow memory starts in the arena.
    shadow: u64,
    /// The argument block with its extension.
    block: Vec<u8>,
    arguments: Vec<Extent>,
    /// The program's variables and the shared allocations, by address.
    allocations: Vec<Extent>,
    /// The null page, and all other memory, which may be the host's own and is not checked.
    unknown: [Extent; 2],
    /// The number of a site, and what its check found.
    failure: Mutex<Option<(usize, Failure)>>,
}

fn start(extent: &Extent) -> u64 {
    extent.address.wrapping_sub(extent.before as u64)
}

fn size(extent: &Extent) -> u64 {
    (extent.before + extent.after) as u64
}

/// The memory around a pointer that is in no known allocation.
fn foreign(object: Object, address: u64) -> Extent {
    let before = address.saturating_sub(NULL_PAGE_BYTES).min(Extent::FAR as u64);
    Extent::new(object, address, before as i64, Extent::FAR, false)
}

impl<'a> Checker<'a> {
    /// Boxed, since the argument block holds its address.
    pub fn new(
        kernel: &'a Kernel,
        checks: &'a Checks,
        range: NdRange,
        local: [u64; 3],
        args: &'a [u8],
        shadow: u64,
    ) -> Box<Self> {
        let null = Extent::new(Object::Unknown, 0, 0, 0, false);
        let unknown = [null, foreign(Object::Unknown, NULL_PAGE_BYTES)];
        let (block, arguments, allocations, failure) = Default::default();
        let mut this = Box::new(Self {
            kernel,
            checks,
            range,
            local,
            args,
            shadow,
            block,
            arguments,
            allocations,
            unknown,
            failure,
        });
        this.set_reach(&Reach::default());
        this
    }

    pub fn set_reach(&mut self, reach: &Reach) {
        let program = &self.kernel.program;
        let is_strict = program.settings.check.is_some_and(|allowed| !allowed.read_only_writes);
        let variables = program.module().globals.iter().zip(&program.addresses);
        let variables =
            variables.filter(|(_, address)| **address != 0).map(|((id, it), &address)| {
                Extent::new(
                    Object::Variable(id),
                    address,
                    0,
                    it.size as i64,
                    it.space == Space::Constant,
                )
            });
        let shared = reach.shared.iter().enumerate().map(|(index, (range, read_only))| {
            let size = (range.end - range.start) as i64;
            Extent::new(Object::Shared(index), range.start, 0, size, is_strict && *read_only)
        });
        self.allocations = variables.chain(shared).collect();
        self.allocations.sort_unstable_by_key(start);
        let args = self.kernel.info().args.iter().enumerate();
        let read_only = |index| is_strict && reach.read_only.contains(&index);
        self.arguments =
            args.map(|(index, arg)| self.argument(index, arg, read_only(index))).collect();
        self.block = self.extended_block();
    }

    fn argument(&self, index: usize, arg: &ArgInfo, read_only: bool) -> Extent {
        let object = Object::Argument(index);
        let field = |offset| u64::from_ne_bytes(word(self.args, arg.offset + offset));
        let space = match arg.kind {
            ArgKind::Buffer(space) => space,
            ArgKind::Local => return Extent::new(object, 0, 0, field(0) as i64, false),
            kind => return Extent::new(object, 0, 0, kind.block_bytes().into(), true),
        };
        let (address, bytes) = (field(0), field(8));
        let read_only = read_only || space == Space::Constant;
        if bytes != u64::MAX {
            return Extent::new(object, address, 0, bytes as i64, read_only);
        }
        self.allocation_at(address, 1).map_or(foreign(object, address), |whole| {
            let before = (address - whole.address) as i64;
            let read_only = read_only || whole.is_read_only();
            Extent::new(object, address, before, whole.after - before, read_only)
        })
    }

    fn extended_block(&self) -> Vec<u8> {
        let own = &self.args[..Extension::after(&self.kernel.info().args).start];
        let services = Services {
            report: report as *const () as u64,
            locate: locate as *const () as u64,
            state: (&raw const *self).expose_provenance() as u64,
            shadow: self.shadow,
        };
        let extents = self.arguments.iter().flat_map(|extent| extent.words());
        let words = services.words().into_iter().chain(extents);
        own.iter().copied().chain(words.flat_map(u64::to_ne_bytes)).collect()
    }

    /// The argument block to run with.
    pub fn block(&self) -> &[u8] {
        &self.block
    }

    /// The allocation that holds `address`, if it had `slack` more bytes.
    fn allocation_at(&self, address: u64, slack: u64) -> Option<&Extent> {
        let earlier = self.allocations.partition_point(|extent| extent.address <= address);
        self.allocations[..earlier].last().filter(|it| address - it.address < size(it) + slack)
    }

    /// The object that holds `address`, if it had `slack` more bytes. Arguments may overlap, and
    /// then an access is taken to go through the one that allows the most.
    fn object_at(&self, address: u64, slack: u64) -> Option<&Extent> {
        let holds = |it: &&Extent| {
            it.address != 0
                && it.after != Extent::FAR
                && address.wrapping_sub(start(it)) < size(it) + slack
        };
        let argument = self.arguments.iter().filter(holds).max_by_key(|it| it.writable);
        argument.or_else(|| self.allocation_at(address, slack))
    }

    pub fn has_failed(&self) -> bool {
        self.failure.lock().is_some()
    }

    pub fn verdict(&self) -> Result<(), LaunchError> {
        let failure = *self.failure.lock();
        failure.map_or(Ok(()), |(site, failure)| {
            Err(LaunchError(report::describe(self, &self.checks.sites[site], &failure)))
        })
    }
}

/// Keeps the failure of the first work-item, so that a report does not depend on the threads.
extern "C" fn report(checker: &Checker<'_>, site: usize, failure: &Failure) -> u64 {
    let rank = |failure: &Failure| {
        let [x, y, z] = report::position(checker, failure);
        [z, y, x]
    };
    let mut kept = checker.failure.lock();
    if kept.is_none_or(|(_, earlier)| rank(failure) < rank(&earlier)) {
        *kept = Some((site, *failure));
    }
    0
}

extern "C" fn locate<'a>(checker: &'a Checker<'_>, pointer: u64, address: u64) -> &'a Extent {
    // A pointer may be one past the end of its object.
    let known = checker.object_at(address, 0).or_else(|| checker.object_at(pointer, 1));
    known.unwrap_or(&checker.unknown[usize::from(address >= NULL_PAGE_BYTES)])
}
