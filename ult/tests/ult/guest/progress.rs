//! Who makes commands run, and who may be kept waiting.

use gantry_ult::fixture::isolated;

use super::*;

#[test]
fn GivenHostThatNeverCallsAgainWhenEnqueueingSmallKernelsThenEachOneRuns() {
    isolated(|| {
        static COUNT: [AtomicU32; 1] = [AtomicU32::new(0)];
        let api = ApiFixture::new();
        let (counter, shared) = (Counter::new(&api, 1), buffer_over(&api, &COUNT));
        api.set_arg(&counter.kernel, 0, shared.raw());
        for round in 1..=100 {
            counter.enqueue(&api.queue, &[]);
            poll_until(|| COUNT[0].load(SeqCst) == round);
            // The pauses find the workers spinning, napping and asleep.
            std::thread::sleep(Duration::from_micros(u64::from(round) * 40));
        }
        assert_eq!(COUNT[0].load(SeqCst), 100);
    });
}

#[test]
fn GivenKernelKnownToBeBriefWhenItWaitsForTheHostThenEnqueueingStillReturns() {
    isolated(|| {
        let api = ApiFixture::new();
        let held = Held::new(&api);
        held.let_go();
        for _ in 0..100 {
            wait(&launch(&api.queue, &held.kernel, 1, &[])).expect_success();
        }
        let event = held.start(&api.queue);
        assert_eq!(status(&event), CL_RUNNING);
        held.let_go();
        wait(&event).expect_success();
    });
}

#[test]
fn GivenKernelKnownToBeBriefWhenItWaitsForTheHostThenPollingStillReturns() {
    isolated(|| {
        let api = ApiFixture::new();
        let held = Held::new(&api);
        for round in 0..200 {
            held.flags[1].store(u32::from(round < 199), SeqCst);
            let event = launch(&api.queue, &held.kernel, 1, &[]);
            poll_until(|| status(&event) <= CL_RUNNING);
            held.let_go();
            wait(&event).expect_success();
        }
        assert_eq!(held.flags[0].load(SeqCst), 1);
    });
}

#[test]
fn GivenAllWorkersAreBusyWhenPollingABriefKernelWithoutLoopsThenThePollRunsIt() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 1);
        // A launch that the machine interrupts makes the next one seem long.
        let is_run_by_one_poll = || {
            let busy: Vec<_> =
                (0..compute_units(&api)).map(|_| (Held::new(&api), api.queue_with(0))).collect();
            (0..3).for_each(|_| wait(&counter.enqueue(&api.queue, &[])).expect_success());
            busy.iter().for_each(|(held, queue)| drop(held.start(queue)));
            let polled = status(&counter.enqueue(&api.queue, &[]));
            busy.iter().for_each(|(held, _)| held.let_go());
            polled == CL_COMPLETE
        };
        assert!((0..20).any(|_| is_run_by_one_poll()));
    });
}

#[test]
fn GivenLaterKernelThatWaitsForTheHostWhenWaitingForEarlierOneThenWaitReturns() {
    isolated(|| {
        let api = ApiFixture::new();
        let (counter, held) = (Counter::new(&api, 1), Held::new(&api));
        for _ in 0..50 {
            held.flags[1].store(0, SeqCst);
            let earlier = counter.enqueue(&api.queue, &[]);
            launch(&api.queue, &held.kernel, 1, &[]);
            wait(&earlier).expect_success();
            held.let_go();
            api.finish();
        }
        assert_eq!(counter.count(&api), 50);
    });
}

#[test]
fn GivenOutOfOrderQueueWithBlockedCommandWhenWaitingForLaterOneThenItCompletes() {
    isolated(|| {
        let api = ApiFixture::new();
        let queue = api.queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        let (counter, gate) = (Counter::new(&api, 64), api.user_event());
        let blocked = counter.enqueue(&queue, &[gate.raw()]);
        wait(&counter.enqueue(&queue, &[])).expect_success();
        assert_eq!((counter.count(&api), status(&blocked)), (1, CL_SUBMITTED));
        set_status(&gate, CL_COMPLETE);
        finish(&queue).expect_success();
        assert_eq!(counter.count(&api), 2);
    });
}

#[test]
fn GivenAllWorkIsDoneWhenProcessIdlesThenWorkersStopBeingScheduled() {
    isolated(|| {
        let api = ApiFixture::new();
        assert_kernels_run(&api);
        let workers = workers(compute_units(&api));
        let activity = || {
            let fields = ["State", "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"];
            workers.iter().map(|it| fields.map(|field| status_field(it, field))).collect::<Vec<_>>()
        };
        let at_rest = (0..200).any(|_| {
            let before = activity();
            std::thread::sleep(Duration::from_millis(100));
            activity() == before && before.iter().all(|[state, ..]| state.starts_with('S'))
        });
        assert!(at_rest, "{:?}", activity());
    });
}

#[test]
fn GivenUserEventReleasedUnsetWhenFinishingThenItsDependantHasFailed() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 1);
        let dependant = counter.enqueue(&api.queue, &[api.user_event().raw()]);
        api.finish();
        assert_eq!(status(&dependant), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        assert_eq!(counter.count(&api), 0);
    });
}
