//! Linking objects and libraries.

use gantry_compiler::{Outcome, ProgramKind};
use gantry_ult::fixture::KernelFixture;

use super::{link, object, result_of};

const CALLS_F: &str = "int f(int); kernel void k(global int *out) { *out = f(1); }";

fn link_sources(sources: &[&str]) -> Outcome {
    link(&sources.iter().map(|source| object(source, "")).collect::<Vec<_>>(), "")
}

#[track_caller]
fn failure(outcome: Outcome) -> String {
    assert!(outcome.program.is_none());
    outcome.log
}

#[test]
fn GivenUnitsWithLikeNamedStaticsWhenLinkingThenEachKeepsItsOwnAndSharesTheRest() {
    let first = "extern constant int table[]; int f(int);
                 static constant int base = 100; static int own(void) { return base; }
                 kernel void k(global int *out) { *out = own() + f(1) + table[2]; }";
    let second = "constant int table[] = {1, 2, 3}; constant int *constant last = &table[2];
                  static constant int base = 2000; static int own(void) { return base; }
                  int f(int x) { return own() + 10 * x * *last; }";

    for sources in [[first, second], [second, first]] {
        assert_eq!(result_of(&link_sources(&sources).program.unwrap()), 2133);
    }
}

#[test]
fn GivenInlineFunctionInTwoUnitsWhenLinkingThenEitherServes() {
    let twice = "inline int twice(int x) { return 2 * x; }";
    let sources =
        [format!("{twice} {CALLS_F}"), format!("{twice} int f(int x) {{ return twice(x); }}")];

    assert_eq!(result_of(&link_sources(&[&sources[0], &sources[1]]).program.unwrap()), 2);
}

#[test]
fn GivenLibraryWithAnUndefinedFunctionWhenAnotherInputDefinesItThenTheKernelRuns() {
    let library =
        link(&[object(CALLS_F, "")], "-create-library -enable-link-options").program.unwrap();
    assert_eq!(library.kind(), ProgramKind::Library);

    let linked =
        link(&[library, object("int f(int x) { return x + 6; }", "")], "").program.unwrap();

    assert_eq!((linked.kind(), result_of(&linked)), (ProgramKind::Executable, 7));
}

#[test]
fn GivenTwoDefinitionsWhenLinkingThenTheLogNamesTheSymbol() {
    let f = "int f(int x) { return x; }";

    assert_eq!(failure(link_sources(&[CALLS_F, f, f])), "error: 'f' is defined more than once\n");
}

#[test]
fn GivenNoDefinitionWhenLinkingThenTheLogNamesTheSymbolItsUserAndThePlace() {
    let log = failure(link_sources(&[CALLS_F, "int g(void) { return 1; }"]));

    assert!(
        log.contains(":1:") && log.ends_with("error: 'f' is used by 'k', but never defined\n"),
        "{log}"
    );
}

#[test]
fn GivenUndefinedVariableWhenLinkingThenTheLogNamesIt() {
    let log = failure(link_sources(&[
        "extern constant int x; kernel void k(global int *out) { *out = x; }",
    ]));

    assert!(log.ends_with("error: 'x' is used by 'k', but never defined\n"), "{log}");
}

#[test]
fn GivenDefinitionOfAnotherTypeWhenLinkingThenTheLogGivesBothTypes() {
    let log = failure(link_sources(&[CALLS_F, "int f(float x) { return x; }"]));

    let both = "a function from (i32) to i32 and as a function from (f32) to i32";
    assert_eq!(log, format!("error: 'f' is declared both as {both}\n"));
}

#[test]
fn GivenRecursionAcrossUnitsWhenLinkingThenTheLogGivesTheCycle() {
    let f = "int g(int); int f(int x) { return g(x); }";
    let g = "int f(int); int g(int x) { return x ? f(x - 1) : 0; }";

    let log = failure(link_sources(&[CALLS_F, f, g]));

    assert!(log.ends_with("forbids recursion: 'f' calls 'g' calls 'f'\n"), "{log}");
}

#[test]
fn GivenExecutableWhenLinkingItAgainThenItIsRefused() {
    let built = KernelFixture::new("kernel void k() {}").program().clone();

    assert_eq!(failure(link(&[built], "")), "error: an executable cannot be linked again\n");
}
