//! `clEnqueueNativeKernel`.

use crate::api::support::*;

#[repr(C)]
#[derive(Clone, Copy)]
struct Arguments {
    byte: u8,
    /// A handle, in whose place the function gets the buffer's address.
    data: *mut c_void,
}

const DATA: usize = std::mem::offset_of!(Arguments, data);

extern "C" fn store(arguments: *mut c_void) {
    let Arguments { byte, data } = peek(arguments.cast());
    poke(data, &[byte]);
}

enqueue_call!(cl::clEnqueueNativeKernel => CL_COMMAND_NATIVE_KERNEL, |s| {
    function: Option<extern "C" fn(*mut c_void)> = Some(store),
    arguments: *mut c_void = s.data([Arguments { byte: 99, data: buffer }]),
    size: usize = size_of::<Arguments>(),
    count: cl_uint = 1,
    buffers: *const cl_mem = s.list([buffer]),
    places: *const *const c_void = s.list([arguments.wrapping_byte_add(DATA).cast_const()]),
} with {
    buffer: cl_mem = s.buffer(),
});

impl Call {
    fn without_buffers(self) -> Self {
        Self { count: 0, buffers: null(), places: null(), ..self }
    }
}

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoFunctionWhenEnqueueingThenInvalidValue: call.function = None;
        GivenSizeWithoutArgumentsWhenEnqueueingThenInvalidValue:
            *call = Call { arguments: null_mut(), ..call.without_buffers() };
        GivenBuffersWithoutArgumentsWhenEnqueueingThenInvalidValue:
            (call.arguments, call.size) = (null_mut(), 0);
        GivenArgumentsWithoutSizeWhenEnqueueingThenInvalidValue:
            *call = Call { size: 0, ..call.without_buffers() };
        GivenCountWithoutBuffersWhenEnqueueingThenInvalidValue: call.buffers = null();
        GivenCountWithoutPlacesWhenEnqueueingThenInvalidValue: call.places = null();
        GivenBuffersWithoutCountWhenEnqueueingThenInvalidValue:
            (call.count, call.places) = (0, null());
        GivenPlacesWithoutCountWhenEnqueueingThenInvalidValue:
            (call.count, call.buffers) = (0, null());
        GivenPlaceOutsideTheArgumentsWhenEnqueueingThenInvalidValue: call.size -= 1;
    }
    CL_INVALID_MEM_OBJECT {
        GivenInvalidBufferWhenEnqueueingThenInvalidMemObject:
            call.buffers = s.list([s.invalid_but_not_null(Object::Buffer)]);
    }
}

#[test]
fn GivenArgumentsChangedAfterEnqueueingWhenTheFunctionRunsThenItHasTheOldOnesAndTheBuffer() {
    Call::test(|s, call| {
        let gate = s.gate();
        call.wait_for(s, gate);
        call.enqueue(s);
        poke(call.arguments, &[0; size_of::<Arguments>()]);
        s.settle(gate, CL_COMPLETE);
        assert_eq!(s.bytes(call.buffer), patched(0, &[99]));
    });
}
