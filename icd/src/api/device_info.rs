//! What a device says of itself.

use runtime::Machine;
use runtime::compiler::{Capability, FEATURES, MAX_GROUP_ITEMS, Target, supports};
use uuid::Uuid;

use super::prelude::*;
use super::{platform, queue, sub_group};

/// Groups of this many items fill the widest vectors with 32-bit values.
pub const PREFERRED_GROUP_MULTIPLE: usize = 16;

const LANGUAGE_VERSIONS: &[Capability] = &[
    Capability { name: "OpenCL C", version: (1, 0, 0) },
    Capability { name: "OpenCL C", version: (1, 1, 0) },
    Capability { name: "OpenCL C", version: (1, 2, 0) },
    Capability { name: "OpenCL C", version: (3, 0, 0) },
    Capability { name: "OpenCL C", version: (3, 1, 0) },
];

/// Changing it would change every device's UUID.
const UUID_NAMESPACE: Uuid = uuid::uuid!("b9de2302-713c-4d09-9551-a8ef13d02d51");

const FLOAT_CONFIG: cl_device_fp_config = CL_FP_DENORM
    | CL_FP_INF_NAN
    | CL_FP_ROUND_TO_NEAREST
    | CL_FP_ROUND_TO_ZERO
    | CL_FP_ROUND_TO_INF
    | CL_FP_FMA;

const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

// From `cl_ext_float_atomics`, which opencl-sys lacks.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
const GLOBAL_ADD_MIN_MAX: cl_bitfield = 0b110;
const FLOAT_ATOMICS: cl_bitfield = GLOBAL_ADD_MIN_MAX | GLOBAL_ADD_MIN_MAX << 16;

const SVM: cl_device_svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
    | CL_DEVICE_SVM_ATOMICS;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceInfo(
    device: Handle<'_, Device>,
    name: cl_device_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetDeviceInfo", device, || device_info(device.get()?, name, sink))
}

fn device_info(
    device: &Object<Device>,
    name: cl_device_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_TYPE => sink.value::<cl_device_type>(CL_DEVICE_TYPE_CPU),
        CL_DEVICE_PLATFORM => sink.value::<cl_platform_id>(Platform::get().raw()),
        CL_DEVICE_NAME => sink.text(&Machine::get().cpu_name),
        CL_DEVICE_VENDOR => sink.text(platform::VENDOR),
        // Neither PCI nor Khronos has given the project an identifier.
        CL_DEVICE_VENDOR_ID => sink.value::<cl_uint>(0),
        CL_DEVICE_PROFILE => sink.text(platform::PROFILE),
        CL_DEVICE_VERSION => sink.text(platform::VERSION),
        CL_DEVICE_NUMERIC_VERSION => sink.value::<cl_version>(platform::NUMERIC_VERSION),
        CL_DRIVER_VERSION => sink.text(env!("CARGO_PKG_VERSION")),
        // It must have the form of a date even though Khronos has certified no version.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => sink.text("v0000-01-01-00"),
        CL_DEVICE_UUID => sink.slice(device_uuid().as_bytes()),
        CL_DRIVER_UUID => {
            sink.slice(Uuid::new_v5(&UUID_NAMESPACE, platform::VERSION.as_bytes()).as_bytes())
        }
        // Locally unique identifiers belong to Windows.
        CL_DEVICE_LUID_VALID => sink.flag(false),
        CL_DEVICE_LUID => sink.slice(&[0u8; CL_LUID_SIZE as usize]),
        CL_DEVICE_NODE_MASK => sink.value::<cl_uint>(0),
        CL_DEVICE_EXTENSIONS => sink.text(platform::extension_names()),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => {
            sink.slice(&platform::name_versions(platform::extensions()))
        }
        CL_DEVICE_AVAILABLE | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => sink.flag(true),

        CL_DEVICE_MAX_COMPUTE_UNITS => sink.value(device.core.compute_units() as cl_uint),
        CL_DEVICE_PARENT_DEVICE => sink
            .value::<cl_device_id>(device.parent.as_ref().map_or(ptr::null_mut(), |it| it.raw())),
        CL_DEVICE_REFERENCE_COUNT => {
            sink.value::<cl_uint>(device.parent.as_ref().map_or(1, |_| device.api_references()))
        }
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => sink.value(device.max_sub_devices() as cl_uint),
        CL_DEVICE_PARTITION_PROPERTIES => sink.slice(&device.partition_schemes()),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => sink.value(device.affinity_domains()),
        CL_DEVICE_PARTITION_TYPE => sink.slice::<cl_device_partition_property>(&device.partition),
        _ => execution_info(name, sink),
    }
}

