//! `clGetKernelInfo`.

use crate::api::support::*;

query_call!(cl::clGetKernelInfo => CL_KERNEL_CONTEXT, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
});

kernel_tests!();

#[test]
fn GivenKernelWhenQueryingThenItHasItsNameArgumentsAndOwners() {
    Call::test(|s, call| {
        let program = s.built(ADD, "");
        call.kernel = s.kernel_in(program, "add");
        assert_eq!(info_string(call.ask(CL_KERNEL_FUNCTION_NAME)), "add");
        assert_eq!(info::<cl_uint>(call.ask(CL_KERNEL_NUM_ARGS)), 2);
        assert_eq!(
            [s.context(), program],
            [CL_KERNEL_CONTEXT, CL_KERNEL_PROGRAM].map(|name| info(call.ask(name)))
        );
        assert_eq!(info_string(call.ask(CL_KERNEL_ATTRIBUTES)), "");
    });
}

#[test]
fn GivenAttributeWithSpacedSizesWhenQueryingThenTheSpacesAreDropped() {
    Call::test(|s, call| {
        call.kernel =
            s.kernel_of("kernel __attribute__((work_group_size_hint(8, 2, 1))) void k() {}");
        assert_eq!(info_string(call.ask(CL_KERNEL_ATTRIBUTES)), "work_group_size_hint(8,2,1)");
    });
}

#[test]
fn GivenAttributeWhenQueryingThenItIsReportedAsWritten() {
    Call::test(|s, call| {
        let attribute = s.each([
            "reqd_work_group_size(2,3,4)",
            "work_group_size_hint(8,1,1)",
            "vec_type_hint(float4)",
        ]);
        call.kernel = s.kernel_of(&format!("kernel __attribute__(({attribute})) void k() {{}}"));
        assert_eq!(info_string(call.ask(CL_KERNEL_ATTRIBUTES)), attribute);
    });
}
