//! Buffers, and the commands that move their bytes.

/// The tests that both ways of making a buffer share.
macro_rules! new_buffer_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_CONTEXT {
                GivenInvalidContextWhenCreatingThenInvalidContext:
                    call.context = s.invalid(Object::Context);
            }
            CL_INVALID_VALUE {
                GivenUnknownFlagWhenCreatingThenInvalidValue:
                    call.flags = s.each([1 << 6, 1 << 40]);
                GivenTwoKindsOfAccessWhenCreatingThenInvalidValue: call.flags = s.each([
                    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY,
                    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY,
                    CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
                    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY,
                    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
                    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
                ]);
                GivenUseHostPtrWithAllocOrCopyWhenCreatingThenInvalidValue: {
                    call.flags =
                        CL_MEM_USE_HOST_PTR | s.each([CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR]);
                    call.host = s.data(counting(SIZE));
                };
            }
            CL_INVALID_BUFFER_SIZE {
                GivenSizeOutOfRangeWhenCreatingThenInvalidBufferSize:
                    call.size = s.each([0, s.max_allocation() + 1, usize::MAX]);
                GivenSizeOverItsSharedAllocationWhenCreatingThenInvalidBufferSize:
                    (call.flags, call.size, call.host) =
                        (CL_MEM_USE_HOST_PTR, SIZE + 1, s.shared());
            }
            CL_INVALID_HOST_PTR {
                GivenFlagWithoutHostPointerWhenCreatingThenInvalidHostPtr:
                    call.flags = s.each([CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR]);
                GivenHostPointerWithoutFlagWhenCreatingThenInvalidHostPtr:
                    (call.flags, call.host) =
                        (s.each([0, CL_MEM_ALLOC_HOST_PTR]), s.data(counting(SIZE)));
            }
        }

        #[test]
        fn GivenValidFlagsWhenCreatingThenTheBufferReportsThem() {
            Call::test(|s, call| {
                let (read_only, write_only) = (CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY);
                call.flags = s.each([CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY])
                    | s.each([0, read_only, write_only, CL_MEM_HOST_NO_ACCESS])
                    | s.each([0, CL_MEM_ALLOC_HOST_PTR]);
                assert_eq!(
                    get::<cl_mem_flags>(cl::clGetMemObjectInfo, call.create(s), CL_MEM_FLAGS),
                    call.flags
                );
            });
        }
    };
}

/// The tests of a transfer between `buffer` and `host`, given the host access that it needs.
macro_rules! host_transfer_tests {
    (allowed by $allows:ident, not $forbids:ident) => {
        blocking_tests!();

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenNoHostPointerWhenEnqueueingThenInvalidValue: call.host = null_mut();
            }
            CL_INVALID_OPERATION {
                GivenBufferThatForbidsThisHostAccessWhenEnqueueingThenInvalidOperation: {
                    let buffer = s.buffer_with(s.each([$forbids, CL_MEM_HOST_NO_ACCESS]));
                    call.buffer = s.each([buffer, s.sub_buffer(buffer, 0, SIZE)]);
                };
            }
        }

        #[test]
        fn GivenBufferThatAllowsOnlyThisHostAccessWhenEnqueueingThenItCompletes() {
            Call::test(|s, call| {
                call.buffer =
                    s.buffer_with($allows | s.each([CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY]));
                assert_eq!(execution_status(call.complete(s)), CL_COMPLETE);
            });
        }
    };
}

/// A transfer between the middle of a 4 by 4 by 4 buffer and packed host memory.
macro_rules! host_rectangle_call {
    ($function:path => $command:expr) => {
        enqueue_call!($function => $command, |s| {
            buffer: cl_mem = s.buffer(),
            blocking: cl_bool = CL_FALSE,
            buffer_origin: *const usize = s.list([1, 1, 1]),
            host_origin: *const usize = s.list([1, 0, 0]),
            region: *const usize = s.list([2, 2, 2]),
            buffer_row_pitch: usize = 4,
            buffer_slice_pitch: usize = 16,
            host_row_pitch: usize = 0,
            host_slice_pitch: usize = 0,
            host: *mut c_void = s.data(Vec::from_iter(100..200u8)),
        });

        buffer_tests!();
        region_tests!();
        rectangle_tests!(buffer_side: buffer_origin, buffer_row_pitch, buffer_slice_pitch);
        rectangle_tests!(host_side: host_origin, host_row_pitch, host_slice_pitch);

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenCubeOneBytePastTheEndWhenEnqueueingThenInvalidValue:
                    call.buffer_origin = s.list([3, 2, 2]);
            }
        }
    };
}

/// The tests of a `Call` with a second buffer, `source`.
macro_rules! copy_source_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_MEM_OBJECT {
                GivenInvalidSourceWhenCopyingThenInvalidMemObject:
                    call.source = s.invalid(Object::Buffer);
            }
            CL_INVALID_CONTEXT {
                GivenSourceOfAnotherContextWhenCopyingThenInvalidContext:
                    call.source = s.foreign().buffer();
            }
        }
    };
}

mod create_buffer;
mod create_buffer_with_properties;
mod create_pipe;
mod create_sub_buffer;
mod enqueue_copy_buffer;
mod enqueue_copy_buffer_rect;
mod enqueue_fill_buffer;
mod enqueue_map_buffer;
mod enqueue_migrate_mem_objects;
mod enqueue_read_buffer;
mod enqueue_read_buffer_rect;
mod enqueue_unmap_mem_object;
mod enqueue_write_buffer;
mod enqueue_write_buffer_rect;
mod get_mem_object_info;
mod get_pipe_info;
mod release_mem_object;
mod retain_mem_object;
mod set_mem_object_destructor_callback;

/// Enough bytes for a transfer to be shared among threads, with a period that divides no chunk.
fn large_pattern() -> Vec<u8> {
    crate::api::support::counting(251).repeat(40_001)
}
