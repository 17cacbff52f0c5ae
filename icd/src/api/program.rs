//! Creating programs, and their queries.

use std::ffi::CStr;

use runtime::compiler::{Executable, ProgramKind};
use runtime::{Build, BuildStatus};

use super::prelude::*;
use super::{device_handles, device_index};

pub struct Program {
    pub core: Arc<runtime::Program>,
    pub devices: Vec<Ref<Device>>,
    pub context: Ref<Context>,
    /// Whether `clLinkProgram` made it. Such a program cannot be built again.
    pub linked: bool,
}

kind!(Program, "program", CL_INVALID_PROGRAM, |program| Some(&program.context));

impl Program {
    pub fn index_of(&self, device: &Object<Device>) -> ApiResult<usize> {
        device_index(&self.devices, device, "program")
    }

    /// The positions of the devices whose builds `device` may use, in order of preference.
    pub fn lineage(&self, device: &Object<Device>) -> impl Iterator<Item = usize> {
        let position =
            |device: &Object<Device>| self.devices.iter().position(|listed| **listed == *device);
        std::iter::once(device).chain(device.ancestors()).filter_map(position)
    }

    /// The build for `device`. A sub-device that has none of its own uses its parent's.
    pub fn build_for(&self, device: &Object<Device>) -> Build {
        let mut builds = self.lineage(device).map(|index| self.core.build_on(index));
        let exists = |build: &Build| build.status != BuildStatus::None || build.binary.is_some();
        builds.find(exists).unwrap_or_default()
    }

    pub fn executable(&self) -> ApiResult<Arc<Executable>> {
        self.core
            .executable()
            .ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program has no executable"))
    }

