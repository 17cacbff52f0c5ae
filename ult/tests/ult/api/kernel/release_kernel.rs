//! `clReleaseKernel`.

use crate::api::support::*;

release_tests!(cl::clRetainKernel, Object::Kernel, CL_INVALID_KERNEL);

#[test]
fn GivenPendingLaunchWhenReleasingItsKernelAndProgramThenItStillRuns() {
    Scene::explore(|s| {
        let (buffer, gate, kernel) = (s.buffer(), s.gate(), s.kernel(&s.program(ADD, ""), "add"));
        s.aim(kernel.raw(), buffer);
        s.marker(s.queue(), &[gate]);
        s.launch(&kernel, SIZE);
        drop(kernel);
        s.settle(gate, CL_COMPLETE);
        assert_eq!(s.bytes(buffer), added(1));
    });
}
