//! `clCreateBuffer`.

use crate::api::support::*;

create_call!(cl::clCreateBuffer => Object::Buffer, |s| {
    context: cl_context = s.context(),
    flags: cl_mem_flags = 0,
    size: usize = SIZE,
    host: *mut c_void = null_mut(),
});

new_buffer_tests!();

#[test]
fn GivenCopyHostPtrWhenTheHostMemoryChangesThenTheBufferKeepsTheOldBytes() {
    Call::test(|s, call| {
        call.flags = CL_MEM_COPY_HOST_PTR | s.each([0, CL_MEM_ALLOC_HOST_PTR]);
        call.host = s.data(counting(SIZE));
        let buffer = call.create(s);
        poke(call.host, &[9; SIZE]);
        assert_eq!(s.bytes(buffer), counting(SIZE));
    });
}

#[test]
fn GivenUseHostPtrAtAnyAlignmentWhenAKernelRunsThenMappingShowsItsResultThere() {
    Call::test(|s, call| {
        let shift = s.each([0, 1, 4, 16]);
        let around = s.list([0xEEu8; SIZE + 32]);
        (call.flags, call.host) = (CL_MEM_USE_HOST_PTR, around.wrapping_add(shift).cast());
        poke(call.host, &counting(SIZE));
        let (buffer, kernel) = (
            call.create(s),
            s.kernel_of(
                "kernel void k(global uchar16 *data) {
                if (get_global_id(0) < 4) data[get_global_id(0)] += (uchar)1;
            }",
            ),
        );
        s.set(kernel, 0, buffer);
        s.run(kernel);
        assert_eq!(s.map(buffer), call.host);
        assert_eq!(
            peek_list(around, SIZE + 32),
            [vec![0xEE; shift], added(1), vec![0xEE; 32 - shift]].concat()
        );
    });
}

#[test]
fn GivenAnySizeWhenAKernelTakesTheAddressThenItHasTheBaseAlignment() {
    Call::test(|s, call| {
        let buffer = Call { size: s.each([8, 1000, 5 << 20]), ..*call }.create(s);
        let kernel = s.kernel_of(
            "kernel void k(global ulong *p) { if (get_global_id(0) == 0) *p = (ulong)p; }",
        );
        s.set(kernel, 0, buffer);
        s.run(kernel);
        assert_eq!(s.contents::<usize>(buffer)[0] % s.base_alignment_bytes(), 0);
    });
}
