//! What a command does.

use crate::host::thread::{ROOMY_STACK_BYTES, stack_left};
use crate::kernel::Dispatch;
use crate::memory::{Copy, Fill, View};
use crate::schedule::Crew;

/// A transfer up to this long is done sooner than it is handed to another thread.
const IMMEDIATE_NANOS: u64 = 2_000;

/// Work from this long on is worth the system call that wakes a worker.
const WAKE_NANOS: u64 = 30_000;

/// Whether work is likely to be over before a sleeping worker could come to it.
pub(crate) fn is_light(nanos: Option<u64>) -> bool {
    nanos.is_some_and(|nanos| nanos < WAKE_NANOS)
}

pub struct Work(Kind);

enum Kind {
    Nothing,
    Copy(Copy),
    Fill(Fill),
    Kernel(Dispatch),
    Call(Option<Box<dyn FnOnce() + Send>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// Certain to be brief, so the call that enqueues it may do it.
    Immediate,
    /// Likely to be brief. It waits a moment for a host thread to come and wait for it.
    Light,
    Heavy,
}

/// Why work was not done.
pub(crate) enum Setback {
    /// This thread has too little stack. Nothing has happened yet.
    NeedsWorker,
    Failed(String),
}

impl From<String> for Setback {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl Work {
    /// For a command that only takes its place in the order, as markers and maps do.
    pub fn nothing() -> Self {
        Self(Kind::Nothing)
    }

    /// The views have the same extent.
    pub fn copy(source: View, target: View) -> Self {
        Self(Kind::Copy(Copy::new(source, target)))
    }

    /// The pattern's size is a power of two up to 128, and divides the size of the view's rows.
    pub fn fill(target: View, pattern: &[u8]) -> Self {
        Self(Kind::Fill(Fill::new(target, pattern)))
    }

    /// Calls a function, which may take any time.
    pub fn call(function: impl FnOnce() + Send + 'static) -> Self {
        Self(Kind::Call(Some(Box::new(function))))
    }

    #[inline(always)]
    pub(crate) fn kernel(dispatch: Dispatch) -> Self {
        Self(Kind::Kernel(dispatch))
    }

    pub(crate) fn weight(&self) -> Weight {
        let nanos = match &self.0 {
            Kind::Nothing => 0,
            Kind::Copy(copy) => copy.estimate_nanos(),
            Kind::Fill(fill) => fill.estimate_nanos(),
            Kind::Kernel(dispatch) if dispatch.is_light() => return Weight::Light,
            Kind::Kernel(_) | Kind::Call(_) => return Weight::Heavy,
        };
        match nanos {
            ..=IMMEDIATE_NANOS => Weight::Immediate,
            _ if is_light(Some(nanos)) => Weight::Light,
            _ => Weight::Heavy,
        }
    }

    pub(crate) fn is_surely_brief(&self) -> bool {
        match &self.0 {
            Kind::Kernel(dispatch) => dispatch.is_surely_brief(),
            _ => self.weight() != Weight::Heavy,
        }
    }

    /// Does the work, calling `begin` first unless it declines.
    pub(crate) fn run(&mut self, crew: Crew<'_>, begin: impl FnOnce()) -> Result<(), Setback> {
        match &mut self.0 {
            Kind::Kernel(dispatch) => return dispatch.run(crew, begin),
            Kind::Call(_) if stack_left() < ROOMY_STACK_BYTES => return Err(Setback::NeedsWorker),
            _ => begin(),
        }
        match &mut self.0 {
            Kind::Nothing | Kind::Kernel(_) => {}
            Kind::Copy(copy) => copy.run(crew)?,
            Kind::Fill(fill) => fill.run(crew)?,
            Kind::Call(function) => function.take().into_iter().for_each(|function| function()),
        }
        Ok(())
    }
}