/// A hash of the CPU's model and the machine's identity, which it does not reveal.
fn device_uuid() -> Uuid {
    let machine = std::fs::read("/etc/machine-id").unwrap_or_default();
    Uuid::new_v5(&UUID_NAMESPACE, &[Machine::get().cpu_name.as_bytes(), &machine].concat())
}

fn execution_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_MAX_CLOCK_FREQUENCY => sink.value::<cl_uint>(Machine::get().megahertz),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => {
            sink.value(runtime::clock_resolution_nanos() as usize)
        }
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR => sink.value::<cl_bitfield>(
            CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
        ),
        CL_DEVICE_EXECUTION_CAPABILITIES => {
            sink.value::<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)
        }
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => sink.value(queue::HOST_QUEUE_FLAGS),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => sink.value::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => sink.value::<usize>(MAX_GROUP_ITEMS),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => sink.slice::<usize>(&[MAX_GROUP_ITEMS; 3]),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            sink.value::<usize>(PREFERRED_GROUP_MULTIPLE)
        }
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => sink.flag(true),
        CL_DEVICE_MAX_PARAMETER_SIZE => sink.value::<usize>(4096),
        // The buffer grows as needed.
        CL_DEVICE_PRINTF_BUFFER_SIZE => sink.value::<usize>(16 << 20),
        _ => memory_info(name, sink),
    }
}

fn memory_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_ADDRESS_BITS => sink.value::<cl_uint>(usize::BITS),
        CL_DEVICE_ENDIAN_LITTLE => sink.flag(cfg!(target_endian = "little")),
        CL_DEVICE_HOST_UNIFIED_MEMORY => sink.flag(true),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => sink.flag(false),
        CL_DEVICE_GLOBAL_MEM_SIZE => sink.value::<cl_ulong>(Machine::memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => {
            sink.value(runtime::Device::max_allocation_bytes() as cl_ulong)
        }
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => sink.value(8 * runtime::BASE_ALIGNMENT as cl_uint),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => sink.value(runtime::BASE_ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => {
            sink.value::<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE)
        }
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => {
            sink.value::<cl_uint>(Machine::get().cache_line_bytes)
        }
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => sink.value::<cl_ulong>(Machine::get().cache_bytes),
        CL_DEVICE_LOCAL_MEM_TYPE => sink.value::<cl_device_local_mem_type>(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => sink.value(runtime::Device::LOCAL_MEMORY_BYTES as cl_ulong),
        // Constant memory and program variables are ordinary memory. Nothing enforces these.
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => sink.value::<cl_ulong>(16 << 20),
        CL_DEVICE_MAX_CONSTANT_ARGS => sink.value::<cl_uint>(64),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            sink.value::<usize>(16 << 20)
        }
        CL_DEVICE_SVM_CAPABILITIES => sink.value(SVM),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => sink.value(ATOMICS),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            sink.value(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)
        }
        // 0 means the natural alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => sink.value::<cl_uint>(0),
        _ => language_info(name, sink),
    }
}

#[allow(non_upper_case_globals)]
fn language_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => sink.flag(true),
        CL_DEVICE_OPENCL_C_VERSION => sink.text(concat!("OpenCL C 1.2 ", env!("ICD_NAME"))),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => sink.slice(&platform::name_versions(LANGUAGE_VERSIONS)),
        CL_DEVICE_OPENCL_C_FEATURES => sink.slice(&platform::name_versions(FEATURES)),
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => {
            sink.flag(supports("__opencl_c_generic_address_space"))
        }
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            sink.flag(supports("__opencl_c_work_group_collective_functions"))
        }
        CL_DEVICE_SINGLE_FP_CONFIG => {
            sink.value(FLOAT_CONFIG | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        }
        CL_DEVICE_HALF_FP_CONFIG | CL_DEVICE_DOUBLE_FP_CONFIG => sink.value(FLOAT_CONFIG),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => sink.value::<cl_bitfield>(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        ),
        // A flag for each mix of signs, without and with saturation.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        | CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED => {
            sink.slice::<cl_bool>(&[Target::best().has_dot_product().into(); 6])
        }
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => sink.value(FLOAT_ATOMICS),
        // The compiler vectorises across work-items, so scalar kernels are the best input.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => sink.value::<cl_uint>(1),
        _ => super::il_info(name, sink),
    }
}

/// Atomics on halves, built-in kernels, pipes and device queues.
pub(super) fn absent_feature_info(name: cl_device_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    match name {
        CL_DEVICE_BUILT_IN_KERNELS => sink.text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => sink.slice::<cl_name_version>(&[]),
        CL_DEVICE_PIPE_SUPPORT => sink.flag(false),
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => sink.value::<cl_bitfield>(0),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => sink.value::<cl_uint>(0),
        _ => sub_group::device_info(name, sink),
    }
}
