//! Many threads, long chains, long runs, and memory that cannot be had.

use std::any::Any;
use std::time::Instant;

use gantry_ult::fixture::isolated;

use super::*;
use crate::api::support::OUT_OF_ORDER;
use crate::api::support::cl::clSetContextDestructorCallback;

/// `ULT_SOAK_SECONDS` makes the tests that use this go on for that long, and go further.
fn soak_time() -> Option<Duration> {
    Some(Duration::from_secs(std::env::var("ULT_SOAK_SECONDS").ok()?.parse().expect("seconds")))
}

/// One thread's random chain of launches over queues that all threads share.
fn random_chain(api: &ApiFixture, queues: &[Queue], random: &mut fastrand::Rng) {
    let counter = Counter::new(api, [1, 64, 20_000, 200_000][random.usize(..4)]);
    let launches = random.u32(1..60);
    let mut last = marker(&queues[0], &[]);
    for _ in 0..launches {
        let queue = &queues[random.usize(..queues.len())];
        let gate = (random.u8(..8) == 0).then(|| api.user_event());
        let waits: Vec<_> = gate.iter().chain([&last]).map(Event::raw).collect();
        last = counter.enqueue(queue, &waits);
        gate.inspect(|gate| set_status(gate, CL_COMPLETE));
        match random.u8(..12) {
            0 => wait(&last).expect_success(),
            1 => finish(queue).expect_success(),
            2 => poll_until(|| status(&last) == CL_COMPLETE),
            3 => last = marker(queue, &[]),
            4 => {
                let relay = api.user_event();
                let relayed = marker(queue, &[relay.raw()]);
                when_ended(last.raw(), move |status| set_status(&relay, status));
                last = relayed;
            }
            5 => {
                // SAFETY: the queue is alive, and there is no list.
                let code =
                    unsafe { clEnqueueBarrierWithWaitList(queue.raw(), 0, null(), null_mut()) };
                Status(code).expect_success();
            }
            _ => {}
        }
    }
    wait(&last).expect_success();
    assert_eq!(counter.count(api), launches);
}

#[test]
fn GivenManyThreadsWhenBuildingEnqueueingAndReleasingAtOnceThenEveryLaunchRunsOnce() {
    let body = || {
        let api = &ApiFixture::new();
        let queues = &[0, 0, OUT_OF_ORDER, OUT_OF_ORDER | CL_QUEUE_PROFILING_ENABLE]
            .map(|flags| api.queue_with(flags));
        let end = Instant::now() + soak_time().unwrap_or_default();
        std::thread::scope(|scope| {
            for seed in 0..8 {
                scope.spawn(move || {
                    let mut random = fastrand::Rng::with_seed(seed);
                    for _ in (0..).take_while(|&round| round < 10 || Instant::now() < end) {
                        random_chain(api, queues, &mut random);
                    }
                });
            }
        });
    };
    if soak_time().is_some() { body() } else { isolated(body) }
}

/// Chains a million markers, each waiting for the one before, and ends the first with `outcome`.
fn end_of_long_chain(flags: cl_command_queue_properties, outcome: cl_int) -> Status {
    let api = ApiFixture::new();
    let (queues, gate) = ([flags; 2].map(|flags| api.queue_with(flags)), api.user_event());
    let first = marker(&queues[0], &[gate.raw()]);
    let last = (1..1_000_000).fold(first, |last, index| marker(&queues[index % 2], &[last.raw()]));
    set_status(&gate, outcome);
    wait(&last)
}

#[test]
fn GivenChainOfAMillionEventsOnOutOfOrderQueuesWhenItsFirstCompletesThenItsLastDoes() {
    isolated(|| end_of_long_chain(OUT_OF_ORDER, CL_COMPLETE).expect_success());
}

