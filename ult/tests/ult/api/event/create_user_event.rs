//! `clCreateUserEvent`.

use crate::api::support::*;

create_call!(cl::clCreateUserEvent => Object::Event, |s| { context: cl_context = s.context(), });

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
}

#[test]
fn GivenContextWhenCreatingThenTheEventIsSubmitted() {
    Call::test(|s, call| assert_eq!(execution_status(call.create(s)), CL_SUBMITTED));
}
