//! Forks, exits, signals and unloading.

use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gantry_ult::fixture::{Child, Library, isolated};

use super::*;

/// Runs `body` in a fork of this process, where it must pass.
#[track_caller]
fn in_fork(body: impl FnOnce()) {
    // SAFETY: the child uses only the driver and the C library, which both allow that.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // A child that hangs is not to outlive the test.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::_exit(catch_unwind(AssertUnwindSafe(body)).is_err().into());
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        assert_eq!(status, 0, "the fork failed");
    }
}

#[test]
fn GivenKernelsHaveRunWhenForkingThenBothProcessesRunKernelsOnOldAndNewQueues() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, MANY);
        for round in 1..=20 {
            wait(&counter.enqueue(&api.queue, &[])).expect_success();
            in_fork(|| {
                let event = counter.enqueue(&api.queue, &[]);
                poll_until(|| status(&event) == CL_COMPLETE);
                assert_eq!(counter.count(&api), round + 1);
            });
            assert_eq!(counter.count(&api), round);
        }
        in_fork(|| {
            assert_kernels_run(&ApiFixture::new());
            in_fork(|| assert_kernels_run(&api));
        });
    });
}

#[test]
fn GivenPendingCommandsWhenForkingThenEachProcessRunsThemOnce() {
    isolated(|| {
        let api = ApiFixture::new();
        let counter = Counter::new(&api, 64);
        let gate = api.user_event();
        for _ in 0..100 {
            counter.enqueue(&api.queue, &[gate.raw()]);
        }
        let open_and_count = || {
            set_status(&gate, CL_COMPLETE);
            assert_eq!(counter.count(&api), 100);
        };
        in_fork(open_and_count);
        open_and_count();
    });
}

#[test]
fn GivenRunningKernelWhenForkingThenChildHearsThatQueueIsLostAndUsesAnother() {
    isolated(|| {
        let api = ApiFixture::new();
        let (held, busy) = (Held::new(&api), api.queue_with(0));
        held.start(&busy);
        in_fork(|| {
            assert_eq!(finish(&busy), Status(CL_OUT_OF_RESOURCES));
            assert_kernels_run(&api);
        });
        held.let_go();
        finish(&busy).expect_success();
    });
}

/// Gives this process, which has one thread, a view of its own in which its control group has a
/// quota of one CPU. False if the system allows no such view.
fn pretend_quota_of_one_cpu() -> bool {
    let root = c"/sys/fs/cgroup";
    // SAFETY: the strings are terminated. Nothing is mounted unless the namespace is private.
    let mounted = unsafe {
        libc::unshare(libc::CLONE_NEWNS | libc::CLONE_NEWCGROUP) == 0
            && libc::mount(null(), c"/".as_ptr(), null(), libc::MS_REC | libc::MS_PRIVATE, null())
                == 0
            && libc::mount(c"none".as_ptr(), root.as_ptr(), c"tmpfs".as_ptr(), 0, null()) == 0
    };
    // The files of version 2, and then of version 1.
    let files = [
        ("cgroup.controllers", "cpu"),
        ("cpu.max", "100000 100000"),
        ("cpu/cpu.cfs_quota_us", "100000"),
        ("cpu/cpu.cfs_period_us", "100000"),
    ];
    if mounted {
        std::env::set_current_dir(root.to_str().unwrap()).unwrap();
        std::fs::create_dir("cpu").unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(name, text).unwrap());
    }
    mounted
}

#[test]
fn GivenControlGroupWithAQuotaWhenRunningKernelsThenThereAreNoMoreWorkersThanItAllows() {
    isolated(|| {
        in_fork(|| {
            // Without the right to pretend, the quota that the process really has must hold.
            let real = std::thread::available_parallelism().unwrap().get();
            let allowed = if pretend_quota_of_one_cpu() { 1 } else { real };
            let api = ApiFixture::new();
            assert_kernels_run(&api);
            assert_eq!([compute_units(&api), workers(allowed).len()], [allowed; 2]);
        });
    });
}

#[test]
fn GivenEndlessKernelWhenExitingThenProcessEndsSilentlyWithItsOwnStatus() {
    let ending = Child::new().run(|| {
        let api = ApiFixture::new();
        Held::new(&api).start(&api.queue);
        std::process::exit(42);
    });
    assert_eq!((ending.status.code(), ending.err.as_str()), (Some(42), ""));
}

