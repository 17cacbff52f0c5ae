//! Answers to `clGet*Info` queries.

use std::ffi::c_void;
use std::ptr;

use opencl_sys::cl_bool;

use super::Out;
use crate::error::ApiResult;

/// Proof that a query was answered. Only [`InfoSink`] makes one.
pub struct Answered(());

/// Where an answer goes. It alone knows the size rules.
pub struct InfoSink<'a> {
    capacity: usize,
    value: *mut u8,
    size: Out<'a, usize>,
}

impl<'a> InfoSink<'a> {
    /// # Safety
    /// `value` is null, or `capacity` bytes at it stay writable for `'a`.
    pub unsafe fn new(capacity: usize, value: *mut c_void, size: Out<'a, usize>) -> Self {
        Self { capacity, value: value.cast(), size }
    }

    /// Gives the answer's size, and where to write it if the application wants it.
    fn reserve(self, size: usize) -> ApiResult<Option<*mut u8>> {
        let Self { capacity, value, .. } = self;
        let fits = value.is_null() || capacity >= size;
        ensure!(
            fits,
            CL_INVALID_VALUE,
            "the answer takes {size} bytes; there is room for {capacity}"
        );
        self.size.write(size);
        Ok((!value.is_null()).then_some(value))
    }

    pub fn slice<T: Copy>(self, items: &[T]) -> ApiResult<Answered> {
        let size = size_of_val(items);
        if let Some(target) = self.reserve(size)? {
            // SAFETY: `reserve` checked that there is room.
            unsafe { ptr::copy(items.as_ptr().cast(), target, size) };
        }
        Ok(Answered(()))
    }

    pub fn value<T: Copy>(self, value: T) -> ApiResult<Answered> {
        self.slice(&[value])
    }

    pub fn flag(self, flag: bool) -> ApiResult<Answered> {
        self.value::<cl_bool>(flag.into())
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> ApiResult<Answered> {
        self.slice(&[text.as_ref(), &[0]].concat())
    }

    /// For a query whose value is a list of the application's pointers, one for each of `blobs`.
    ///
    /// # Safety
    /// Each of those pointers is null or has room for its blob.
    pub unsafe fn scatter(self, blobs: &[Vec<u8>]) -> ApiResult<Answered> {
        if let Some(list) = self.reserve(blobs.len() * size_of::<*mut u8>())? {
            for (index, blob) in blobs.iter().enumerate() {
                // SAFETY: `reserve` checked the list's size, and the caller vouches for the rest.
                unsafe {
                    let target = list.cast::<*mut u8>().add(index).read_unaligned();
                    if !target.is_null() {
                        ptr::copy(blob.as_ptr(), target, blob.len());
                    }
                }
            }
        }
        Ok(Answered(()))
    }
}
