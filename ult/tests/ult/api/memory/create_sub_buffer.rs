//! `clCreateSubBuffer`.

use crate::api::support::*;

create_call!(cl::clCreateSubBuffer => Object::Buffer, |s| {
    parent: cl_mem = s.counting_buffer(0, 2 * unit),
    flags: cl_mem_flags = 0,
    kind: cl_buffer_create_type = CL_BUFFER_CREATE_TYPE_REGION,
    region: *mut c_void = s.region(unit, SIZE),
} with {
    unit: usize = s.base_alignment_bytes(),
});

refusals! { |s, call|
    CL_INVALID_MEM_OBJECT {
        GivenInvalidParentWhenCreatingThenInvalidMemObject: call.parent = s.invalid(Object::Buffer);
        GivenSubBufferAsParentWhenCreatingThenInvalidMemObject:
            call.parent = s.sub_buffer(call.parent, 0, 2 * call.unit);
    }
    CL_INVALID_VALUE {
        GivenAccessThatTheParentLacksWhenCreatingThenInvalidValue: {
            let parent_flags;
            (parent_flags, call.flags) = s.each([
                (CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE),
                (CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY),
                (CL_MEM_READ_ONLY, CL_MEM_READ_WRITE),
                (CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY),
                (CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY),
                (CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY),
                (CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY),
                (CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY),
            ]);
            call.parent = s.counting_buffer(parent_flags, 2 * call.unit);
        };
        GivenHostPointerFlagWhenCreatingThenInvalidValue:
            call.flags = s.each([CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR]);
        GivenUnknownOrConflictingFlagsWhenCreatingThenInvalidValue:
            call.flags = s.each([1 << 40, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY]);
        GivenUnknownCreateTypeWhenCreatingThenInvalidValue: call.kind = 0;
        GivenNoRegionWhenCreatingThenInvalidValue: call.region = null_mut();
        GivenRegionPastTheEndWhenCreatingThenInvalidValue:
            call.region = s.region(call.unit, call.unit + 1);
        GivenRegionWhoseEndOverflowsWhenCreatingThenInvalidValue:
            call.region = s.region(call.unit, call.unit.wrapping_neg());
    }
    CL_INVALID_BUFFER_SIZE {
        GivenEmptyRegionWhenCreatingThenInvalidBufferSize: call.region = s.region(0, 0);
    }
    CL_MISALIGNED_SUB_BUFFER_OFFSET {
        GivenMisalignedOriginWhenCreatingThenMisalignedOffset:
            call.region = s.region(call.unit / 2, 1);
    }
}

#[test]
fn GivenSubBufferWhenAKernelWritesItThenOnlyThatPartOfTheParentChanges() {
    Call::test(|s, call| {
        s.run(s.adder(call.create(s)));
        let mut expected = counting(2 * call.unit);
        expected[call.unit..][..SIZE].iter_mut().for_each(|byte| *byte += 1);
        assert_eq!(s.bytes(call.parent), expected);
    });
}

#[test]
fn GivenFlagsWhenCreatingThenTheRestAreInheritedFromTheParent() {
    Call::test(|s, call| {
        call.parent = s.counting_buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 2 * call.unit);
        let host_access;
        (call.flags, host_access) =
            s.each([(0, CL_MEM_HOST_READ_ONLY), (CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_NO_ACCESS)]);
        let flags: cl_mem_flags = get(cl::clGetMemObjectInfo, call.create(s), CL_MEM_FLAGS);
        assert_eq!(flags, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | host_access);
    });
}
