//! `clSetUserEventStatus`.

use crate::api::support::*;

status_call!(cl::clSetUserEventStatus, |s| {
    event: cl_event = s.gate(),
    value: cl_int = CL_COMPLETE,
});

refusals! { |s, call|
    CL_INVALID_EVENT {
        GivenInvalidEventWhenSettingThenInvalidEvent: call.event = s.invalid(Object::Event);
        GivenEventOfACommandWhenSettingThenInvalidEvent:
            call.event = s.marker(s.queue(), &[call.event]);
    }
    CL_INVALID_VALUE {
        GivenStatusThatIsNoEndWhenSettingThenInvalidValue:
            call.value = s.each([CL_RUNNING, CL_SUBMITTED, CL_QUEUED, 99]);
    }
    CL_INVALID_OPERATION {
        GivenSettledEventWhenSettingAgainThenInvalidOperation:
            s.settle(call.event, s.each([0, -1]));
    }
}

#[test]
fn GivenEndingStatusWhenSettingThenTheEventReportsIt() {
    Call::test(|s, call| {
        call.value = s.each([CL_COMPLETE, -1, cl_int::MIN]);
        call.status().expect_success();
        assert_eq!(execution_status(call.event), call.value);
    });
}

#[test]
fn GivenChainAcrossQueuesWhenSettingAnErrorThenNoCommandOfItRuns() {
    Call::test(|s, call| {
        let buffer = s.buffer();
        let first = s.fill(s.other_queue(0), buffer, 1, Some(call.event));
        let second = s.fill(s.other_queue(0), buffer, 2, Some(first));
        Call { value: -1, ..*call }.status().expect_success();
        assert_eq!(wait(second), Status(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
        assert!(execution_status(first) < 0);
        assert_eq!(s.bytes(buffer), counting(SIZE));
    });
}

#[test]
fn GivenVeryLongChainWhenSettingThenItEndsWithoutExhaustingTheStack() {
    Call::test(|s, call| {
        let queue = s.other_queue(s.each([0, OUT_OF_ORDER]));
        let last = (0..30_000).fold(call.event, |earlier, _| s.marker(queue, &[earlier]));
        call.value = s.each([CL_COMPLETE, -1]);
        call.status().expect_success();
        assert_eq!(wait(last) == Status(CL_SUCCESS), call.value == CL_COMPLETE);
    });
}
