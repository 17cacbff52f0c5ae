//! `clSetKernelExecInfo`.

use crate::api::support::*;

const SOURCE: &str =
    "kernel void k(global ulong *link) { ((global uchar *)*link)[get_global_id(0)]++; }";

status_call!(cl::clSetKernelExecInfo, |s| {
    kernel: cl_kernel = s.kernel_of(SOURCE),
    name: cl_kernel_exec_info = CL_KERNEL_EXEC_INFO_SVM_PTRS,
    size: usize = size_of::<usize>(),
    value: *mut c_void = s.data([s.shared()]),
});

kernel_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenUnknownNameWhenSettingThenInvalidValue: call.name = 0x4fff;
        GivenSizeWithoutValueWhenSettingThenInvalidValue: call.value = null_mut();
        GivenSizeThatIsNotWholePointersWhenSettingThenInvalidValue: call.size = 7;
        GivenSizeThatIsNotABooleansWhenSettingThenInvalidValue:
            call.name = CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
    }
}

#[test]
fn GivenMemoryDeclaredEitherWayWhenTheKernelFollowsAPointerThenItReachesIt() {
    Call::test(|s, call| {
        let target: *mut c_void = peek(call.value.cast());
        s.set(call.kernel, 0, s.buffer_over(CL_MEM_COPY_HOST_PTR, call.size, call.value));
        let system = Call {
            name: CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
            size: 4,
            value: s.data([CL_TRUE]),
            ..*call
        };
        s.each([*call, system]).status().expect_success();
        s.run(call.kernel);
        assert_eq!(peek_list(target.cast::<u8>(), SIZE), added(1));
    });
}
