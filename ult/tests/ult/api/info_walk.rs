//! Every query of every type of object, held to its type's size and to the rules on sizes.

use gantry_ult::fixture::Sampler;

use crate::api::support::*;

#[derive(Clone, Copy)]
enum Shape {
    /// This many bytes.
    Value(usize),
    /// Any number of elements of this size.
    Array(usize),
    Text,
}

const WORD: Shape = Shape::Value(4);
const LONG: Shape = Shape::Value(8);
/// A `size_t`, a pointer or a handle.
const ADDRESS: Shape = Shape::Value(size_of::<usize>());
const ADDRESSES: Shape = Shape::Array(size_of::<usize>());
const LONGS: Shape = Shape::Array(8);
const VERSIONED_NAMES: Shape = Shape::Array(size_of::<cl_name_version>());
const TEXT: Shape = Shape::Text;

type Queries = &'static [(&'static str, cl_uint, Shape)];

macro_rules! queries {
    ($($shape:expr => $($name:ident)*;)*) => { &[$($((stringify!($name), $name, $shape),)*)*] };
}

const PLATFORM: Queries = queries! {
    TEXT => CL_PLATFORM_PROFILE CL_PLATFORM_VERSION CL_PLATFORM_NAME CL_PLATFORM_VENDOR
        CL_PLATFORM_EXTENSIONS CL_PLATFORM_ICD_SUFFIX_KHR;
    WORD => CL_PLATFORM_NUMERIC_VERSION;
    LONG => CL_PLATFORM_HOST_TIMER_RESOLUTION;
    VERSIONED_NAMES => CL_PLATFORM_EXTENSIONS_WITH_VERSION;
};

const DEVICE: Queries = queries! {
    LONG => CL_DEVICE_TYPE CL_DEVICE_MAX_MEM_ALLOC_SIZE CL_DEVICE_SINGLE_FP_CONFIG
        CL_DEVICE_DOUBLE_FP_CONFIG CL_DEVICE_GLOBAL_MEM_CACHE_SIZE CL_DEVICE_GLOBAL_MEM_SIZE
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE CL_DEVICE_LOCAL_MEM_SIZE CL_DEVICE_EXECUTION_CAPABILITIES
        CL_DEVICE_QUEUE_PROPERTIES CL_DEVICE_QUEUE_ON_HOST_PROPERTIES
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        CL_DEVICE_SVM_CAPABILITIES CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
        CL_DEVICE_HALF_FP_CONFIG CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR CL_DEVICE_LUID;
    Shape::Value(16) => CL_DEVICE_UUID CL_DRIVER_UUID;
    Shape::Value(24) => CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED;
    Shape::Array(4) => CL_DEVICE_SPIRV_CAPABILITIES;
    WORD => CL_DEVICE_VENDOR_ID CL_DEVICE_MAX_COMPUTE_UNITS CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT
        CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
        CL_DEVICE_MAX_CLOCK_FREQUENCY CL_DEVICE_ADDRESS_BITS CL_DEVICE_IMAGE_SUPPORT
        CL_DEVICE_MAX_READ_IMAGE_ARGS CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS CL_DEVICE_MAX_SAMPLERS CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT CL_DEVICE_MAX_PIPE_ARGS
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS CL_DEVICE_PIPE_MAX_PACKET_SIZE
        CL_DEVICE_MEM_BASE_ADDR_ALIGN CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE
        CL_DEVICE_MAX_CONSTANT_ARGS CL_DEVICE_LOCAL_MEM_TYPE CL_DEVICE_ERROR_CORRECTION_SUPPORT
        CL_DEVICE_HOST_UNIFIED_MEMORY CL_DEVICE_ENDIAN_LITTLE CL_DEVICE_AVAILABLE
        CL_DEVICE_COMPILER_AVAILABLE CL_DEVICE_LINKER_AVAILABLE
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        CL_DEVICE_MAX_ON_DEVICE_QUEUES CL_DEVICE_MAX_ON_DEVICE_EVENTS CL_DEVICE_NUMERIC_VERSION
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        CL_DEVICE_REFERENCE_COUNT CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT
        CL_DEVICE_MAX_NUM_SUB_GROUPS CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT CL_DEVICE_PIPE_SUPPORT CL_DEVICE_LUID_VALID
        CL_DEVICE_NODE_MASK;
    ADDRESSES => CL_DEVICE_MAX_WORK_ITEM_SIZES CL_DEVICE_PARTITION_PROPERTIES
        CL_DEVICE_PARTITION_TYPE CL_DEVICE_SPIRV_EXTENSIONS
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS;
    ADDRESS => CL_DEVICE_MAX_WORK_GROUP_SIZE CL_DEVICE_IMAGE2D_MAX_WIDTH
        CL_DEVICE_IMAGE2D_MAX_HEIGHT CL_DEVICE_IMAGE3D_MAX_WIDTH CL_DEVICE_IMAGE3D_MAX_HEIGHT
        CL_DEVICE_IMAGE3D_MAX_DEPTH CL_DEVICE_IMAGE_MAX_BUFFER_SIZE CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
        CL_DEVICE_MAX_PARAMETER_SIZE CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE CL_DEVICE_PROFILING_TIMER_RESOLUTION
        CL_DEVICE_PLATFORM CL_DEVICE_PRINTF_BUFFER_SIZE CL_DEVICE_PARENT_DEVICE
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    TEXT => CL_DEVICE_IL_VERSION CL_DEVICE_BUILT_IN_KERNELS CL_DEVICE_NAME CL_DEVICE_VENDOR
        CL_DRIVER_VERSION CL_DEVICE_PROFILE CL_DEVICE_VERSION CL_DEVICE_OPENCL_C_VERSION
        CL_DEVICE_EXTENSIONS CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
    VERSIONED_NAMES => CL_DEVICE_ILS_WITH_VERSION CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION
        CL_DEVICE_OPENCL_C_ALL_VERSIONS CL_DEVICE_OPENCL_C_FEATURES
        CL_DEVICE_EXTENSIONS_WITH_VERSION;
};

