//! Printing and parsing IR.

use gantry_ir::{Function, Module, verify_module};
use gantry_ult::fixture::KernelFixture;

const EVERY_FORM: &str = r#"global g0 "table" export constant size 16 align 8 bytes "01ff" at 8 g1-4
global g1 "tile" local size 64 align 4
kernel "k" f1 bytes 96 uniform required 8 2 1
    arg "data" at 0 global const restrict
    arg "count" at 16 value 4
    arg "scratch" at 24 local
    arg "picture" at 32 image two read_only array

function f0 "pick" weak -> f32x4 {
b0(v0: i64, v1: boolx4):
    v2: f32x4 = load global unaligned volatile v0-16 if v1
    v3: f32x4 = fadd relaxed v2, [0.5 -0.0 1e-30 0x7fc00000]
    v4: f32x4 = shuffle [7 _ 0 1] v3, undef
    scatter local v0, [0 4 8 -12]:i32x4, v4 if [true false true true]:boolx4
    return v4
}

function f1 "k.entry" {
    slot s0 size 12 align 4
b0:
    v0: i64 = global_id 1 @3:14
    v1: i64 = slot_addr s0
    v2: i32 = arg 16
    jump b2(0)
b2(v3: i32): unroll 4
    v4: i32 = add nsw nuw v3, 0x12345678
    v5: bool = lts 7:i32, v4
    store private v1+4, -1:i16
    branch v5, b1, b2(v4)
b1: cold
    v6: i64 = global_addr g1
    v7: i32 = atomic compareexchange local v6, v2, 1
    v8: f32x4 = call f0 v6, true:boolx4
    barrier
    return
}
"#;

#[test]
fn GivenTextWithEveryFormWhenParsingAndPrintingThenItComesBackUnchanged() {
    let module: Module = EVERY_FORM.parse().unwrap();

    verify_module(&module).unwrap();
    assert_eq!(format!("{module:#}"), EVERY_FORM);
}

#[test]
fn GivenTheFrontEndsOutputWhenPrintingAndParsingThenItIsStillValidAndPrintsAlike() {
    let program = KernelFixture::new(
        "constant char name[] = \"x\";
         kernel void k(global float4 *data, int n) {
             for (int i = 0; i < n; i++) data[i] = pow(data[i], name[i & 1]);
         }",
    );
    let text = program.program().module().to_string();

    let parsed: Module = text.parse().unwrap();

    verify_module(&parsed).unwrap();
    assert_eq!(parsed.to_string(), text);
}

#[test]
fn GivenMalformedTextWhenParsingThenTheLineAndTheCauseAreNamed() {
    let cases = [
        ("v1: i32 = frobnicate v0\nreturn", "line 3: unknown operation `frobnicate`"),
        ("v1: i32 = add v0, v9\nreturn", "line 3: v9 is not defined"),
        ("v0: i32 = add v0, 1\nreturn", "line 3: v0 is defined twice"),
        ("v1: i32 = zext 7\nreturn", "line 3: `7` needs a type, as in `7:i32`"),
        ("v1: i32x4 = add [1 2], 0\nreturn", "line 3: `1 2` is not a constant of type i32x4"),
        ("jump b7", "line 3: b7 is not defined"),
        ("fence", "line 1: b0 has no terminator"),
    ];
    for (body, message) in cases {
        let text = format!("function \"f\" {{\nb0(v0: i32):\n{body}\n}}");

        assert_eq!(text.parse::<Function>().unwrap_err().to_string(), message);
    }
}
