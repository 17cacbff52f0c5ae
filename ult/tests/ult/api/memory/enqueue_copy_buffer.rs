//! `clEnqueueCopyBuffer`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueCopyBuffer => CL_COMMAND_COPY_BUFFER, |s| {
    source: cl_mem = s.buffer(),
    buffer: cl_mem = s.buffer(),
    source_offset: usize = 2,
    offset: usize = 20,
    size: usize = 4,
});

buffer_range_tests!();
copy_source_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenSourceRangePastTheEndWhenCopyingThenInvalidValue:
            call.source_offset = s.each([SIZE - 3, usize::MAX]);
    }
    CL_MEM_COPY_OVERLAP {
        GivenOverlapInOneBufferWhenCopyingThenCopyOverlap:
            (call.source, call.source_offset) = (call.buffer, s.each([17, 20, 23]));
        GivenOverlapThroughSubBuffersWhenCopyingThenCopyOverlap: {
            let unit = s.base_alignment_bytes();
            let parent = s.counting_buffer(0, 2 * unit);
            call.source = s.each([s.sub_buffer(parent, 0, 2 * unit), parent]);
            (call.buffer, call.source_offset) = (s.sub_buffer(parent, unit, SIZE), unit + 21);
        };
    }
}

#[test]
fn GivenOffsetsWhenCopyingThenOnlyThatRangeChanges() {
    Call::test(|s, call| {
        call.source = s.buffer_with(s.each([0, CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS]));
        call.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(20, &[2, 3, 4, 5]));
    });
}

#[test]
fn GivenRangesThatTouchInOneBufferWhenCopyingThenItSucceeds() {
    Call::test(|s, call| {
        Call { source: call.buffer, source_offset: 16, ..*call }.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(20, &[16, 17, 18, 19]));
    });
}

#[test]
fn GivenOddRangeOfManyMegabytesWhenCopyingThenEveryByteArrives() {
    Call::test(|s, call| {
        let pattern = super::large_pattern();
        let buffer =
            |bytes: Vec<u8>| s.buffer_over(CL_MEM_COPY_HOST_PTR, bytes.len(), s.data(bytes));
        (call.source, call.buffer) = (buffer(pattern.clone()), buffer(vec![0; pattern.len()]));
        call.size = pattern.len() - 21;
        call.complete(s);
        assert!(s.bytes(call.buffer) == [&[0; 20], &pattern[2..][..call.size], &[0]].concat());
    });
}