const CONTEXT: Queries = queries! {
    WORD => CL_CONTEXT_REFERENCE_COUNT CL_CONTEXT_NUM_DEVICES;
    ADDRESSES => CL_CONTEXT_DEVICES CL_CONTEXT_PROPERTIES;
};

const QUEUE: Queries = queries! {
    WORD => CL_QUEUE_REFERENCE_COUNT;
    LONG => CL_QUEUE_PROPERTIES;
    ADDRESS => CL_QUEUE_CONTEXT CL_QUEUE_DEVICE CL_QUEUE_DEVICE_DEFAULT;
    LONGS => CL_QUEUE_PROPERTIES_ARRAY;
};

const BUFFER: Queries = queries! {
    WORD => CL_MEM_TYPE CL_MEM_MAP_COUNT CL_MEM_REFERENCE_COUNT CL_MEM_USES_SVM_POINTER;
    LONG => CL_MEM_FLAGS;
    ADDRESS => CL_MEM_SIZE CL_MEM_HOST_PTR CL_MEM_CONTEXT CL_MEM_ASSOCIATED_MEMOBJECT CL_MEM_OFFSET;
    LONGS => CL_MEM_PROPERTIES;
};

const SAMPLER: Queries = queries! {
    WORD => CL_SAMPLER_REFERENCE_COUNT CL_SAMPLER_NORMALIZED_COORDS CL_SAMPLER_ADDRESSING_MODE
        CL_SAMPLER_FILTER_MODE;
    ADDRESS => CL_SAMPLER_CONTEXT;
    LONGS => CL_SAMPLER_PROPERTIES;
};

const PROGRAM: Queries = queries! {
    TEXT => CL_PROGRAM_SOURCE CL_PROGRAM_KERNEL_NAMES;
    WORD => CL_PROGRAM_REFERENCE_COUNT CL_PROGRAM_NUM_DEVICES
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT;
    ADDRESS => CL_PROGRAM_CONTEXT CL_PROGRAM_NUM_KERNELS;
    ADDRESSES => CL_PROGRAM_DEVICES CL_PROGRAM_BINARY_SIZES CL_PROGRAM_BINARIES;
    Shape::Array(1) => CL_PROGRAM_IL;
};

const BUILD: Queries = queries! {
    TEXT => CL_PROGRAM_BUILD_OPTIONS CL_PROGRAM_BUILD_LOG;
    WORD => CL_PROGRAM_BUILD_STATUS CL_PROGRAM_BINARY_TYPE;
    ADDRESS => CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
};

const KERNEL: Queries = queries! {
    TEXT => CL_KERNEL_FUNCTION_NAME CL_KERNEL_ATTRIBUTES;
    WORD => CL_KERNEL_NUM_ARGS CL_KERNEL_REFERENCE_COUNT;
    ADDRESS => CL_KERNEL_CONTEXT CL_KERNEL_PROGRAM;
};

const WORK_GROUP: Queries = queries! {
    LONG => CL_KERNEL_LOCAL_MEM_SIZE CL_KERNEL_PRIVATE_MEM_SIZE;
    ADDRESS => CL_KERNEL_WORK_GROUP_SIZE CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    Shape::Value(size_of::<[usize; 3]>()) => CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
};

