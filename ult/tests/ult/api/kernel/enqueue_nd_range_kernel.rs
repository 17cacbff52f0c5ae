//! `clEnqueueNDRangeKernel`.

use crate::api::support::*;

enqueue_call!(cl::clEnqueueNDRangeKernel => CL_COMMAND_NDRANGE_KERNEL, |s| {
    kernel: cl_kernel = s.adder(buffer),
    rank: cl_uint = 1,
    offset: *const usize = null(),
    global: *const usize = s.list([SIZE, 1, 1, 1]),
    local: *const usize = null(),
} with {
    buffer: cl_mem = s.buffer(),
});

kernel_tests!();
launch_tests!();

impl Call {
    /// Takes the kernel `k` of `source`, whose one argument is a buffer of `count` zeroed words.
    fn use_source(&mut self, s: &Scene, source: &str, options: &str, count: usize) {
        self.buffer = s.buffer_over(CL_MEM_COPY_HOST_PTR, 4 * count, s.data(vec![0u32; count]));
        self.kernel = s.kernel_in(s.built(source, options), "k");
        s.set(self.kernel, 0, self.buffer);
    }
}

fn largest_group(s: &Scene) -> usize {
    s.device_info(CL_DEVICE_MAX_WORK_GROUP_SIZE)
}

refusals! { |s, call|
    CL_INVALID_WORK_DIMENSION {
        GivenRankOutOfRangeWhenLaunchingThenInvalidWorkDimension: call.rank = s.each([0, 4]);
    }
    CL_INVALID_GLOBAL_OFFSET {
        GivenOffsetThatOverflowsWhenLaunchingThenInvalidGlobalOffset:
            call.offset = s.list([usize::MAX - 8]);
    }
    CL_INVALID_WORK_GROUP_SIZE {
        GivenUniformGroupsThatDoNotDivideWhenLaunchingThenInvalidWorkGroupSize: {
            let options =
                s.each(["", "-cl-std=CL1.2", "-cl-std=CL3.0 -cl-uniform-work-group-size"]);
            call.kernel = s.aim(s.kernel_in(s.built(ADD, options), "add"), call.buffer);
            call.local = s.list([7]);
        };
        GivenOtherGroupThanTheRequiredOneWhenLaunchingThenInvalidWorkGroupSize: {
            call.kernel =
                s.kernel_of("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k() {}");
            call.local = s.list([8]);
        };
        GivenEmptyGroupWhenLaunchingThenInvalidWorkGroupSize: call.local = s.list([0]);
        GivenGroupOverTheLimitWhenLaunchingThenInvalidWorkGroupSize: {
            call.local = s.list([largest_group(s) / 2, 2, 2]);
            (call.rank, call.global) = (3, call.local);
        };
    }
    CL_OUT_OF_RESOURCES {
        GivenMoreLocalMemoryThanTheDeviceHasWhenLaunchingThenOutOfResources: {
            call.kernel = s.kernel_of("kernel void k(local int *a, local int *b) { *a = *b; }");
            let size = s.each([s.device_info::<usize>(CL_DEVICE_LOCAL_MEM_SIZE), 1 << 63]);
            for index in [0, 1] {
                // SAFETY: a local argument has no value.
                Status(unsafe { cl::clSetKernelArg(call.kernel, index, size, null()) })
                    .expect_success();
            }
        };
    }
}

#[test]
fn GivenOneSideOverItsLimitWhenLaunchingThenEitherSizeErrorIsReturned() {
    Call::test(|s, call| {
        call.local = s.list([get_list::<usize>(
            cl::clGetDeviceInfo,
            s.device,
            CL_DEVICE_MAX_WORK_ITEM_SIZES,
        )[0] + 1]);
        let status = Call { global: call.local, ..*call }.status();
        // Each side may be as long as a whole group, so this breaks both rules.
        assert!(
            matches!(status.0, CL_INVALID_WORK_ITEM_SIZE | CL_INVALID_WORK_GROUP_SIZE),
            "{status:?}"
        );
    });
}

#[test]
fn GivenEmptyOrNoGlobalSizeWhenLaunchingThenItCompletesAndNothingRuns() {
    Call::test(|s, call| {
        Call { rank: 2, global: s.each([null_mut(), s.list([SIZE, 0])]), ..*call }.complete(s);
        assert_eq!(s.bytes(call.buffer), counting(SIZE));
    });
}

