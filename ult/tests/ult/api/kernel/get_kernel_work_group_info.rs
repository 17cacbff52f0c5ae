//! `clGetKernelWorkGroupInfo`.

use crate::api::support::*;

query_call!(cl::clGetKernelWorkGroupInfo => CL_KERNEL_WORK_GROUP_SIZE, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
    device: cl_device_id = s.device,
});

kernel_tests!();
kernel_device_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenKernelThatIsNotBuiltInWhenQueryingItsGlobalSizeThenInvalidValue:
            call.name = CL_KERNEL_GLOBAL_WORK_SIZE;
    }
}

#[test]
fn GivenTheOnlyDeviceNamedOrNotWhenQueryingThenGroupSizesAreWithinItsLimit() {
    Call::test(|s, call| {
        call.device = s.each([s.device, null_mut()]);
        let names = [CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, CL_KERNEL_WORK_GROUP_SIZE];
        let [multiple, largest] = names.map(|name| info::<usize>(call.ask(name)));
        assert!([1, multiple, largest, s.device_info(CL_DEVICE_MAX_WORK_GROUP_SIZE)].is_sorted());
        assert_eq!(info_slice::<usize>(call.ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)), [0; 3]);
    });
}

#[test]
fn GivenRequiredGroupSizeWhenQueryingThenItIsReported() {
    Call::test(|s, call| {
        call.kernel =
            s.kernel_of("kernel __attribute__((reqd_work_group_size(2, 3, 4))) void k() {}");
        assert_eq!(info_slice::<usize>(call.ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)), [2, 3, 4]);
    });
}

#[test]
fn GivenLocalArrayAndArgumentWhenQueryingThenBothCountAsLocalMemory() {
    Call::test(|s, call| {
        call.kernel =
            s.kernel_of("kernel void k(local int *p) { local int a[100]; a[*p] = 1; *p = a[1]; }");
        let used = || info::<cl_ulong>(call.ask(CL_KERNEL_LOCAL_MEM_SIZE));
        assert!((400..1000).contains(&used()));
        // SAFETY: a local argument has no value.
        Status(unsafe { cl::clSetKernelArg(call.kernel, 0, 1000, null()) }).expect_success();
        assert!((1400..2000).contains(&used()));
    });
}
