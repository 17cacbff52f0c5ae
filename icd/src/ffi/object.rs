//! The objects behind handles, and their two counts.
//!
//! The application's count is what `clRetain*` and `clRelease*` change. The owners' count adds the
//! [`Ref`]s that other objects hold, so a context stays usable while it has a queue.
//!
//! An object's memory is never freed or used for another type, and is reused only after many
//! others have been. Loaders read a handle's first words before the driver sees it, and a stale
//! handle must get an error.

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

use opencl_sys::cl_uint;
use parking_lot::Mutex;

use crate::api::Context;
use crate::dispatch::{TABLE, Table};
use crate::error::{ApiError, ApiResult};

/// How many dead objects of a type are kept before the oldest is reused.
const QUARANTINE: usize = 256;

/// What the loader asks every object to carry, from `cl_khr_icd` 2.0 on.
static DISPATCH_DATA: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// A type of OpenCL object.
pub trait Kind: Sized + Send + Sync + 'static {
    /// The error for a handle that is not a live object of this type.
    fn invalid(why: &str) -> ApiError;

    /// A static of its own. Its address also identifies the type.
    fn recycler() -> &'static Recycler<Self>;

    /// The context that hears of errors in calls on the object.
    fn context(&self) -> Option<&Context>;
}

/// `kind!(Type, "noun", CL_INVALID_TYPE, |object| its context)`
macro_rules! kind {
    ($type:ty, $noun:literal, $code:ident, |$object:pat_param| $context:expr) => {
        impl $crate::ffi::Kind for $type {
            fn invalid(why: &str) -> $crate::error::ApiError {
                error!($code, "the {} {why}", $noun)
            }

            fn recycler() -> &'static $crate::ffi::Recycler<Self> {
                static RECYCLER: $crate::ffi::Recycler<$type> = $crate::ffi::Recycler::new();
                &RECYCLER
            }

            fn context(&self) -> Option<&$crate::api::Context> {
                let $object = self;
                $context
            }
        }
    };
}

/// The dead objects of a type, oldest first.
pub struct Recycler<T: Kind>(Mutex<VecDeque<&'static Object<T>>>);

impl<T: Kind> Recycler<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }
}

fn tag_of<T: Kind>() -> usize {
    ptr::from_ref(T::recycler()).addr()
}

#[repr(C)]
struct Header {
    dispatch: &'static Table,
    dispatch_data: AtomicPtr<c_void>,
    /// The type's tag while the value is initialised, and otherwise 0.
    tag: AtomicUsize,
    api_references: AtomicU32,
    /// The `Ref`s, and one more while the application has any reference.
    owners: AtomicU32,
}

#[repr(C)]
pub struct Object<T> {
    header: Header,
    value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: the value is written only while the object has no owner.
unsafe impl<T: Kind> Sync for Object<T> {}

impl<T: Kind> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: outside this module, objects are reached only through an owner.
        unsafe { (*self.value.get()).assume_init_ref() }
    }
}

/// Objects are equal if they are the same.
impl<T> PartialEq for Object<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl<T: Kind> Object<T> {
    /// The handle, as the application sees it.
    pub fn raw(&self) -> *mut c_void {
        ptr::from_ref(self).cast_mut().cast()
    }

    pub fn api_references(&self) -> cl_uint {
        self.header.api_references.load(Relaxed)
    }

    pub fn share(&self) -> Ref<T> {
        self.header.owners.fetch_add(1, Relaxed);
        self.assume_owned()
    }

    /// Gives up one of the application's references. The object may be gone afterwards.
    pub fn release(&self) -> ApiResult {
        let count = &self.header.api_references;
        match count.fetch_update(AcqRel, Acquire, |count| count.checked_sub(1)) {
            Ok(1) => drop(self.assume_owned()),
            Ok(_) => {}
            Err(_) => return Err(T::invalid("has been released as often as it was retained")),
        }
        Ok(())
    }

