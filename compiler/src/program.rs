//! Compiling and linking programs.

mod binary;
mod limits;
mod options;

use std::any::Any;
use std::fmt::{self, Write};
use std::sync::{Arc, LazyLock};

use gantry_clc::{Config, EmbeddedHeader, Unit};
use gantry_ir::Module;
use gantry_ir::link::{self as linker, LinkError};
use gantry_passes::{InitializedMemory, initialize_memory};

pub use binary::BinaryError;
pub use options::{OptionError, Options, Stage};

/// The stack that the front end runs on. Its nesting limits keep it well within this.
const STACK_BYTES: usize = 64 << 20;

/// A header given to `clCompileProgram`.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub text: &'a [u8],
}

/// The log, and the program unless there was an error.
#[derive(Debug)]
pub struct Outcome {
    pub log: String,
    pub program: Option<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}

/// An immutable compiled program. Clones share it.
#[derive(Clone)]
pub struct Program(Arc<Contents>);

struct Contents {
    kind: ProgramKind,
    module: Module,
    sources: Vec<Arc<Source>>,
}

/// What rebuilds one translation unit.
enum Source {
    OpenClC {
        options: Vec<u8>,
        whole_program: bool,
        /// Preprocessed. Most programs are never saved, so it is written on demand.
        text: LazyLock<Vec<u8>, Box<dyn FnOnce() -> Vec<u8> + Send>>,
    },
    SpirV {
        options: Vec<u8>,
        il: Il,
    },
}

/// A SPIR-V module, and the values given to its specialisation constants.
#[derive(Clone)]
pub struct Il {
    pub binary: Arc<gantry_spirv::Binary>,
    pub constants: gantry_spirv::Specializations,
}

impl Il {
    /// Fails, with the reason, if the bytes are not a module of a version that is read.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let binary = Arc::new(gantry_spirv::Binary::parse(bytes)?);
        Ok(Self { binary, constants: Default::default() })
    }

    /// Compiles the module to a program of this kind.
    pub fn translate(&self, options: &Options, kind: ProgramKind) -> Outcome {
        isolated(|| match self.read(options) {
            Ok((module, source)) => {
                assemble(kind, vec![module], vec![source.into()], String::new()).within_limits()
            }
            Err(log) => Outcome::failure(log),
        })
    }

    fn read(&self, options: &Options) -> Result<(Module, Source), String> {
        let module = gantry_spirv::compile(&self.binary, &self.constants, &options.config)?;
        Ok((module, Source::SpirV { options: options.text.clone(), il: self.clone() }))
    }
}

/// Compiles source to an object.
pub fn compile(source: &[u8], headers: &[Header<'_>], options: &Options) -> Outcome {
    let embed = |header: &Header<'_>| EmbeddedHeader {
        name: header.name.to_vec(),
        text: header.text.to_vec(),
    };
    let config = Config { headers: headers.iter().map(embed).collect(), ..options.config.clone() };
    isolated(|| translate(source, &config, options, ProgramKind::Object))
}

/// Compiles and links source to an executable.
pub fn build(source: &[u8], options: &Options) -> Outcome {
    let config = Config { whole_program: true, ..options.config.clone() };
    isolated(|| translate(source, &config, options, ProgramKind::Executable))
}

/// Links programs to an executable, or to a library under `-create-library`.
pub fn link(inputs: &[Program], options: &Options) -> Outcome {
    if inputs.iter().any(|input| input.kind() == ProgramKind::Executable) {
        return Outcome::failure("error: an executable cannot be linked again\n".into());
    }
    let kind = if options.create_library { ProgramKind::Library } else { ProgramKind::Executable };
    isolated(|| {
        let modules = inputs.iter().map(|input| input.module().clone()).collect();
        let sources = inputs.iter().flat_map(|input| input.0.sources.clone()).collect();
        assemble(kind, modules, sources, String::new()).within_limits()
    })
}

fn translate(source: &[u8], config: &Config, options: &Options, kind: ProgramKind) -> Outcome {
    let unit: Unit = gantry_clc::preprocess(source, config);
    let (log, module) = gantry_clc::compile(&unit, config);
    let Some(module) = module else { return Outcome::failure(log) };
    let source = Source::OpenClC {
        options: options.text.clone(),
        whole_program: config.whole_program,
        text: LazyLock::new(Box::new(move || unit.to_text())),
    };
    assemble(kind, vec![module], vec![Arc::new(source)], log).within_limits()
}

/// Makes a program of compiled modules, adding any errors to `log`.
fn assemble(
    kind: ProgramKind,
    modules: Vec<Module>,
    sources: Vec<Arc<Source>>,
    mut log: String,
) -> Outcome {
    match join(kind, modules) {
        Ok(module) => {
            Outcome { log, program: Some(Program(Arc::new(Contents { kind, module, sources }))) }
        }
        Err(errors) => {
            errors.iter().for_each(|error| _ = writeln!(log, "{error}"));
            Outcome::failure(log)
        }
    }
}

fn join(kind: ProgramKind, modules: Vec<Module>) -> Result<Module, Vec<LinkError>> {
    let module = <[Module; 1]>::try_from(modules).map_or_else(linker::link, |[only]| Ok(only))?;
    if cfg!(debug_assertions) {
        gantry_ir::verify_module(&module).expect("the front end gives valid code");
    }
    if kind == ProgramKind::Executable {
        linker::check_complete(&module)?;
    }
    Ok(module)
}

/// Runs a job on a thread of its own. The host's thread may have a small stack, and a fault in the
/// compiler is to fail the build, not the host.
pub fn isolated(job: impl FnOnce() -> Outcome + Send) -> Outcome {
    let job = || {
        // A new thread inherits the host's mode, which must not reach constant folding.
        let _mode = crate::DefaultFloatMode::enter();
        job()
    };
    let thread = std::thread::Builder::new().name("gantry-build".into()).stack_size(STACK_BYTES);
    std::thread::scope(|scope| match thread.spawn_scoped(scope, job) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| {
            Outcome::failure(format!("internal compiler error: {}\n", panic_message(&*panic)))
        }),
        Err(error) => Outcome::failure(format!("error: cannot start the compiler: {error}\n")),
    })
}

/// What a caught panic said.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

impl Outcome {
    fn failure(log: String) -> Self {
        Self { log, program: None }
    }

    /// Fails an executable with a kernel that could never be launched. A saved binary is spared
    /// this, since its other kernels are to go on working.
    fn within_limits(self) -> Self {
        let executable = self.program.as_ref().filter(|it| it.kind() == ProgramKind::Executable);
        match executable.map(|program| limits::check(program.module())) {
            Some(Err(errors)) => Self::failure(self.log + &errors),
            _ => self,
        }
    }
}

impl Program {
    pub fn kind(&self) -> ProgramKind {
        self.0.kind
    }

    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// The same program, with these kinds of memory starting as zeros.
    pub fn initializing(&self, kinds: InitializedMemory) -> Self {
        if kinds == InitializedMemory::default() {
            return self.clone();
        }
        let (mut module, sources) = (self.module().clone(), self.0.sources.clone());
        initialize_memory(&mut module, kinds);
        Self(Arc::new(Contents { kind: self.kind(), module, sources }))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels = self.module().kernels.iter().map(|kernel| &kernel.name);
        write!(f, "{:?} ", self.kind())?;
        f.debug_list().entries(kernels).finish()
    }
}
