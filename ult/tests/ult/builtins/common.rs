//! The common functions: clamps, signs, steps and blends.

use super::lanewise::*;

#[track_caller]
fn check<const N: usize>(expression: &str, inputs: &[[f64; N]], expected: fn([f64; N]) -> f64) {
    for ty in FLOATS {
        Lanewise { expression, input: ty, output: ty }.check(inputs, expected);
    }
}

#[test]
fn GivenNanValueOrBoundWhenClampingThenTheNumberWins() {
    let nan = f64::NAN;
    let inputs =
        [[nan, 1., 2.], [0., 1., 2.], [1.5, 1., 2.], [9., 1., 2.], [9., nan, 2.], [0., 1., nan]];
    check("clamp(x, y, z)", &inputs, |[x, low, high]| x.max(low).min(high));
}

#[test]
fn GivenZerosOfBothSignsWhenTakingMinimumOrMaximumThenTheFirstIsReturned() {
    let inputs = combinations(&[-1.0, -0.0, 0.0, 2.0]);
    check("min(x, y)", &inputs, |[x, y]| if y < x { y } else { x });
    check("max(x, y)", &inputs, |[x, y]| if x < y { y } else { x });
}

#[test]
fn GivenNanAndZerosWhenTakingTheSignThenZerosKeepTheirsAndNanGivesZero() {
    let inputs = combinations(&[f64::NAN, f64::NEG_INFINITY, -0.25, -0.0, 0.0, 7.0]);
    check("sign(x)", &inputs, |[x]| match x {
        0.0 => x,
        _ if x.is_nan() => 0.0,
        _ => x.signum(),
    });
}

#[test]
fn GivenScalarEdgesWhenSteppingVectorsThenEachLaneIsCompared() {
    let inputs = combinations(&[-1.0, 1.0, 2.0, 3.0, 4.0, 5.0, 9.0]);
    let apply = |expression| Lanewise { expression, input: FLOAT, output: FLOAT };
    apply("step(2.0f, x)").check(&inputs, |[x]| if x < 2.0 { 0.0 } else { 1.0 });
    apply("smoothstep(1.0f, 5.0f, x)").check(&inputs, |[x]: [f64; 1]| {
        let t = ((x - 1.0) / 4.0).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    });
}

#[test]
fn GivenWeightsWhenMixingThenTheResultIsOnTheLineBetween() {
    check("mix(x, y, z)", &[[2., 10., 0.], [2., 10., 0.25], [2., -6., 1.]], |[x, y, z]| {
        x + (y - x) * z
    });
}

#[test]
fn GivenHalfATurnWhenChangingUnitsThenItIsPiOr180() {
    check("radians(x)", &[[180.0]], |_| std::f64::consts::PI);
    check("degrees(x)", &[[std::f64::consts::PI]], |_| 180.0);
}
