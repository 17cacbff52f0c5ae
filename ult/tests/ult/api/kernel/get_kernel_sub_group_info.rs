//! `clGetKernelSubGroupInfo` and `clGetKernelSubGroupInfoKHR`.

use gantry_ult::fixture::SpirvModule;
use opencl_sys::cl_function_types::clGetKernelSubGroupInfo_t;
use spirv::{ExecutionMode, Op};

use crate::api::support::*;

const WORD: usize = size_of::<usize>();

status_call!(cl::clGetKernelSubGroupInfo, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
    device: cl_device_id = s.device,
    name: cl_kernel_sub_group_info = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    input_size: usize = WORD,
    input: *const c_void = s.data([40usize, 1, 1, 1]),
    size: usize = WORD,
    value: *mut c_void = s.data([7usize; 3]),
    size_ret: *mut usize = s.list([0usize]),
});

kernel_tests!();
kernel_device_tests!();

const NEEDING_INPUT: [cl_kernel_sub_group_info; 3] = [
    CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
    CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
    CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
];

refusals! { |s, call|
    CL_INVALID_VALUE {
        GivenUnknownQueryWhenQueryingThenInvalidValue: call.name = 0x4fff;
        GivenNoInputWhenTheQueryNeedsOneThenInvalidValue:
            (call.name, call.input) = (s.each(NEEDING_INPUT), null());
        GivenInputOfNoneOrTooManyOrPartSizesWhenQueryingThenInvalidValue:
            (call.name, call.input_size) =
                (s.each(NEEDING_INPUT), s.each([0, WORD - 1, WORD + 4, 4 * WORD]));
        GivenTwoCountsWhenAskingForALocalSizeThenInvalidValue:
            (call.name, call.input_size) = (CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 2 * WORD);
        GivenShortOutputWhenQueryingThenInvalidValue:
            (call.name, call.size) = (s.each(NEEDING_INPUT), WORD - 1);
    }
}

impl Call {
    /// The answer to a query, with room for `words`. An empty input is a null pointer.
    fn answer(&self, name: cl_kernel_sub_group_info, input: &[usize], words: usize) -> Vec<usize> {
        let input_size = size_of_val(input);
        let input = if input.is_empty() { null() } else { input.as_ptr().cast() };
        Self { name, input_size, input, size: words * WORD, ..*self }.status().expect_success();
        peek_list(self.value.cast(), peek(self.size_ret) / WORD)
    }

    /// Takes a kernel with each required size in turn, or with none. Gives its size.
    fn use_each_size(&mut self, s: &Scene) -> usize {
        let Some(size) = s.each([None, Some(8), Some(16), Some(32)]) else { return 16 };
        let attribute = format!("__attribute__((intel_reqd_sub_group_size({size})))");
        self.kernel = s.kernel_of(&format!("{attribute} kernel void k() {{}}"));
        size
    }
}

#[test]
fn GivenLocalSizeOfOneToThreeDimensionsWhenQueryingThenItsSubGroupsCoverIt() {
    Call::test(|s, call| {
        let size = call.use_each_size(s);
        for (local, items) in [(&[1][..], 1usize), (&[64], 64), (&[10, 3], 30), (&[5, 5, 5], 125)] {
            assert_eq!(call.answer(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local, 1), [size]);
            let count = call.answer(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local, 1);
            assert_eq!(count, [items.div_ceil(size)]);
        }
    });
}

#[test]
fn GivenCountWhenAskingForALocalSizeThenItIsOneRowOfWholeSubGroups() {
    Call::test(|s, call| {
        let (size, rank) = (call.use_each_size(s), s.each([1, 2, 3]));
        let local = call.answer(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[5], rank);
        assert_eq!(local, [5 * size, 1, 1][..rank]);
    });
}

#[test]
fn GivenCountThatNoGroupHasWhenAskingForALocalSizeThenItIsZeros() {
    Call::test(|s, call| {
        let size = call.use_each_size(s);
        let most = call.answer(CL_KERNEL_MAX_NUM_SUB_GROUPS, &[], 1)[0];
        assert_eq!(most * size, s.device_info::<usize>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
        for count in [0, most + 1, usize::MAX] {
            assert_eq!(call.answer(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count], 3), [0; 3]);
        }
    });
}

