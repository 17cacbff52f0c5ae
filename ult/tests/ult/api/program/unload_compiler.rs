//! `clUnloadCompiler`.

use crate::api::support::*;

#[test]
fn GivenUnloadedCompilerWhenBuildingThenItWorksAsBefore() {
    Scene::explore(|s| {
        // SAFETY: the call takes nothing.
        Status(unsafe { cl::clUnloadCompiler() }).expect_success();
        assert_eq!(s.result_of(s.built(ADD, "")), added(1));
    });
}
