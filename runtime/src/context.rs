//! Contexts: where errors are reported and shared virtual memory is kept.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gantry_compiler::InitializedMemory;
use parking_lot::Mutex;

use crate::memory::{Allocation, OutOfMemory};

pub type ErrorListener = Box<dyn Fn(&str) + Send + Sync>;

/// Functions to call when their owner is dropped, the last added first.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn add(&self, destructor: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(destructor));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(|destructor| destructor());
    }
}

/// It lives as long as any memory, program or command that belongs to it.
pub struct Context {
    pub destructors: Destructors,
    /// What starts as zeros in its kernels.
    pub initialized: InitializedMemory,
    listener: Option<ErrorListener>,
    /// Shared virtual memory, by address, and whether kernels may only read it.
    shared: Mutex<BTreeMap<usize, (Allocation, bool)>>,
}

impl Context {
    pub fn new(listener: Option<ErrorListener>, initialized: InitializedMemory) -> Arc<Self> {
        let destructors = Destructors::default();
        Arc::new(Self { destructors, initialized, listener, shared: Mutex::default() })
    }

    /// Tells the application's listener and the log of an error.
    pub fn report(&self, message: &str) {
        crate::log_error(message);
        if let Some(listener) = &self.listener {
            listener(message);
        }
    }

    /// Allocates shared virtual memory, giving its address. `alignment` is a power of two.
    pub fn allocate_shared(
        &self,
        size: usize,
        alignment: usize,
        read_only: bool,
    ) -> Result<usize, OutOfMemory> {
        let allocation = Allocation::new(size, alignment)?;
        let address = allocation.address();
        self.shared.lock().insert(address, (allocation, read_only));
        Ok(address)
    }

    /// False if no allocation starts at `address`.
    pub fn free_shared(&self, address: usize) -> bool {
        let allocation = self.shared.lock().remove(&address);
        allocation.is_some()
    }

    /// The addresses of each shared allocation, and whether kernels may only read it.
    pub(crate) fn shared_allocations(&self) -> Vec<(Range<u64>, bool)> {
        let describe = |(allocation, read_only): &(Allocation, bool)| {
            let start = allocation.address() as u64;
            (start..start + allocation.size() as u64, *read_only)
        };
        self.shared.lock().values().map(describe).collect()
    }

    /// The addresses of the shared allocation that `address` points into.
    pub fn shared_allocation_at(&self, address: usize) -> Option<Range<usize>> {
        let shared = self.shared.lock();
        let (&start, (allocation, _)) = shared.range(..=address).next_back()?;
        Some(start..start + allocation.size()).filter(|range| range.contains(&address))
    }
}
