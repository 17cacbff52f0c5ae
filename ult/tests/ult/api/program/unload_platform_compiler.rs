//! `clUnloadPlatformCompiler`.

use crate::api::support::*;

status_call!(cl::clUnloadPlatformCompiler, |s| { platform: cl_platform_id = s.platform, });

refusals! { |s, call|
    CL_INVALID_PLATFORM {
        GivenInvalidPlatformWhenUnloadingThenInvalidPlatform:
            call.platform = s.each([null_mut(), s.device]);
    }
}

#[test]
fn GivenObjectCompiledBeforeUnloadingWhenLinkingAfterwardsThenItsKernelRuns() {
    Call::test(|s, call| {
        let object = s.compiled(ADD);
        call.status().expect_success();
        assert_eq!(s.result_of(s.linked(&[object])), added(1));
    });
}
