//! The cost of launches, events and queues.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{hint, thread};

use anyhow::{Result, ensure};
use gantry_client::sys::*;
use gantry_client::{Argument, Event, call, create};

use super::Probe;
use super::rig::{COUNTER_SOURCE, Counter, Rig};

pub const PROBES: &[(&str, Probe)] = &[
    ("launch/64_items_finish", |rig| launch_and_finish(rig, 64)),
    ("launch/64_items_wait_event", |rig| launch_then(rig, wait)),
    ("launch/64_items_poll_event", |rig| launch_then(rig, poll)),
    ("launch/64_items_poll_behind_another", launch_two_and_poll),
    ("launch/64_items_callback", |rig| launch_then(rig, await_callback)),
    ("launch/64_items_profiled", launch_profiled),
    ("launch/64_items_read_back", launch_and_read),
    ("launch/65536_items_finish", |rig| launch_and_finish(rig, 65536)),
    ("launch/stream_with_set_arg", stream),
    ("launch/out_of_order_chain", out_of_order_chain),
    ("launch/two_host_threads", two_host_threads),
    ("launch/1000_pending", |rig| pending(rig, 1000)),
    ("launch/1000000_pending", |rig| pending(rig, 1_000_000)),
    ("call/set_kernel_arg", set_argument),
    ("call/set_kernel_arg_buffer", swap_buffers),
    ("call/user_event", |rig| rig.time(|| complete(&user_event(rig)?))),
    ("call/marker", marker),
    ("call/create_queue", |rig| rig.time(|| rig.session.queue(0).map(drop))),
];

/// Times `operation`, and checks that every launch in it ran.
fn with_counter(
    rig: &Rig,
    items: usize,
    operation: impl Fn(&Counter) -> Result<()>,
) -> Result<f64> {
    let counter = rig.counter(items)?;
    let seconds = rig.time(|| operation(&counter))?;
    counter.verify().map(|()| seconds)
}

fn launch_and_finish(rig: &Rig, items: usize) -> Result<f64> {
    with_counter(rig, items, |counter| counter.launch().and(rig.queue.finish()))
}

fn launch_then(rig: &Rig, await_end: fn(&Rig, &Event) -> Result<()>) -> Result<f64> {
    with_counter(rig, 64, |counter| await_end(rig, &counter.launch_after(&rig.queue, None)?))
}

fn launch_two_and_poll(rig: &Rig) -> Result<f64> {
    with_counter(rig, 64, |counter| {
        counter.launch()?;
        poll(rig, &counter.launch_after(&rig.queue, None)?)
    })
}

fn launch_profiled(rig: &Rig) -> Result<f64> {
    let queue = rig.session.queue(CL_QUEUE_PROFILING_ENABLE)?;
    with_counter(rig, 64, |counter| wait(rig, &counter.launch_after(&queue, None)?))
}

fn launch_and_read(rig: &Rig) -> Result<f64> {
    with_counter(rig, 64, |counter| counter.launch().and(counter.verify()))
}

fn wait(_: &Rig, event: &Event) -> Result<()> {
    // SAFETY: the list has one live event.
    unsafe { call!(clWaitForEvents(1, &event.raw())) }
}

fn flush(rig: &Rig) -> Result<()> {
    // SAFETY: the queue is live.
    unsafe { call!(clFlush(rig.queue.raw())) }
}

fn poll(rig: &Rig, event: &Event) -> Result<()> {
    flush(rig)?;
    let (name, mut status) = (CL_EVENT_COMMAND_EXECUTION_STATUS, CL_QUEUED);
    while status > CL_COMPLETE {
        let to = (&raw mut status).cast();
        // SAFETY: the answer is one `cl_int`.
        unsafe { call!(clGetEventInfo(event.raw(), name, size_of::<cl_int>(), to, null_mut()))? };
    }
    ensure!(status == CL_COMPLETE, "the launch ended with {status}");
    Ok(())
}

