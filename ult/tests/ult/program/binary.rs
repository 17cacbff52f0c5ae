//! Saving and loading program binaries.

use std::fs;

use gantry_compiler::{BinaryError, Program, ProgramKind};
use gantry_ult::fixture::KernelFixture;

use super::{link, object, result_of};

/// Two linked units, as the first release saved them. Its kernel writes 342. Never regenerate it.
const VERSION_1: &[u8] = include_bytes!("version_1.bin");

#[test]
fn GivenBinaryOfFormatVersionOneWhenLoadingThenItsKernelRuns() {
    assert_eq!(result_of(&Program::from_binary(VERSION_1).unwrap()), 342);
}

/// A SPIR-V unit with a specialised constant, and OpenCL C that has its own `half4`, `HALF_MAX`,
/// `bit_reverse`, `dot` and more, as the first release saved them. Never regenerate it.
#[test]
fn GivenFirstReleasesBinaryWithNamesThatAreNowBuiltInWhenLoadingThenTheyKeepTheirMeanings() {
    let program = Program::from_binary(include_bytes!("version_1_names.bin")).unwrap();

    assert_eq!(result_of(&program), 54337);
}

#[test]
fn GivenBinaryWhoseHeaderFileIsGoneWhenLoadingThenItRunsAndSavesTheSameBytes() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.h"), "#define SIZE(x) sizeof(x)\n#pragma pack(1)").unwrap();
    let source = "#include \"a.h\"
                  typedef struct { char c; int i; } Tight;
                  kernel void k(global int *out) { *out = BASE + 10 * SIZE(Tight) + SIZE(1.0); }";
    let options =
        format!("-I {} -D BASE=100 -cl-single-precision-constant", folder.path().display());
    let binary = KernelFixture::with_options(source, &options).program().to_binary();
    drop(folder);

    let loaded = Program::from_binary(&binary).unwrap();

    assert_eq!((loaded.kind(), result_of(&loaded)), (ProgramKind::Executable, 154));
    assert_eq!(loaded.to_binary(), binary);
}

#[test]
fn GivenSavedObjectAndLibraryWhenLoadingThenTheyKeepTheirKindsAndLink() {
    let caller = object("int f(void); kernel void k(global int *out) { *out = f(); }", "");
    let library =
        link(&[object("int f(void) { return N; }", "-DN=9")], "-create-library").program.unwrap();

    let loaded =
        [caller, library].map(|program| Program::from_binary(&program.to_binary()).unwrap());

    assert_eq!(loaded.each_ref().map(Program::kind), [ProgramKind::Object, ProgramKind::Library]);
    assert_eq!(result_of(&link(&loaded, "").program.unwrap()), 9);
}

#[test]
fn GivenBinaryCutOrChangedAnywhereWhenLoadingThenItIsRefused() {
    for at in 0..VERSION_1.len() {
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 0x10;

        assert!(Program::from_binary(&VERSION_1[..at]).is_err(), "cut at {at}");
        assert!(Program::from_binary(&changed).is_err(), "changed at {at}");
    }
}

#[test]
fn GivenOtherBytesWhenLoadingThenTheErrorSaysWhatTheyAre() {
    let newer = [&VERSION_1[..8], &[2], &VERSION_1[9..]].concat();
    let longer = [VERSION_1, &[0]].concat();

    assert!(matches!(
        Program::from_binary(b"\x7fELF\x02\x01\x01\0\0\0\0\0"),
        Err(BinaryError::Foreign)
    ));
    assert!(matches!(Program::from_binary(&newer), Err(BinaryError::Version(2))));
    assert!(matches!(Program::from_binary(&longer), Err(BinaryError::Damaged)));
}
