//! Programs, and the state of their builds on each device.

use std::sync::Arc;

use gantry_compiler::{
    self as compiler, Executable, Header, Il, Options, Outcome, ProgramKind, Stage,
};
use gantry_protocol::Activity;
use parking_lot::Mutex;

use crate::Context;
use crate::host::{fork, thread};
use crate::profile::Stopwatch;
use crate::settings::SETTINGS;

/// Source text, which need not be UTF-8.
pub type Source = Arc<[u8]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuildStatus {
    #[default]
    None,
    InProgress,
    Succeeded,
    Failed,
}

/// What a program is on one device.
#[derive(Clone, Default)]
pub struct Build {
    pub status: BuildStatus,
    pub options: Arc<[u8]>,
    /// Whether the options, if there are any, leave out the names of kernel arguments.
    pub hides_argument_names: bool,
    pub log: Arc<str>,
    pub binary: Option<compiler::Program>,
    pub executable: Option<Arc<Executable>>,
}

/// What a build makes, and from what.
pub enum Recipe {
    /// An executable, from the program's source, IL or binary.
    Build,
    /// An object, from the program's IL, or its source and these named headers.
    Compile { headers: Vec<(Vec<u8>, Source)> },
    /// A library or an executable, from these inputs for each device that is built for.
    Link { inputs: Vec<Vec<compiler::Program>> },
}

impl Recipe {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Build => Stage::Build,
            Self::Compile { .. } => Stage::Compile,
            Self::Link { .. } => Stage::Link,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{0}")]
    Options(String),
    #[error("an earlier build of the program has not finished")]
    InProgress,
    #[error("the program still has kernels")]
    HasKernels,
    /// Holds the log.
    #[error("{0}")]
    Failed(Arc<str>),
    #[error("cannot start a thread for the build: {0}")]
    NoThread(std::io::Error),
}

/// Devices are known by their index in the program's list.
pub struct Program {
    source: Option<Source>,
    pub(crate) state: Mutex<State>,
    pub(crate) context: Arc<Context>,
}

pub(crate) struct State {
    pub builds: Vec<Build>,
    pub kernels: usize,
    il: Option<Il>,
}

/// A build that has been accepted.
struct Order {
    program: Arc<Program>,
    devices: Vec<usize>,
    recipe: Recipe,
    options: Options,
    /// With the constants as they were when the build was asked for.
    il: Option<Il>,
}

impl Program {
    /// A program without source is the target of a link.
    pub fn new(context: Arc<Context>, devices: usize, source: Option<Source>) -> Arc<Self> {
        let state = State { builds: vec![Build::default(); devices], kernels: 0, il: None };
        Arc::new(Self { source, state: Mutex::new(state), context })
    }

    /// A program with a binary for each device.
    pub fn with_binaries(context: Arc<Context>, binaries: Vec<compiler::Program>) -> Arc<Self> {
        let program = Self::new(context, binaries.len(), None);
        for (build, binary) in program.state.lock().builds.iter_mut().zip(binaries) {
            build.binary = Some(binary);
        }
        program
    }

    pub fn with_il(context: Arc<Context>, devices: usize, il: Il) -> Arc<Self> {
        let program = Self::new(context, devices, None);
        program.state.lock().il = Some(il);
        program
    }

    pub fn il(&self) -> Option<Il> {
        self.state.lock().il.clone()
    }

    /// Gives a specialisation constant of the IL its value in later builds.
    pub fn specialize(&self, spec_id: u32, bits: u64) {
        if let Some(il) = &mut self.state.lock().il {
            il.constants.insert(spec_id, bits);
        }
    }

    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    pub fn build_on(&self, device: usize) -> Build {
        self.state.lock().builds[device].clone()
    }

    /// The executable of the first device that has one.
    pub fn executable(&self) -> Option<Arc<Executable>> {
        self.state.lock().builds.iter().find_map(|build| build.executable.clone())
    }

    /// Builds for `devices`. Given `done`, the build goes on in the background and then calls it.
    pub fn build(
        self: &Arc<Self>,
        devices: Vec<usize>,
        recipe: Recipe,
        option_text: Option<&[u8]>,
        done: Option<impl FnOnce() + Send + 'static>,
    ) -> Result<(), BuildError> {
        let options = self.accept(&devices, &recipe, option_text)?;
        let order = Order {
            program: self.clone(),
            devices: devices.clone(),
            recipe,
            options,
            il: self.il(),
        };
        let Some(done) = done else { return order.fulfil() };
        let spawned = thread::spawn(move || {
            // The application learns of failure from the status and the log.
            let _ = fork::excluded(|| order.fulfil());
            done();
        });
        spawned.map_err(|error| {
            self.state.lock().fail(&devices, &error.to_string());
            BuildError::NoThread(error)
        })
    }