extern "C" fn at_exit() {
    assert_kernels_run(&ApiFixture::new());
    eprint!("done");
}

#[test]
fn GivenExitHandlerWhenItRunsKernelsThenTheyWork() {
    let ending = Child::new().passes(|| {
        // SAFETY: the handler is a plain function.
        unsafe { libc::atexit(at_exit) };
        assert_kernels_run(&ApiFixture::new());
    });
    assert_eq!(ending.err, "done");
}

#[test]
fn GivenHostWaitingForEndlessKernelWhenInterruptedThenProcessDiesOfTheSignal() {
    let ending = Child::new().run(|| {
        // SAFETY: a shell's background jobs start with the signal ignored; this undoes that.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        let api = ApiFixture::new();
        Held::new(&api).start(&api.queue);
        // SAFETY: the signal goes to this process.
        std::thread::spawn(|| unsafe { libc::kill(libc::getpid(), libc::SIGINT) });
        api.finish();
    });
    assert_eq!(ending.status.signal(), Some(libc::SIGINT));
}

#[test]
fn GivenKernelsHaveRunWhenLookingAtSignalsThenNoneIsCaughtAndWorkersTakeNoneOfTheHosts() {
    isolated(|| {
        // The C library keeps two signals of its own beyond the classic ones.
        let classic = |task: &str, field| {
            u64::from_str_radix(&status_field(task, field), 16).expect("a mask") & 0x7fff_ffff
        };
        let state = || ["SigCgt", "SigIgn", "SigBlk"].map(|it| classic("/proc/thread-self", it));
        let before = state();
        let api = ApiFixture::new();
        assert_kernels_run(&api);
        assert_eq!(state(), before);

        let [interrupt, fault] = [libc::SIGINT, libc::SIGSEGV].map(|signal| 1 << (signal - 1));
        for worker in workers(compute_units(&api)) {
            poll_until(|| classic(&worker, "SigBlk") & (interrupt | fault) == interrupt);
        }
    });
}

/// Has a worker of `library` set `flag`, without waiting for it.
fn set_on_worker(library: &Library, flag: &'static AtomicU32) {
    use opencl_sys::cl_function_types::*;
    macro_rules! call {
        ($name:literal as $type:ty, $($argument:expr),*) => {
            std::mem::transmute::<*mut c_void, $type>(library.symbol($name))
                .expect("an export")($($argument),*)
        };
    }
    unsafe extern "C" fn set(arguments: *mut c_void) {
        // SAFETY: the arguments are a copy of the reference below.
        unsafe { *arguments.cast::<&AtomicU32>() }.store(1, SeqCst);
    }
    let (mut device, mut flag) = (null_mut(), flag);
    let (arguments, size) = ((&raw mut flag).cast(), size_of::<&AtomicU32>());
    // SAFETY: each function has the type that the headers give it, and valid arguments.
    let code = unsafe {
        call!(
            "clGetDeviceIDs" as clGetDeviceIDs_t,
            null_mut(),
            CL_DEVICE_TYPE_CPU,
            1,
            &mut device,
            null_mut()
        );
        let context = call!(
            "clCreateContext" as clCreateContext_t,
            null(),
            1,
            &device,
            None,
            null_mut(),
            null_mut()
        );
        let queue =
            call!("clCreateCommandQueue" as clCreateCommandQueue_t, context, device, 0, null_mut());
        call!(
            "clEnqueueNativeKernel" as clEnqueueNativeKernel_t,
            queue,
            Some(set),
            arguments,
            size,
            0,
            null(),
            null_mut(),
            0,
            null(),
            null_mut()
        )
    };
    Status(code).expect_success();
}

#[test]
fn GivenCommandInFlightWhenUnloadingAndReloadingThenItFinishesAndThreadsDoNotPileUp() {
    isolated(|| {
        static DONE: AtomicU32 = AtomicU32::new(0);
        for _ in 0..20 {
            set_on_worker(&Library::open(), &DONE);
            poll_until(|| DONE.swap(0, SeqCst) == 1);
        }
        let units = compute_units(&ApiFixture::new());
        assert_eq!(workers(units).len(), units);
    });
}