#[test]
fn GivenAnyShapeAndOffsetWhenLaunchingThenEachItemRunsExactlyOnce() {
    const SOURCE: &str = "kernel void k(global uint *runs) {
        size_t index = 0;
        for (int d = 2; d >= 0; d--)
            index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        atomic_add(runs + index, get_work_dim());
    }";
    Call::test(|s, call| {
        let (global, local): (&[usize], &[usize]) = s.each([
            (&[1][..], &[][..]),
            (&[100_003], &[]),
            (&[125], &[25]),
            (&[31, 17], &[]),
            (&[21, 10], &[7, 5]),
            (&[6, 10, 9], &[3, 2, 9]),
            (&[10, 7, 5], &[4, 3, 2]),
        ]);
        let items = global.iter().product();
        call.use_source(s, SOURCE, "-cl-std=CL3.0", items + 1);
        (call.rank, call.global) = (global.len() as cl_uint, s.list(global));
        call.local = if local.is_empty() { null() } else { s.list(local) };
        call.offset = s.each([null_mut(), s.list([3, 1 << 33, 5])]);
        call.complete(s);
        assert!(s.contents::<u32>(call.buffer) == [vec![call.rank; items], vec![0]].concat());
    });
}

#[test]
fn GivenNonUniformGroupsWhenLaunchingThenTheLastIsSmaller() {
    Call::test(|s, call| {
        let source = "kernel void k(global uint *out) {
            out[get_global_id(0)] = 10 * get_enqueued_local_size(0) + get_local_size(0);
        }";
        call.use_source(s, source, "-cl-std=CL3.0", 5);
        Call { global: s.list([5]), local: s.list([3]), ..*call }.complete(s);
        assert_eq!(s.contents::<u32>(call.buffer), [33, 33, 33, 32, 32]);
    });
}

#[test]
fn GivenRequiredGroupSizeAndNoLocalSizeWhenLaunchingThenTheRequiredOneIsUsed() {
    Call::test(|s, call| {
        let source =
            "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global uint *out) {
            out[get_global_id(0)] = get_local_size(0);
        }";
        call.use_source(s, source, "", SIZE);
        call.complete(s);
        assert_eq!(s.contents::<u32>(call.buffer), [4; SIZE]);
    });
}

#[test]
fn GivenLargestGroupWithABarrierWhenLaunchingThenItsItemsExchangeValues() {
    Call::test(|s, call| {
        let size = largest_group(s);
        let source = "kernel void k(global uint *out) {
            local uint ids[N];
            ids[get_local_id(0)] = get_local_id(0);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = ids[N - 1 - get_local_id(0)];
        }";
        call.use_source(s, source, &format!("-DN={size}"), size);
        Call { global: s.list([size]), local: s.list([size]), ..*call }.complete(s);
        assert!(s.contents::<u32>(call.buffer).into_iter().eq((0..size as u32).rev()));
    });
}

#[test]
fn GivenArgumentChangedAfterEnqueueingWhenTheLaunchRunsThenItHasTheOldValue() {
    Call::test(|s, call| {
        let gate = s.gate();
        call.wait_for(s, gate);
        call.enqueue(s);
        s.set(call.kernel, 1, 10i32);
        call.enqueue(s);
        s.settle(gate, CL_COMPLETE);
        assert_eq!(s.bytes(call.buffer), added(11));
    });
}

#[test]
fn GivenKernelThatWaitsForTheHostWhenEnqueueingThenTheCallReturnsFirst() {
    Call::test(|s, call| {
        let flag = s.shared();
        poke(flag, &[0; 4]);
        call.kernel = s.kernel_of(
            "kernel void k(volatile global int *flag) { while (atomic_or(flag, 0) == 0) {} }",
        );
        s.set(call.kernel, 0, s.buffer_over(CL_MEM_USE_HOST_PTR, 4, flag));
        let event = Call { global: s.list([1]), ..*call }.enqueue(s);
        // SAFETY: the flag is aligned shared memory, which the kernel also reaches atomically.
        unsafe { std::sync::atomic::AtomicI32::from_ptr(flag.cast()) }
            .store(1, std::sync::atomic::Ordering::SeqCst);
        wait(event).expect_success();
    });
}
