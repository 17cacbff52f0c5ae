//! `clCreateProgramWithSource`.

use crate::api::support::*;

create_call!(cl::clCreateProgramWithSource => Object::Program, |s| {
    context: cl_context = s.context(),
    count: cl_uint = 1,
    strings: *const *const c_char = s.list([s.text(ADD)]),
    lengths: *const usize = null(),
});

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenCreatingThenInvalidContext:
            call.context = s.invalid(Object::Context);
    }
    CL_INVALID_VALUE {
        GivenCountOfZeroWhenCreatingThenInvalidValue: call.count = 0;
        GivenNoListWhenCreatingThenInvalidValue: call.strings = null();
        GivenNullStringWhenCreatingThenInvalidValue:
            (call.count, call.strings) = (2, s.list([s.text(ADD), null()]));
    }
}

#[test]
fn GivenCountedAndTerminatedStringsWhenCreatingThenTheSourceIsTheirConcatenation() {
    Call::test(|s, call| {
        (call.count, call.strings, call.lengths) =
            (3, s.list(["one|", "two", ""].map(|t| s.text(t))), s.list([3, 0, 0]));
        assert_eq!(get_text(cl::clGetProgramInfo, call.create(s), CL_PROGRAM_SOURCE), "onetwo");
    });
}

#[test]
fn GivenSourceAsEditorsSaveItWhenBuildingThenItWorksLikeCleanSource() {
    Call::test(|s, call| {
        let around: [&[u8]; 2] = s.each([
            [b"\xEF\xBB\xBF", b"\r\n"],
            [b"// caf\xE9\r\n", b"\n// no newline"],
            [b"", b"\0"],
        ]);
        let bytes = [around[0], ADD.as_bytes(), around[1]].concat();
        (call.lengths, call.strings) =
            (s.list([bytes.len()]), s.list([s.list(bytes).cast_const().cast()]));
        let program = call.create(s);
        assert_eq!((build(program), s.log(program)), (Status(CL_SUCCESS), String::new()));
        assert_eq!(s.result_of(program), added(1));
    });
}
