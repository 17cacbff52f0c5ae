//! `clEnqueueSVMFree`.

use crate::api::support::*;

type Free = extern "C" fn(cl_command_queue, cl_uint, *const *const c_void, *mut c_void);

/// Reports the last address and the count, and frees nothing.
extern "C" fn report(
    _: cl_command_queue,
    count: cl_uint,
    addresses: *const *const c_void,
    data: *mut c_void,
) {
    on_event(
        peek_list(addresses, count as usize)[count as usize - 1].cast_mut(),
        count as cl_int,
        data,
    );
}

enqueue_call!(cl::clEnqueueSVMFree => CL_COMMAND_SVM_FREE, |s| {
    count: cl_uint = 1,
    addresses: *const *const c_void = s.list([s.shared().cast_const()]),
    free: Option<Free> = Some(report),
    user_data: *mut c_void = Listener::new().data(0),
});

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenListWithoutCountWhenFreeingThenInvalidValue: call.count = 0;
        GivenCountWithoutListWhenFreeingThenInvalidValue: call.addresses = null();
    }
}

#[test]
fn GivenCallbackWhenFreeingThenItGetsTheAddressesAndTheDriverFreesNone() {
    Call::test(|s, call| {
        let (listener, address) = (Listener::new(), peek(call.addresses).cast_mut());
        Call { user_data: listener.data(0), ..*call }.complete(s);
        let heard = listener.next();
        assert_eq!((heard.handle, heard.status), (address as usize, 1));
        assert!(super::is_shared(s, address));
    });
}

#[test]
fn GivenNoCallbackWhenFreeingThenTheDriverFreesAndPassesOverNull() {
    Call::test(|s, call| {
        let address = s.new_shared();
        let addresses = s.list([null(), address.cast_const()]);
        Call { count: 2, addresses, free: None, user_data: null_mut(), ..*call }.complete(s);
        assert!(!super::is_shared(s, address));
    });
}
