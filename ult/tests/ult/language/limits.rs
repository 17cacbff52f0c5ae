//! Extreme input: what is within the limits builds, and the rest gets an error that names one.
//! Each test runs in a child process.

use gantry_clc::{Config, EmbeddedHeader};
use gantry_ult::fixture::isolated;

use super::{build_with, errors, module};

fn kernel(body: &str) -> String {
    format!(
        "struct s {{ global struct s *next; }};\nint f(int);\nkernel void k(global int *p, global struct s *s, int x) {{\n{body}\n}}"
    )
}

/// Each way to nest, so many times over.
fn nests(depth: usize) -> Vec<String> {
    let forms = [
        ("*p = ", "(", "x", ")", ";"),
        ("*p = ", "- ", "x", "", ";"),
        ("*p = ", "(long)", "x", "", ";"),
        ("*p = ", "sizeof ", "x", "", ";"),
        ("*p = ", "f(", "x", ")", ";"),
        ("*p = ", "p[", "x", "]", ";"),
        ("*p = ", "x = ", "x", "", ";"),
        ("*p = ", "*p ? x : ", "x", "", ";"),
        ("*p = ", "x || *p && x | x ^ x & x == x < x << x + x * (", "x", ")", ";"),
        ("*p = ", "({ ", "x", "; })", ";"),
        ("", "(", "\"a\"", " ? \"b\" : \"c\")", ";"),
        ("", "__attribute__((aligned(sizeof({ ", "", "1; })))) int y;", ""),
        ("s = ", "", "s", "->next", ";"),
        ("", "{", "", "}", ""),
        ("", "if (*p) ", "x++;", "", ""),
        ("", "while (*p) ", "x++;", "", ""),
        ("int ", "(", "y", ")", ";"),
        ("int y = ", "{", "1", "}", ";"),
        ("", "struct { ", "int i;", " } m;", ""),
        ("#define SAME(a) a\n*p = ", "SAME(", "x", ")", ";"),
        ("#if ", "(", "1", ")", "\n#endif"),
    ];
    let nest = |(before, open, core, close, after): (&str, &str, &str, &str, &str)| {
        kernel(&format!("{before}{}{core}{}{after}", open.repeat(depth), close.repeat(depth)))
    };
    forms.map(nest).into()
}

#[test]
fn GivenHundredsOfLevelsOfEachNestWhenBuildingThenItSucceeds() {
    isolated(|| {
        for source in nests(500) {
            assert_eq!(module(&source).kernels.len(), 1);
        }
    });
}

#[test]
fn GivenAHundredThousandLevelsOfEachNestWhenBuildingThenALimitIsNamed() {
    isolated(|| {
        for source in nests(100_000).iter().filter(|source| !source.contains("SAME")) {
            let log = errors(source);
            assert!(log.contains("nested more than 4096 deep"), "{log}");
            assert_eq!(log.matches("error:").count(), 1, "{log}");
        }
    });
}

#[test]
fn GivenLongChainsWhenBuildingThenTheyDoNotCountAsNesting() {
    isolated(|| {
        const LENGTH: usize = 20_000;
        let cases: String = (0..LENGTH).map(|value| format!("case {value}: ")).collect();
        for body in [
            format!("*p = x{};", " + x".repeat(5 * LENGTH)),
            format!("*p = x{};", " < 1.0f".repeat(LENGTH)),
            format!("*p = (x{});", ", x".repeat(LENGTH)),
            format!("*p = x{};", " && *p".repeat(LENGTH)),
            format!("if (x{}) *p = 1;", " || *p".repeat(LENGTH)),
            format!("{} *p = 1;", "if (*p) p[1] = 2; else ".repeat(LENGTH)),
            format!("switch (x) {{ {cases} *p = 1; }}"),
        ] {
            assert_eq!(module(kernel(&body)).kernels.len(), 1);
        }
    });
}

#[test]
fn GivenMacroThatDoublesFortyTimesWhenBuildingThenALimitIsNamed() {
    isolated(|| {
        for (first, doubling) in [("", "M{0} M{0}"), ("x", "TWICE(M{0})"), ("x", "JOIN(M{0})")] {
            let mut source = format!(
                "#define TWICE(a) a a\n#define JOIN(a) PASTE(a)\n#define PASTE(a) a##a\n#define M0 {first}\n"
            );
            for level in 0..40 {
                source += &format!(
                    "#define M{} {}\n",
                    level + 1,
                    doubling.replace("{0}", &level.to_string())
                );
            }
            let log = errors(source + "M40");
            assert!(log.contains("macro expansion exceeds its limit"), "{log}");
        }
    });
}

#[test]
fn GivenHeaderThatIncludesItselfWhenBuildingThenTheDepthLimitIsNamed() {
    isolated(|| {
        let text = "#include \"a.h\"\n#include \"a.h\"";
        let headers = vec![EmbeddedHeader { name: "a.h".into(), text: text.into() }];
        let (log, module) = build_with(text, &Config { headers, ..Config::default() });

        assert!(module.is_none() && log.contains("#include is nested more than 200 deep"), "{log}");
        assert!(log.len() < 1000, "{log}");
    });
}

#[test]
fn GivenObjectsTooLargeToExistWhenBuildingThenEachLimitIsNamed() {
    isolated(|| {
        for (source, message) in [
            ("constant char a[1L << 32] = {0};".into(), "fewer than 4294967295 elements"),
            ("typedef long16 a[1 << 30][1 << 30][1 << 30];".into(), "larger than 2^40 bytes"),
            ("constant int a[] = {[1 << 30] = 1};".into(), "at most 256 MiB"),
            (format!("typedef int {}a;", "*".repeat(100_000)), "at most 64 pointers and arrays"),
        ] {
            let log = errors(source);
            assert!(log.contains(message), "{log}");
        }
    });
}

#[test]
fn GivenHugePrivateArrayWhenZeroingItThenTheCodeStaysSmall() {
    isolated(|| {
        let module = module(kernel("int cells[16 << 20] = {0}; *p = cells[x];"));
        let entry = &module.functions[module.kernels[0].entry];

        assert_eq!(entry.slots.values().map(|slot| slot.size).sum::<u64>(), 64 << 20);
        assert!(entry.insts.len() < 50);
    });
}

#[test]
fn GivenShortSourceThatNeedsTooMuchCodeWhenBuildingThenTheLimitIsNamed() {
    isolated(|| {
        let log =
            errors(kernel(&format!("struct {{ int i[128]; }} a, b; {}", "a = b; ".repeat(17_000))));
        assert_eq!(log, "error: 'k' takes the program past 4194304 instructions\n");
    });
}
