//! `clSetEventCallback`.

use crate::api::support::*;

status_call!(cl::clSetEventCallback, |s| {
    event: cl_event = s.gate(),
    when: cl_int = CL_COMPLETE,
    notify: Option<extern "C" fn(cl_event, cl_int, *mut c_void)> = Some(on_event),
    user_data: *mut c_void = Listener::new().data(0),
});

refusals! { |s, call|
    CL_INVALID_EVENT {
        GivenInvalidEventWhenRegisteringThenInvalidEvent: call.event = s.invalid(Object::Event);
    }
    CL_INVALID_VALUE {
        GivenNoCallbackWhenRegisteringThenInvalidValue: call.notify = None;
        GivenStatusWithoutCallbacksWhenRegisteringThenInvalidValue:
            call.when = s.each([CL_QUEUED, -1]);
    }
}

#[test]
fn GivenCallbackForAStatusWhenTheCommandPassesItOrHasAlreadyThenItIsCalledOnce() {
    Call::test(|s, call| {
        let (listener, event) =
            (Listener::new(), s.fill(s.queue(), s.buffer(), 1, Some(call.event)));
        let when = s.each([CL_SUBMITTED, CL_RUNNING, CL_COMPLETE]);
        let register = || listener.watch(event, when).expect_success();
        let run = || {
            s.settle(call.event, CL_COMPLETE);
            s.finish();
        };
        s.each::<[&dyn Fn(); 2], 2>([[&register, &run], [&run, &register]])
            .iter()
            .for_each(|step| step());
        let heard = listener.next();
        assert_eq!((heard.handle, heard.status), (event as usize, when));
        listener.expect_silence();
    });
}

#[test]
fn GivenCallbackWhenTheEventFailsThenItGetsTheError() {
    Call::test(|s, call| {
        let listener = Listener::new();
        listener.watch(call.event, CL_COMPLETE).expect_success();
        listener.expect_silence();
        s.settle(call.event, -77);
        assert_eq!(listener.next().status, -77);
    });
}

#[test]
fn GivenCallbackThatSettlesAUserEventWhenItRunsThenCommandsBehindThatEventGoOn() {
    extern "C" fn open(_: cl_event, _: cl_int, gate: *mut c_void) {
        // SAFETY: the scene keeps the gate until the command behind it has run.
        unsafe { cl::clSetUserEventStatus(gate, CL_COMPLETE) };
    }
    Call::test(|s, call| {
        let (buffer, gate) = (s.buffer(), s.gate());
        let event = s.fill(s.queue(), buffer, 1, Some(call.event));
        s.fill(s.queue(), buffer, 2, Some(gate));
        Call { event, notify: Some(open), user_data: gate, ..*call }.status().expect_success();
        s.settle(call.event, CL_COMPLETE);
        assert_eq!(s.bytes(buffer), [2; SIZE]);
    });
}
