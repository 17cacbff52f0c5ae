//! Errors and warnings, as data.

use crate::{Loc, Warnings, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// More about the error or warning before it.
    Note,
    /// A suggestion, likewise. It has no place of its own.
    Help,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
}

#[derive(Clone, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    policy: Warnings,
    errors: usize,
    warnings: usize,
    stopped: bool,
    /// Whether the last error or warning was kept, and so its notes are.
    kept_last: bool,
}

impl Diagnostics {
    pub fn new(policy: Warnings) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether it is pointless to read on.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    fn push(&mut self, severity: Severity, loc: Loc, message: String) {
        if self.kept_last {
            self.list.push(Diagnostic { severity, loc, message });
        }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.kept_last = !self.stopped;
        if self.errors == limits::ERRORS {
            self.push(Severity::Error, Loc::default(), "too many errors, stopping now".into());
            (self.stopped, self.kept_last) = (true, false);
        } else {
            self.errors += 1;
            self.push(Severity::Error, loc, message.into());
        }
    }

    /// An error after which nothing more is read or reported.
    pub fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
        self.stop();
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }

    pub fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        if self.policy == Warnings::Errors {
            return self.error(loc, format!("{} [-Werror]", message.into()));
        }
        self.warnings += 1;
        self.kept_last =
            self.policy == Warnings::Shown && !self.stopped && self.warnings <= limits::WARNINGS;
        self.push(Severity::Warning, loc, message.into());
    }

    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.push(Severity::Note, loc, message.into());
    }

    pub fn help(&mut self, message: impl Into<String>) {
        self.push(Severity::Help, Loc::default(), message.into());
    }
}
