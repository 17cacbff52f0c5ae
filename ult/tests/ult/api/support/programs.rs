//! Ready-made programs and kernels.

use std::ffi::CString;
use std::fs::File;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;

use tempfile::TempDir;

use super::*;

pub const ADD: &str =
    "kernel void add(global uchar *data, int amount) { data[get_global_id(0)] += amount; }";

/// The contents of [`Scene::buffer`] after `add` has run on all of it.
pub fn added(amount: u8) -> Vec<u8> {
    counting(SIZE).iter().map(|byte| byte + amount).collect()
}

pub fn binary_of(program: cl_program) -> Vec<u8> {
    let mut binary =
        vec![0u8; get::<usize>(cl::clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES)];
    let mut address = binary.as_mut_ptr();
    let query = ask(cl::clGetProgramInfo, program, CL_PROGRAM_BINARIES);
    Status(query(size_of_val(&address), (&raw mut address).cast(), null_mut())).expect_success();
    binary
}

pub fn build(program: cl_program) -> Status {
    // SAFETY: there is no list, no option and no callback.
    Status(unsafe { cl::clBuildProgram(program, 0, null(), null(), None, null_mut()) })
}

pub fn compile(program: cl_program) -> Status {
    // SAFETY: there is no list, no option and no callback.
    Status(unsafe {
        cl::clCompileProgram(program, 0, null(), null(), 0, null(), null(), None, null_mut())
    })
}

impl Scene {
    pub fn unbuilt(&self, source: &str) -> cl_program {
        self.own(Object::Program, self.source(source).into_raw())
    }

    #[track_caller]
    pub fn built(&self, source: &str, options: &str) -> cl_program {
        self.own(Object::Program, self.program(source, options).into_raw())
    }

    #[track_caller]
    pub fn compiled(&self, source: &str) -> cl_program {
        let program = self.unbuilt(source);
        compile(program).expect_success();
        program
    }

    #[track_caller]
    pub fn linked(&self, inputs: &[cl_program]) -> cl_program {
        let (context, count, inputs) = (self.context(), inputs.len() as cl_uint, inputs.as_ptr());
        // SAFETY: the list has `count` programs.
        let program = create(|code| unsafe {
            cl::clLinkProgram(context, 0, null(), null(), count, inputs, None, null_mut(), code)
        });
        self.own(Object::Program, program.expect("a linked program"))
    }

    #[track_caller]
    pub fn loaded(&self, binary: &[u8]) -> cl_program {
        let (context, length, bytes) = (self.context(), binary.len(), binary.as_ptr());
        // SAFETY: there is one device, with one binary of the length given.
        let program = create(|code| unsafe {
            cl::clCreateProgramWithBinary(
                context,
                1,
                &self.device,
                &length,
                &bytes,
                null_mut(),
                code,
            )
        });
        self.own(Object::Program, program.expect("a program"))
    }

    #[track_caller]
    pub fn unbuilt_il(&self, il: &[u8]) -> cl_program {
        // SAFETY: the module has this length.
        let program = create(|code| unsafe {
            cl::clCreateProgramWithIL(self.context(), il.as_ptr().cast(), il.len(), code)
        });
        self.own(Object::Program, program.expect("a program"))
    }

    /// [`ADD`] in another context.
    pub fn unbuilt_in(&self, context: cl_context) -> cl_program {
        let source = self.text(ADD);
        // SAFETY: there is one string, and it is terminated.
        let program = create(|code| unsafe {
            cl::clCreateProgramWithSource(context, 1, &source, null(), code)
        });
        self.own(Object::Program, program.expect("a program"))
    }

    #[track_caller]
    pub fn build_for(&self, device: cl_device_id, program: cl_program, options: &str) {
        let options = self.text(options);
        // SAFETY: the list has one device, and the options are terminated.
        Status(unsafe { cl::clBuildProgram(program, 1, &device, options, None, null_mut()) })
            .expect_success();
    }

    pub fn built_for_two_devices(&self) -> cl_program {
        let program = self.unbuilt_in(self.context_of(&self.sub_devices()[..2]));
        build(program).expect_success();
        program
    }

    #[track_caller]
    pub fn build_info<T: bytemuck::Zeroable + Copy>(
        &self,
        program: cl_program,
        name: cl_uint,
    ) -> T {
        info(self.ask_build(program, name))
    }

    #[track_caller]
    pub fn log(&self, program: cl_program) -> String {
        info_string(self.ask_build(program, CL_PROGRAM_BUILD_LOG))
    }

