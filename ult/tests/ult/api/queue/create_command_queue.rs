//! `clCreateCommandQueue`.

use crate::api::support::*;

create_call!(cl::clCreateCommandQueue => Object::Queue, |s| {
    context: cl_context = s.context(),
    device: cl_device_id = s.device,
    flags: cl_command_queue_properties = 0,
});

queue_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenUnknownFlagWhenCreatingThenInvalidValue: call.flags = 1 << 20;
        GivenFlagOfTheNewerCallWhenCreatingThenInvalidValue:
            call.flags = CL_QUEUE_ON_DEVICE | OUT_OF_ORDER;
    }
}

#[test]
fn GivenFlagsWhenCreatingThenTheQueueReportsThemAndNoList() {
    Call::test(|s, call| {
        call.flags = s.each([0, CL_QUEUE_PROFILING_ENABLE]) | s.each([0, OUT_OF_ORDER]);
        let queue = call.create(s);
        assert_eq!(
            get::<cl_bitfield>(cl::clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES),
            call.flags
        );
        assert!(
            get_list::<cl_ulong>(cl::clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY)
                .is_empty()
        );
    });
}

#[test]
fn GivenInOrderQueueWhenACommandIsHeldThenLaterOnesWaitAndRunInOrder() {
    Call::test(|s, call| {
        let (queue, buffer, gate) = (call.create(s), s.buffer(), s.gate());
        s.fill(queue, buffer, 1, Some(gate));
        let later = s.fill(queue, buffer, 2, None);
        assert_eq!(s.bytes(buffer), counting(SIZE));
        s.settle(gate, CL_COMPLETE);
        wait(later).expect_success();
        assert_eq!(s.bytes(buffer), [2; SIZE]);
    });
}

#[test]
fn GivenOutOfOrderQueueWhenACommandIsHeldThenAnIndependentOneOvertakesIt() {
    Call::test(|s, call| {
        let queue = Call { flags: OUT_OF_ORDER, ..*call }.create(s);
        let held = s.fill(queue, s.buffer(), 1, Some(s.gate()));
        wait(s.fill(queue, s.buffer(), 2, None)).expect_success();
        assert!(execution_status(held) > CL_RUNNING);
    });
}

#[test]
fn GivenQueuesOnTwoDevicesWhenOneWaitsForTheOtherThenTheyShareABuffer() {
    Call::test(|s, call| {
        let devices = s.sub_devices();
        let context = s.context_of(&devices[..2]);
        let queues =
            [0, 1].map(|index| Call { context, device: devices[index], ..*call }.create(s));
        let host = s.data(counting(SIZE));
        let buffer = s.buffer_in(context, CL_MEM_USE_HOST_PTR, SIZE, host);
        wait(s.fill(queues[1], buffer, 2, Some(s.fill(queues[0], buffer, 1, None))))
            .expect_success();
        assert_eq!(peek_list(host.cast::<u8>(), SIZE), [2; SIZE]);
    });
}