    /// Checks that a build may start, and marks it as in progress.
    fn accept(
        &self,
        devices: &[usize],
        recipe: &Recipe,
        option_text: Option<&[u8]>,
    ) -> Result<Options, BuildError> {
        let (text, stage) = (option_text.unwrap_or_default(), recipe.stage());
        let options = Options::parse(text, stage).map_err(|why| why.to_string());
        let hides_argument_names = option_text.is_some()
            && stage != Stage::Link
            && options.as_ref().is_ok_and(|options| !options.argument_info);

        let mut state = self.state.lock();
        let mut builds = devices.iter().map(|&device| &state.builds[device]);
        if builds.any(|build| build.status == BuildStatus::InProgress) {
            return Err(BuildError::InProgress);
        }
        if state.kernels > 0 {
            return Err(BuildError::HasKernels);
        }
        let keeps_binary = self.source.is_none() && state.il.is_none();
        for &device in devices {
            let build = &mut state.builds[device];
            *build = Build {
                status: BuildStatus::InProgress,
                options: text.into(),
                hides_argument_names,
                binary: build.binary.take().filter(|_| keeps_binary),
                ..Build::default()
            };
        }
        options.map_err(|why| {
            state.fail(devices, &why);
            BuildError::Options(why)
        })
    }
}

impl State {
    fn fail(&mut self, devices: &[usize], why: &str) {
        for &device in devices {
            self.builds[device].status = BuildStatus::Failed;
            self.builds[device].log = format!("error: {why}\n").into();
        }
    }
}

impl Order {
    fn fulfil(self) -> Result<(), BuildError> {
        let watch = Stopwatch::start();
        let built = crate::contain_panic(|| self.make_builds());
        watch.stop(|| {
            let binary = built.iter().flatten().find_map(|build| build.binary.as_ref());
            let kernels = binary.iter().flat_map(|binary| &binary.module().kernels);
            Activity::Build { kernels: kernels.map(|kernel| kernel.name.clone()).collect() }
        });
        let mut state = self.program.state.lock();
        match built {
            Ok(builds) => {
                for (&device, build) in self.devices.iter().zip(builds) {
                    state.builds[device] = build;
                }
            }
            Err(why) => state.fail(&self.devices, &why),
        }
        let mut builds = self.devices.iter().map(|&device| &state.builds[device]);
        match builds.find(|build| build.status == BuildStatus::Failed) {
            Some(failed) => Err(BuildError::Failed(failed.log.clone())),
            None => Ok(()),
        }
    }

    fn make_builds(&self) -> Vec<Build> {
        // Source and IL give the same result for every device.
        let from_source = match (&self.il, &self.recipe) {
            (Some(il), Recipe::Build) => Some(il.translate(&self.options, ProgramKind::Executable)),
            (Some(il), _) => Some(il.translate(&self.options, ProgramKind::Object)),
            (None, _) => self.program.source.as_ref().map(|source| self.translate(source)),
        };
        let builds = self.devices.iter().enumerate().map(|(position, &device)| {
            let build = self.program.build_on(device);
            let Outcome { log, program } = match (&from_source, &self.recipe, &build.binary) {
                (Some(outcome), ..) => {
                    Outcome { log: outcome.log.clone(), program: outcome.program.clone() }
                }
                (_, Recipe::Link { inputs }, _) => compiler::link(&inputs[position], &self.options),
                (.., Some(binary)) if binary.kind() == ProgramKind::Executable => {
                    Outcome { log: String::new(), program: Some(binary.clone()) }
                }
                (.., binary) => compiler::link(binary.as_slice(), &self.options),
            };
            load(&self.program.context, build, log, program)
        });
        builds.collect()
    }

    fn translate(&self, source: &[u8]) -> Outcome {
        let Recipe::Compile { headers } = &self.recipe else {
            return compiler::build(source, &self.options);
        };
        let headers: Vec<_> = headers.iter().map(|(name, text)| Header { name, text }).collect();
        compiler::compile(source, &headers, &self.options)
    }
}

/// Completes `build` with the compiler's result. Each device gets variables of its own.
fn load(
    context: &Context,
    build: Build,
    mut log: String,
    binary: Option<compiler::Program>,
) -> Build {
    let Some(binary) = binary else {
        return Build { status: BuildStatus::Failed, log: log.into(), ..build };
    };
    let executable = (binary.kind() == ProgramKind::Executable).then(|| {
        Executable::new(binary.initializing(context.initialized), SETTINGS.codegen.clone())
            .map(Arc::new)
    });
    match executable.transpose() {
        Ok(executable) => {
            let status = BuildStatus::Succeeded;
            Build { status, log: log.into(), binary: Some(binary), executable, ..build }
        }
        Err(why) => {
            log += &format!("error: {why}\n");
            load(context, build, log, None)
        }
    }
}
