//! `clCloneKernel`.

use crate::api::support::*;

create_call!(cl::clCloneKernel => Object::Kernel, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
});

kernel_tests!();

#[test]
fn GivenArgumentsWhenCloningThenTheCloneHasThemAndChangesAlone() {
    Call::test(|s, call| {
        let buffer = s.buffer();
        s.aim(call.kernel, buffer);
        let clone = call.create(s);
        s.set(clone, 1, 10i32);
        s.run(clone);
        s.run(call.kernel);
        assert_eq!(s.bytes(buffer), added(11));
    });
}
