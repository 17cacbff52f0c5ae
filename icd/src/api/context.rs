//! Contexts.

use std::ffi::{CString, c_char};

use runtime::compiler::InitializedMemory;

use super::prelude::*;
use super::{device_handles, device_index};

pub struct Context {
    pub core: Arc<runtime::Context>,
    pub devices: Vec<Ref<Device>>,
    properties: Vec<cl_context_properties>,
}

kind!(Context, "context", CL_INVALID_CONTEXT, |context| Some(context));

impl Context {
    pub fn member<'a>(&self, device: Handle<'a, Device>) -> ApiResult<&'a Object<Device>> {
        let device = device.get()?;
        device_index(&self.devices, device, "context").map(|_| device)
    }

    pub fn members(&self, devices: &[Handle<'_, Device>]) -> ApiResult<Vec<Ref<Device>>> {
        devices.iter().map(|&device| Ok(self.member(device)?.share())).collect()
    }

    /// Checks that `what`, whose context is `other`, belongs to this one.
    pub fn check_owns(&self, other: &Context, what: &str) -> ApiResult {
        ensure!(ptr::eq(self, other), CL_INVALID_CONTEXT, "{what} belongs to another context");
        Ok(())
    }
}

type ErrorCallback = extern "C" fn(*const c_char, *const c_void, usize, UserData);

/// The type of the callbacks that are given only an object's handle.
pub type ObjectCallback = extern "C" fn(*mut c_void, UserData);

/// Has `callback` called with `object`'s handle when `destructors` run.
pub fn add_destructor<T: ffi::Kind>(
    object: &Object<T>,
    destructors: &runtime::Destructors,
    callback: Option<ObjectCallback>,
    user_data: UserData,
) -> ApiResult {
    let Some(callback) = callback else { bail!(CL_INVALID_VALUE, "the callback is null") };
    let handle = object.raw().expose_provenance();
    destructors.add(move || callback(ptr::with_exposed_provenance_mut(handle), user_data));
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateContext(
    properties: Properties<'_, cl_context_properties>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    callback: Option<ErrorCallback>,
    user_data: UserData,
    errcode: Out<'_, cl_int>,
) -> cl_context {
    // SAFETY: as specified.
    let devices = unsafe { List::new(num_devices, devices) };
    ffi::create("clCreateContext", Handle::<Platform>::NULL, errcode, || {
        create_context(properties, callback, user_data, || {
            let mut distinct = Vec::<Ref<Device>>::new();
            for device in devices.required("devices")? {
                let device = device.get()?;
                if !distinct.iter().any(|known| **known == *device) {
                    distinct.push(device.share());
                }
            }
            Ok(distinct)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clCreateContextFromType(
    properties: Properties<'_, cl_context_properties>,
    device_type: cl_device_type,
    callback: Option<ErrorCallback>,
    user_data: UserData,
    errcode: Out<'_, cl_int>,
) -> cl_context {
    ffi::create("clCreateContextFromType", Handle::<Platform>::NULL, errcode, || {
        create_context(properties, callback, user_data, || {
            Ok(vec![Platform::get().device_of_type(device_type)?.share()])
        })
    })
}

fn create_context(
    properties: Properties<'_, cl_context_properties>,
    callback: Option<ErrorCallback>,
    user_data: UserData,
    devices: impl FnOnce() -> ApiResult<Vec<Ref<Device>>>,
) -> ApiResult<Context> {
    let properties =
        properties.parse(|why| error!(CL_INVALID_PROPERTY, "{why}"), check_property)?;
    user_data.check_with(callback)?;
    let listener = callback.map(|callback| -> runtime::ErrorListener {
        Box::new(move |message| {
            let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
            callback(message.as_ptr(), ptr::null(), 0, user_data);
        })
    });
    let (devices, initialized) = (devices()?, initialized_memory(&properties));
    Ok(Context { devices, core: runtime::Context::new(listener, initialized), properties })
}

const MEMORY_INITIALIZE: cl_context_properties = CL_CONTEXT_MEMORY_INITIALIZE_KHR as _;

fn initialized_memory(properties: &[cl_context_properties]) -> InitializedMemory {
    let given = properties.as_chunks().0.iter().find(|[name, _]| *name == MEMORY_INITIALIZE);
    let bits = given.map_or(0, |&[_, bits]| bits as cl_context_memory_initialize_khr);
    InitializedMemory {
        local: bits & CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR != 0,
        private: bits & CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR != 0,
    }
}

fn check_property(name: cl_context_properties, value: cl_context_properties) -> ApiResult {
    match name {
        CL_CONTEXT_PLATFORM => {
            let ours = value as usize == Platform::get().raw().addr();
            ensure!(ours, CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not this platform");
        }
        CL_CONTEXT_INTEROP_USER_SYNC => {
            ensure!(
                matches!(value, 0 | 1),
                CL_INVALID_PROPERTY,
                "CL_CONTEXT_INTEROP_USER_SYNC is {value}"
            );
        }
        MEMORY_INITIALIZE => {
            let known =
                CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR | CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR;
            ensure!(
                value as cl_context_memory_initialize_khr & !known == 0,
                CL_INVALID_PROPERTY,
                "CL_CONTEXT_MEMORY_INITIALIZE_KHR is {value:#x}"
            );
        }
        _ => bail!(CL_INVALID_PROPERTY, "unknown context property {name:#x}"),
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainContext(context: Handle<'_, Context>) -> cl_int {
    ffi::call("clRetainContext", context, || context.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseContext(context: Handle<'_, Context>) -> cl_int {
    ffi::call("clReleaseContext", context, || context.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetContextInfo(
    context: Handle<'_, Context>,
    name: cl_context_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetContextInfo", context, || context_info(context.get()?, name, sink))
}

fn context_info(
    context: &Object<Context>,
    name: cl_context_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_CONTEXT_REFERENCE_COUNT => sink.value::<cl_uint>(context.api_references()),
        CL_CONTEXT_NUM_DEVICES => sink.value(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => sink.slice::<cl_device_id>(&device_handles(&context.devices)),
        CL_CONTEXT_PROPERTIES => sink.slice::<cl_context_properties>(&context.properties),
        _ => bail!(CL_INVALID_VALUE, "unknown context query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetContextDestructorCallback(
    context: Handle<'_, Context>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
) -> cl_int {
    ffi::call("clSetContextDestructorCallback", context, || {
        let context = context.get()?;
        add_destructor(context, &context.core.destructors, callback, user_data)
    })
}
