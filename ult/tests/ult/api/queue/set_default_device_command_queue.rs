//! `clSetDefaultDeviceCommandQueue`.

use crate::api::support::*;

status_call!(cl::clSetDefaultDeviceCommandQueue, |s| {
    context: cl_context = s.context(),
    device: cl_device_id = s.device,
    queue: cl_command_queue = s.queue(),
});

queue_tests!();

refusals! { |s, call|
    CL_INVALID_OPERATION {
        GivenDeviceWithoutDeviceQueuesWhenSettingThenInvalidOperation:
            assert_eq!(s.device_info::<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES), 0);
    }
}
