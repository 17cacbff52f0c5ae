//! The pointers that entry points take, typed by what the specification requires of them.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use opencl_sys::cl_uint;

use crate::error::{ApiError, ApiResult};

/// Null, or a place for one result.
#[repr(transparent)]
pub struct Out<'a, T>(*mut T, PhantomData<&'a T>);

impl<T> Clone for Out<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<'_, T> {}

impl<T> Out<'_, T> {
    pub const NULL: Self = Self(ptr::null_mut(), PhantomData);

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn write(self, value: T) {
        if !self.is_null() {
            // SAFETY: see the type.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

/// Null, or a string that ends in a zero byte.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: see the type.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }
}

/// A pointer to the application's memory, which is read only through an unsafe call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Address(*mut c_void);

impl Address {
    pub fn get(self) -> usize {
        self.0.expose_provenance()
    }

    /// The address, which must not be null.
    pub fn required(self, name: &str) -> ApiResult<usize> {
        ensure!(!self.0.is_null(), CL_INVALID_VALUE, "{name} is null");
        Ok(self.get())
    }

    /// # Safety
    /// The pointer is null, or `size` bytes at it stay readable for `'a`.
    pub unsafe fn bytes<'a>(self, size: usize) -> Option<&'a [u8]> {
        // SAFETY: the caller's promise.
        (!self.0.is_null()).then(|| unsafe { slice::from_raw_parts(self.0.cast(), size) })
    }

    /// # Safety
    /// The pointer is null or addresses a `T`, at any alignment.
    pub unsafe fn read<T: Copy>(self) -> Option<T> {
        // SAFETY: the caller's promise.
        (!self.0.is_null()).then(|| unsafe { self.0.cast::<T>().read_unaligned() })
    }
}

/// A pointer that the driver only hands back to a callback, on any thread.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct UserData(usize);

impl UserData {
    /// A call takes user data only together with a callback.
    pub fn check_with<F>(self, callback: Option<F>) -> ApiResult {
        let stray = callback.is_none() && self.0 != 0;
        ensure!(!stray, CL_INVALID_VALUE, "user_data is given without a callback");
        Ok(())
    }
}

/// A count and a pointer, which may disagree on whether there is a list.
#[derive(Clone, Copy)]
pub struct List<'a, T> {
    count: usize,
    items: Option<&'a [T]>,
}

impl<'a, T> List<'a, T> {
    pub const EMPTY: Self = Self { count: 0, items: None };

    /// # Safety
    /// `items` is null, or `count` of them stay readable for `'a`.
    pub unsafe fn new(count: cl_uint, items: *const T) -> Self {
        let count = count as usize;
        // SAFETY: the caller's promise.
        let items = (!items.is_null()).then(|| unsafe { slice::from_raw_parts(items, count) });
        Self { count, items }
    }

    /// The items, unless the pointer is null.
    pub fn given(&self) -> Option<&'a [T]> {
        self.items
    }

    /// The items, if the pointer is null exactly when the count is 0.
    pub fn consistent(&self) -> Option<&'a [T]> {
        (self.items.is_some() == (self.count > 0)).then(|| self.items.unwrap_or_default())
    }

    /// A list that may be left out.
    pub fn optional(&self, name: &str) -> ApiResult<&'a [T]> {
        self.consistent().ok_or_else(|| {
            error!(CL_INVALID_VALUE, "{name} must be null exactly when its count is 0")
        })
    }

    /// A list of at least one item.
    pub fn required(&self, name: &str) -> ApiResult<&'a [T]> {
        let items = self.items.filter(|items| !items.is_empty());
        items.ok_or_else(|| error!(CL_INVALID_VALUE, "{name} is null or its count is 0"))
    }
}

/// Optional room for a list of results, and an optional place for their number.
pub struct OutList<'a, T> {
    room: Option<&'a mut [MaybeUninit<T>]>,
    total: Out<'a, cl_uint>,
}

impl<'a, T> OutList<'a, T> {
    /// # Safety
    /// `items` is null, or `capacity` of them stay writable for `'a`.
    pub unsafe fn new(capacity: cl_uint, items: *mut T, total: Out<'a, cl_uint>) -> Self {
        // SAFETY: the caller's promise.
        let room = || unsafe { slice::from_raw_parts_mut(items.cast(), capacity as usize) };
        Self { room: (!items.is_null()).then(room), total }
    }

    /// The rules of calls that enumerate, which may be given too little room but not none.
    pub fn check_enumeration(&self) -> ApiResult {
        match &self.room {
            Some([]) => bail!(CL_INVALID_VALUE, "a list is given, but num_entries is 0"),
            None if self.total.is_null() => bail!(CL_INVALID_VALUE, "both results are null"),
            _ => Ok(()),
        }
    }

    /// The rule of calls that create objects.
    pub fn check_room_for(&self, count: usize) -> ApiResult {
        let room = self.room.as_ref().map_or(count, |room| room.len());
        ensure!(room >= count, CL_INVALID_VALUE, "there are {count} results and room for {room}");
        Ok(())
    }

    /// Takes only as many items as there is room for.
    pub fn fill(self, items: impl ExactSizeIterator<Item = T>) {
        self.total.write(items.len() as cl_uint);
        for (place, item) in self.room.into_iter().flatten().zip(items) {
            place.write(item);
        }
    }
}

/// Null, or a list of properties in which a zero takes the place of the last name.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Properties<'a, T>(*const T, PhantomData<&'a [T]>);

impl<T: Copy + Default + Eq + std::fmt::LowerHex> Properties<'_, T> {
    pub const NULL: Self = Self(ptr::null(), PhantomData);

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// # Safety
    /// The list is not null, and the words before `index` have not ended it.
    pub unsafe fn word(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(index).read_unaligned() }
    }

    /// Gives each name and value to `accept`, and returns the list as it was given. `repeated`
    /// makes the error for a name that occurs twice.
    pub fn parse(
        self,
        repeated: fn(String) -> ApiError,
        mut accept: impl FnMut(T, T) -> ApiResult,
    ) -> ApiResult<Vec<T>> {
        let mut given = Vec::new();
        while !self.is_null() {
            // SAFETY: no name so far was zero.
            let name = unsafe { self.word(given.len()) };
            if name == T::default() {
                given.push(name);
                break;
            }
            if given.iter().step_by(2).any(|&earlier| earlier == name) {
                return Err(repeated(format!("property {name:#x} is given twice")));
            }
            // SAFETY: a value follows each name.
            let value = unsafe { self.word(given.len() + 1) };
            accept(name, value)?;
            given.extend([name, value]);
        }
        Ok(given)
    }
}
