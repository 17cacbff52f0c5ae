//! Platforms and devices.

mod create_sub_devices;
mod get_device_and_host_timer;
mod get_device_ids;
mod get_device_info;
mod get_extension_function_address;
mod get_extension_function_address_for_platform;
mod get_host_timer;
mod get_platform_ids;
mod get_platform_info;
mod release_device;
mod retain_device;

/// The names in an answer that is an array of `cl_name_version`.
fn names_of(answer: &[u8]) -> Vec<String> {
    let name = |entry: &[u8]| {
        let text = std::ffi::CStr::from_bytes_until_nul(&entry[size_of::<u32>()..]);
        text.expect("a terminated name").to_string_lossy().into_owned()
    };
    answer.chunks(size_of::<opencl_sys::cl_name_version>()).map(name).collect()
}
