//! `clSetKernelArg`, of images and samplers.

use gantry_ult::fixture::Kernel;

use super::create_sampler::sampler;
use super::*;

fn mirror_kernel(api: &ApiFixture) -> Kernel {
    let source = "kernel void mirror(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
                      int x = get_global_id(0);
                      write_imageui(out, (int2)(x, 0), read_imageui(in, sampler, (float2)(-0.1f - 0.25f * x, 0.5f)));
                  }";
    api.kernel(&api.program(source, ""), "mirror")
}

fn set(kernel: &Kernel, index: cl_uint, handle: *mut c_void) -> Status {
    // SAFETY: the value is a handle.
    Status(unsafe {
        clSetKernelArg(kernel.raw(), index, size_of_val(&handle), (&raw const handle).cast())
    })
}

#[test]
fn GivenImagesAndASamplerWhenLaunchingThenTheKernelUsesThem() {
    let api = ApiFixture::new();
    let (kernel, source, target) = (mirror_kernel(&api), PLANE.numbered(&api), PLANE.create(&api));
    let sampler =
        sampler(api.context.raw(), [CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST]).unwrap();
    for (index, handle) in (0..).zip([source.raw(), target.raw(), sampler.raw()]) {
        set(&kernel, index, handle).expect_success();
    }
    api.launch(&kernel, 4);
    assert_eq!(pixels(&api, target.raw(), [4, 1, 1]), [7, 6, 5, 4]);
}

#[test]
fn GivenImageOfAnotherTypeOrAccessWhenSettingItThenInvalidArgValueIsReturned() {
    let api = ApiFixture::new();
    let kernel = mirror_kernel(&api);
    let with = |flags| Request { flags, ..PLANE };
    for (index, request) in [(0, VOLUME), (0, with(CL_MEM_WRITE_ONLY)), (1, with(CL_MEM_READ_ONLY))]
    {
        assert_eq!(set(&kernel, index, request.create(&api).raw()), Status(CL_INVALID_ARG_VALUE));
    }
}

#[test]
fn GivenObjectOfTheWrongKindWhenSettingImageOrSamplerThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let (kernel, buffer) = (mirror_kernel(&api), api.buffer(0, 4));
    assert_eq!(set(&kernel, 0, buffer.raw()), Status(CL_INVALID_MEM_OBJECT));
    assert_eq!(set(&kernel, 0, null_mut()), Status(CL_INVALID_MEM_OBJECT));
    assert_eq!(set(&kernel, 2, buffer.raw()), Status(CL_INVALID_SAMPLER));
}
