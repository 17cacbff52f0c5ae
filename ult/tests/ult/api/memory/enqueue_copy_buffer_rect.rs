//! `clEnqueueCopyBufferRect`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueCopyBufferRect => CL_COMMAND_COPY_BUFFER_RECT, |s| {
    source: cl_mem = s.buffer(),
    buffer: cl_mem = s.buffer(),
    source_origin: *const usize = s.list([1, 1, 1]),
    origin: *const usize = s.list([1, 0, 0]),
    region: *const usize = s.list([2, 2, 2]),
    source_row_pitch: usize = 4,
    source_slice_pitch: usize = 16,
    row_pitch: usize = 0,
    slice_pitch: usize = 0,
});

buffer_tests!();
copy_source_tests!();
region_tests!();
rectangle_tests!(source_side: source_origin, source_row_pitch, source_slice_pitch);
rectangle_tests!(destination_side: origin, row_pitch, slice_pitch);

impl Call {
    fn within_one_buffer(&mut self, s: &Scene, from: [usize; 3], to: [usize; 3]) {
        (self.source, self.row_pitch, self.slice_pitch) = (self.buffer, 4, 16);
        (self.source_origin, self.origin) = (s.list(from), s.list(to));
    }
}

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenSourceOneBytePastTheEndWhenCopyingThenInvalidValue:
            call.source_origin = s.list([3, 2, 2]);
        GivenDestinationOneBytePastTheEndWhenCopyingThenInvalidValue:
            call.origin = s.list([SIZE - 7, 0, 0]);
        GivenOneBufferWithOtherPitchesWhenCopyingThenInvalidValue: {
            call.within_one_buffer(s, [0, 0, 2], [0, 0, 0]);
            (call.row_pitch, call.slice_pitch) = s.each([(2, 8), (2, 16), (4, 8)]);
        };
    }
    CL_MEM_COPY_OVERLAP {
        GivenCubesThatShareOneByteWhenCopyingThenCopyOverlap:
            call.within_one_buffer(s, [0, 0, 0], [1, 1, 1]);
        GivenRowThatWrapsIntoTheOtherCubeWhenCopyingThenCopyOverlap:
            call.within_one_buffer(s, [0, 0, 0], [3, 0, 0]);
        GivenOverlapThroughSubBuffersWhenCopyingThenCopyOverlap: {
            call.within_one_buffer(s, [0, 0, 0], [1, 1, 1]);
            (call.source, call.buffer) =
                (s.sub_buffer(call.buffer, 0, SIZE), s.sub_buffer(call.buffer, 0, SIZE));
        };
    }
}

#[test]
fn GivenCubeWhenCopyingThenItArrivesPacked() {
    Call::test(|s, call| {
        call.complete(s);
        assert_eq!(s.bytes(call.buffer), patched(1, &[21, 22, 25, 26, 37, 38, 41, 42]));
    });
}

#[test]
fn GivenInterleavedCubesInOneBufferWhenCopyingThenItSucceeds() {
    Call::test(|s, call| {
        let to = s.each([[2, 0, 0], [0, 2, 0]]);
        call.within_one_buffer(s, [0, 0, 0], to);
        call.complete(s);
        assert_eq!(s.bytes(call.buffer)[16 + 4 * to[1] + to[0]..][..2], [16, 17]);
    });
}
