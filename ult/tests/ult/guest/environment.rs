//! Small stacks, floating-point modes, locales, affinity and settings.

use gantry_ult::fixture::{Child, isolated};

use super::*;

#[test]
fn GivenThreadWith256KbOfStackWhenBuildingAndRunningDeepCodeThenResultIsRight() {
    isolated(|| {
        let run = || {
            let api = ApiFixture::new();
            let nested = format!("{}x[0]{}", "(1 + ".repeat(100), ")".repeat(100));
            let source = format!(
                "kernel void deep(global uint *x) {{
                    uint table[100000];
                    for (uint i = 0; i < 100000; i++) table[i] = i + {nested};
                    x[0] = table[x[1]];
                }}"
            );
            let kernel = api.kernel(&api.program(&source, ""), "deep");
            let buffer = api.buffer_of(&[0u32, 99_999]);
            api.set_arg(&kernel, 0, buffer.raw());
            for round in 1..=3 {
                api.launch(&kernel, 1);
                assert_eq!(api.read::<u32>(&buffer)[0], round * 100_099);
            }
            assert_kernels_run(&api);
        };
        let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(run);
        thread.expect("a thread").join().expect("no panic");
    });
}

#[test]
fn GivenProcessThatCanWriteNoFileWhenBuildingAndRunningThenResultIsRight() {
    let nowhere = "/proc/nowhere";
    Child::new().env("HOME", nowhere).env("TMPDIR", nowhere).env("XDG_CACHE_HOME", nowhere).passes(
        || {
            std::env::set_current_dir("/proc").expect("a read-only folder");
            // SAFETY: this only lowers a limit. Writing any file now ends the process.
            unsafe {
                libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 })
            };
            assert_kernels_run(&ApiFixture::new());
        },
    );
}

#[cfg(target_arch = "x86_64")]
fn swap_mode(new: u32) -> u32 {
    let mut old = 0;
    // SAFETY: the test does no floating-point arithmetic of its own in the unusual mode.
    unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
    old
}

#[cfg(target_arch = "x86_64")]
#[test]
fn GivenHostRoundsUpFlushesAndTrapsWhenRunningKernelThenResultsAreStandardAndModeIsKept() {
    /// Upward rounding, flush to zero, denormals are zero, and traps on all but inexact results.
    const HOSTILE: u32 = 0x4000 | 0x8000 | 0x40 | 0x1000;
    isolated(|| {
        let source = "kernel void work(global float4 *x) {
            float4 v = x[get_global_id(0)];
            x[get_global_id(0)] = (float4)(v.x + 0x1p-30f, v.y * 0.5f, 1.0f / v.z, 1.0f + 0x1p-30f);
        }";
        let input = [1.0, f32::MIN_POSITIVE, 0.0, 0.0].map(f32::to_bits);
        let expected = [1.0, f32::MIN_POSITIVE / 2.0, f32::INFINITY, 1.0].map(f32::to_bits);

        let usual = swap_mode(HOSTILE);
        let api = ApiFixture::new();
        let kernel = api.kernel(&api.program(source, ""), "work");
        let results = [1, 1, MANY, MANY].map(|items| {
            let buffer = api.buffer_of(&vec![input; items]);
            api.set_arg(&kernel, 0, buffer.raw());
            api.launch(&kernel, items);
            api.read::<[u32; 4]>(&buffer)
        });
        assert_eq!(swap_mode(usual), HOSTILE);
        assert_eq!(results.iter().flatten().find(|&&result| result != expected), None);
    });
}

#[test]
fn GivenHostLocaleWhenKernelParsesAndPrintsNumbersThenTheyHavePointsAndLocaleIsKept() {
    let ending = Child::new().passes(|| {
        // SAFETY: no other thread uses the locale, and the names are terminated.
        let set = |name: *const std::ffi::c_char| unsafe {
            let name = libc::setlocale(libc::LC_ALL, name);
            (!name.is_null()).then(|| std::ffi::CStr::from_ptr(name).to_owned())
        };
        // The first that is installed. The first two write a decimal comma.
        let chosen = [c"de_DE.UTF-8", c"fr_FR.UTF-8", c"C.UTF-8", c"C"]
            .iter()
            .find_map(|name| set(name.as_ptr()));
        let api = ApiFixture::new();
        let program =
            api.program(r#"kernel void show() { printf("<%.2f>", 1.25f + HALF); }"#, "-DHALF=0.5f");
        api.launch(&api.kernel(&program, "show"), 1);
        api.finish();
        assert_eq!(set(null()), chosen);
    });
    assert!(ending.out.contains("<1.75>"), "{}", ending.out);
}

#[test]
fn GivenProcessBoundToOneCpuWhenRunningKernelsThenOneWorkerStaysOnThatCpu() {
    isolated(|| {
        // SAFETY: a set is plain bits, and the calls get its size.
        let cpu = unsafe {
            let (cpu, mut set) = (libc::sched_getcpu() as usize, std::mem::zeroed());
            libc::CPU_SET(cpu, &mut set);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
            cpu
        };
        let api = ApiFixture::new();
        assert_eq!(compute_units(&api), 1);
        assert_kernels_run(&api);
        let allowed: Vec<_> =
            workers(1).iter().map(|it| status_field(it, "Cpus_allowed_list")).collect();
        assert_eq!(allowed, [cpu.to_string()]);
    });
}

#[test]
fn GivenOnlyEnumerationAndSmallTransfersWhenCountingThreadsThenNoneHasStarted() {
    isolated(|| {
        let before = status_field("/proc/self", "Threads");
        let api = ApiFixture::new();
        assert_eq!(api.read::<u32>(&api.buffer_of(&[7u32])), [7]);
        assert_eq!(status_field("/proc/self", "Threads"), before);
    });
}

fn create_empty_buffer() {
    let api = ApiFixture::new();
    // SAFETY: there is no host pointer.
    let buffer =
        create(|code| unsafe { clCreateBuffer(api.context.raw(), 0, 0, null_mut(), code) });
    assert_eq!(buffer, Err(Status(CL_INVALID_BUFFER_SIZE)));
}

#[test]
fn GivenErrorLogWhenCallFailsThenOneLineNamesCallCodeAndReason() {
    let ending = Child::new().env("GANTRY_LOG", "errors").passes(create_empty_buffer);
    assert!(
        ending.err.starts_with("gantry: clCreateBuffer: CL_INVALID_BUFFER_SIZE: size 0 "),
        "{}",
        ending.err
    );
    assert_eq!(ending.err.lines().count(), 1);
}

#[test]
fn GivenNoErrorLogWhenCallFailsThenNothingIsPrinted() {
    assert_eq!(Child::new().env("GANTRY_LOG", "").passes(create_empty_buffer).err, "");
}

#[test]
fn GivenUnknownTargetWhenRunningKernelsThenItIsReportedOnceAndIgnored() {
    let ending = Child::new()
        .env("GANTRY_TARGET", "abacus")
        .passes(|| assert_kernels_run(&ApiFixture::new()));
    assert!(ending.err.starts_with("gantry: ignoring GANTRY_TARGET: "), "{}", ending.err);
    assert_eq!(ending.err.lines().count(), 1);
}
