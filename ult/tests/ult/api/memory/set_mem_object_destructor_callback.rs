//! `clSetMemObjectDestructorCallback`.

use crate::api::support::*;

status_call!(cl::clSetMemObjectDestructorCallback, |s| {
    buffer: cl_mem = s.buffer(),
    notify: cl::Callback = Some(on_object),
    user_data: *mut c_void = Listener::new().data(0),
});

refusals! { |s, call|
    CL_INVALID_MEM_OBJECT {
        GivenInvalidBufferWhenRegisteringThenInvalidMemObject:
            call.buffer = s.invalid(Object::Buffer);
    }
    CL_INVALID_VALUE {
        GivenNoCallbackWhenRegisteringThenInvalidValue: call.notify = None;
    }
}

/// A new buffer, with callbacks tagged 1 and 2.
fn watched(s: &Scene, call: &Call) -> (cl_mem, Listener) {
    let (buffer, listener) = (Object::Buffer.create(s), Listener::new());
    for tag in [1, 2] {
        Call { buffer, user_data: listener.data(tag), ..*call }.status().expect_success();
    }
    (buffer, listener)
}

#[test]
fn GivenTwoCallbacksWhenReleasingThenTheyRunInReverseOrder() {
    Call::test(|s, call| {
        let (buffer, listener) = watched(s, call);
        listener.expect_silence();
        Object::Buffer.release(buffer).expect_success();
        let heard = [listener.next(), listener.next()].map(|heard| (heard.tag, heard.handle));
        assert_eq!(heard, [(2, buffer as usize), (1, buffer as usize)]);
    });
}

#[test]
fn GivenPendingFillOrLaunchWhenReleasingThenTheCallbackWaitsForIt() {
    Call::test(|s, call| {
        let ((buffer, listener), gate) = (watched(s, call), s.gate());
        s.marker(s.queue(), &[gate]);
        if s.each([true, false]) {
            s.fill(s.queue(), buffer, 1, None);
        } else {
            let kernel = s.kernel(&s.program(ADD, ""), "add");
            s.aim(kernel.raw(), buffer);
            s.launch(&kernel, SIZE);
        }
        Object::Buffer.release(buffer).expect_success();
        listener.expect_silence();
        s.settle(gate, CL_COMPLETE);
        assert_eq!(listener.next().tag, 2);
    });
}

#[test]
fn GivenKernelThatOnceRanOnTheBufferWhenReleasingThenTheKernelDoesNotKeepItAlive() {
    Call::test(|s, call| {
        let (buffer, listener) = watched(s, call);
        s.run(s.adder(buffer));
        Object::Buffer.release(buffer).expect_success();
        assert_eq!(listener.next().tag, 2);
    });
}
