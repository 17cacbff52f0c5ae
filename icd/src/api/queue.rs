//! Command queues.

use runtime::QueueMode;

use super::prelude::*;

pub const HOST_QUEUE_FLAGS: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub core: runtime::Queue,
    pub device: Ref<Device>,
    pub context: Ref<Context>,
    properties: Vec<cl_queue_properties>,
}

kind!(Queue, "command queue", CL_INVALID_COMMAND_QUEUE, |queue| Some(&queue.context));

#[unsafe(no_mangle)]
pub extern "C" fn clCreateCommandQueue(
    context: Handle<'_, Context>,
    device: Handle<'_, Device>,
    flags: cl_command_queue_properties,
    errcode: Out<'_, cl_int>,
) -> cl_command_queue {
    ffi::create("clCreateCommandQueue", context, errcode, || {
        create_queue(context, device, || {
            check_flags("queue", flags, HOST_QUEUE_FLAGS).map(|()| (flags, Vec::new()))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle<'_, Context>,
    device: Handle<'_, Device>,
    properties: Properties<'_, cl_queue_properties>,
    errcode: Out<'_, cl_int>,
) -> cl_command_queue {
    ffi::create("clCreateCommandQueueWithProperties", context, errcode, || {
        create_queue(context, device, || parse_properties(properties))
    })
}

/// A queue's flags, and the list of properties as the application gave it.
type Settings = (cl_command_queue_properties, Vec<cl_queue_properties>);

fn create_queue(
    context: Handle<'_, Context>,
    device: Handle<'_, Device>,
    settings: impl FnOnce() -> ApiResult<Settings>,
) -> ApiResult<Queue> {
    let context = context.get()?;
    let device = context.member(device)?;
    let (flags, properties) = settings()?;
    let core = runtime::Queue::new(context.core.clone(), device.core.clone(), mode_of(flags));
    Ok(Queue { core, device: device.share(), context: context.share(), properties })
}

fn mode_of(flags: cl_command_queue_properties) -> QueueMode {
    QueueMode {
        out_of_order: flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
        profiling: flags & CL_QUEUE_PROFILING_ENABLE != 0,
    }
}

fn flags_of(queue: &Queue) -> cl_command_queue_properties {
    let QueueMode { out_of_order, profiling } = queue.core.mode();
    let flag = |on, bit| if on { bit } else { 0 };
    flag(out_of_order, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        | flag(profiling, CL_QUEUE_PROFILING_ENABLE)
}

fn parse_properties(properties: Properties<'_, cl_queue_properties>) -> ApiResult<Settings> {
    let (mut flags, mut sized) = (0, false);
    let accept = |name, value| {
        match cl_uint::try_from(name) {
            Ok(CL_QUEUE_PROPERTIES) => flags = value,
            Ok(CL_QUEUE_SIZE) => sized = true,
            _ => bail!(CL_INVALID_VALUE, "unknown queue property {name:#x}"),
        }
        Ok(())
    };
    let given = properties.parse(|why| error!(CL_INVALID_VALUE, "{why}"), accept)?;
    check_flags(
        "queue",
        flags,
        HOST_QUEUE_FLAGS | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
    )?;
    if flags & CL_QUEUE_ON_DEVICE != 0 {
        let out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        ensure!(out_of_order, CL_INVALID_VALUE, "a device queue must be out of order");
        bail!(CL_INVALID_QUEUE_PROPERTIES, "the device has no device queues");
    }
    let for_device = sized || flags & CL_QUEUE_ON_DEVICE_DEFAULT != 0;
    ensure!(!for_device, CL_INVALID_VALUE, "only a device queue has a size or is the default");
    Ok((flags, given))
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainCommandQueue(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clRetainCommandQueue", queue, || queue.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseCommandQueue(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clReleaseCommandQueue", queue, || queue.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetCommandQueueInfo(
    queue: Handle<'_, Queue>,
    name: cl_command_queue_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetCommandQueueInfo", queue, || queue_info(queue.get()?, name, sink))
}

fn queue_info(
    queue: &Object<Queue>,
    name: cl_command_queue_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_QUEUE_CONTEXT => sink.value::<cl_context>(queue.context.raw()),
        CL_QUEUE_DEVICE => sink.value::<cl_device_id>(queue.device.raw()),
        CL_QUEUE_REFERENCE_COUNT => sink.value::<cl_uint>(queue.api_references()),
        CL_QUEUE_PROPERTIES => sink.value::<cl_command_queue_properties>(flags_of(queue)),
        // Empty, not a lone terminator, when the application gave no list.
        CL_QUEUE_PROPERTIES_ARRAY => sink.slice::<cl_queue_properties>(&queue.properties),
        CL_QUEUE_SIZE => bail!(CL_INVALID_COMMAND_QUEUE, "only device queues have a size"),
        CL_QUEUE_DEVICE_DEFAULT => sink.value::<cl_command_queue>(ptr::null_mut()),
        _ => bail!(CL_INVALID_VALUE, "unknown queue query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetCommandQueueProperty(
    queue: Handle<'_, Queue>,
    flags: cl_command_queue_properties,
    enable: cl_bool,
    old_flags: Out<'_, cl_command_queue_properties>,
) -> cl_int {
    ffi::call("clSetCommandQueueProperty", queue, || {
        let queue = queue.get()?.share();
        let old = flags_of(&queue);
        check_flags("queue", flags, HOST_QUEUE_FLAGS)?;
        let new = if enable == CL_FALSE { old & !flags } else { old | flags };
        queue.core.set_mode(mode_of(new))?;
        old_flags.write(old);
        Ok(())
    })
}

/// Commands are submitted as they are enqueued.
#[unsafe(no_mangle)]
pub extern "C" fn clFlush(queue: Handle<'_, Queue>) -> cl_int {
    ffi::call("clFlush", queue, || queue.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn clFinish(queue: Handle<'_, Queue>) -> cl_int {
    // A callback may release the queue meanwhile.
    ffi::call("clFinish", queue, || Ok(queue.get()?.share().core.finish()?))
}
