//! The surroundings of one test, and the way a test is repeated over alternatives.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::CString;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use bytemuck::Zeroable;
use gantry_ult::fixture::ApiFixture;

use super::*;

/// Unwinds a run that this machine cannot stage, such as one that needs two cores.
struct NotApplicable;

/// The alternatives that a run takes at each call of [`Scene::each`], as `(taken, count)`.
#[derive(Default)]
struct Choices {
    path: RefCell<Vec<(usize, usize)>>,
    depth: Cell<usize>,
}

impl Choices {
    fn choose(&self, count: usize) -> usize {
        let (mut path, depth) = (self.path.borrow_mut(), self.depth.replace(self.depth.get() + 1));
        if depth == path.len() {
            path.push((0, count));
        }
        path[depth].0
    }

    /// Moves to the next combination, as an odometer does. False after the last.
    fn advance(&self) -> bool {
        let mut path = self.path.borrow_mut();
        while path.pop_if(|(taken, count)| *taken + 1 == *count).is_some() {}
        self.depth.set(0);
        path.last_mut().map(|(taken, _)| *taken += 1).is_some()
    }
}

/// A context and a queue, and the owner of every object and array that a test makes. Tests can
/// therefore deal in raw handles and pointers, all of which stay valid until the test ends.
pub struct Scene {
    api: ApiFixture,
    pub root: cl_device_id,
    choices: Rc<Choices>,
    kept: RefCell<Vec<Box<dyn Any>>>,
    gates: RefCell<Vec<cl_event>>,
    foreign: OnceCell<Box<Scene>>,
}

impl Scene {
    /// Runs `test` on the root device and on a sub-device, once for each combination of the
    /// alternatives that it asks for.
    pub fn explore(test: impl Fn(&Self)) {
        let choices = Rc::<Choices>::default();
        loop {
            let run = || {
                let root = Self::new(ApiFixture::new(), None, &choices);
                match root.each([false, true]) {
                    false => test(&root),
                    true => test(&root.on_device(root.sub_devices()[0])),
                }
            };
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(run))
                && !payload.is::<NotApplicable>()
            {
                eprintln!("alternatives as (taken, of), device first: {:?}", choices.path.borrow());
                panic::resume_unwind(payload);
            }
            if !choices.advance() {
                break;
            }
        }
    }

    fn new(api: ApiFixture, root: Option<cl_device_id>, choices: &Rc<Choices>) -> Self {
        let (kept, gates, foreign) = Default::default();
        Self {
            root: root.unwrap_or(api.device),
            api,
            choices: choices.clone(),
            kept,
            gates,
            foreign,
        }
    }

    fn on_device(&self, device: cl_device_id) -> Self {
        Self::new(ApiFixture::on_device(self.platform, device), Some(self.root), &self.choices)
    }

    /// One of `alternatives`. The test is repeated for each of the others.
    pub fn each<T, const N: usize>(&self, alternatives: [T; N]) -> T {
        alternatives.into_iter().nth(self.choices.choose(N)).expect("runs are deterministic")
    }

    /// Ends this run quietly unless `condition` holds.
    pub fn require(&self, condition: bool) {
        if !condition {
            panic::resume_unwind(Box::new(NotApplicable));
        }
    }

    /// Another context on the same device.
    pub fn foreign(&self) -> &Self {
        self.foreign.get_or_init(|| Box::new(self.on_device(self.device)))
    }

    pub fn context(&self) -> cl_context {
        self.api.context.raw()
    }

    pub fn queue(&self) -> cl_command_queue {
        self.api.queue.raw()
    }

    pub fn keep(&self, value: impl Any) {
        self.kept.borrow_mut().push(Box::new(value));
    }

    /// An array for the driver to read or write.
    pub fn list<T: 'static>(&self, items: impl Into<Vec<T>>) -> *mut T {
        let mut items = items.into();
        let address = items.as_mut_ptr();
        self.keep(items);
        address
    }

    /// As [`Scene::list`], for an untyped parameter.
    pub fn data<T: 'static>(&self, items: impl Into<Vec<T>>) -> *mut c_void {
        self.list(items).cast()
    }

    pub fn text(&self, text: &str) -> *const c_char {
        self.list(CString::new(text).expect("no NUL").into_bytes_with_nul()).cast()
    }

    /// A user event that holds commands back. It is completed at the end if the test has not.
    pub fn gate(&self) -> cl_event {
        let event = self.own(Object::Event, self.user_event().into_raw());
        self.gates.borrow_mut().push(event);
        event
    }

    /// Sets the status of a gate.
    #[track_caller]
    pub fn settle(&self, gate: cl_event, status: cl_int) {
        // SAFETY: the driver checks the handle.
        Status(unsafe { cl::clSetUserEventStatus(gate, status) }).expect_success();
    }
}

impl Deref for Scene {
    type Target = ApiFixture;

    fn deref(&self) -> &ApiFixture {
        &self.api
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: the objects are alive. A gate that is settled already refuses, which is harmless.
        unsafe {
            for gate in self.gates.take() {
                cl::clSetUserEventStatus(gate, CL_COMPLETE);
            }
            cl::clFinish(self.queue());
        }
        self.kept.take().into_iter().rev().for_each(drop);
    }
}

/// What is now at an address that the scene or the driver gave.
pub fn peek<T: Copy>(address: *const T) -> T {
    peek_list(address, 1)[0]
}

pub fn peek_list<T: Copy>(address: *const T, count: usize) -> Vec<T> {
    assert!(!address.is_null());
    // SAFETY: tests pass only memory that lives as long as their scene, and holds `count` items.
    unsafe { std::slice::from_raw_parts(address, count) }.to_vec()
}

/// A `clGet*Info` that takes one object.
pub type Getter =
    unsafe extern "system" fn(*mut c_void, cl_uint, usize, *mut c_void, *mut usize) -> cl_int;

pub fn ask(
    getter: Getter,
    object: *mut c_void,
    name: cl_uint,
) -> impl Fn(usize, *mut c_void, *mut usize) -> cl_int {
    // SAFETY: the `info` functions pass valid pointers, and the driver checks the handle.
    move |size, to, size_ret| unsafe { getter(object, name, size, to, size_ret) }
}

#[track_caller]
pub fn get<T: Zeroable + Copy>(getter: Getter, object: *mut c_void, name: cl_uint) -> T {
    info(ask(getter, object, name))
}

#[track_caller]
pub fn get_list<T: Zeroable + Copy>(getter: Getter, object: *mut c_void, name: cl_uint) -> Vec<T> {
    info_slice(ask(getter, object, name))
}

#[track_caller]
pub fn get_text(getter: Getter, object: *mut c_void, name: cl_uint) -> String {
    info_string(ask(getter, object, name))
}
