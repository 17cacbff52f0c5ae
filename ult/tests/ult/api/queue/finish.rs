//! `clFinish`.

use crate::api::support::*;

queue_only_call!(cl::clFinish);

#[test]
fn GivenManyCommandsWhenFinishingThenAllAreComplete() {
    Call::test(|s, call| {
        call.queue = s.other_queue(s.each([0, OUT_OF_ORDER]));
        let events = [(); 100].map(|()| s.fill(call.queue, s.buffer(), 7, None));
        call.status().expect_success();
        assert_eq!(events.map(execution_status), [CL_COMPLETE; 100]);
    });
}

#[test]
fn GivenCommandThatAnotherThreadReleasesWhenFinishingThenTheCallOutlastsIt() {
    Call::test(|s, call| {
        let gate = s.gate();
        let (event, gate) = (s.fill(call.queue, s.buffer(), 7, Some(gate)), gate as usize);
        // SAFETY: the scene keeps the event until the thread is joined.
        let opener = std::thread::spawn(move || unsafe {
            cl::clSetUserEventStatus(gate as cl_event, CL_COMPLETE)
        });
        call.status().expect_success();
        assert_eq!(execution_status(event), CL_COMPLETE);
        Status(opener.join().unwrap()).expect_success();
    });
}

#[test]
fn GivenFailedCommandWhenFinishingThenTheQueueRunsLaterOnes() {
    Call::test(|s, call| {
        let (buffer, gate) = (s.buffer(), s.gate());
        s.fill(call.queue, buffer, 7, Some(gate));
        s.settle(gate, -1);
        call.status().expect_success();
        assert_eq!(s.bytes(buffer), counting(SIZE));
    });
}
