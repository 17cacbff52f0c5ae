//! `clGetKernelArgInfo`.

use crate::api::support::*;

query_call!(cl::clGetKernelArgInfo => CL_KERNEL_ARG_TYPE_NAME, |s| {
    kernel: cl_kernel = s.valid(Object::Kernel),
    index: cl_uint = 0,
});

kernel_tests!();

refusals! { |s, call|
    CL_INVALID_ARG_INDEX {
        GivenIndexPastTheLastWhenQueryingThenInvalidArgIndex: call.index = 2;
    }
}

#[test]
fn GivenOptionsWithoutArgumentInfoWhenQueryingThenOnlyTheNameIsNotAvailable() {
    Call::test(|s, call| {
        call.kernel = s.kernel_in(s.built("kernel void k(int it) {}", "-w"), "k");
        assert_eq!(info_string(call.ask(CL_KERNEL_ARG_TYPE_NAME)), "int");
        let status = call.ask(CL_KERNEL_ARG_NAME)(0, null_mut(), null_mut());
        assert_eq!(Status(status), Status(CL_KERNEL_ARG_INFO_NOT_AVAILABLE));
    });
}

#[test]
fn GivenDeclarationWhenQueryingThenItsPartsAreReported() {
    const CONST: cl_uint = CL_KERNEL_ARG_TYPE_CONST;
    Call::test(|s, call| {
        let (declaration, type_name, space, qualifiers) = s.each([
            ("const unsigned int", "uint", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0),
            ("Alias", "Alias", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0),
            (
                "global const float4 * restrict",
                "float4*",
                CL_KERNEL_ARG_ADDRESS_GLOBAL,
                CONST | CL_KERNEL_ARG_TYPE_RESTRICT,
            ),
            ("constant struct Tag *", "struct Tag*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CONST),
            (
                "local volatile char *",
                "char*",
                CL_KERNEL_ARG_ADDRESS_LOCAL,
                CL_KERNEL_ARG_TYPE_VOLATILE,
            ),
        ]);
        let source =
            format!("typedef struct Tag {{ int i; }} Alias; kernel void k({declaration} it) {{}}");
        call.kernel = s.kernel_in(s.built(&source, "-cl-kernel-arg-info"), "k");
        assert_eq!(
            [CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME].map(|name| info_string(call.ask(name))),
            ["it", type_name]
        );
        assert_eq!(info::<cl_uint>(call.ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER)), space);
        assert_eq!(
            info::<cl_uint>(call.ask(CL_KERNEL_ARG_ACCESS_QUALIFIER)),
            CL_KERNEL_ARG_ACCESS_NONE
        );
        assert_eq!(
            info::<cl_bitfield>(call.ask(CL_KERNEL_ARG_TYPE_QUALIFIER)),
            cl_bitfield::from(qualifiers)
        );
    });
}
