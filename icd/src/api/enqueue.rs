//! What all `clEnqueue*` calls have in common, and the commands that only give order.

use runtime::{Failure, Submission, WaitList, Work};

use super::prelude::*;

/// The arguments that every enqueueing call has.
#[derive(Clone, Copy)]
pub struct Enqueue<'a> {
    queue: Handle<'a, Queue>,
    waits: List<'a, Handle<'a, Event>>,
    event: Out<'a, cl_event>,
    blocking: bool,
}

type Submitted = Result<Option<Arc<runtime::Event>>, Failure>;

impl<'a> Enqueue<'a> {
    /// # Safety
    /// `wait_list` is null or holds `num_events` handles.
    pub unsafe fn new(
        queue: Handle<'a, Queue>,
        num_events: cl_uint,
        wait_list: *const Handle<'a, Event>,
        event: Out<'a, cl_event>,
    ) -> Self {
        // SAFETY: the caller's promise.
        Self { waits: unsafe { List::new(num_events, wait_list) }, ..Self::plain(queue, event) }
    }

    fn plain(queue: Handle<'a, Queue>, event: Out<'a, cl_event>) -> Self {
        Self { queue, waits: List::EMPTY, event, blocking: false }
    }

    pub fn blocking(self, blocking: cl_bool) -> Self {
        Self { blocking: blocking != CL_FALSE, ..self }
    }

    /// The whole of an entry point, given how to check its other arguments and make its work.
    #[inline(always)]
    pub fn call(
        self,
        name: &str,
        command: cl_command_type,
        work: impl FnOnce(&Queue) -> ApiResult<Work>,
    ) -> cl_int {
        ffi::call(name, self.queue, || self.submit(command, work(self.queue.get()?)?))
    }

    /// Checks the wait list and enqueues `work`.
    #[inline(always)]
    pub fn submit(self, command: cl_command_type, work: Work) -> ApiResult {
        self.submit_with(command, |queue, submission| queue.submit(work, submission))
    }

    #[inline(always)]
    fn submit_with(
        self,
        command: cl_command_type,
        submit: impl FnOnce(&runtime::Queue, Submission) -> Submitted,
    ) -> ApiResult {
        let queue = self.queue.get()?;
        // A callback may release the queue while we wait.
        let _kept = self.blocking.then(|| queue.share());
        let submission = Submission {
            waits: self.wait_list(&queue.context)?,
            blocking: self.blocking,
            wants_event: !self.event.is_null(),
        };
        if let Some(core) = submit(&queue.core, submission)? {
            self.event.write(Ref::new(Event::of_command(core, queue.share(), command)).publish());
        }
        Ok(())
    }

    fn wait_list(&self, context: &Context) -> ApiResult<WaitList> {
        let Some(handles) = self.waits.consistent() else {
            bail!(
                CL_INVALID_EVENT_WAIT_LIST,
                "the wait list must be null exactly when its count is 0"
            );
        };
        let mut waits = WaitList::new();
        for (index, handle) in handles.iter().enumerate() {
            let Ok(event) = handle.get() else {
                bail!(
                    CL_INVALID_EVENT_WAIT_LIST,
                    "item {index} of the wait list is not a live event"
                );
            };
            context.check_owns(event.context(), "an event in the wait list")?;
            waits.push(event.core.clone());
        }
        Ok(waits)
    }

    fn marker(self) -> ApiResult {
        self.submit_with(CL_COMMAND_MARKER, runtime::Queue::marker)
    }

    fn barrier(self) -> ApiResult {
        self.submit_with(CL_COMMAND_BARRIER, runtime::Queue::barrier)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMarkerWithWaitList(
    queue: Handle<'_, Queue>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    ffi::call("clEnqueueMarkerWithWaitList", queue, || enqueue.marker())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueBarrierWithWaitList(
    queue: Handle<'_, Queue>,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    ffi::call("clEnqueueBarrierWithWaitList", queue, || enqueue.barrier())
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueMarker(queue: Handle<'_, Queue>, event: Out<'_, cl_event>) -> cl_int {
    ffi::call("clEnqueueMarker", queue, || {
        queue.get()?;
        ensure!(!event.is_null(), CL_INVALID_VALUE, "event is null");
        Enqueue::plain(queue, event).marker()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clEnqueueBarrier(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clEnqueueBarrier", queue, || Enqueue::plain(queue, Out::NULL).barrier())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueWaitForEvents(
    queue: Handle<'_, Queue>,
    num_events: cl_uint,
    event_list: *const Handle<'_, Event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, event_list, Out::NULL) };
    ffi::call("clEnqueueWaitForEvents", queue, || {
        queue.get()?;
        for event in enqueue.waits.required("event_list")? {
            event.get()?;
        }
        enqueue.barrier()
    })
}
