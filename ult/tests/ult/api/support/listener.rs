//! Callbacks that report to the test.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::*;

/// Turns a callback that never comes into a failure. No test that passes waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, PartialEq)]
pub struct Heard {
    /// What was given to [`Listener::data`].
    pub tag: u32,
    pub handle: usize,
    pub status: cl_int,
}

pub struct Listener {
    sender: Sender<Heard>,
    receiver: Receiver<Heard>,
}

impl Listener {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver }
    }

    /// The `user_data` for [`on_object`] or [`on_event`]. It is never freed, so that a callback
    /// that comes twice or late is a failure of a test and not of the whole process.
    pub fn data(&self, tag: u32) -> *mut c_void {
        Box::into_raw(Box::new((self.sender.clone(), tag))).cast()
    }

    /// Asks to hear when `event` reaches `status`.
    pub fn watch(&self, event: cl_event, status: cl_int) -> Status {
        // SAFETY: the callback and its data belong together.
        Status(unsafe { cl::clSetEventCallback(event, status, Some(on_event), self.data(0)) })
    }

    #[track_caller]
    pub fn next(&self) -> Heard {
        self.receiver.recv_timeout(PATIENCE).expect("the callback is called")
    }

    #[track_caller]
    pub fn expect_silence(&self) {
        assert_eq!(self.receiver.try_recv().ok(), None);
    }
}

pub extern "C" fn on_object(handle: *mut c_void, data: *mut c_void) {
    on_event(handle, 0, data);
}

pub extern "C" fn on_event(handle: cl_event, status: cl_int, data: *mut c_void) {
    // SAFETY: `data` comes from `Listener::data`.
    let (sender, tag) = unsafe { &*data.cast::<(Sender<Heard>, u32)>() };
    // The test may have stopped listening.
    let _ = sender.send(Heard { tag: *tag, handle: handle as usize, status });
}