fn await_callback(rig: &Rig, event: &Event) -> Result<()> {
    static CALLED: AtomicBool = AtomicBool::new(false);
    extern "C" fn notify(_: cl_event, _: cl_int, _: *mut c_void) {
        CALLED.store(true, Ordering::Release);
    }
    // SAFETY: the callback uses no data.
    unsafe { call!(clSetEventCallback(event.raw(), CL_COMPLETE, Some(notify), null_mut()))? };
    flush(rig)?;
    while !CALLED.load(Ordering::Acquire) {
        hint::spin_loop();
    }
    CALLED.store(false, Ordering::Relaxed);
    Ok(())
}

fn stream(rig: &Rig) -> Result<f64> {
    const LAUNCHES: u32 = 10_000;
    let seconds = with_counter(rig, 64, |counter| {
        (0..LAUNCHES).try_for_each(|step| counter.set_step(step).and(counter.launch()))?;
        rig.queue.finish()
    })?;
    Ok(seconds / f64::from(LAUNCHES))
}

fn out_of_order_chain(rig: &Rig) -> Result<f64> {
    const LAUNCHES: u32 = 1000;
    let queue = rig.session.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)?;
    let seconds = with_counter(rig, 64, |counter| {
        let mut last = None;
        for _ in 0..LAUNCHES {
            last = Some(counter.launch_after(&queue, last.as_ref())?);
        }
        queue.finish()
    })?;
    Ok(seconds / f64::from(LAUNCHES))
}

/// A launch and its wait, while another thread does the same on a queue of its own.
fn two_host_threads(rig: &Rig) -> Result<f64> {
    const LAUNCHES: u32 = 5000;
    let (session, compiled) = (rig.session, Barrier::new(2));
    let work = || -> Result<f64> {
        let rig = Rig::new(session, Default::default())?;
        let counter = rig.counter(64);
        compiled.wait();
        let (counter, start) = (counter?, Instant::now());
        (0..LAUNCHES).try_for_each(|_| counter.launch().and(rig.queue.finish()))?;
        let seconds = start.elapsed().as_secs_f64() / f64::from(LAUNCHES);
        counter.verify().map(|()| seconds)
    };
    thread::scope(|scope| {
        let other = scope.spawn(work);
        Ok(work()?.max(other.join().expect("the thread does not panic")?))
    })
}

/// The cost of a launch when `count` of them are held back by a user event.
fn pending(rig: &Rig, count: u32) -> Result<f64> {
    let seconds = with_counter(rig, 64, |counter| {
        let gate = user_event(rig)?;
        counter.launch_after(&rig.queue, Some(&gate))?;
        (1..count).try_for_each(|_| counter.launch())?;
        complete(&gate)?;
        rig.queue.finish()
    })?;
    Ok(seconds / f64::from(count))
}

fn set_argument(rig: &Rig) -> Result<f64> {
    with_counter(rig, 64, |counter| counter.set_step(2))
}

/// One call, where a host swaps two buffers back and forth.
fn swap_buffers(rig: &Rig) -> Result<f64> {
    let kernel = rig.session.build(COUNTER_SOURCE, "")?.kernel("count")?;
    let buffers = [rig.buffer(4, 0)?, rig.buffer(4, 0)?];
    let set = |buffer| kernel.set_argument(0, Argument::Memory(buffer));
    Ok(rig.time(|| buffers.iter().try_for_each(set))? / 2.0)
}

fn user_event(rig: &Rig) -> Result<Event> {
    // SAFETY: the context is live, and the new event is ours.
    unsafe { Ok(Event::from_raw(create!(clCreateUserEvent(rig.session.context()))?)) }
}

fn complete(event: &Event) -> Result<()> {
    // SAFETY: the event is live.
    unsafe { call!(clSetUserEventStatus(event.raw(), CL_COMPLETE)) }
}

fn marker(rig: &Rig) -> Result<f64> {
    rig.time(|| {
        let mut event = null_mut();
        // SAFETY: there is no wait list, and the new event is ours.
        let event = unsafe {
            call!(clEnqueueMarkerWithWaitList(rig.queue.raw(), 0, null(), &mut event))?;
            Event::from_raw(event)
        };
        wait(rig, &event)
    })
}
