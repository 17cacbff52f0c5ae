//! Shared virtual memory.

use crate::api::support::*;

mod enqueue_svm_free;
mod enqueue_svm_map;
mod enqueue_svm_mem_fill;
mod enqueue_svm_memcpy;
mod enqueue_svm_migrate_mem;
mod enqueue_svm_unmap;
mod svm_alloc;
mod svm_free;

/// Whether the context knows `address` as an allocation of its own.
fn is_shared(s: &Scene, address: *mut c_void) -> bool {
    let buffer = s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, address);
    get::<cl_bool>(cl::clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER) == CL_TRUE
}
