//! `clEnqueueMapBuffer`.

use crate::api::support::*;

/// The entry point in the shape of other enqueues: a status, with the address through `mapped`.
#[expect(clippy::too_many_arguments, reason = "they are the entry point's")]
unsafe fn map_buffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    mapped: *mut *mut c_void,
    count: cl_uint,
    waits: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    // SAFETY: the caller's pointers are valid.
    unsafe {
        let call = |code| {
            cl::clEnqueueMapBuffer(
                queue, buffer, blocking, flags, offset, size, count, waits, event, code,
            )
        };
        create(call)
            .map(|address| mapped.write(address))
            .map_or_else(|error| error.0, |()| CL_SUCCESS)
    }
}

enqueue_call!(map_buffer => CL_COMMAND_MAP_BUFFER, |s| {
    buffer: cl_mem = s.buffer(),
    blocking: cl_bool = CL_FALSE,
    flags: cl_map_flags = CL_MAP_READ,
    offset: usize = 5,
    size: usize = 3,
    mapped: *mut *mut c_void = s.list([null_mut()]),
});

buffer_range_tests!();
blocking_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenSizeOfZeroWhenMappingThenInvalidValue: call.size = 0;
        GivenUnknownFlagWhenMappingThenInvalidValue: call.flags = 1 << 20;
        GivenInvalidateWithReadOrWriteWhenMappingThenInvalidValue:
            call.flags = CL_MAP_WRITE_INVALIDATE_REGION | s.each([CL_MAP_READ, CL_MAP_WRITE]);
    }
    CL_INVALID_OPERATION {
        GivenRangeMappedForWritingWhenMappingItForWritingAgainThenInvalidOperation: {
            s.map(call.buffer);
            call.flags = CL_MAP_WRITE;
        };
        GivenBufferThatTheHostMayNotReadWhenMappingForReadingThenInvalidOperation:
            call.buffer = s.buffer_with(s.each([CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS]));
        GivenBufferThatTheHostMayNotWriteWhenMappingForWritingThenInvalidOperation: {
            call.buffer = s.buffer_with(s.each([CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_NO_ACCESS]));
            call.flags = s.each([CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION]);
        };
    }
}

#[test]
fn GivenEarlierKernelWhenMappingThenTheRangeShowsItsResult() {
    Call::test(|s, call| {
        s.run(s.adder(call.buffer));
        call.complete(s);
        assert_eq!(peek_list(peek(call.mapped).cast::<u8>(), 3), [6, 7, 8]);
    });
}

#[test]
fn GivenBufferOverHostMemoryWhenMappingThenTheAddressIsInThatMemory() {
    Call::test(|s, call| {
        let host = s.data(counting(SIZE));
        Call { buffer: s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, host), ..*call }.complete(s);
        assert_eq!(peek(call.mapped), host.wrapping_byte_add(5));
    });
}
