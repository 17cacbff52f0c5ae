//! `clEnqueueFillBuffer`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueFillBuffer => CL_COMMAND_FILL_BUFFER, |s| {
    buffer: cl_mem = s.buffer(),
    pattern: *const c_void = s.data([91u8, 92, 93, 94]),
    pattern_size: usize = 4,
    offset: usize = 0,
    size: usize = 8,
});

buffer_range_tests!();
pattern_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenOffsetThatIsNotWholePatternsWhenFillingThenInvalidValue: call.offset = 2;
    }
}

#[test]
fn GivenPatternOfEachSizeWhenFillingFewOrManyThenOnlyTheRangeRepeatsIt() {
    Call::test(|s, call| {
        let (width, bytes) =
            (s.each([1, 2, 4, 8, 16, 32, 64, 128]), s.each([384, (3 << 20) + 128]));
        let pattern = Vec::from_iter((1..=128).take(width));
        let total = bytes + 2 * width;
        call.buffer = s.buffer_over(CL_MEM_COPY_HOST_PTR, total, s.data(vec![0u8; total]));
        Call {
            pattern: s.data(pattern.clone()),
            pattern_size: width,
            offset: width,
            size: bytes,
            ..*call
        }
        .complete(s);
        assert!(
            s.bytes(call.buffer)
                == [vec![0u8; width], pattern.repeat(bytes / width), vec![0; width]].concat()
        );
    });
}

#[test]
fn GivenPatternThatChangesAfterEnqueueingWhenFillingThenTheOldOneIsUsed() {
    Call::test(|s, call| {
        let gate = s.gate();
        call.wait_for(s, gate);
        call.enqueue(s);
        poke(call.pattern.cast_mut(), &[0; 4]);
        s.settle(gate, CL_COMPLETE);
        assert_eq!(s.bytes(call.buffer), patched(0, &[91, 92, 93, 94, 91, 92, 93, 94]));
    });
}
