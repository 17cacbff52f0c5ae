//! Build options.

use std::fs;

use gantry_compiler::{Options, Stage};
use gantry_ult::fixture::KernelFixture;

use super::result_of;

#[track_caller]
fn evaluate(statements: &str, options: &str) -> i32 {
    let source = format!("kernel void k(global int *out) {{\n{statements}\n}}");
    result_of(KernelFixture::with_options(&source, options).program())
}

#[test]
fn GivenDefinitionsAsHostsWriteThemWhenBuildingThenEachMacroHasItsBody() {
    let cases = [
        ("*out = A;", "-D A", 1),
        ("*out = A + B;", "-DA=2\t\r\n -D   B=3", 5),
        ("*out = A;", "-D A=\"4 + 5\"", 9),
        ("*out = A;", "\"-DA=4 + 6\"", 10),
        ("*out = sizeof(S(a+b));", "-D S(x)=#x", 4),
        ("P", "-D P=*out=max(1,7);*out+=1;", 8),
        ("*out = A;", "-D A='x'", 120),
        ("*out = sizeof(A);", "-D A=\\\"ab\\\"", 3),
        ("int A = 6; *out = A;", "-D A=1 -U A", 6),
    ];
    for (statements, options, wanted) in cases {
        assert_eq!(evaluate(statements, options), wanted, "{options}");
    }
}

#[test]
fn GivenIncludeFolderWithASpaceWhenQuotedEitherWayThenItsHeaderIsFound() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    fs::write(folder.path().join("answer.h"), "*out = 42;").unwrap();

    for gap in ["", " "] {
        let options = format!("-I{gap}\"{}\"", folder.path().display());

        assert_eq!(evaluate("#include <answer.h>", &options), 42);
    }
}

#[test]
fn GivenLanguageOptionsWhenBuildingThenTheProgramSeesThem() {
    let cases = [
        ("__OPENCL_C_VERSION__", "", 120),
        ("__OPENCL_C_VERSION__", "-cl-std=CL1.1", 110),
        ("__OPENCL_C_VERSION__", "-cl-std=CL2.0 -cl-std=cl3.0", 300),
        ("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math", 1),
        ("sizeof(1.0)", "-cl-single-precision-constant", 4),
        ("sizeof(1.0)", "-cl-opt-disable -cl-mad-enable -cl-kernel-arg-info -g -O3 -Wno-unused", 8),
    ];
    for (expression, options, wanted) in cases {
        assert_eq!(evaluate(&format!("*out = {expression};"), options), wanted, "{options}");
    }
}

#[test]
fn GivenWarningWhenBuildingUnderEachWarningOptionThenItIsShownHiddenOrFatal() {
    let build = |options| {
        let outcome = KernelFixture::try_build("#warning look\nkernel void k() {}", options);
        (outcome.log.contains("look"), outcome.program.is_some())
    };

    assert_eq!(build(""), (true, true));
    assert_eq!(build("-Werror"), (true, false));
    assert_eq!(["-w", "-w -Werror", "-Werror -w"].map(build), [(false, true); 3]);
}

#[test]
fn GivenInvalidOptionsWhenParsingThenTheMessageNamesTheCause() {
    let cases = [
        ("-w -bogus\u{1b}", Stage::Build, r#"unknown option "-bogus\u{1b}""#),
        ("-D", Stage::Compile, "-D needs a value"),
        ("-I \"a b", Stage::Build, "a double quote is never closed"),
        ("-cl-std=CL9.9", Stage::Build, r#"-cl-std names "CL9.9", which is none of CL1.0, CL1.1"#),
        ("-create-library", Stage::Compile, r#""-create-library" is only for linking"#),
        ("-DA", Stage::Link, r#""-DA" is not for linking"#),
        ("-enable-link-options", Stage::Link, "-enable-link-options needs -create-library"),
    ];
    for (options, stage, message) in cases {
        let error = Options::parse(options.as_bytes(), stage).unwrap_err().to_string();

        assert!(error.starts_with(message), "{options} gave: {error}");
    }
}
