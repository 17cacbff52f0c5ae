//! Whole build logs.

use gantry_clc::{Config, EmbeddedHeader};

use super::{build_with, errors};

#[test]
fn GivenMisspeltNamesWhenBuildingThenTheLogShowsEachLineWithASuggestion() {
    let source = "kernel void k(global int *values) {\n    valeus[0] = 1;\n    barier(0);\n}";
    let expected = "\
<source>:2:5: error: use of undeclared identifier 'valeus'
 2 |     valeus[0] = 1;
   |     ^^^^^^
  help: did you mean 'values'?
<source>:3:5: error: use of undeclared function 'barier'
 3 |     barier(0);
   |     ^^^^^^
  help: did you mean 'barrier'?
";
    assert_eq!(errors(source), expected);
}

#[test]
fn GivenErrorInAMacroInAHeaderWhenBuildingThenTheLogShowsTheTrail() {
    let text = "#define INNER(x) x % 2\n#define OUTER INNER(1.5f)\nconstant int a = OUTER;";
    let headers = vec![EmbeddedHeader { name: "a.h".into(), text: text.into() }];
    let expected = "\
a.h:3:18: error: invalid operands to '%' ('float' and 'int')
 3 | constant int a = OUTER;
   |                  ^^^^^
a.h:2:15: note: expanded from macro 'OUTER'
 2 | #define OUTER INNER(1.5f)
   |               ^^^^^
a.h:1:20: note: expanded from macro 'INNER'
 1 | #define INNER(x) x % 2
   |                    ^
<source>:2:10: note: included from here
";
    assert_eq!(
        build_with("\n#include \"a.h\"", &Config { headers, ..Config::default() }).0,
        expected
    );
}

#[test]
fn GivenAmbiguousCallWhenBuildingThenTheLogListsTheBestCandidates() {
    let log = errors("void f(void) { sqrt(2); }");
    assert!(
        log.ends_with(
            "sqrt(float)\n  note: candidate: sqrt(double)\n  note: candidate: sqrt(half)\n"
        ),
        "{log}"
    );
}

#[test]
fn GivenControlCharactersInTheSourceWhenReportingThenTheLogHasNone() {
    let log = errors(b"#line 5 \"a\\nb\\033\"\n#error \x1b[2J\x07 \xff\0 end");

    assert!(log.starts_with("a\\nb\\u{1b}:5:2: error: #error \\u{1b}[2J"), "{log}");
    assert!(!log.contains(|it: char| it.is_control() && it != '\n'), "{log:?}");
}

#[test]
fn GivenManyErrorsOnOneLongLineWhenBuildingThenTheLogStaysShort() {
    let log = errors(format!("void f(void) {{ {} }}", "1 = 2; ".repeat(50_000)));

    assert_eq!(log.matches("not assignable").count(), 20);
    assert!(log.ends_with("error: too many errors, stopping now\n") && log.len() < 10_000, "{log}");
}
