//! `clCreateCommandQueueWithProperties`.

use crate::api::support::*;

const FLAGS: cl_ulong = CL_QUEUE_PROPERTIES as cl_ulong;

create_call!(cl::clCreateCommandQueueWithProperties => Object::Queue, |s| {
    context: cl_context = s.context(),
    device: cl_device_id = s.device,
    properties: *const cl_queue_properties = null(),
});

queue_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenUnknownNameWhenCreatingThenInvalidValue: call.properties = s.list([0x4fff, 0, 0]);
        GivenUnknownFlagWhenCreatingThenInvalidValue: call.properties = s.list([FLAGS, 1 << 20, 0]);
        GivenNameTwiceWhenCreatingThenInvalidValue:
            call.properties = s.list([FLAGS, 0, FLAGS, 0, 0]);
        GivenSizeForHostQueueWhenCreatingThenInvalidValue:
            call.properties = s.list([CL_QUEUE_SIZE.into(), 1024, 0]);
        GivenInOrderDeviceQueueWhenCreatingThenInvalidValue:
            call.properties = s.list([FLAGS, CL_QUEUE_ON_DEVICE, 0]);
        GivenDefaultFlagForHostQueueWhenCreatingThenInvalidValue:
            call.properties = s.list([FLAGS, CL_QUEUE_ON_DEVICE_DEFAULT, 0]);
    }
    CL_INVALID_QUEUE_PROPERTIES {
        GivenDeviceQueueWhenCreatingThenInvalidQueueProperties:
            call.properties = s.list([FLAGS, CL_QUEUE_ON_DEVICE | OUT_OF_ORDER, 0]);
    }
}

#[test]
fn GivenListWhenCreatingThenTheQueueReportsItAndItsFlags() {
    Call::test(|s, call| {
        let both = CL_QUEUE_PROFILING_ENABLE | OUT_OF_ORDER;
        let (list, flags) =
            s.each([(vec![0], 0), (vec![FLAGS, 0, 0], 0), (vec![FLAGS, both, 0], both)]);
        let queue = Call { properties: s.list(list.clone()), ..*call }.create(s);
        assert_eq!(
            get::<cl_bitfield>(cl::clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES),
            flags
        );
        assert_eq!(
            get_list::<cl_ulong>(cl::clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY),
            list
        );
    });
}
