//! `clEnqueueSVMUnmap`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueSVMUnmap => CL_COMMAND_SVM_UNMAP, |s| {
    address: *mut c_void = mapped(s),
});

fn mapped(s: &Scene) -> *mut c_void {
    let address = s.shared();
    // SAFETY: the allocation has `SIZE` bytes.
    Status(unsafe {
        cl::clEnqueueSVMMap(s.queue(), CL_TRUE, CL_MAP_WRITE, address, SIZE, 0, null(), null_mut())
    })
    .expect_success();
    address
}

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoAddressWhenUnmappingThenInvalidValue: call.address = null_mut();
    }
}

#[test]
fn GivenWritesWhileMappedWhenUnmappingThenLaterCommandsSeeThem() {
    Call::test(|s, call| {
        poke(call.address, &[7; SIZE]);
        call.complete(s);
        assert_eq!(s.bytes(s.buffer_over(CL_MEM_USE_HOST_PTR, SIZE, call.address)), [7; SIZE]);
    });
}
