//! `clEnqueueMigrateMemObjects`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueMigrateMemObjects => CL_COMMAND_MIGRATE_MEM_OBJECTS, |s| {
    count: cl_uint = 2,
    buffers: *const cl_mem = s.list([first, s.buffer()]),
    flags: cl_mem_migration_flags = 0,
} with {
    first: cl_mem = s.buffer(),
});

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenBufferOfAnotherContextWhenMigratingThenInvalidContext:
            call.buffers = s.list([call.first, s.foreign().buffer()]);
    }
    CL_INVALID_MEM_OBJECT {
        GivenInvalidBufferWhenMigratingThenInvalidMemObject:
            call.buffers = s.list([call.first, s.invalid(Object::Buffer)]);
    }
    CL_INVALID_VALUE {
        GivenCountOfZeroWhenMigratingThenInvalidValue: call.count = 0;
        GivenNoListWhenMigratingThenInvalidValue: call.buffers = null();
        GivenUnknownFlagWhenMigratingThenInvalidValue: call.flags = 1 << 20;
    }
}

#[test]
fn GivenEitherDirectionWhenMigratingThenTheContentsRemain() {
    Call::test(|s, call| {
        Call { flags: s.each([0, CL_MIGRATE_MEM_OBJECT_HOST]), ..*call }.complete(s);
        assert_eq!(s.bytes(call.first), counting(SIZE));
    });
}
