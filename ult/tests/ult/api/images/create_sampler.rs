//! Creating, querying, retaining and releasing samplers.

use gantry_ult::fixture::Sampler;

use super::*;

pub fn sampler(
    context: cl_context,
    [normalized, addressing, filter]: [cl_uint; 3],
) -> Result<Sampler, Status> {
    // SAFETY: the call takes no pointer but the code's.
    create(|code| unsafe { clCreateSampler(context, normalized, addressing, filter, code) })
        .map(Sampler::own)
}

fn with_properties(api: &ApiFixture, properties: &[u64]) -> Result<Sampler, Status> {
    // SAFETY: a test ends its list.
    let sampler = create(|code| unsafe {
        clCreateSamplerWithProperties(api.context.raw(), properties.as_ptr().cast(), code)
    });
    sampler.map(Sampler::own)
}

fn query<T: bytemuck::Zeroable + Copy>(sampler: &Sampler, name: cl_sampler_info) -> Vec<T> {
    get_list(clGetSamplerInfo, sampler.raw(), name)
}

fn modes(sampler: &Sampler) -> [cl_uint; 3] {
    [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE]
        .map(|name| query(sampler, name)[0])
}

const MODES: [cl_uint; 3] = [CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR];

#[test]
fn GivenModesWhenCreatingSamplerThenQueriesGiveThemBackAndNoProperties() {
    let api = ApiFixture::new();
    let sampler = sampler(api.context.raw(), MODES).unwrap();
    assert_eq!(modes(&sampler), MODES);
    assert_eq!(query::<cl_context>(&sampler, CL_SAMPLER_CONTEXT), [api.context.raw()]);
    assert!(query::<u64>(&sampler, opencl_sys::CL_SAMPLER_PROPERTIES).is_empty());
}

#[test]
fn GivenSomePropertiesWhenCreatingSamplerThenTheRestTakeTheirDefaults() {
    let properties = [CL_SAMPLER_FILTER_MODE.into(), CL_FILTER_LINEAR.into(), 0];
    let sampler = with_properties(&ApiFixture::new(), &properties).unwrap();
    assert_eq!(modes(&sampler), [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR]);
    assert_eq!(query::<u64>(&sampler, opencl_sys::CL_SAMPLER_PROPERTIES), properties);
}

#[test]
fn GivenNoContextOrAnUnknownModeWhenCreatingSamplerThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    assert_eq!(sampler(null_mut(), MODES).err(), Some(Status(CL_INVALID_CONTEXT)));
    for index in 0..3 {
        let mut modes = MODES;
        modes[index] = 7;
        assert_eq!(sampler(api.context.raw(), modes).err(), Some(Status(CL_INVALID_VALUE)));
    }
}

#[test]
fn GivenUnknownRepeatedOrOversizedPropertyWhenCreatingSamplerThenInvalidValueIsReturned() {
    let (api, name) = (ApiFixture::new(), CL_SAMPLER_NORMALIZED_COORDS.into());
    for properties in [&[1, 1, 0][..], &[name, 1, name, 1, 0], &[name, 1 << 32, 0]] {
        assert_eq!(with_properties(&api, properties).err(), Some(Status(CL_INVALID_VALUE)));
    }
}

#[test]
fn GivenRetainedSamplerWhenReleasingItAsOftenThenItsHandleBecomesInvalid() {
    let first = sampler(ApiFixture::new().context.raw(), MODES).unwrap();
    let raw = first.raw();
    // SAFETY: the driver checks handles.
    let retain = || Status(unsafe { clRetainSampler(raw) });
    retain().expect_success();
    assert_eq!(query::<cl_uint>(&first, CL_SAMPLER_REFERENCE_COUNT), [2]);
    drop((first, Sampler::own(raw)));
    assert_eq!(retain(), Status(CL_INVALID_SAMPLER));
}

#[test]
fn GivenUnknownNameOrAnotherObjectWhenQueryingSamplerThenEachHasItsOwnError() {
    let api = ApiFixture::new();
    let sampler = sampler(api.context.raw(), MODES).unwrap();
    // SAFETY: no answer is asked for.
    let query =
        |handle, name| Status(unsafe { clGetSamplerInfo(handle, name, 0, null_mut(), null_mut()) });
    assert_eq!(query(sampler.raw(), CL_MEM_SIZE), Status(CL_INVALID_VALUE));
    assert_eq!(query(api.context.raw(), CL_SAMPLER_CONTEXT), Status(CL_INVALID_SAMPLER));
}