    pub fn ask_build(
        &self,
        program: cl_program,
        name: cl_uint,
    ) -> impl Fn(usize, *mut c_void, *mut usize) -> cl_int {
        // SAFETY: the `info` functions pass valid pointers.
        move |size, to, got| unsafe {
            cl::clGetProgramBuildInfo(program, self.device, name, size, to, got)
        }
    }

    #[track_caller]
    pub fn kernel_in(&self, program: cl_program, name: &str) -> cl_kernel {
        // SAFETY: the name is terminated.
        let kernel = create(|code| unsafe { cl::clCreateKernel(program, self.text(name), code) });
        self.own(Object::Kernel, kernel.expect("a kernel"))
    }

    /// The kernel `k` of `source`, without arguments.
    #[track_caller]
    pub fn kernel_of(&self, source: &str) -> cl_kernel {
        self.kernel_in(self.built(source, ""), "k")
    }

    #[track_caller]
    pub fn set<T: 'static>(&self, kernel: cl_kernel, index: cl_uint, value: T) {
        // SAFETY: the value has the size given.
        Status(unsafe { cl::clSetKernelArg(kernel, index, size_of::<T>(), self.data([value])) })
            .expect_success();
    }

    /// Sets the arguments of an `add` kernel, so that it adds 1 to `buffer`.
    pub fn aim(&self, kernel: cl_kernel, buffer: cl_mem) -> cl_kernel {
        self.set(kernel, 0, buffer);
        self.set(kernel, 1, 1i32);
        kernel
    }

    pub fn adder(&self, buffer: cl_mem) -> cl_kernel {
        self.aim(self.valid(Object::Kernel), buffer)
    }

    /// Runs `kernel` to its end on [`SIZE`] work-items.
    #[track_caller]
    pub fn run(&self, kernel: cl_kernel) {
        self.launch(&std::mem::ManuallyDrop::new(gantry_ult::fixture::Kernel::own(kernel)), SIZE);
        self.finish();
    }

    /// What the kernel `add` of `program` makes of a counting buffer, with an amount of 1.
    #[track_caller]
    pub fn result_of(&self, program: cl_program) -> Vec<u8> {
        let buffer = self.buffer();
        self.run(self.aim(self.kernel_in(program, "add"), buffer));
        self.bytes(buffer)
    }
}

/// A program whose source includes a FIFO. Its build cannot end until the test supplies the text,
/// so the test can look at a build in progress without depending on time.
pub struct Stalled {
    pub program: cl_program,
    pub listener: Listener,
    folder: TempDir,
}

impl Stalled {
    pub fn new(s: &Scene) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let path = folder.path().join("late.h");
        let c_path = CString::new(path.as_os_str().as_bytes()).expect("no NUL");
        // SAFETY: the path is terminated.
        assert_eq!(unsafe { libc::mkfifo(c_path.as_ptr(), 0o600) }, 0);
        let program = s.unbuilt(&format!("#include \"{}\"\n", path.display()));
        Self { program, listener: Listener::new(), folder }
    }

    /// A program whose build is in progress.
    pub fn building(s: &Scene) -> Self {
        let stalled = Self::new(s);
        let (program, data) = (stalled.program, stalled.listener.data(0));
        // SAFETY: the callback and its data belong together.
        Status(unsafe { cl::clBuildProgram(program, 0, null(), null(), Some(on_object), data) })
            .expect_success();
        stalled
    }

    /// Fails unless the compiler has the other end open.
    fn open_for_writing(&self) -> std::io::Result<File> {
        let path = self.folder.path().join("late.h");
        File::options().write(true).custom_flags(libc::O_NONBLOCK).open(path)
    }

    /// Gives the compiler `text`, and waits for the callback.
    pub fn supply(&self, text: &str) {
        let mut fifo = loop {
            match self.open_for_writing() {
                Ok(fifo) => break fifo,
                // A build that ends without ever opening the FIFO must fail the test, not hang it.
                Err(_) => self.listener.expect_silence(),
            }
            std::thread::yield_now();
        };
        fifo.write_all(text.as_bytes()).unwrap();
        drop(fifo);
        assert_eq!(self.listener.next().handle, self.program as usize);
    }
}

impl Drop for Stalled {
    /// Wakes a compiler that still waits for a writer, after a test has failed.
    fn drop(&mut self) {
        drop(self.open_for_writing());
    }
}
