//! Comparisons, classification, selection and shuffles.

use gantry_ult::fixture::{Arg, KernelFixture};

use super::lanewise::*;

/// Checks that a predicate gives 1 for scalars, and -1 in lanes as wide as the operands'.
#[track_caller]
fn check<const N: usize>(expression: &str, holds: impl Fn(Type, [f64; N]) -> bool) {
    for input in FLOATS {
        let denormal = if input == FLOAT { FLOAT.rounded(1e-40) } else { 1e-310 };
        let inputs = combinations(&[f64::NAN, f64::NEG_INFINITY, -1.0, -0.0, 0.0, denormal, 2.0]);
        Lanewise { expression, input, output: INT }
            .check_length(1, &inputs, |operands| i128::from(holds(input, operands)));
        Lanewise { expression, input, output: input.signed() }.check_length(
            4,
            &inputs,
            |operands| -i128::from(holds(input, operands)),
        );
    }
}

#[test]
fn GivenNansWhenComparingThenOnlyInequalityAndUnorderedHold() {
    check("isequal(x, y)", |_, [x, y]| x == y);
    check("isnotequal(x, y)", |_, [x, y]| x != y);
    check("isgreaterequal(x, y)", |_, [x, y]| x >= y);
    check("islessgreater(x, y)", |_, [x, y]| x.partial_cmp(&y).is_some_and(|order| order.is_ne()));
    check("isunordered(x, y)", |_, [x, y]| x.is_nan() || y.is_nan());
}

#[test]
fn GivenEachClassOfValueWhenClassifyingThenItIsRecognised() {
    check("isnan(x)", |_, [x]| x.is_nan());
    check("isinf(x)", |_, [x]| x.is_infinite());
    check("isfinite(x)", |_, [x]| x.is_finite());
    check(
        "isnormal(x)",
        |ty, [x]| if ty == FLOAT { (x as f32).is_normal() } else { x.is_normal() },
    );
    check("signbit(x)", |_, [x]| x.is_sign_negative());
}

#[test]
fn GivenConditionsWhenSelectingThenScalarsTestTheValueAndVectorsTheTopBit() {
    for ty in INTEGERS {
        let select = Lanewise { expression: "select(x, y, z)", input: ty, output: ty };
        let inputs: Vec<_> = ty.samples().into_iter().map(|condition| [3, 5, condition]).collect();
        select.check_length(1, &inputs, |[x, y, z]| if z != 0 { y } else { x });
        select.check_length(8, &inputs, |[x, y, z]| if z >> (ty.bits - 1) != 0 { y } else { x });
    }
}

#[test]
fn GivenSignBitAsMaskWhenSelectingBitsOfFloatsThenOnlyTheSignIsTaken() {
    for ty in FLOATS {
        Lanewise { expression: "bitselect(x, y, z)", input: ty, output: ty }
            .check(&[[1.5, -7.0, -0.0], [-1.5, 7.0, -0.0]], |[x, y, _]: [f64; 3]| x.copysign(y));
    }
}

#[test]
fn GivenOneOddLaneWhenTestingAnyAndAllThenEveryLaneCounts() {
    let program = KernelFixture::new(
        "kernel void test(global int4 *out) {
             short16 lanes = (short16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
             short16 one = lanes == (short)get_global_id(0);
             out[get_global_id(0)] = (int4)(any(one), all(~one), any(one.s012), all(~one.s012));
         }",
    );
    for program in program.on_each_engine() {
        let mut out = [[9; 4]; 17];
        program.run("test", 17, &mut [Arg::output(&mut out)]);
        let expected = std::array::from_fn(|i| [i < 16, i >= 16, i < 3, i >= 3].map(i32::from));
        assert_eq!(out, expected, "{}", program.engine());
    }
}

#[test]
fn GivenIndicesPastTheLengthWhenShufflingThenOnlyTheirLowBitsCount() {
    let program = KernelFixture::new(
        "kernel void test(global float4 *out) {
             float8 x = (float8)(0, 1, 2, 3, 4, 5, 6, 7);
             uint2 indices = (uint2)(get_global_id(0), ~get_global_id(0));
             out[get_global_id(0)] = (float4)(shuffle(x, indices), shuffle2(x, x + 8, indices));
         }",
    );
    for program in program.on_each_engine() {
        let mut out = [[0f32; 4]; 40];
        program.run("test", 40, &mut [Arg::output(&mut out)]);
        let expected = std::array::from_fn(|i| [i & 7, !i & 7, i & 15, !i & 15].map(|x| x as f32));
        assert_eq!(out, expected, "{}", program.engine());
    }
}
