//! Decides which thread runs each command, and when.
//!
//! A [`Stream`] is a line of commands that run one after another. Any thread may take a *turn* at
//! a ready stream: a worker of the [`pool`], or a host thread that is waiting for one of its
//! commands. The thread whose turn it is leads each command, and shares a large one with a
//! [`Crew`] of others.
//!
//! Handing a command to another thread costs more than a small command does. So a light command
//! wakes nobody and is left alone for a moment, in which the host usually comes to wait for it and
//! runs it. One worker stays on watch while there is activity, and takes what the host leaves.

mod backlog;
mod crew;
mod pool;
mod stream;

pub(crate) use crew::{Crew, Load};
pub(crate) use pool::Pool;
pub(crate) use stream::{Command, Help, Home, Stream, Urgency};
