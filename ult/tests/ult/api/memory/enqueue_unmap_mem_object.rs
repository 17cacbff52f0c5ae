//! `clEnqueueUnmapMemObject`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueUnmapMemObject => CL_COMMAND_UNMAP_MEM_OBJECT, |s| {
    buffer: cl_mem = s.buffer(),
    mapped: *mut c_void = s.map(buffer),
});

buffer_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenAddressThatNoMapGaveWhenUnmappingThenInvalidValue:
            call.mapped = s.each([null_mut(), call.mapped.wrapping_byte_add(1), s.map(s.buffer())]);
        GivenAddressThatIsUnmappedAlreadyWhenUnmappingThenInvalidValue: call.complete(s);
    }
}

#[test]
fn GivenWritesThroughTheMappingWhenUnmappingThenAKernelSeesThem() {
    Call::test(|s, call| {
        poke(call.mapped, &[7; SIZE]);
        call.complete(s);
        s.run(s.adder(call.buffer));
        assert_eq!(s.bytes(call.buffer), [8; SIZE]);
    });
}

#[test]
fn GivenTwoMappingsWhenUnmappingThenTheMapCountFallsByOneEachTime() {
    Call::test(|s, call| {
        call.buffer = s.buffer();
        let [first, second] = [(); 2].map(|()| s.map_for(CL_MAP_READ, call.buffer));
        let count = || get::<cl_uint>(cl::clGetMemObjectInfo, call.buffer, CL_MEM_MAP_COUNT);
        for (mapped, before) in [(second, 2), (first, 1)] {
            assert_eq!(count(), before);
            Call { mapped, ..*call }.complete(s);
        }
        assert_eq!(count(), 0);
    });
}

#[test]
fn GivenRefusedUnmapWhenTryingAgainThenTheMappingIsStillThere() {
    Call::test(|s, call| {
        assert_eq!(Call { wait_count: 1, ..*call }.status(), Status(CL_INVALID_EVENT_WAIT_LIST));
        call.complete(s);
    });
}
