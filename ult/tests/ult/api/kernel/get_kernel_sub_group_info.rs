//! `clGetKernelSubGroupInfo`.

use crate::api::support::*;

status_call!(cl::clGetKernelSubGroupInfo, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
    device: cl_device_id = s.device,
    name: cl_kernel_sub_group_info = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    input_size: usize = size_of::<usize>(),
    input: *const c_void = s.data([SIZE]),
    size: usize = size_of::<usize>(),
    value: *mut c_void = s.data([0usize]),
    size_ret: *mut usize = null_mut(),
});

kernel_tests!();
kernel_device_tests!();

fn has_sub_groups(s: &Scene) -> bool {
    s.device_info::<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0
}

#[test]
fn GivenBadNameInputOrRoomWhenQueryingThenTheErrorFollowsTheDevicesSupport() {
    Call::test(|s, call| {
        let call = s.each([
            Call { name: 0x4fff, ..*call },
            Call { input: null(), ..*call },
            Call { input_size: 3, ..*call },
            Call { size: 1, ..*call },
        ]);
        assert_eq!(
            call.status(),
            Status(if has_sub_groups(s) { CL_INVALID_VALUE } else { CL_INVALID_OPERATION })
        );
    });
}

#[test]
fn GivenGroupSizeWhenQueryingThenItsSubGroupsCoverItOrTheDeviceHasNone() {
    Call::test(|s, call| {
        if !has_sub_groups(s) {
            return assert_eq!(call.status(), Status(CL_INVALID_OPERATION));
        }
        let [count, width] = [call.name, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE].map(|name| {
            Call { name, ..*call }.status().expect_success();
            peek::<usize>(call.value.cast())
        });
        assert_eq!(count, SIZE.div_ceil(width));
    });
}
