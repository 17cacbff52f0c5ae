//! What event callbacks may do.

use std::sync::{Arc, mpsc};

use gantry_ult::fixture::isolated;

use super::*;

#[test]
fn GivenCallbackThatReleasesItsEventAndQueueWhenHostWaitsOnThemThenWaitSucceeds() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 1);
        for _ in 0..1000 {
            let (queue, gate) = (api.queue_with(0), api.user_event());
            let event = counter.enqueue(&queue, &[gate.raw()]);
            let after = marker(&api.queue, &[event.raw()]);
            when_ended(event.raw(), move |_| drop((event, queue)));
            set_status(&gate, CL_COMPLETE);
            wait(&after).expect_success();
        }
        assert_eq!(counter.count(&api), 1000);
    });
}

/// Launches the counter, whose callback does the same `left` times over and then sets the event.
fn launch_in_turn(scene: Arc<(Counter, Queue, Event)>, left: u32) {
    let (counter, queue, done) = &*scene;
    if left == 0 {
        return set_status(done, CL_COMPLETE);
    }
    let event = counter.enqueue(queue, &[]);
    when_ended(event.raw(), move |_| launch_in_turn(scene, left - 1));
}

#[test]
fn GivenCallbackThatEnqueuesTheNextCommandWhenRepeatingOftenThenAllRun() {
    isolated(|| {
        let api = ApiFixture::new();
        let scene = Arc::new((Counter::new(&api, 1), api.queue_with(0), api.user_event()));
        launch_in_turn(scene.clone(), 20_000);
        wait(&scene.2).expect_success();
        assert_eq!(scene.0.count(&api), 20_000);
    });
}

#[test]
fn GivenCallbacksThatEachSetTheNextUserEventWhenSettingTheFirstThenNoStackOverflows() {
    isolated(|| {
        let api = ApiFixture::new();
        let last = Arc::new(api.user_event());
        let first = (0..200_000).fold(last.clone(), |next, _| {
            let event = api.user_event();
            when_ended(event.raw(), move |status| set_status(&next, status));
            Arc::new(event)
        });
        set_status(&first, -77);
        assert_eq!(status(&last), -77);
    });
}

#[test]
fn GivenCallbackThatWaitsForItsOwnQueueWhenItRunsThenWaitReturns() {
    isolated(|| {
        let api = ApiFixture::new();
        let (counter, gate) = (Counter::new(&api, 1), api.user_event());
        let (queue, (sender, receiver)) = (api.queue_with(0), mpsc::channel());
        let first = counter.enqueue(&queue, &[gate.raw()]);
        let second = counter.enqueue(&queue, &[]);
        when_ended(first.raw(), move |_| {
            sender.send((wait(&first), finish(&queue), status(&second))).expect("a receiver");
        });
        set_status(&gate, CL_COMPLETE);
        assert_eq!(receiver.recv(), Ok((Status(CL_SUCCESS), Status(CL_SUCCESS), CL_COMPLETE)));
    });
}

#[test]
fn GivenFailedUserEventWhenDependantsEndThenTheirCallbacksHearOfItAndNoneRuns() {
    isolated(|| {
        let api = ApiFixture::new();
        let (counter, gate, other) = (Counter::new(&api, 1), api.user_event(), api.queue_with(0));
        let direct = counter.enqueue(&api.queue, &[gate.raw()]);
        let indirect = counter.enqueue(&other, &[direct.raw()]);
        let (sender, receiver) = mpsc::channel();
        for event in [&gate, &direct, &indirect] {
            let sender = sender.clone();
            when_ended(event.raw(), move |status| sender.send(status).expect("a receiver"));
        }
        set_status(&gate, -1000);

        let mut heard: Vec<_> = receiver.iter().take(3).collect();
        heard.sort();
        let failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        assert_eq!(heard, [-1000, failed, failed]);
        assert_eq!((wait(&indirect), counter.count(&api)), (Status(failed), 0));
    });
}

#[test]
fn GivenCallbacksWhenFinishReturnsThenAllHaveReturned() {
    isolated(|| {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 1);
        for round in 1..=200 {
            let event = counter.enqueue(&api.queue, &[]);
            when_ended(event.raw(), |_| {
                std::thread::sleep(Duration::from_micros(300));
                CALLS.fetch_add(1, SeqCst);
            });
            poll_until(|| status(&event) == CL_COMPLETE);
            api.finish();
            assert_eq!(CALLS.load(SeqCst), round);
        }
    });
}
