//! `clGetDeviceInfo`.

use super::names_of;
use crate::api::support::*;

query_call!(cl::clGetDeviceInfo => CL_DEVICE_TYPE, |s| { device: cl_device_id = s.device, });

refusals! { |s, call|
    CL_INVALID_DEVICE {
        GivenInvalidDeviceWhenQueryingThenInvalidDevice: call.device = s.invalid(Object::Device);
    }
}

#[test]
fn GivenDeviceWhenQueryingWhatItIsThenItIsAnAvailableCpuOfThePlatform() {
    Call::test(|s, call| {
        assert_eq!(info::<cl_device_type>(call.ask(CL_DEVICE_TYPE)), CL_DEVICE_TYPE_CPU);
        assert_eq!(info::<cl_platform_id>(call.ask(CL_DEVICE_PLATFORM)), s.platform);
        assert_eq!(info::<cl_uint>(call.ask(CL_DEVICE_ADDRESS_BITS)), usize::BITS);
        for name in [CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE, CL_DEVICE_LINKER_AVAILABLE]
        {
            assert_eq!(info::<cl_bool>(call.ask(name)), CL_TRUE);
        }
    });
}

#[test]
fn GivenDeviceWhenQueryingLimitsThenTheyMeetTheFullProfile() {
    Call::test(|s, call| {
        let long = |name| info::<cl_ulong>(call.ask(name));
        assert!(
            long(CL_DEVICE_MAX_MEM_ALLOC_SIZE)
                >= (long(CL_DEVICE_GLOBAL_MEM_SIZE) / 4).clamp(32 << 20, 1 << 30)
        );
        assert!(long(CL_DEVICE_MAX_MEM_ALLOC_SIZE) <= long(CL_DEVICE_GLOBAL_MEM_SIZE));
        assert!(long(CL_DEVICE_LOCAL_MEM_SIZE) >= 32 << 10);
        assert!(long(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) >= 64 << 10);
        assert!(info::<usize>(call.ask(CL_DEVICE_MAX_PARAMETER_SIZE)) >= 1024);
        assert!(info::<usize>(call.ask(CL_DEVICE_PRINTF_BUFFER_SIZE)) >= 1 << 20);
        assert!(info::<cl_uint>(call.ask(CL_DEVICE_MAX_CONSTANT_ARGS)) >= 8);
        assert!(s.base_alignment_bytes() >= size_of::<[cl_long; 16]>());
    });
}

#[test]
fn GivenDeviceWhenQueryingVersionsThenTextAndNumberAgree() {
    Call::test(|_, call| {
        let number: cl_version = info(call.ask(CL_DEVICE_NUMERIC_VERSION));
        let start = format!("OpenCL {}.{} ", version_major(number), version_minor(number));
        assert!(info_string(call.ask(CL_DEVICE_VERSION)).starts_with(&start));
        assert!(info_string(call.ask(CL_DEVICE_OPENCL_C_VERSION)).starts_with("OpenCL C 1.2 "));
    });
}

#[test]
fn GivenDeviceWhenQueryingExtensionsThenBothListsAgree() {
    Call::test(|_, call| {
        let names = names_of(&info_slice(call.ask(CL_DEVICE_EXTENSIONS_WITH_VERSION)));
        assert_eq!(
            names,
            Vec::from_iter(info_string(call.ask(CL_DEVICE_EXTENSIONS)).split_whitespace())
        );
    });
}

#[test]
fn GivenOptionalFeatureWhenQueryingThenTheApiTheListAndTheCompilerAgree() {
    Call::test(|s, call| {
        let is_set = |name| info_slice::<u8>(call.ask(name)).iter().any(|&byte| byte != 0);
        let listed = names_of(&info_slice(call.ask(CL_DEVICE_OPENCL_C_FEATURES)));
        let mut source = String::new();
        for (feature, name) in [
            ("__opencl_c_fp64", CL_DEVICE_DOUBLE_FP_CONFIG),
            (
                "__opencl_c_integer_dot_product_input_4x8bit",
                CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES,
            ),
            ("__opencl_c_kernel_clock_scope_device", CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR),
            ("__opencl_c_images", CL_DEVICE_IMAGE_SUPPORT),
            ("__opencl_c_read_write_images", CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
            ("__opencl_c_pipes", CL_DEVICE_PIPE_SUPPORT),
            ("__opencl_c_device_enqueue", CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
            ("__opencl_c_generic_address_space", CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT),
            ("__opencl_c_program_scope_global_variables", CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
            ("__opencl_c_subgroups", CL_DEVICE_MAX_NUM_SUB_GROUPS),
            (
                "__opencl_c_work_group_collective_functions",
                CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
            ),
        ] {
            assert_eq!(listed.contains(&feature.to_owned()), is_set(name), "{feature}");
            source += &format!(
                "#if defined({feature}) != {}\n#error {feature}\n#endif\n",
                u8::from(is_set(name))
            );
        }
        s.built(&source, "-cl-std=CL3.0");
    });
}

#[test]
fn GivenRootDeviceWhenQueryingItsOriginThenItHasNone() {
    Call::test(|s, call| {
        call.device = s.root;
        assert!(info::<cl_device_id>(call.ask(CL_DEVICE_PARENT_DEVICE)).is_null());
        assert!(matches!(info_slice::<isize>(call.ask(CL_DEVICE_PARTITION_TYPE))[..], [] | [0]));
    });
}

#[test]
fn GivenAnyPartOfTheCpuWhenQueryingUuidsThenItHasTheRootsAndTheDriverHasAnother() {
    Call::test(|s, call| {
        let uuid = |name| info::<[u8; 16]>(call.ask(name));
        assert_eq!(
            uuid(CL_DEVICE_UUID),
            get::<[u8; 16]>(cl::clGetDeviceInfo, s.root, CL_DEVICE_UUID)
        );
        assert_ne!(uuid(CL_DEVICE_UUID), uuid(CL_DRIVER_UUID));
        assert_eq!(info::<cl_bool>(call.ask(CL_DEVICE_LUID_VALID)), CL_FALSE);
    });
}
