//! `clEnqueueSVMMigrateMem`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueSVMMigrateMem => CL_COMMAND_SVM_MIGRATE_MEM, |s| {
    count: cl_uint = 1,
    addresses: *const *const c_void = s.list([s.shared().cast_const()]),
    sizes: *const usize = null(),
    flags: cl_mem_migration_flags = 0,
});

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenCountOfZeroWhenMigratingThenInvalidValue: call.count = 0;
        GivenNoListWhenMigratingThenInvalidValue: call.addresses = null();
        GivenUnknownFlagWhenMigratingThenInvalidValue: call.flags = 1 << 20;
        GivenRangePastTheAllocationWhenMigratingThenInvalidValue:
            call.sizes = s.list([s.each([SIZE + 1, usize::MAX])]);
    }
}

#[test]
fn GivenWholeOrPartWhenMigratingThenTheContentsRemain() {
    Call::test(|s, call| {
        Call {
            sizes: s.list([s.each([0, 8, SIZE])]),
            flags: s.each([0, CL_MIGRATE_MEM_OBJECT_HOST]),
            ..*call
        }
        .complete(s);
        assert_eq!(peek_list(peek(call.addresses).cast::<u8>(), SIZE), counting(SIZE));
    });
}
