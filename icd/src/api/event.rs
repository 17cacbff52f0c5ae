//! Events.

use runtime::{Failure, Milestone, Status, WaitList};

use super::prelude::*;
use crate::error::ApiError;

pub struct Event {
    pub core: Arc<runtime::Event>,
    origin: Origin,
}

enum Origin {
    Command(Ref<Queue>, cl_command_type),
    User(Ref<Context>),
}

kind!(Event, "event", CL_INVALID_EVENT, |event| Some(Event::context(event)));

impl Event {
    pub fn of_command(
        core: Arc<runtime::Event>,
        queue: Ref<Queue>,
        command: cl_command_type,
    ) -> Self {
        Self { core, origin: Origin::Command(queue, command) }
    }

    pub fn context(&self) -> &Object<Context> {
        match &self.origin {
            Origin::Command(queue, _) => &queue.context,
            Origin::User(context) => context,
        }
    }

    fn is_user(&self) -> bool {
        matches!(self.origin, Origin::User(_))
    }
}

/// Nobody can set a user event that has been released, so what waits for it would wait for ever.
impl Drop for Event {
    fn drop(&mut self) {
        if self.is_user() {
            self.core.set(Some(Failure::User(CL_INVALID_EVENT)));
        }
    }
}

fn failure_status(failure: Failure) -> cl_int {
    match failure {
        Failure::User(status) => status,
        _ => ApiError::from(failure).code(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateUserEvent(
    context: Handle<'_, Context>,
    errcode: Out<'_, cl_int>,
) -> cl_event {
    ffi::create("clCreateUserEvent", context, errcode, || {
        Ok(Event { origin: Origin::User(context.get()?.share()), core: runtime::Event::user() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetUserEventStatus(event: Handle<'_, Event>, status: cl_int) -> cl_int {
    ffi::call("clSetUserEventStatus", event, || {
        let event = event.get()?;
        ensure!(event.is_user(), CL_INVALID_EVENT, "the event is not a user event");
        ensure!(
            status <= CL_COMPLETE,
            CL_INVALID_VALUE,
            "{status} is neither CL_COMPLETE nor an error"
        );
        // A callback may release the event.
        let first = event.core.clone().set((status < 0).then_some(Failure::User(status)));
        ensure!(first, CL_INVALID_OPERATION, "the event's status has been set before");
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clWaitForEvents(
    num_events: cl_uint,
    event_list: *const Handle<'_, Event>,
) -> cl_int {
    // SAFETY: as specified.
    let handles = unsafe { List::new(num_events, event_list) };
    let first = handles.given().and_then(<[_]>::first).map_or(Handle::NULL, |first| *first);
    ffi::call("clWaitForEvents", first, || {
        // Callbacks may release the events while we wait.
        let mut events = WaitList::new();
        for handle in handles.required("event_list")? {
            let event = handle.get()?;
            first.get()?.context().check_owns(event.context(), "one of the events")?;
            events.push(event.core.clone());
        }
        let outcome = events.iter().map(|event| event.wait()).fold(Ok(()), Result::and);
        outcome.map_err(|why| error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "{why}"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetEventCallback(
    event: Handle<'_, Event>,
    status: cl_int,
    callback: Option<extern "C" fn(cl_event, cl_int, UserData)>,
    user_data: UserData,
) -> cl_int {
    ffi::call("clSetEventCallback", event, || {
        let event = event.get()?.share();
        let Some(callback) = callback else { bail!(CL_INVALID_VALUE, "the callback is null") };
        let milestone = match status {
            CL_SUBMITTED => Milestone::Submitted,
            CL_RUNNING => Milestone::Running,
            CL_COMPLETE => Milestone::Ended,
            _ => bail!(CL_INVALID_VALUE, "status {status} cannot have a callback"),
        };
        event.core.clone().on(milestone, move |failure| {
            callback(event.raw(), failure.map_or(status, failure_status), user_data)
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainEvent(event: Handle<'_, Event>) -> cl_int {
    ffi::call("clRetainEvent", event, || event.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseEvent(event: Handle<'_, Event>) -> cl_int {
    ffi::call("clReleaseEvent", event, || event.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetEventInfo(
    event: Handle<'_, Event>,
    name: cl_event_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetEventInfo", event, || event_info(event.get()?, name, sink))
}

fn event_info(
    event: &Object<Event>,
    name: cl_event_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    let (queue, command) = match &event.origin {
        Origin::Command(queue, command) => (queue.raw(), *command),
        Origin::User(_) => (ptr::null_mut(), CL_COMMAND_USER),
    };
    match name {
        CL_EVENT_COMMAND_QUEUE => sink.value::<cl_command_queue>(queue),
        CL_EVENT_CONTEXT => sink.value::<cl_context>(event.context().raw()),
        CL_EVENT_COMMAND_TYPE => sink.value::<cl_command_type>(command),
        CL_EVENT_REFERENCE_COUNT => sink.value::<cl_uint>(event.api_references()),
        CL_EVENT_COMMAND_EXECUTION_STATUS => sink.value::<cl_int>(match event.core.poll() {
            Status::Submitted => CL_SUBMITTED,
            Status::Running => CL_RUNNING,
            Status::Complete => CL_COMPLETE,
            Status::Failed(failure) => failure_status(failure),
        }),
        _ => bail!(CL_INVALID_VALUE, "unknown event query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetEventProfilingInfo(
    event: Handle<'_, Event>,
    name: cl_profiling_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetEventProfilingInfo", event, || profiling_info(event.get()?, name, sink))
}

fn profiling_info(
    event: &Event,
    name: cl_profiling_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    let Some(times) = event.core.timestamps() else {
        let why = match &event.origin {
            Origin::User(_) => "user events are not profiled",
            Origin::Command(queue, _) if !queue.core.mode().profiling => {
                "the queue lacks CL_QUEUE_PROFILING_ENABLE"
            }
            Origin::Command(..) => "the command is not complete",
        };
        bail!(CL_PROFILING_INFO_NOT_AVAILABLE, "{why}");
    };
    sink.value::<cl_ulong>(match name {
        CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT => times.queued,
        CL_PROFILING_COMMAND_START => times.started,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => times.ended,
        _ => bail!(CL_INVALID_VALUE, "unknown profiling query {name:#x}"),
    })
}