    /// Takes over a count that is already in `owners`.
    fn assume_owned(&self) -> Ref<T> {
        // SAFETY: an object's memory is never freed.
        Ref(unsafe { &*ptr::from_ref(self) })
    }

    /// Gives an object that outlives loaders the current loader's word.
    pub fn renew_dispatch_data(&self) {
        self.header.dispatch_data.store(DISPATCH_DATA.load(Relaxed), Relaxed);
    }
}

/// Sets the loader's word for objects made from now on.
pub fn set_dispatch_data(data: *mut c_void) {
    DISPATCH_DATA.store(data, Relaxed);
}

/// Keeps an object alive, without showing in the application's count.
pub struct Ref<T: Kind>(&'static Object<T>);

impl<T: Kind> Ref<T> {
    pub fn new(value: T) -> Self {
        let mut dead = T::recycler().0.lock();
        let reused = if dead.len() > QUARANTINE { dead.pop_front() } else { None };
        drop(dead);
        let object = reused.unwrap_or_else(|| {
            let header = Header {
                dispatch: &TABLE,
                dispatch_data: AtomicPtr::default(),
                tag: 0.into(),
                api_references: 0.into(),
                owners: 0.into(),
            };
            Box::leak(Box::new(Object { header, value: MaybeUninit::uninit().into() }))
        });
        // SAFETY: the object has no owner, and its tag makes every handle to it invalid.
        unsafe { (*object.value.get()).write(value) };
        object.renew_dispatch_data();
        object.header.owners.store(1, Relaxed);
        object.header.tag.store(tag_of::<T>(), Release);
        Self(object)
    }

    /// Hands a new object to the application, with a count of 1.
    pub fn publish(self) -> *mut c_void {
        let object = self.0;
        std::mem::forget(self);
        object.header.api_references.store(1, Relaxed);
        object.raw()
    }
}

impl<T: Kind> Clone for Ref<T> {
    fn clone(&self) -> Self {
        self.share()
    }
}

impl<T: Kind> Deref for Ref<T> {
    type Target = Object<T>;

    fn deref(&self) -> &Object<T> {
        self.0
    }
}

impl<T: Kind> Drop for Ref<T> {
    fn drop(&mut self) {
        let object = self.0;
        if object.header.owners.fetch_sub(1, AcqRel) == 1 {
            object.header.tag.store(0, Release);
            // SAFETY: that was the last owner.
            unsafe { (*object.value.get()).assume_init_drop() };
            T::recycler().0.lock().push_back(object);
        }
    }
}

/// A handle from the application: null, or some driver's object of any type, alive or not. If it is
/// alive, the application keeps it so until the call runs a callback or returns.
#[repr(transparent)]
pub struct Handle<'a, T>(*const Header, PhantomData<&'a T>);

impl<T> Clone for Handle<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<'_, T> {}

impl<'a, T: Kind> Handle<'a, T> {
    pub const NULL: Self = Self(ptr::null(), PhantomData);

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> ApiResult<&'a Object<T>> {
        if self.is_null() {
            return Err(T::invalid("is null"));
        }
        // SAFETY: every driver's objects start with a pointer to its dispatch table.
        if !self.0.is_aligned() || unsafe { self.0.cast::<*const Table>().read() } != &TABLE {
            return Err(T::invalid("is not an object of this platform"));
        }
        // SAFETY: it is one of ours, whose headers stay readable for ever.
        match unsafe { &*self.0 }.tag.load(Acquire) {
            // SAFETY: the tag says that it is a live object of this type.
            tag if tag == tag_of::<T>() => Ok(unsafe { &*self.0.cast() }),
            0 => Err(T::invalid("has been released")),
            _ => Err(T::invalid("is an object of another type")),
        }
    }

    pub fn retain(self) -> ApiResult {
        let header = &self.get()?.header;
        if header.api_references.fetch_add(1, Relaxed) == 0 {
            header.owners.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    pub fn release(self) -> ApiResult {
        self.get()?.release()
    }
}
