//! `clSetContextDestructorCallback`.

use crate::api::support::*;

status_call!(cl::clSetContextDestructorCallback, |s| {
    context: cl_context = s.context(),
    notify: cl::Callback = Some(on_object),
    user_data: *mut c_void = Listener::new().data(0),
});

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenRegisteringThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
    CL_INVALID_VALUE {
        GivenNoCallbackWhenRegisteringThenInvalidValue: call.notify = None;
    }
}

#[test]
fn GivenTwoCallbacksWhenTheLastObjectOfTheContextGoesThenTheyRunInReverseOrder() {
    Call::test(|s, call| {
        let (listener, context) = (Listener::new(), Object::Context.create(s));
        for tag in [1, 2] {
            Call { context, user_data: listener.data(tag), ..*call }.status().expect_success();
        }
        // SAFETY: the driver checks the handle.
        let event = create(|code| unsafe { cl::clCreateUserEvent(context, code) }).unwrap();
        s.settle(event, CL_COMPLETE);
        Object::Context.release(context).expect_success();
        listener.expect_silence();
        Object::Event.release(event).expect_success();
        let heard = [listener.next(), listener.next()].map(|heard| (heard.tag, heard.handle));
        assert_eq!(heard, [(2, context as usize), (1, context as usize)]);
    });
}
