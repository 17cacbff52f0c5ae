//! Building, compiling and linking programs.

use runtime::compiler::{self, ProgramKind, Stage};
use runtime::{BuildError, BuildStatus, Recipe};

use super::ObjectCallback;
use super::prelude::*;
use crate::error::ApiError;

/// The arguments that the three calls share.
#[derive(Clone, Copy)]
struct Request<'a> {
    devices: List<'a, Handle<'a, Device>>,
    options: Text<'a>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
}

impl<'a> Request<'a> {
    /// The devices that were named, if any.
    fn checked_devices(self) -> ApiResult<&'a [Handle<'a, Device>]> {
        self.user_data.check_with(self.callback)?;
        self.devices.optional("device_list")
    }

    /// The positions in `program`'s list of the devices to build for.
    fn targets(self, program: &Program) -> ApiResult<Vec<usize>> {
        match self.checked_devices()? {
            [] => Ok((0..program.devices.len()).collect()),
            named => named.iter().map(|device| program.index_of(device.get()?)).collect(),
        }
    }

    fn run(self, program: &Object<Program>, targets: Vec<usize>, recipe: Recipe) -> ApiResult {
        let user_data = self.user_data;
        let done = self.callback.map(|callback| {
            let program = program.share();
            move || callback(program.raw(), user_data)
        });
        let (stage, options) = (recipe.stage(), self.options.bytes());
        program.core.build(targets, recipe, options, done).map_err(|why| translate(stage, &why))
    }
}

