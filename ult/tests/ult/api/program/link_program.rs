//! `clLinkProgram`.

use crate::api::support::*;

const CALLER: &str = "int twice(int x);
    kernel void add(global uchar *data, int amount) { data[get_global_id(0)] += twice(amount); }";
const CALLEE: &str = "int twice(int x) { return 2 * x; }";

create_call!(cl::clLinkProgram => Object::Program, |s| {
    context: cl_context = s.context(),
    device_count: cl_uint = 0,
    devices: *const cl_device_id = null(),
    options: *const c_char = null(),
    count: cl_uint = 2,
    inputs: *const cl_program = s.list([caller, s.compiled(CALLEE)]),
    notify: cl::Callback = None,
    user_data: *mut c_void = null_mut(),
} with {
    caller: cl_program = s.compiled(CALLER),
});

build_tests!();

refusals! { |s, call|
    CL_INVALID_CONTEXT {
        GivenInvalidContextWhenLinkingThenInvalidContext: call.context = s.invalid(Object::Context);
        GivenInputOfAnotherContextWhenLinkingThenInvalidContext:
            call.inputs = s.list([call.caller, s.foreign().compiled(CALLEE)]);
    }
    CL_INVALID_VALUE {
        GivenInputsWithoutCountWhenLinkingThenInvalidValue: call.count = 0;
        GivenNoInputsWhenLinkingThenInvalidValue:
            (call.count, call.inputs) = (s.each([0, 2]), null());
    }
    CL_INVALID_PROGRAM {
        GivenInvalidInputWhenLinkingThenInvalidProgram:
            call.inputs = s.list([call.caller, s.invalid(Object::Program)]);
    }
    CL_INVALID_LINKER_OPTIONS {
        GivenUnknownOrMisplacedOptionWhenLinkingThenInvalidLinkerOptions:
            call.options = s.text(s.each(["-unknown", "-enable-link-options"]));
    }
    CL_INVALID_OPERATION {
        GivenInputThatIsNoObjectOrLibraryWhenLinkingThenInvalidOperation:
            call.inputs = s.list([call.caller, s.each([s.unbuilt(CALLEE), s.built(CALLEE, "")])]);
    }
}

#[test]
fn GivenInputWhoseBuildIsInProgressWhenLinkingThenInvalidOperation() {
    Call::test(|s, call| {
        let stalled = Stalled::building(s);
        assert_eq!(
            Call { inputs: s.list([call.caller, stalled.program]), ..*call }.status(),
            Status(CL_INVALID_OPERATION)
        );
        stalled.supply(CALLEE);
    });
}

#[test]
fn GivenMissingOrRepeatedDefinitionWhenLinkingThenTheFailedProgramsLogNamesIt() {
    Call::test(|s, call| {
        let inputs =
            s.each([vec![call.caller], vec![call.caller, s.compiled(CALLEE), s.compiled(CALLEE)]]);
        (call.count, call.inputs) = (inputs.len() as cl_uint, s.list(inputs));
        let code = s.list([0]);
        let program = s.own(Object::Program, call.invoke(code));
        assert_eq!(Status(peek(code)), Status(CL_LINK_PROGRAM_FAILURE));
        assert_eq!(s.build_info::<cl_int>(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
        assert!(s.log(program).contains("twice"), "{}", s.log(program));
    });
}

#[test]
fn GivenObjectsWhenLinkingThenTheKernelCallsAcrossThem() {
    Call::test(|s, call| {
        call.options =
            s.text(s.each(["", "-cl-fast-relaxed-math -cl-denorms-are-zero -cl-no-signed-zeros"]));
        assert_eq!(s.result_of(call.create(s)), added(2));
    });
}

#[test]
fn GivenLibraryWithAnUnresolvedCallWhenLinkingItOrItsBinaryLaterThenTheKernelRuns() {
    Call::test(|s, call| {
        let library =
            Call { count: 1, options: s.text("-create-library -enable-link-options"), ..*call }
                .create(s);
        let library = s.each([library, s.loaded(&binary_of(library))]);
        assert_eq!(
            s.build_info::<cl_uint>(library, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY
        );
        assert_eq!(s.result_of(s.linked(&[library, s.compiled(CALLEE)])), added(2));
    });
}

#[test]
fn GivenCallbackWhenLinkingThenItGetsTheFinishedProgram() {
    Call::test(|s, call| {
        let listener = Listener::new();
        let program =
            Call { notify: Some(on_object), user_data: listener.data(0), ..*call }.create(s);
        assert_eq!((listener.next().handle, s.result_of(program)), (program as usize, added(2)));
    });
}
