//! `clSetKernelArg`.

use crate::api::support::*;

const SOURCE: &str = "
    typedef struct { char tag; long wide; } Pair;
    kernel void k(global long *out, constant uchar *table, local int *scratch,
                  char c, float3 v, Pair pair) {
        scratch[get_local_id(0)] = 5;
        if (get_global_id(0) == 0) {
            out[0] = table ? table[3] : -1;
            out[1] = scratch[0];
            out[2] = c;
            out[3] = v.z;
            out[4] = pair.tag + pair.wide;
        }
    }";

status_call!(cl::clSetKernelArg, |s| {
    kernel: cl_kernel = s.kernel_of(SOURCE),
    index: cl_uint = 0,
    size: usize = size_of::<cl_mem>(),
    value: *mut c_void = s.data([s.buffer()]),
});

kernel_tests!();

refusals! { |s, call|
    CL_INVALID_ARG_INDEX {
        GivenIndexPastTheLastWhenSettingThenInvalidArgIndex: call.index = s.each([6, cl_uint::MAX]);
    }
    CL_INVALID_CONTEXT {
        GivenBufferOfAnotherContextWhenSettingThenInvalidContext:
            call.value = s.data([s.foreign().buffer()]);
    }
    CL_INVALID_MEM_OBJECT {
        GivenInvalidBufferWhenSettingThenInvalidMemObject:
            call.value = s.data([s.invalid_but_not_null(Object::Buffer)]);
    }
    CL_INVALID_ARG_SIZE {
        GivenBufferWithAnotherSizeWhenSettingThenInvalidArgSize: call.size = s.each([0, 4, 16]);
        GivenValueWithAnotherSizeWhenSettingThenInvalidArgSize:
            (call.value, (call.index, call.size)) =
                (s.data([0u8; 32]), s.each([(3, 4), (3, 0), (4, 12), (5, 9)]));
    }
    CL_INVALID_ARG_VALUE {
        GivenValueForLocalMemoryWhenSettingThenInvalidArgValue: call.index = 2;
        GivenNoValueForAScalarWhenSettingThenInvalidArgValue:
            (call.index, call.size, call.value) = (3, 1, null_mut());
    }
}

#[test]
fn GivenLocalSizeOfZeroWhenSettingThenItIsAccepted() {
    Call::test(|_, call| {
        Call { index: 2, size: 0, value: null_mut(), ..*call }.status().expect_success();
    });
}

#[test]
fn GivenEachKindOfArgumentWhenSettingThenTheKernelSeesACopyOfIt() {
    Call::test(|s, call| {
        let (table, entry) =
            s.each([(s.data([s.buffer()]), 3), (s.data([0usize]), -1), (null_mut(), -1)]);
        let pair = s.data([7i64, 1 << 40]);
        let values = [
            (8, call.value),
            (8, table),
            (4 * SIZE, null_mut()),
            (1, s.data([-2i8])),
            (16, s.data([1f32, 2.0, 9.0, 0.0])),
            (16, pair),
        ];
        for (index, (size, value)) in (0..).zip(values) {
            Call { index, size, value, ..*call }.status().expect_success();
        }
        poke(pair, &[0; 16]);
        s.run(call.kernel);
        assert_eq!(
            s.contents::<i64>(peek(call.value.cast()))[..5],
            [entry, 5, -2, 9, 7 + (1 << 40)]
        );
    });
}

#[test]
fn GivenRefusedValueWhenLaunchingThenTheEarlierOneStillHolds() {
    Call::test(|s, call| {
        let buffer = s.buffer();
        let kernel = s.adder(buffer);
        assert_eq!(Call { kernel, index: 1, ..*call }.status(), Status(CL_INVALID_ARG_SIZE));
        s.run(kernel);
        assert_eq!(s.bytes(buffer), added(1));
    });
}

#[test]
fn GivenBuffersThatComeAndGoWhenSettingEachInTurnThenTheKernelSeesTheLatest() {
    Call::test(|s, call| {
        let buffers = [(); 3].map(|()| s.buffer());
        let kernel = s.adder(buffers[0]);
        for turn in [1, 0, 1, 1, 2, 0, 1, 2, 1] {
            Call { kernel, value: s.data([buffers[turn]]), ..*call }.status().expect_success();
            s.run(kernel);
        }
        assert_eq!(buffers.map(|buffer| s.bytes(buffer)), [2, 5, 2].map(added));
    });
}
