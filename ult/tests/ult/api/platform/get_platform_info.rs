//! `clGetPlatformInfo`.

use crate::api::support::*;

query_call!(cl::clGetPlatformInfo => CL_PLATFORM_NAME, |s| {
    platform: cl_platform_id = s.platform,
});

refusals! { |s, call|
    CL_INVALID_PLATFORM {
        GivenHandleOfAnotherTypeWhenQueryingThenInvalidPlatform: call.platform = s.device;
    }
}

#[test]
fn GivenPlatformWhenQueryingItsNamesThenTheyAreThoseOfTheManifest() {
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../ocl-icd.json")))
            .unwrap();
    Call::test(|_, call| {
        assert_eq!(manifest["name"], info_string(call.ask(CL_PLATFORM_NAME)));
        assert_eq!(manifest["vendor"], info_string(call.ask(CL_PLATFORM_VENDOR)));
        assert_eq!(manifest["suffix"], info_string(call.ask(CL_PLATFORM_ICD_SUFFIX_KHR)));
        assert_eq!(info_string(call.ask(CL_PLATFORM_PROFILE)), "FULL_PROFILE");
    });
}

#[test]
fn GivenPlatformWhenQueryingItsVersionThenTextAndNumberAgree() {
    Call::test(|_, call| {
        let number: cl_version = info(call.ask(CL_PLATFORM_NUMERIC_VERSION));
        let start = format!("OpenCL {}.{} ", version_major(number), version_minor(number));
        assert!(info_string(call.ask(CL_PLATFORM_VERSION)).starts_with(&start));
    });
}

#[test]
fn GivenPlatformWhenQueryingItsExtensionsThenBothListsAgreeAndHaveIcd() {
    Call::test(|_, call| {
        let names = super::names_of(&info_slice(call.ask(CL_PLATFORM_EXTENSIONS_WITH_VERSION)));
        assert_eq!(
            names,
            Vec::from_iter(info_string(call.ask(CL_PLATFORM_EXTENSIONS)).split_whitespace())
        );
        assert!(names.contains(&"cl_khr_icd".to_owned()));
    });
}