#[test]
fn GivenChainOfAMillionEventsOnInOrderQueuesWhenItsFirstFailsThenItsLastDoes() {
    isolated(|| {
        assert_eq!(end_of_long_chain(0, -1), Status(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
    });
}

static COUNT: [AtomicU32; 1] = [AtomicU32::new(0)];
static COUNT_AT_DEATH: AtomicU32 = AtomicU32::new(0);
extern "C" fn note_death(_: cl_context, _: *mut c_void) {
    COUNT_AT_DEATH.store(COUNT[0].load(SeqCst), SeqCst);
}

#[test]
fn GivenPendingLaunchWhenReleasingEverythingInAnyOrderThenItRunsAndContextDiesLast() {
    isolated(|| {
        for round in 1..=50 {
            let api = ApiFixture::new();
            let program = api.program("kernel void add(global uint *x) { ++*x; }", "");
            let (kernel, buffer) = (api.kernel(&program, "add"), buffer_over(&api, &COUNT));
            api.set_arg(&kernel, 0, buffer.raw());
            let gate = api.user_event();
            let event = launch(&api.queue, &kernel, 1, &[gate.raw()]);
            // SAFETY: the callback takes no data.
            Status(unsafe {
                clSetContextDestructorCallback(api.context.raw(), Some(note_death), null_mut())
            })
            .expect_success();

            let ApiFixture { context, queue, .. } = api;
            let mut objects: [Box<dyn Any>; 6] = [
                Box::new(context),
                Box::new(queue),
                Box::new(program),
                Box::new(kernel),
                Box::new(buffer),
                Box::new(event),
            ];
            fastrand::Rng::with_seed(round.into()).shuffle(&mut objects);
            drop(objects);
            assert_eq!(COUNT_AT_DEATH.load(SeqCst), round - 1);
            set_status(&gate, CL_COMPLETE);
            drop(gate);
            poll_until(|| COUNT_AT_DEATH.load(SeqCst) == round);
        }
    });
}

/// Checks that, after a warm-up, `count` calls of `step` use up neither memory nor mappings.
/// A leak shows in every quarter of them. A worker's first turn, which a busy machine can put off
/// for any time, touches its stack and heap in one.
#[track_caller]
fn assert_flat(count: usize, mut step: impl FnMut()) {
    let usage = || {
        let resident = status_field("/proc/self", "RssAnon");
        let kilobytes: usize = resident.trim_end_matches(" kB").parse().expect("a size");
        (kilobytes, std::fs::read_to_string("/proc/self/maps").expect("the maps").lines().count())
    };
    (0..count / 2).for_each(|_| step());
    let mut marks = vec![usage()];
    for _ in 0..4 {
        (0..count / 4).for_each(|_| step());
        marks.push(usage());
    }
    let is_flat =
        |pair: &[(usize, usize)]| pair[1].0 < pair[0].0 + 512 && pair[1].1 < pair[0].1 + 8;
    assert!(marks.windows(2).filter(|pair| is_flat(pair)).count() >= 2, "usage grew: {marks:?}");
}

#[test]
fn GivenManyBuildsWhenEachIsRunAndReleasedThenMemoryStaysFlat() {
    isolated(|| {
        let api = ApiFixture::new();
        assert_flat(if soak_time().is_some() { 10_000 } else { 600 }, || {
            let counter = Counter::new(&api, 64);
            counter.enqueue(&api.queue, &[]);
            assert_eq!(counter.count(&api), 1);
        });
    });
}

#[test]
fn GivenAMillionLaunchesWithEventsWhenEachIsReleasedThenMemoryStaysFlat() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 64);
        for flags in [0, OUT_OF_ORDER] {
            let queue = api.queue_with(flags);
            let mut last = marker(&queue, &[]);
            assert_flat(5000, || {
                (0..100).for_each(|_| last = counter.enqueue(&queue, &[last.raw()]));
                wait(&last).expect_success();
            });
        }
        assert_eq!(counter.count(&api), 1_500_000);
    });
}

#[test]
fn GivenAllWorkersAreBusyWhenTheHostRunsOutOfOrderCommandsItselfThenMemoryStaysFlat() {
    isolated(|| {
        let api = ApiFixture::new();
        let busy: Vec<_> =
            (0..compute_units(&api)).map(|_| (Held::new(&api), api.queue_with(0))).collect();
        busy.iter().for_each(|(held, queue)| drop(held.start(queue)));
        let queue = api.queue_with(OUT_OF_ORDER);
        assert_flat(40_000, || {
            let gate = api.user_event();
            let event = marker(&queue, &[gate.raw()]);
            set_status(&gate, CL_COMPLETE);
            wait(&event).expect_success();
        });
        busy.iter().for_each(|(held, _)| held.let_go());
    });
}

#[test]
fn GivenBacklogOfSeveralBatchesWhenItRunsThenCommandsKeepTheirOrder() {
    const LAUNCHES: u32 = 300_000;
    isolated(|| {
        let api = ApiFixture::new();
        let source = "kernel void next(global uint *x, uint turn) { *x += *x == turn; }";
        let (kernel, buffer) = (api.kernel(&api.program(source, ""), "next"), api.buffer_of(&[0]));
        api.set_arg(&kernel, 0, buffer.raw());
        let gate = api.user_event();
        marker(&api.queue, &[gate.raw()]);
        for turn in 0..LAUNCHES {
            api.set_arg(&kernel, 1, turn);
            api.launch(&kernel, 1);
        }
        set_status(&gate, CL_COMPLETE);
        assert_eq!(api.read::<u32>(&buffer), [LAUNCHES]);
    });
}

#[test]
fn GivenThreadsThatShareAKernelByMistakeWhenEachSetsAndReleasesBuffersThenNoneIsUsedOnceFreed() {
    isolated(|| {
        let api = &ApiFixture::new();
        let kernel = &Counter::new(api, 1).kernel;
        let work = move || {
            let queue = api.queue.raw();
            for _ in 0..5000 {
                let buffer = api.buffer_of(&[0u32]);
                api.set_arg(kernel, 0, buffer.raw());
                // SAFETY: there is no list.
                let code = unsafe { clEnqueueTask(queue, kernel.raw(), 0, null(), null_mut()) };
                assert!([CL_SUCCESS, CL_INVALID_KERNEL_ARGS].contains(&code), "{:?}", Status(code));
                // A launch on freed memory would add to the next buffer that gets it.
                let bystander = api.buffer_of(&[0u32]);
                assert_eq!(api.read::<u32>(&bystander), [0]);
            }
        };
        std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
    });
}

#[test]
fn GivenNoMemoryLeftWhenAllocatingThenSpecifiedErrorsAreReturnedAndDriverRecovers() {
    isolated(|| {
        let api = ApiFixture::new();
        let size = api.device_info::<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) as usize;
        let context = api.context.raw();
        // SAFETY: there is no host pointer. The memory is never touched.
        let allocate =
            || create(|code| unsafe { clCreateBuffer(context, 0, size, null_mut(), code) });
        let mut buffers = Vec::new();
        let refusal = loop {
            match allocate() {
                Ok(buffer) => buffers.push(Buffer::own(buffer)),
                Err(status) => break status,
            }
        };
        assert_eq!(refusal, Status(CL_MEM_OBJECT_ALLOCATION_FAILURE));
        // SAFETY: the context is alive.
        assert!(unsafe { clSVMAlloc(context, 0, size, 0) }.is_null());
        drop(buffers);
        assert_kernels_run(&api);
    });
}
