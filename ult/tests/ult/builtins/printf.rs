//! `printf`.

use gantry_ult::fixture::{Arg, KernelFixture};

/// Checks what a call with these arguments prints and returns.
#[track_caller]
fn check(arguments: &str, text: &str, result: i32) {
    let source =
        format!("kernel void test(global int *result) {{ *result = printf({arguments}); }}");
    let program = KernelFixture::new(&source);
    for program in program.on_each_target() {
        let mut got = [7];
        let printed = program.run("test", 1, &mut [Arg::output(&mut got)]);
        assert_eq!((&printed[..], got), (text, [result]), "{}", program.engine());
    }
}

#[test]
fn GivenFlagsWidthsAndPrecisionsWhenPrintingThenTheyMeanWhatTheyDoInC() {
    check(
        r#""[%-4d|%+05i|%#x|%.3o|%c] 100%%", 7, 7, 255, 8, 'a'"#,
        "[7   |+0007|0xff|010|a] 100%",
        0,
    );
    check(r#""%8.2f %e %G %a", 2.5f, 1e10, 1e-7, 0.5"#, "    2.50 1.000000e+10 1E-07 0x1p-1", 0);
    check(r#""%5s|%.2s", "ab", "cdef""#, "   ab|cd", 0);
}

#[test]
fn GivenLengthModifiersWhenPrintingIntegersThenTheyAreCutToThatSize() {
    check(
        r#""%hhd %hu %u %ld", 255, -1, -1, LONG_MIN"#,
        "-1 65535 4294967295 -9223372036854775808",
        0,
    );
    check(r#""%d %ld", 0x100000005L, -5"#, "5 -5", 0);
}

#[test]
fn GivenHalvesAndSizesWhenPrintingThenEachHasItsValue() {
    check(
        r#""%g %v2hg %zu %td", 1.5h, (half2)(-2, HALF_MAX), (size_t)1 << 40, -3L"#,
        "1.5 -2,65504 1099511627776 -3",
        0,
    );
}

#[test]
fn GivenVectorsWhenPrintingThenEachLaneIsFormattedAndCommasSeparateThem() {
    let arguments = r#""%v3hhd %#v2hx %.1v4hlf %v2lg", (char3)(-1, 2, 3), (ushort2)(10, 11), (float4)0.5f, (double2)(1, 2)"#;
    check(arguments, "-1,2,3 0xa,0xb 0.5,0.5,0.5,0.5 1,2", 0);
}

#[test]
fn GivenAFieldWiderThanTheFirstGuessWhenPrintingThenNoneOfItIsLost() {
    check(r#""%300d.", 1"#, &format!("{:300}.", 1), 0);
}

#[test]
fn GivenArgumentsThatDoNotFitWhenPrintingThenTheConversionIsShownAndTheCallFails() {
    check(r#""%d %d", 1"#, "1 %d", -1);
    check(r#""%s %d", 5, 6"#, "%s 6", -1);
    check(r#""%v4hld", (int2)1"#, "%v4hld", -1);
}

#[test]
fn GivenInvalidConversionsWhenPrintingThenTheyAreShownAndTheCallFails() {
    check(r#""%n %*d %", 0"#, "%n %*d %", -1);
    check(r#""%99999999999999999999999d", 0"#, "%99999999999999999999999d", -1);
}

#[test]
fn GivenOnlySomeItemsPrintWhenTheyRunTogetherThenEachPrintsItsOwnValuesOnce() {
    let program = KernelFixture::new(
        r#"kernel void test(void) { int i = get_global_id(0); if (i % 9 == 2) printf("%02d\n", i); }"#,
    );
    for program in program.on_each_target() {
        let printed = program.run("test", 40, &mut []);
        let mut lines: Vec<_> = printed.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, ["02", "11", "20", "29", "38"], "{}", program.engine());
    }
}
