//! `clGetEventInfo`.

use crate::api::support::*;

query_call!(cl::clGetEventInfo => CL_EVENT_CONTEXT, |s| { event: cl_event = s.gate(), });

refusals! { |s, call|
    CL_INVALID_EVENT {
        GivenInvalidEventWhenQueryingThenInvalidEvent: call.event = s.invalid(Object::Event);
    }
}

#[test]
fn GivenUserEventWhenQueryingThenItHasAContextAndNoQueue() {
    Call::test(|s, call| {
        assert_eq!(info::<cl_context>(call.ask(CL_EVENT_CONTEXT)), s.context());
        assert!(info::<cl_command_queue>(call.ask(CL_EVENT_COMMAND_QUEUE)).is_null());
        assert_eq!(info::<cl_uint>(call.ask(CL_EVENT_COMMAND_TYPE)), CL_COMMAND_USER);
    });
}

#[test]
fn GivenLaunchWhenTheHostOnlyPollsThenItsStatusFallsToComplete() {
    Call::test(|s, _| {
        let kernel = s.kernel(&s.program("kernel void k() {}", ""), "k");
        let event = s.launch(&kernel, 1);
        let mut status = CL_QUEUED;
        while status > CL_COMPLETE {
            let earlier = std::mem::replace(&mut status, execution_status(event.raw()));
            assert!((CL_COMPLETE..=earlier).contains(&status));
            std::thread::yield_now();
        }
    });
}
