//! The valid inputs that fuzzing starts from.

use std::fs;
use std::path::Path;

use gantry_compiler::{Il, Options, Program, ProgramKind, Stage};
use spirv::Op;

use super::subject::{BINARY_HEADER_BYTES, Subject};
use crate::filetest::discover;
use crate::fixture::{KernelFixture, SpirvModule};

const OPTIONS: &[&str] = &[
    "-D N=2 -I \"a b\" -cl-std=CL3.0 -DS(x)=#x -w -cl-fast-relaxed-math",
    "-DN=(1+2) -DF(a,b)=a##b -D T=float4 -U __IMAGE_SUPPORT__ -I. -Werror -cl-kernel-arg-info",
    "-D \"F(x, ...)=x * (__VA_ARGS__)\" -DTEXT=\\\"a\\\" -I\"c d\" -cl-std=CL1.2 -cl-mad-enable -g",
    "-cl-single-precision-constant\t-cl-denorms-are-zero\n-cl-uniform-work-group-size -DT -UT",
    "-create-library -enable-link-options -cl-finite-math-only",
];

pub fn of(subject: Subject) -> Vec<Vec<u8>> {
    match subject {
        Subject::Preprocessor => sources(&["fuzz"]),
        Subject::Language => sources(&["filetests", "bench/kernels", "fuzz"]),
        Subject::Options => OPTIONS.iter().map(|&text| text.into()).collect(),
        Subject::Binary => {
            programs().iter().map(|it| it.to_binary().split_off(BINARY_HEADER_BYTES)).collect()
        }
    }
}

/// The OpenCL C files under some folders of this crate. Their comments and indentation are left
/// out, since damage there would show nothing.
fn sources(folders: &[&str]) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = folders.iter().flat_map(|folder| discover(&root.join(folder)).expect("a folder"));
    let code = |text: String| {
        let lines = text.lines().filter_map(|line| line.split("// ").next()).map(str::trim);
        lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "cl"))
        .map(|path| code(fs::read_to_string(path).expect("a source")).into())
        .collect()
}

/// Programs of each kind, from each kind of unit.
fn programs() -> Vec<Program> {
    let object = |source: &str| {
        let options = Options::parse(b"-D A=1 -cl-std=CL3.0", Stage::Compile).expect("options");
        gantry_compiler::compile(source.as_bytes(), &[], &options).program.expect("an object")
    };
    let callee = object("global int total = A; int twice(int x) { return total += 2 * x; }");
    let caller = object("int twice(int); kernel void j(global int *p) { *p = twice(*p); }");

    let mut module = SpirvModule::default();
    let (left, right) = (module.adjustable(7, 1), module.integer(2));
    let product = module.value(Op::IMul, module.int, &[left, right]);
    let mut il = Il::parse(&module.finish(product)).expect("a module");
    il.constants.insert(7, 21);
    let spirv = il.translate(&Options::default(), ProgramKind::Object).program.expect("an object");

    let objects = [callee, caller, spirv];
    let link = |options: &[u8]| {
        let options = Options::parse(options, Stage::Link).expect("options");
        gantry_compiler::link(&objects, &options).program.expect("a program")
    };
    let built = sources(&["filetests/language", "fuzz"])
        .into_iter()
        .filter_map(|source| KernelFixture::try_build(source, "-cl-std=CL3.0").program);
    let units = objects.iter().cloned().chain([link(b""), link(b"-create-library")]);
    // The small ones come often, since more of each is the container's own.
    units.cycle().take(20).chain(built).collect()
}
