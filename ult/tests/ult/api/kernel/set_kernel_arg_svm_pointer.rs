//! `clSetKernelArgSVMPointer`.

use crate::api::support::*;

status_call!(cl::clSetKernelArgSVMPointer, |s| {
    kernel: cl_kernel = s.adder(s.buffer()),
    index: cl_uint = 0,
    address: *mut c_void = s.shared(),
});

kernel_tests!();

refusals! { |s, call|
    CL_INVALID_ARG_INDEX {
        GivenIndexPastTheLastWhenSettingThenInvalidArgIndex: call.index = 2;
    }
    CL_INVALID_ARG_VALUE {
        GivenArgumentThatIsNoPointerWhenSettingThenInvalidArgValue: call.index = 1;
    }
}

#[test]
fn GivenSharedOrSystemMemoryWhenLaunchingThenTheKernelWritesItInPlace() {
    Call::test(|s, call| {
        call.address = s.each([call.address, s.data(counting(SIZE))]);
        call.status().expect_success();
        s.run(call.kernel);
        assert_eq!(peek_list(call.address.cast::<u8>(), SIZE), added(1));
    });
}

#[test]
fn GivenAddressInsideAnAllocationWhenCountingAtomicallyThenTheHostSeesTheSum() {
    Call::test(|s, call| {
        poke(call.address, &[0; 12]);
        let kernel = s.kernel_of("kernel void k(global int *count) { atomic_inc(count); }");
        Call { kernel, address: call.address.wrapping_byte_add(4), ..*call }
            .status()
            .expect_success();
        s.run(kernel);
        assert_eq!(peek_list(call.address.cast::<u32>(), 3), [0, SIZE as u32, 0]);
    });
}
