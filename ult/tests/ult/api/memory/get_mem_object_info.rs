//! `clGetMemObjectInfo`.

use crate::api::support::*;

query_call!(cl::clGetMemObjectInfo => CL_MEM_SIZE, |s| { buffer: cl_mem = s.buffer(), });

refusals! { |s, call|
    CL_INVALID_MEM_OBJECT {
        GivenInvalidBufferWhenQueryingThenInvalidMemObject: call.buffer = s.invalid(Object::Buffer);
    }
}

impl Call {
    /// The size, offset, host pointer and parent.
    fn place(&self) -> [usize; 4] {
        [CL_MEM_SIZE, CL_MEM_OFFSET, CL_MEM_HOST_PTR, CL_MEM_ASSOCIATED_MEMOBJECT]
            .map(|name| info(self.ask(name)))
    }
}

#[test]
fn GivenCopiedBufferWhenQueryingThenItHasNoHostPointerAndNoParent() {
    Call::test(|s, call| {
        assert_eq!(call.place(), [SIZE, 0, 0, 0]);
        assert_eq!(info::<cl_uint>(call.ask(CL_MEM_TYPE)), CL_MEM_OBJECT_BUFFER);
        assert_eq!(info::<cl_context>(call.ask(CL_MEM_CONTEXT)), s.context());
        assert_eq!(info::<cl_bool>(call.ask(CL_MEM_USES_SVM_POINTER)), CL_FALSE);
    });
}

#[test]
fn GivenSubBufferOfHostMemoryWhenQueryingThenItsHostPointerIsOffset() {
    Call::test(|s, call| {
        let unit = s.base_alignment_bytes();
        let host = s.data(counting(2 * unit));
        let parent = s.buffer_over(CL_MEM_USE_HOST_PTR, 2 * unit, host);
        call.buffer = s.sub_buffer(parent, unit, 8);
        assert_eq!(call.place(), [8, unit, host as usize + unit, parent as usize]);
    });
}

#[test]
fn GivenBufferOverSharedMemoryWhenQueryingThenItSaysSo() {
    Call::test(|s, call| {
        call.buffer = s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, s.shared());
        assert_eq!(info::<cl_bool>(call.ask(CL_MEM_USES_SVM_POINTER)), CL_TRUE);
    });
}
