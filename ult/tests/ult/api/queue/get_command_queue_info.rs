//! `clGetCommandQueueInfo`.

use crate::api::support::*;

query_call!(cl::clGetCommandQueueInfo => CL_QUEUE_CONTEXT, |s| {
    queue: cl_command_queue = s.queue(),
});

refusals! { |s, call|
    CL_INVALID_COMMAND_QUEUE {
        GivenInvalidQueueWhenQueryingThenInvalidCommandQueue: call.queue = s.invalid(Object::Queue);
        GivenHostQueueWhenQueryingItsSizeThenInvalidCommandQueue: call.name = CL_QUEUE_SIZE;
    }
}

#[test]
fn GivenQueueWhenQueryingThenItNamesItsContextAndDeviceAndNoDefaultQueue() {
    Call::test(|s, call| {
        let handles = [CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_DEVICE_DEFAULT]
            .map(|name| info(call.ask(name)));
        assert_eq!([s.context(), s.device, null_mut()], handles);
    });
}