#[test]
fn GivenRequiredGroupSizeWhenQueryingThenOnlyItsCountIsOffered() {
    Call::test(|s, call| {
        call.kernel =
            s.kernel_of("kernel __attribute__((reqd_work_group_size(48, 1, 1))) void k() {}");
        assert_eq!(call.answer(CL_KERNEL_MAX_NUM_SUB_GROUPS, &[], 1), [3]);
        let local = |count| call.answer(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count], 1)[0];
        assert_eq!([2, 3].map(local), [0, 48]);
    });
}

#[test]
fn GivenRequiredSubGroupSizeOrNoneWhenQueryingThenItOrZeroIsReported() {
    Call::test(|s, call| {
        assert_eq!(call.answer(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, &[], 1), [0]);
        call.kernel =
            s.kernel_of("kernel __attribute__((intel_reqd_sub_group_size(32))) void k() {}");
        assert_eq!(call.answer(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, &[], 1), [32]);
        assert_eq!(call.answer(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, &[], 1), [0]);
        let attributes = get_text(cl::clGetKernelInfo, call.kernel, CL_KERNEL_ATTRIBUTES);
        assert_eq!(attributes, "intel_reqd_sub_group_size(32)");
    });
}

#[test]
fn GivenModuleThatRequiresACountWhenQueryingAndLaunchingThenBothKeepToIt() {
    Call::test(|s, call| {
        let mut m = SpirvModule::default();
        for (mode, value) in
            [(ExecutionMode::SubgroupSize, 8), (ExecutionMode::SubgroupsPerWorkgroup, 3)]
        {
            m.declare(Op::ExecutionMode, &[m.kernel, mode as u32, value]);
        }
        let result = m.integer(1);
        let program = s.unbuilt_il(&m.finish(result));
        build(program).expect_success();
        call.kernel = s.kernel_in(program, "k");
        assert_eq!(call.answer(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, &[], 1), [8]);
        assert_eq!(call.answer(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, &[], 1), [3]);

        s.set(call.kernel, 0, s.buffer());
        let launch = |local: usize| {
            let (queue, size) = (s.queue(), s.list([local]));
            // SAFETY: both sizes have one dimension.
            Status(unsafe {
                cl::clEnqueueNDRangeKernel(
                    queue,
                    call.kernel,
                    1,
                    null(),
                    size,
                    size,
                    0,
                    null(),
                    null_mut(),
                )
            })
        };
        assert_eq!([17, 16].map(launch), [CL_SUCCESS, CL_INVALID_WORK_GROUP_SIZE].map(Status));
    });
}

#[test]
fn GivenNoOutputPointerWhenQueryingThenOnlyTheSizeIsGiven() {
    Call::test(|s, call| {
        (call.name, call.size, call.value) = (s.each(NEEDING_INPUT), 0, null_mut());
        call.status().expect_success();
        assert_eq!(peek(call.size_ret), WORD);
    });
}

#[test]
fn GivenNullForTheOnlyDeviceAndNoSizePointerWhenQueryingThenTheAnswerIsWritten() {
    Call::test(|_, call| {
        (call.device, call.size_ret) = (null_mut(), null_mut());
        call.status().expect_success();
        assert_eq!(peek_list::<usize>(call.value.cast(), 2), [3, 7]);
    });
}

#[test]
fn GivenTheExtensionsNameWhenCallingWhatItResolvesToThenTheAnswerIsTheSame() {
    Call::test(|s, call| {
        let Call { kernel, device, name, input_size, input, size, value, size_ret } = *call;
        let alias = s.text("clGetKernelSubGroupInfoKHR");
        // SAFETY: the name is terminated, and the alias has the core function's signature.
        let query: clGetKernelSubGroupInfo_t = unsafe {
            std::mem::transmute(cl::clGetExtensionFunctionAddressForPlatform(s.platform, alias))
        };
        // SAFETY: these are the arguments of a valid call.
        Status(unsafe {
            query.unwrap()(kernel, device, name, input_size, input, size, value, size_ret)
        })
        .expect_success();
        assert_eq!(peek::<usize>(value.cast()), 3);
    });
}

#[test]
fn GivenDeviceWhenQueryingItsSubGroupsThenItOffersThreeSizesAndIndependentProgress() {
    Scene::explore(|s| {
        let sizes =
            get_list::<usize>(cl::clGetDeviceInfo, s.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
        assert_eq!(sizes, [8, 16, 32]);
        assert_eq!(s.device_info::<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS), 512);
        assert_eq!(
            s.device_info::<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS),
            CL_TRUE
        );
    });
}