const ARGUMENT: Queries = queries! {
    TEXT => CL_KERNEL_ARG_TYPE_NAME CL_KERNEL_ARG_NAME;
    WORD => CL_KERNEL_ARG_ADDRESS_QUALIFIER CL_KERNEL_ARG_ACCESS_QUALIFIER;
    LONG => CL_KERNEL_ARG_TYPE_QUALIFIER;
};

const EVENT: Queries = queries! {
    WORD => CL_EVENT_COMMAND_TYPE CL_EVENT_COMMAND_EXECUTION_STATUS CL_EVENT_REFERENCE_COUNT;
    ADDRESS => CL_EVENT_COMMAND_QUEUE CL_EVENT_CONTEXT;
};

const PROFILE: Queries = queries! {
    LONG => CL_PROFILING_COMMAND_QUEUED CL_PROFILING_COMMAND_SUBMIT CL_PROFILING_COMMAND_START
        CL_PROFILING_COMMAND_END CL_PROFILING_COMMAND_COMPLETE;
};

fn walk<Q>(queries: Queries, ask: impl Fn(cl_uint) -> Q)
where
    Q: Fn(usize, *mut c_void, *mut usize) -> cl_int,
{
    const SPARE: [u8; 8] = [0xEE; 8];
    for &(label, name, shape) in queries {
        let (query, mut size, mut size_again) = (ask(name), usize::MAX, usize::MAX);
        let expect = |code, expected| assert_eq!(Status(code), Status(expected), "{label}");
        expect(query(0, null_mut(), null_mut()), CL_SUCCESS);
        expect(query(0, null_mut(), &mut size), CL_SUCCESS);

        // Zeroed, because `CL_PROGRAM_BINARIES` reads pointers from it. The spare byte in front
        // takes away the alignment, which the specification does not ask of the caller.
        let mut room = [&SPARE[..1], &vec![0; size], &SPARE].concat();
        let to = room[1..].as_mut_ptr().cast();
        if size > 0 {
            expect(query(size - 1, to, null_mut()), CL_INVALID_VALUE);
        }
        expect(query(size, to, null_mut()), CL_SUCCESS);
        expect(query(size + SPARE.len(), to, &mut size_again), CL_SUCCESS);
        let (answer, rest) = room[1..].split_at(size);
        assert_eq!((size_again, rest), (size, &SPARE[..]), "{label}");

        let fits = match shape {
            Shape::Value(bytes) => size == bytes,
            Shape::Array(bytes) => size.is_multiple_of(bytes),
            Shape::Text => std::ffi::CStr::from_bytes_with_nul(answer).is_ok(),
        };
        assert!(fits, "{label} gave {answer:?}");
    }
}

#[test]
fn GivenObjectOfEachTypeWhenWalkingItsQueriesThenEachAnswerHasItsTypeAndObeysTheSizeRules() {
    Scene::explore(|s| {
        let (program, buffer) = (s.built(ADD, "-cl-kernel-arg-info"), s.buffer());
        let kernel = s.kernel_in(program, "add");
        let event = s.fill(s.other_queue(CL_QUEUE_PROFILING_ENABLE), buffer, 0, None);
        wait(event).expect_success();
        let on = |queries, getter, object| walk(queries, |name| ask(getter, object, name));

        on(PLATFORM, cl::clGetPlatformInfo, s.platform);
        on(DEVICE, cl::clGetDeviceInfo, s.device);
        on(CONTEXT, cl::clGetContextInfo, s.context());
        on(QUEUE, cl::clGetCommandQueueInfo, s.queue());
        on(BUFFER, cl::clGetMemObjectInfo, buffer);
        on(BUFFER, cl::clGetMemObjectInfo, s.sub_buffer(buffer, 0, 1));
        on(PROGRAM, cl::clGetProgramInfo, program);
        on(KERNEL, cl::clGetKernelInfo, kernel);
        on(EVENT, cl::clGetEventInfo, event);
        on(EVENT, cl::clGetEventInfo, s.gate());
        on(PROFILE, cl::clGetEventProfilingInfo, event);
        walk(BUILD, |name| s.ask_build(program, name));
        // SAFETY: `walk` passes valid pointers, and there are no properties.
        unsafe {
            walk(WORK_GROUP, |name| {
                move |size, to, got| {
                    cl::clGetKernelWorkGroupInfo(kernel, s.device, name, size, to, got)
                }
            });
            walk(ARGUMENT, |name| {
                move |size, to, got| cl::clGetKernelArgInfo(kernel, 0, name, size, to, got)
            });
            let sampler =
                create(|code| cl::clCreateSamplerWithProperties(s.context(), null(), code));
            on(SAMPLER, cl::clGetSamplerInfo, Sampler::own(sampler.unwrap()).raw());
        }
    });
}
