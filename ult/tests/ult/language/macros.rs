//! Macro expansion and conditionals.

use gantry_clc::{Config, MacroOption, Version};

use super::{expanded, expanded_with};

#[test]
fn GivenMacrosThatNameEachOtherWhenExpandingThenEachStopsAtItself() {
    let source = "#define A 1 B\n#define B 2 A\n#define SAME(x) x\nA SAME(B) SAME(SAME)(3)";
    assert_eq!(expanded(source), "1 2 A 2 1 B SAME ( 3 )");
}

#[test]
fn GivenReplacementThatEndsInAMacroNameWhenArgumentsFollowThenItIsCalled() {
    assert_eq!(
        expanded("#define F(x) x G\n#define G(y) <y> F\nF(1)(2)\n(3) end"),
        "1 < 2 > 3 G end"
    );
}

#[test]
fn GivenEmptyArgumentsWhenPastingThenTheOtherOperandsJoin() {
    let source = "#define J(a, b, c) [a##b##c]\nJ(x,y,z) J(x,,z) J(,,z) J(,,) J(p q,,1 2) J(<,<,=)";
    assert_eq!(expanded(source), "[ xyz ] [ xz ] [ z ] [ ] [ p q1 2 ] [ <<= ]");
}

#[test]
fn GivenMacroAsArgumentWhenPastingThenItIsExpandedOnlyThroughASecondMacro() {
    let source = "#define N 4\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nJ(int, N) K(int, N)";
    assert_eq!(expanded(source), "intN int4");
}

#[test]
fn GivenSpacesAndQuotesWhenStringifyingThenOnlyWrittenSpacesRemain() {
    let source =
        "#define S(x) #x\n#define T(x) S(x)\n#define D /a-b\nS( a  +/**/\"\\n\" ) T(D/linux.h)";
    assert_eq!(expanded(source), r#""a + \"\\n\"" "/a-b/linux.h""#);
}

#[test]
fn GivenVariadicMacrosWhenNoArgumentIsLeftThenThePastedCommaGoes() {
    let source =
        "#define P(f, ...) p(f, ##__VA_ARGS__)\n#define Q(x...) q(x)\nP(1) P(1, 2, 3) Q(4, 5)";
    assert_eq!(expanded(source), "p ( 1 ) p ( 1 , 2 , 3 ) q ( 4 , 5 )");
}

#[test]
fn GivenConditionalInsideArgumentsWhenExpandingThenItChoosesTheArgument() {
    let source = "#define F(a, b) a b\nF(1,\n#ifdef F\n2\n#else\n3\n#endif\n)";
    assert_eq!(expanded(source), "1 2");
}

#[test]
fn GivenConditionsWhenEvaluatingThenTheyUseWideArithmeticAndSkipDeadOperands() {
    for condition in [
        "-1 < 0 && -1 > 0u",
        "(1 << 40) / 4 == 0x4000000000",
        "0 && 1 / 0 || !unknown",
        "(2 ? 3 : 1 % 0) == 3",
        "'a' == 97 && true",
        "defined M_PI && !defined(linux) && !defined unix",
        "__has_builtin(__builtin_expect) && !__has_builtin(__builtin_other)",
        "__has_attribute(__packed__) && !__has_include(<absent.h>)",
    ] {
        assert_eq!(
            expanded(&format!("#if {condition}\nyes\n#else\nno\n#endif")),
            "yes",
            "{condition}"
        );
    }
}

#[test]
fn GivenSkippedGroupWhenItHoldsBadTextThenOnlyItsNestingCounts() {
    let source =
        "#if 0\ndon't\n#if 1 /\n#bad\n#else\n#endif\n/*\n#endif */\n#elif 1\na\n#elif 1/0\n#endif";
    assert_eq!(expanded(source), "a");
}

#[test]
fn GivenLineDirectiveWhenAskingForThePlaceThenItIsTheGivenOne() {
    let source =
        "#define HERE __LINE__\n#line 70 \"a.cl\"\n\\\nHERE __FILE__ __COUNTER__ __COUNTER__";
    assert_eq!(expanded(source), "71 \"a.cl\" 0 1");
}

#[test]
fn GivenPushedMacroWhenPoppedThenItsDefinitionReturns() {
    let source = "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA";
    assert_eq!(expanded(source), "A 1");
}

#[test]
fn GivenMacroOptionsWhenPreprocessingThenTheyApplyInOrder() {
    let define = |text: &str| MacroOption::Define(text.into());
    let macros = vec![
        define("A"),
        define("B="),
        define("S(x)=#x==1"),
        define("C"),
        MacroOption::Undefine("C".into()),
    ];
    assert_eq!(
        expanded_with("A B S(q) C", &Config { macros, ..Config::default() }),
        "1 \"q\" == 1 C"
    );
}

#[test]
fn GivenEachVersionWhenPreprocessingThenFeatureMacrosStartAtTwo() {
    let source = "__OPENCL_C_VERSION__ cl_khr_fp64 __opencl_c_int64";
    let in_version = |version| expanded_with(source, &Config { version, ..Config::default() });
    assert_eq!(in_version(Version::V1_2), "120 1 __opencl_c_int64");
    assert_eq!(in_version(Version::V3_0), "300 1 1");
}
