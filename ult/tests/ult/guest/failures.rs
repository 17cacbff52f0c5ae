//! Builds and commands that cannot succeed say why, and leave the driver usable.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex};

use gantry_runtime::{Device, Failure, QueueMode, Submission, Work};
use gantry_ult::fixture::{Context, Grid, isolated};

use super::*;

/// What the contexts' callbacks have been told.
static MESSAGES: Mutex<String> = Mutex::new(String::new());

fn listening_fixture() -> ApiFixture {
    extern "C" fn note(message: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
        // SAFETY: the message is a terminated string.
        let message = unsafe { CStr::from_ptr(message) };
        MESSAGES.lock().unwrap().push_str(&message.to_string_lossy());
    }
    let mut api = ApiFixture::new();
    // SAFETY: the list has one device, and the callback takes no data.
    let context = create(|code| unsafe {
        clCreateContext(null(), 1, &api.device, Some(note), null_mut(), code)
    });
    api.context = Context::own(context.expect("a context"));
    api.queue = api.queue_with(0);
    api
}

#[track_caller]
fn assert_told(reason: &str) {
    let messages = MESSAGES.lock().unwrap().clone();
    assert!(messages.contains(reason), "{messages}");
}

#[track_caller]
fn assert_build_fails(source: &str, log: &str) {
    let api = ApiFixture::new();
    let program = api.source(source);
    assert_eq!(api.build(&program, ""), Status(CL_BUILD_PROGRAM_FAILURE));
    assert_eq!(api.build_log(&program), log);
    assert_kernels_run(&api);
}

#[test]
fn GivenPrivateArrayOf64MbInAHelperWhenBuildingThenTheLogNamesTheLimitAndTheKernel() {
    let source = "int pick(int at) { int a[16 << 20]; a[at] = 1; return a[at / 2]; }
                  kernel void small(global int *p) { *p = 1; }
                  kernel void large(global int *p) { *p = pick(*p); }";
    let log = "error: a work-item needs more than 16 MB of private memory: `large` declares \
               67108864 bytes\n";
    isolated(|| assert_build_fails(source, log));
}

#[test]
fn GivenCallsThatDoubleAHundredTimesWhenBuildingThenTheLogNamesTheLimitAndTheKernel() {
    let level = |n: usize| format!("int f{}(int x) {{ return f{n}(x) * f{n}(x + 1); }}\n", n + 1);
    let levels: String = (0..100).map(level).collect();
    let source = format!(
        "int f0(int x) {{ return x; }}\n{levels}kernel void k(global int *p) {{ *p = f100(*p); }}"
    );
    let log = "error: `k` has more than 8000000 instructions once its calls are inlined\n";
    isolated(|| assert_build_fails(&source, log));
}

#[test]
fn GivenGroupWithTooMuchPrivateMemoryWhenLaunchingThenTheCommandFailsOnceAndSaysWhy() {
    let source = "kernel void k(global int *p) {
        int a[1 << 18];
        a[*p] = 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        *p = a[*p / 2];
    }";
    isolated(|| {
        let api = listening_fixture();
        let (kernel, buffer) = (api.kernel(&api.program(source, ""), "k"), api.buffer_of(&[0]));
        api.set_arg(&kernel, 0, buffer.raw());
        let event = api.launch(&kernel, Grid::new([4096]).local([4096]));

        assert_eq!(finish(&api.queue), Status(CL_OUT_OF_RESOURCES));
        assert_eq!(status(&event), CL_OUT_OF_RESOURCES);
        assert_told("1024 MB of private memory");
        assert_kernels_run(&api);
    });
}

#[test]
fn GivenFarTooMuchLocalMemoryWhenLaunchingThenTheCallFailsAndNamesTheLimit() {
    let source = "kernel void own() { volatile local char a[1L << 31]; a[get_local_id(0)] = 1; }
                  kernel void given(local char *a, local char *b) { *a = *b; }";
    isolated(|| {
        let api = listening_fixture();
        let program = api.program(source, "");
        let [own, given] = ["own", "given"].map(|name| api.kernel(&program, name));
        for index in 0..2 {
            // SAFETY: a local argument takes no value. The sum of these sizes wraps to 0.
            Status(unsafe { clSetKernelArg(given.raw(), index, 1 << 63, null()) }).expect_success();
        }
        for (kernel, bytes) in [(own, 1 << 31), (given, usize::MAX)] {
            // SAFETY: there is no list.
            let code =
                unsafe { clEnqueueTask(api.queue.raw(), kernel.raw(), 0, null(), null_mut()) };
            assert_eq!(Status(code), Status(CL_OUT_OF_RESOURCES));
            assert_told(&format!("needs {bytes} bytes of local memory; the limit is 262144"));
        }
    });
}

#[test]
fn GivenPanicInTheCompilerWhenBuildingThenTheBuildFailsWithItsMessage() {
    isolated(|| {
        let outcome = gantry_compiler::isolated(|| panic!("broken {}", "invariant"));

        assert!(outcome.program.is_none());
        assert_eq!(outcome.log, "internal compiler error: broken invariant\n");
    });
}

#[test]
fn GivenPanicInACommandWhenItRunsThenItFailsWithItsMessageAndTheQueueGoesOn() {
    isolated(|| {
        let listener = Box::new(|message: &str| MESSAGES.lock().unwrap().push_str(message));
        let context = gantry_runtime::Context::new(Some(listener), Default::default());
        let queue =
            gantry_runtime::Queue::new(context, Device::root().clone(), QueueMode::default());
        let later = Arc::new(AtomicU32::new(0));
        let seen = later.clone();
        queue.submit(Work::call(|| panic!("broken invariant")), Submission::default()).unwrap();
        queue.submit(Work::call(move || later.store(1, SeqCst)), Submission::default()).unwrap();

        assert_eq!((queue.finish(), seen.load(SeqCst)), (Err(Failure::Execution), 1));
        assert_told("internal error: broken invariant");
    });
}