fn translate(stage: Stage, why: &BuildError) -> ApiError {
    match (why, stage) {
        (BuildError::Options(_), Stage::Build) => error!(CL_INVALID_BUILD_OPTIONS, "{why}"),
        (BuildError::Options(_), Stage::Compile) => error!(CL_INVALID_COMPILER_OPTIONS, "{why}"),
        (BuildError::Options(_), Stage::Link) => error!(CL_INVALID_LINKER_OPTIONS, "{why}"),
        (BuildError::Failed(_), Stage::Build) => error!(CL_BUILD_PROGRAM_FAILURE, "{why}"),
        (BuildError::Failed(_), Stage::Compile) => error!(CL_COMPILE_PROGRAM_FAILURE, "{why}"),
        (BuildError::Failed(_), Stage::Link) => error!(CL_LINK_PROGRAM_FAILURE, "{why}"),
        (BuildError::InProgress | BuildError::HasKernels, _) => {
            error!(CL_INVALID_OPERATION, "{why}")
        }
        (BuildError::NoThread(_), _) => error!(CL_OUT_OF_HOST_MEMORY, "{why}"),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clBuildProgram(
    program: Handle<'_, Program>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    options: Text<'_>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
) -> cl_int {
    // SAFETY: as specified.
    let devices = unsafe { List::new(num_devices, devices) };
    let request = Request { devices, options, callback, user_data };
    ffi::call("clBuildProgram", program, || {
        let program = program.get()?;
        let targets = request.targets(program)?;
        ensure!(!program.linked, CL_INVALID_OPERATION, "the program was made by clLinkProgram");
        request.run(program, targets, Recipe::Build)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCompileProgram(
    program: Handle<'_, Program>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    options: Text<'_>,
    num_headers: cl_uint,
    headers: *const Handle<'_, Program>,
    header_names: *const Text<'_>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
) -> cl_int {
    // SAFETY: as specified.
    let (devices, headers, names) = unsafe {
        (
            List::new(num_devices, devices),
            List::new(num_headers, headers),
            List::new(num_headers, header_names),
        )
    };
    let request = Request { devices, options, callback, user_data };
    ffi::call("clCompileProgram", program, || {
        let program = program.get()?;
        let targets = request.targets(program)?;
        let headers =
            headers.optional("input_headers")?.iter().zip(names.optional("header_include_names")?);
        let headers =
            headers.map(|(&header, &name)| embedded_header(&program.context, header, name));
        let recipe = Recipe::Compile { headers: headers.collect::<ApiResult<_>>()? };
        let has_input = program.core.source().is_some() || program.core.il().is_some();
        ensure!(has_input, CL_INVALID_OPERATION, "the program has no source or IL");
        request.run(program, targets, recipe)
    })
}

fn embedded_header(
    context: &Context,
    header: Handle<'_, Program>,
    name: Text<'_>,
) -> ApiResult<(Vec<u8>, runtime::Source)> {
    let header = header.get()?;
    context.check_owns(&header.context, "a header")?;
    let Some(name) = name.bytes() else { bail!(CL_INVALID_VALUE, "a header's name is null") };
    let Some(text) = header.core.source() else {
        bail!(CL_INVALID_OPERATION, "a header has no source")
    };
    Ok((name.to_vec(), text.clone()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clLinkProgram(
    context: Handle<'_, Context>,
    num_devices: cl_uint,
    devices: *const Handle<'_, Device>,
    options: Text<'_>,
    num_inputs: cl_uint,
    inputs: *const Handle<'_, Program>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
    errcode: Out<'_, cl_int>,
) -> cl_program {
    // SAFETY: as specified.
    let (devices, inputs) =
        unsafe { (List::new(num_devices, devices), List::new(num_inputs, inputs)) };
    let request = Request { devices, options, callback, user_data };
    let mut handle = ptr::null_mut();
    errcode.write(ffi::call("clLinkProgram", context, || {
        let (program, targets, recipe) = plan_link(context.get()?, request, inputs)?;
        // The callback may release the program before this call returns.
        let program = Ref::new(program);
        let published = program.clone().publish();
        let result = request.run(&program, targets, recipe);
        match &result {
            Err(why) if why.code() != CL_LINK_PROGRAM_FAILURE => program.release()?,
            // A failed link gives a program too, for the sake of its log.
            _ => handle = published,
        }
        result
    }));
    handle
}

fn plan_link(
    context: &Object<Context>,
    request: Request<'_>,
    inputs: List<'_, Handle<'_, Program>>,
) -> ApiResult<(Program, Vec<usize>, Recipe)> {
    let devices = match request.checked_devices()? {
        [] => context.devices.clone(),
        named => context.members(named)?,
    };
    let inputs = inputs.required("input_programs")?.iter().map(|input| {
        let input = input.get()?;
        context.check_owns(&input.context, "an input program").map(|()| &**input)
    });
    let inputs = inputs.collect::<ApiResult<Vec<_>>>()?;

    let (mut targets, mut binaries) = (Vec::new(), Vec::new());
    for (index, device) in devices.iter().enumerate() {
        let linkable = linkable_binaries(&inputs, device)?;
        if !linkable.is_empty() {
            targets.push(index);
            binaries.push(linkable);
        }
    }
    ensure!(
        !targets.is_empty(),
        CL_INVALID_OPERATION,
        "no input is a compiled object or a library"
    );
    let core = runtime::Program::new(context.core.clone(), devices.len(), None);
    let program = Program { core, devices, context: context.share(), linked: true };
    Ok((program, targets, Recipe::Link { inputs: binaries }))
}

/// The objects and libraries for `device`. Either all inputs have one, or none has.
fn linkable_binaries(
    inputs: &[&Program],
    device: &Object<Device>,
) -> ApiResult<Vec<compiler::Program>> {
    let mut binaries = Vec::new();
    for build in inputs.iter().map(|input| input.build_for(device)) {
        let finished = build.status != BuildStatus::InProgress;
        ensure!(finished, CL_INVALID_OPERATION, "an input is still being compiled");
        binaries.extend(build.binary.filter(|binary| binary.kind() != ProgramKind::Executable));
    }
    let uniform = binaries.is_empty() || binaries.len() == inputs.len();
    ensure!(uniform, CL_INVALID_OPERATION, "only some inputs are compiled objects or libraries");
    Ok(binaries)
}
