//! `clCreateContext`.

use std::ffi::CStr;
use std::sync::Mutex;

use crate::api::support::*;

create_call!(cl::clCreateContext => Object::Context, |s| {
    properties: *const isize = null(),
    count: cl_uint = 1,
    devices: *const cl_device_id = s.list([s.device]),
    notify: Option<super::Notify> = None,
    user_data: *mut c_void = null_mut(),
});

context_tests!();

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenNoDevicesWhenCreatingThenInvalidValue: call.devices = null();
        GivenCountOfZeroWhenCreatingThenInvalidValue: call.count = 0;
    }
    CL_INVALID_DEVICE {
        GivenInvalidSecondDeviceWhenCreatingThenInvalidDevice:
            (call.count, call.devices) = (2, s.list([s.device, s.invalid(Object::Device)]));
    }
}

#[test]
fn GivenDevicesWithADuplicateWhenCreatingThenEachIsListedOnce() {
    Call::test(|s, call| {
        let parts = s.sub_devices();
        (call.count, call.devices) = (3, s.list([parts[0], parts[1], parts[0]]));
        assert_eq!(
            get_list::<cl_device_id>(cl::clGetContextInfo, call.create(s), CL_CONTEXT_DEVICES),
            parts[..2]
        );
    });
}

#[test]
fn GivenCallbackWhenACallOnTheContextIsRefusedThenItHearsWhichAndWhy() {
    extern "C" fn record(text: *const c_char, _: *const c_void, _: usize, data: *mut c_void) {
        // SAFETY: the text is terminated, and the data is the list below.
        let (text, heard) = unsafe { (CStr::from_ptr(text), &*data.cast::<Mutex<Vec<String>>>()) };
        heard.lock().unwrap().push(text.to_string_lossy().into_owned());
    }
    Call::test(|s, call| {
        let heard = s.list([Mutex::<Vec<String>>::default()]);
        let context = Call { notify: Some(record), user_data: heard.cast(), ..*call }.create(s);
        // SAFETY: there is no host pointer, and the scene keeps the list.
        let heard = unsafe {
            cl::clCreateBuffer(context, 0, 0, null_mut(), null_mut());
            (*heard).lock().unwrap().clone()
        };
        assert!(
            matches!(&heard[..], [text] if text.contains("clCreateBuffer") && text.contains("size")),
            "{heard:?}"
        );
    });
}

#[test]
fn GivenMemoryToInitializeWhenRunningAKernelOfTheContextThenItFindsZeros() {
    let mut api = gantry_ult::fixture::ApiFixture::new();
    let properties = [CL_CONTEXT_MEMORY_INITIALIZE_KHR as isize, 3, 0];
    // SAFETY: the properties are terminated, and there is one device.
    let context = create(|code| unsafe {
        cl::clCreateContext(properties.as_ptr(), 1, &api.device, None, null_mut(), code)
    });
    api.context = gantry_ult::fixture::Context::own(context.unwrap());
    api.queue = api.queue_with(0);
    let source = "kernel void k(global int *out) {
                      local int seen[64];
                      int i = get_global_id(0), mine[64];
                      out[i] = ++seen[get_local_id(0) + out[i]] + ++mine[out[i]];
                  }";
    let (kernel, out) = (api.kernel(&api.program(source, ""), "k"), api.buffer_of(&[0i32; 4096]));
    api.set_arg(&kernel, 0, out.raw());

    api.launch(&kernel, gantry_ult::fixture::Grid::new([4096]).local([64]));

    assert_eq!(api.read::<i32>(&out), [2; 4096]);
}
