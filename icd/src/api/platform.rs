//! The platform, and how loaders find it.

use std::sync::LazyLock;

use runtime::compiler::Capability;

use super::prelude::*;
use crate::dispatch;

pub const VENDOR: &str = env!("ICD_VENDOR");
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: &str = concat!("OpenCL 3.1 ", env!("ICD_NAME"), " ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 1, 0);

/// The extensions that do not concern OpenCL C.
const API_EXTENSIONS: &[Capability] = &[
    Capability { name: "cl_khr_icd", version: (2, 0, 0) },
    Capability { name: "cl_khr_create_command_queue", version: (1, 0, 0) },
    Capability { name: "cl_khr_device_uuid", version: (1, 0, 0) },
    Capability { name: "cl_khr_suggested_local_work_size", version: (1, 0, 0) },
    Capability { name: "cl_khr_il_program", version: (1, 0, 0) },
    Capability { name: "cl_khr_expect_assume", version: (1, 0, 0) },
    Capability { name: "cl_khr_spirv_linkonce_odr", version: (1, 0, 0) },
    Capability { name: "cl_khr_spirv_no_integer_wrap_decoration", version: (1, 0, 0) },
    Capability { name: "cl_khr_spirv_queries", version: (1, 0, 0) },
];

/// All devices have the same extensions, so the platform has them too.
pub fn extensions() -> impl Iterator<Item = &'static Capability> {
    API_EXTENSIONS.iter().chain(runtime::compiler::EXTENSIONS)
}

pub fn extension_names() -> String {
    extensions().map(|extension| extension.name).collect::<Vec<_>>().join(" ")
}

pub fn name_versions<'a>(list: impl IntoIterator<Item = &'a Capability>) -> Vec<cl_name_version> {
    let entry = |&Capability { name, version: (major, minor, patch) }: &Capability| {
        let name = std::array::from_fn(|index| name.as_bytes().get(index).copied().unwrap_or(0));
        cl_name_version { version: make_version(major, minor, patch), name }
    };
    list.into_iter().map(entry).collect()
}

pub struct Platform {
    pub root: Ref<Device>,
}

kind!(Platform, "platform", CL_INVALID_PLATFORM, |_| None);

impl Platform {
    pub fn get() -> &'static Object<Self> {
        static PLATFORM: LazyLock<Ref<Platform>> =
            LazyLock::new(|| Ref::new(Platform { root: Ref::new(Device::root()) }));
        &PLATFORM
    }

    /// Where the specification leaves the meaning of a null platform to us, it means this one.
    fn or_default<'a>(handle: Handle<'a, Self>) -> ApiResult<&'a Object<Self>> {
        if handle.is_null() { Ok(Self::get()) } else { handle.get() }
    }

    /// The device, if it is of one of the types in the mask.
    pub fn device_of_type(&self, mask: cl_device_type) -> ApiResult<&Object<Device>> {
        const FOUND: cl_device_type = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
        const KNOWN: cl_device_type =
            FOUND | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
        ensure!(mask & KNOWN != 0, CL_INVALID_DEVICE_TYPE, "{mask:#x} names no device type");
        ensure!(mask & FOUND != 0, CL_DEVICE_NOT_FOUND, "the only device is a CPU");
        Ok(&self.root)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformIDs(
    num_entries: cl_uint,
    platforms: *mut cl_platform_id,
    num_platforms: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: as specified.
    let platforms = unsafe { OutList::new(num_entries, platforms, num_platforms) };
    ffi::call("clGetPlatformIDs", Handle::<Platform>::NULL, || {
        platforms.check_enumeration()?;
        platforms.fill([Platform::get().raw()].into_iter());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformInfo(
    platform: Handle<'_, Platform>,
    name: cl_platform_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetPlatformInfo", platform, || {
        Platform::or_default(platform).and_then(|_| platform_info(name, sink))
    })
}

fn platform_info(name: cl_platform_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_PLATFORM_PROFILE => sink.text(PROFILE),
        CL_PLATFORM_VERSION => sink.text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => sink.value::<cl_version>(NUMERIC_VERSION),
        CL_PLATFORM_NAME => sink.text(env!("ICD_NAME")),
        CL_PLATFORM_VENDOR => sink.text(VENDOR),
        CL_PLATFORM_EXTENSIONS => sink.text(extension_names()),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => sink.slice(&name_versions(extensions())),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => {
            sink.value::<cl_ulong>(runtime::clock_resolution_nanos())
        }
        CL_PLATFORM_ICD_SUFFIX_KHR => sink.text(env!("ICD_SUFFIX")),
        _ => bail!(CL_INVALID_VALUE, "unknown platform query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceIDs(
    platform: Handle<'_, Platform>,
    device_type: cl_device_type,
    num_entries: cl_uint,
    devices: *mut cl_device_id,
    num_devices: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: as specified.
    let devices = unsafe { OutList::new(num_entries, devices, num_devices) };
    ffi::call("clGetDeviceIDs", platform, || {
        let platform = Platform::or_default(platform)?;
        devices.check_enumeration()?;
        // Many programs read the count without looking at the status.
        let device = platform.device_of_type(device_type).inspect_err(|_| num_devices.write(0))?;
        devices.fill([device.raw()].into_iter());
        Ok(())
    })
}

/// The compiler keeps nothing that is worth unloading.
#[unsafe(no_mangle)]
pub extern "C" fn clUnloadPlatformCompiler(platform: Handle<'_, Platform>) -> cl_int {
    ffi::call("clUnloadPlatformCompiler", platform, || platform.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetExtensionFunctionAddress(name: Text<'_>) -> *const c_void {
    name.bytes().and_then(dispatch::extension_function).unwrap_or(ptr::null())
}

#[unsafe(no_mangle)]
pub extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: Handle<'_, Platform>,
    name: Text<'_>,
) -> *const c_void {
    platform.get().map_or(ptr::null(), |_| clGetExtensionFunctionAddress(name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    num_entries: cl_uint,
    platforms: *mut cl_platform_id,
    num_platforms: Out<'_, cl_uint>,
) -> cl_int {
    // SAFETY: the rules are the same.
    unsafe { clGetPlatformIDs(num_entries, platforms, num_platforms) }
}

#[unsafe(no_mangle)]
pub extern "C" fn clIcdGetFunctionAddressForPlatformKHR(
    platform: Handle<'_, Platform>,
    name: Text<'_>,
) -> *const c_void {
    let function = platform.get().ok().and(name.bytes()).and_then(dispatch::function);
    function.unwrap_or(ptr::null())
}

#[unsafe(no_mangle)]
pub extern "C" fn clIcdSetPlatformDispatchDataKHR(
    platform: Handle<'_, Platform>,
    dispatch_data: *mut c_void,
) -> cl_int {
    ffi::call("clIcdSetPlatformDispatchDataKHR", platform, || {
        let platform = platform.get()?;
        ffi::set_dispatch_data(dispatch_data);
        platform.renew_dispatch_data();
        platform.root.renew_dispatch_data();
        Ok(())
    })
}