    /// The binary for each device, which is empty if there is none.
    fn binaries(&self) -> Vec<Vec<u8>> {
        let binary = |device| self.build_for(device).binary.map(|binary| binary.to_binary());
        self.devices.iter().map(|device| binary(device).unwrap_or_default()).collect()
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithSource(
    context: Handle<'_, Context>,
    count: cl_uint,
    strings: *const Address,
    lengths: *const usize,
    errcode: Out<'_, cl_int>,
) -> cl_program {
    // SAFETY: as specified.
    let (strings, lengths) = unsafe { (List::new(count, strings), List::new(count, lengths)) };
    ffi::create("clCreateProgramWithSource", context, errcode, || {
        let context = context.get()?;
        let mut source = Vec::new();
        for (index, string) in strings.required("strings")?.iter().enumerate() {
            let start = ptr::with_exposed_provenance(string.required("one of the strings")?);
            // SAFETY: a string has its length, or ends in a zero byte if that is not given.
            let text = unsafe {
                match lengths.given().map_or(0, |lengths| lengths[index]) {
                    0 => CStr::from_ptr(start).to_bytes(),
                    length => string.bytes(length).unwrap_or_default(),
                }
            };
            // Many programs count the terminator in the length.
            let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            source.extend_from_slice(&text[..end]);
        }
        let devices = context.devices.clone();
        let core = runtime::Program::new(context.core.clone(), devices.len(), Some(source.into()));
        Ok(Program { core, devices, context: context.share(), linked: false })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithBinary(
    context: Handle<'_, Context>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    lengths: *const usize,
    binaries: *const Address,
    binary_status: *mut cl_int,
    errcode: Out<'_, cl_int>,
) -> cl_program {
    // SAFETY: as specified, each list has an item for each device.
    let (devices, lengths, binaries, statuses) = unsafe {
        (
            List::new(num_devices, devices),
            List::new(num_devices, lengths),
            List::new(num_devices, binaries),
            OutList::new(num_devices, binary_status, Out::NULL),
        )
    };
    ffi::create("clCreateProgramWithBinary", context, errcode, || {
        let context = context.get()?;
        let devices = context.members(devices.required("device_list")?)?;
        let blobs = binaries.required("binaries")?.iter().zip(lengths.required("lengths")?);
        // SAFETY: each binary has its length.
        let opened: Vec<_> =
            blobs.map(|(blob, &length)| open_binary(unsafe { blob.bytes(length) })).collect();
        statuses.fill(
            opened.iter().map(|it| it.as_ref().map_or_else(|why| why.code(), |_| CL_SUCCESS)),
        );
        let binaries = opened.into_iter().collect::<ApiResult<_>>()?;
        let core = runtime::Program::with_binaries(context.core.clone(), binaries);
        Ok(Program { core, devices, context: context.share(), linked: false })
    })
}

fn open_binary(bytes: Option<&[u8]>) -> ApiResult<runtime::compiler::Program> {
    let Some(bytes @ [_, ..]) = bytes else { bail!(CL_INVALID_VALUE, "a binary is null or empty") };
    runtime::compiler::Program::from_binary(bytes).map_err(|why| error!(CL_INVALID_BINARY, "{why}"))
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainProgram(program: Handle<'_, Program>) -> cl_int {
    ffi::call("clRetainProgram", program, || program.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseProgram(program: Handle<'_, Program>) -> cl_int {
    ffi::call("clReleaseProgram", program, || program.release())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramInfo(
    program: Handle<'_, Program>,
    name: cl_program_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetProgramInfo", program, || program_info(program.get()?, name, sink))
}

fn program_info(
    program: &Object<Program>,
    name: cl_program_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_PROGRAM_REFERENCE_COUNT => sink.value::<cl_uint>(program.api_references()),
        CL_PROGRAM_CONTEXT => sink.value::<cl_context>(program.context.raw()),
        CL_PROGRAM_NUM_DEVICES => sink.value(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => sink.slice::<cl_device_id>(&device_handles(&program.devices)),
        CL_PROGRAM_SOURCE => sink.text(program.core.source().map_or(&[][..], |source| source)),
        CL_PROGRAM_IL => {
            sink.slice::<u8>(program.core.il().as_ref().map_or(&[], |il| il.binary.bytes()))
        }
        CL_PROGRAM_BINARY_SIZES => {
            sink.slice::<usize>(&program.binaries().iter().map(Vec::len).collect::<Vec<_>>())
        }
        // SAFETY: for this query, the application gives pointers to room of the sizes above.
        CL_PROGRAM_BINARIES => unsafe { sink.scatter(&program.binaries()) },
        CL_PROGRAM_NUM_KERNELS => sink.value::<usize>(program.executable()?.kernels().len()),
        CL_PROGRAM_KERNEL_NAMES => {
            let executable = program.executable()?;
            let names = executable.kernels().iter().map(|kernel| kernel.info().name.as_str());
            sink.text(names.collect::<Vec<_>>().join(";"))
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            program.executable().and_then(|_| sink.flag(false))
        }
        _ => bail!(CL_INVALID_VALUE, "unknown program query {name:#x}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramBuildInfo(
    program: Handle<'_, Program>,
    device: Handle<'_, Device>,
    name: cl_program_build_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetProgramBuildInfo", program, || {
        let (program, device) = (program.get()?, device.get()?);
        program.index_of(device)?;
        build_info(program.build_for(device), name, sink)
    })
}

fn build_info(
    build: Build,
    name: cl_program_build_info,
    sink: InfoSink<'_>,
) -> ApiResult<Answered> {
    match name {
        CL_PROGRAM_BUILD_STATUS => sink.value::<cl_build_status>(match build.status {
            BuildStatus::None => CL_BUILD_NONE,
            BuildStatus::InProgress => CL_BUILD_IN_PROGRESS,
            BuildStatus::Succeeded => CL_BUILD_SUCCESS,
            BuildStatus::Failed => CL_BUILD_ERROR,
        }),
        CL_PROGRAM_BUILD_OPTIONS => sink.text(build.options),
        CL_PROGRAM_BUILD_LOG => sink.text(&*build.log),
        CL_PROGRAM_BINARY_TYPE => {
            sink.value::<cl_program_binary_type>(match build.binary.map(|binary| binary.kind()) {
                None => CL_PROGRAM_BINARY_TYPE_NONE,
                Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
                Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            })
        }
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => sink
            .value::<usize>(build.executable.map_or(0, |executable| executable.variable_bytes())),
        _ => bail!(CL_INVALID_VALUE, "unknown build query {name:#x}"),
    }
}
