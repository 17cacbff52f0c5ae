//! The driver as a guest in someone's process. Each test runs in a child process.

mod callbacks;
mod environment;
mod failures;
mod load;
mod process;
mod progress;

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use cl_sys::*;
use gantry_ult::fixture::{ApiFixture, Buffer, Event, Kernel, Queue, Status, create};

use crate::api::support;

/// Enough items that a launch is shared among the workers.
const MANY: usize = 1 << 20;

/// A kernel that adds to each item of a buffer of zeros.
struct Counter {
    kernel: Kernel,
    buffer: Buffer,
    items: usize,
}

impl Counter {
    fn new(api: &ApiFixture, items: usize) -> Self {
        let source = "kernel void add(global uint *x) { x[get_global_id(0)] += 1; }";
        let kernel = api.kernel(&api.program(source, ""), "add");
        let buffer = api.buffer_of(&vec![0u32; items]);
        api.set_arg(&kernel, 0, buffer.raw());
        Self { kernel, buffer, items }
    }

    fn enqueue(&self, queue: &Queue, waits: &[cl_event]) -> Event {
        launch(queue, &self.kernel, self.items, waits)
    }

    /// The count, which all items must agree on.
    #[track_caller]
    fn count(&self, api: &ApiFixture) -> u32 {
        let counts = api.read::<u32>(&self.buffer);
        assert!(counts.iter().all(|&count| count == counts[0]), "the items disagree");
        counts[0]
    }
}

/// Builds and runs a kernel on all workers, and checks its result.
#[track_caller]
fn assert_kernels_run(api: &ApiFixture) {
    let counter = Counter::new(api, MANY);
    counter.enqueue(&api.queue, &[]);
    counter.enqueue(&api.queue, &[]);
    assert_eq!(counter.count(api), 2);
}

/// A kernel that runs until the host lets it go.
struct Held {
    kernel: Kernel,
    /// Whether it has started, and whether it may end.
    flags: &'static [AtomicU32; 2],
}

impl Held {
    fn new(api: &ApiFixture) -> Self {
        let source = "kernel void hold(volatile global uint *flags) {
            flags[0] = 1;
            while (flags[1] == 0) {}
        }";
        let kernel = api.kernel(&api.program(source, ""), "hold");
        let flags: &[AtomicU32; 2] = Box::leak(Box::default());
        // SAFETY: the flags are never freed.
        Status(unsafe { clSetKernelArgSVMPointer(kernel.raw(), 0, flags.as_ptr().cast()) })
            .expect_success();
        Self { kernel, flags }
    }

    /// Launches it, and returns once it is running.
    fn start(&self, queue: &Queue) -> Event {
        self.flags.iter().for_each(|flag| flag.store(0, SeqCst));
        let event = launch(queue, &self.kernel, 1, &[]);
        poll_until(|| self.flags[0].load(SeqCst) == 1);
        event
    }

    fn let_go(&self) {
        self.flags[1].store(1, SeqCst);
    }
}

#[track_caller]
fn launch(queue: &Queue, kernel: &Kernel, items: usize, waits: &[cl_event]) -> Event {
    let (queue, kernel, (count, waits)) = (queue.raw(), kernel.raw(), support::wait_list(waits));
    let mut event = null_mut();
    // SAFETY: there is one size, and the list has its count.
    Status(unsafe {
        clEnqueueNDRangeKernel(queue, kernel, 1, null(), &items, null(), count, waits, &mut event)
    })
    .expect_success();
    Event::own(event)
}

#[track_caller]
fn marker(queue: &Queue, waits: &[cl_event]) -> Event {
    let ((count, waits), mut event) = (support::wait_list(waits), null_mut());
    // SAFETY: the list has its count.
    Status(unsafe { clEnqueueMarkerWithWaitList(queue.raw(), count, waits, &mut event) })
        .expect_success();
    Event::own(event)
}

fn wait(event: &Event) -> Status {
    support::wait(event.raw())
}

fn finish(queue: &Queue) -> Status {
    // SAFETY: the queue is alive.
    Status(unsafe { clFinish(queue.raw()) })
}

#[track_caller]
fn set_status(event: &Event, status: cl_int) {
    // SAFETY: the event is alive.
    Status(unsafe { clSetUserEventStatus(event.raw(), status) }).expect_success();
}

fn status(event: &Event) -> cl_int {
    support::execution_status(event.raw())
}

/// Calls `callback` with the event's last status.
#[track_caller]
fn when_ended<F: FnOnce(cl_int) + Send + 'static>(event: cl_event, callback: F) {
    extern "C" fn call<F: FnOnce(cl_int)>(_: cl_event, status: cl_int, callback: *mut c_void) {
        // SAFETY: this is the box from below, and a callback is called once.
        (unsafe { Box::from_raw(callback.cast::<F>()) })(status);
    }
    let data = Box::into_raw(Box::new(callback)).cast();
    // SAFETY: the data suits the function.
    Status(unsafe { clSetEventCallback(event, CL_COMPLETE, Some(call::<F>), data) })
        .expect_success();
}

/// A buffer that uses the host's own `data`.
fn buffer_over(api: &ApiFixture, data: &'static [AtomicU32]) -> Buffer {
    let (size, host) = (size_of_val(data), data.as_ptr().cast_mut().cast());
    // SAFETY: the data is never freed, and may be written through a shared reference.
    let buffer = create(|code| unsafe {
        clCreateBuffer(api.context.raw(), CL_MEM_USE_HOST_PTR, size, host, code)
    });
    Buffer::own(buffer.expect("a buffer"))
}

/// Waits without calling the driver.
fn poll_until(mut done: impl FnMut() -> bool) {
    while !done() {
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// A field of `/proc/.../status`.
fn status_field(task: &str, name: &str) -> String {
    let text = std::fs::read_to_string(format!("{task}/status")).expect("the task's status");
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    value.expect("the field").trim().to_owned()
}

/// The `/proc` folders of the driver's workers, once there are `count`.
fn workers(count: usize) -> Vec<String> {
    let is_worker = |task: &String| {
        let name = std::fs::read_to_string(format!("{task}/comm")).unwrap_or_default();
        name.trim().strip_prefix("gantry-").is_some_and(|index| index.parse::<u32>().is_ok())
    };
    let mut found = Vec::new();
    poll_until(|| {
        let tasks = std::fs::read_dir("/proc/self/task").expect("the threads").flatten();
        found = tasks.map(|task| task.path().display().to_string()).filter(is_worker).collect();
        found.len() >= count
    });
    found
}

fn compute_units(api: &ApiFixture) -> usize {
    api.device_info::<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) as usize
}
