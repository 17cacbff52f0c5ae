//! Source as editors save it, and as program binaries store it.

use gantry_clc::{Config, EmbeddedHeader, Unit, compile, preprocess};
use gantry_ult::fixture::isolated;

use super::{build_with, errors, expanded, module, whole_program};

const SOURCE: &str = "\
// A comment
#define STEP(x) \\
    (x) * 3
#pragma pack(1)
struct tight { char c; int i; };
kernel void k(global struct tight *out, float x) {
#pragma OPENCL FP_CONTRACT OFF
    #pragma unroll STEP(1)
    for (int i = 0; i < 9; i++) out[i].i = STEP(i) - -x * x + sizeof(\"a?\\?=\");
}
";

fn other_forms() -> [Vec<u8>; 7] {
    let latin1 = [&b"/* caf\xe9 */"[..], SOURCE.as_bytes()].concat();
    [
        SOURCE.replace('\n', "\r\n").into(),
        SOURCE.replace('\n', "\r").into(),
        SOURCE.replace('\n', " \t\n").into(),
        SOURCE.trim_end().into(),
        format!("\u{feff}{SOURCE}\u{feff}\0").into(),
        SOURCE.replace("int i = 0", "in\\\nt\u{a0}i = 0").into(),
        latin1,
    ]
}

#[test]
fn GivenOtherLineEndingsMarksAndEncodingsInASourceOrHeaderWhenBuildingThenTheCodeIsTheSame() {
    isolated(|| {
        let folder = tempfile::tempdir().unwrap();
        for form in other_forms() {
            std::fs::write(folder.path().join("saved.h"), &form).unwrap();
            let config = Config {
                include_dirs: vec![folder.path().into()],
                headers: vec![EmbeddedHeader { name: "given.h".into(), text: form.clone() }],
                ..whole_program()
            };
            for source in [&form[..], b"#include \"saved.h\"", b"#include \"given.h\""] {
                let (log, built) = build_with(source, &config);
                let code = built.map(|module| module.to_string());
                assert_eq!(code, Some(module(SOURCE).to_string()), "{log}{}", form.escape_ascii());
            }
        }
    });
}

#[test]
fn GivenCrlfAndSplicedLinesWhenReportingThenLinesAreCountedAsWritten() {
    let log = errors("\u{feff}constant int a = \\\r\n\\\r\n  b;\r\n");
    assert!(
        log.starts_with("<source>:3:3: error: use of undeclared identifier 'b'\n 3 |   b;\n"),
        "{log}"
    );
}

#[test]
fn GivenTrigraphsAndDigraphsWhenPreprocessingThenTheyAreThePunctuators() {
    assert_eq!(expanded("??=define A <: :> ??/\n<% %> ??!\nA"), "[ ] { } |");
}

#[test]
fn GivenPreprocessedTextWhenBuildingItAgainThenCodeAndLinesAreTheSame() {
    let config = whole_program();
    let text = preprocess(SOURCE.as_bytes(), &config).to_text();
    let (first, second) =
        (module(SOURCE), compile(&Unit::from_text(&text, &config), &config).1.unwrap());
    let lines = |module: &gantry_ir::Module| -> Vec<u32> {
        module.functions.values().flat_map(|it| it.insts.values()).map(|it| it.pos.line).collect()
    };

    assert_eq!(first.to_string(), second.to_string());
    assert_eq!(lines(&first), lines(&second));
}

#[test]
fn GivenIncludeInPreprocessedTextWhenBuildingThenItIsRefused() {
    let config = whole_program();
    let (log, module) = compile(&Unit::from_text(b"#include \"a.h\"", &config), &config);
    assert!(module.is_none() && log.contains("directive in preprocessed text"), "{log}");
}
