//! Values of type `half`.

use half::f16;

use super::lanewise::*;

const MAX: f64 = 65504.0;
const LEAST: f64 = 1.0 / (1 << 24) as f64;
const SAMPLES: [f64; 12] = [
    0.0,
    -0.0,
    LEAST,
    -0.333251953125,
    1.0,
    1.0009765625,
    3.0,
    -2047.0,
    300.0,
    MAX,
    f64::INFINITY,
    f64::NAN,
];

fn on_halves(expression: &str) -> Lanewise<'_> {
    Lanewise { expression, input: HALF, output: HALF }
}

fn nearest(value: f64) -> f64 {
    f16::from_bits(value.bits(HALF) as u16).to_f64()
}

#[test]
fn GivenHalvesWhenDoingArithmeticThenEachOperationRoundsToHalf() {
    let operands = combinations(&SAMPLES);
    on_halves("(x + y) * -z").check(&operands, |[x, y, z]| nearest(x + y) * -z);
    on_halves("x / y - z").check(&operands, |[x, y, z]| nearest(x / y) - z);
}

#[test]
fn GivenProductInASumWhenContractingThenTheProductIsNotRounded() {
    let operands = [[1.0009765625, 1.0009765625, 1.001953125], [300.0, 300.0, MAX]];
    on_halves("z - x * y").check(&operands, |[x, y, z]| z - x * y);
    on_halves("x * y; result -= z").check(&operands, |[x, y, z]| nearest(x * y) - z);
}

#[test]
fn GivenSumsThatFloatRoundsToATieWhenFusingThenTheyRoundOnce() {
    let mut operands = combinations(&SAMPLES);
    // The product is a tie and the addend is tiny, or the product is barely off half a unit.
    for sign in [1.0, -1.0] {
        operands.extend([LEAST, -LEAST].map(|z| [3.0 * sign, 683.0, z]));
        operands.extend([2048.0, 2050.0].map(|z| [1.0009765625 * sign, 0.9990234375, z * sign]));
        operands.extend([2048.0, 2050.0].map(|z| [1.03125 * sign, 0.9697265625, z * sign]));
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = || f16::from_bits(random.u16(..) & 0xdfff).to_f64();
    operands.extend((0..2000).map(|_| [any(), any(), any()]));

    on_halves("fma(x, y, z)").check(&operands, |[x, y, z]| x.mul_add(y, z));
}

#[test]
fn GivenEachRoundingModeWhenConvertingToHalfThenItPicksTheRightNeighbour() {
    let doubles = [0.1, -0.1, 2049.0, 2049.000000001, -2051.0, 65505.0, -1e9, 1e-30, 1.0];
    let longs = [0i128, 2049, -2049, 4097, 65519, 65520, -1 << 63];
    let modes = [
        ("rte", f64::round_ties_even as fn(f64) -> f64, -f64::INFINITY, f64::INFINITY),
        ("rtz", f64::trunc, -MAX, MAX),
        ("rtp", f64::ceil, -MAX, f64::INFINITY),
        ("rtn", f64::floor, -f64::INFINITY, MAX),
    ];
    for (mode, round, low, high) in modes {
        let expression = &format!("convert_half#_{mode}(x)");
        let from = |input| Lanewise { expression, input, output: HALF };
        let expected = |x: f64| to_half(x, round).clamp(low, high);
        from(DOUBLE).check(&combinations(&doubles), |[x]| expected(x));
        from(LONG).check(&combinations(&longs), |[x]| expected(x as f64));
    }
}

#[test]
fn GivenHalvesPastAnIntegersRangeWhenConvertingWithSaturationThenTheyStopAtItsEnds() {
    Lanewise { expression: "convert_short#_sat_rtn(x)", input: HALF, output: SHORT }
        .check(&combinations(&SAMPLES), |[x]| i128::from(x.floor() as i16));
}

#[test]
fn GivenHalvesWhenClassifyingThenTheLimitsAreThoseOfHalf() {
    let expression = "select((half#)0, (half#)1, (short#)isnormal(x)) + select((half#)0, (half#)2, (short#)signbit(x))";
    let mut samples = SAMPLES.to_vec();
    samples.extend([1023.0 * LEAST, 1024.0 * LEAST]);
    on_halves(expression).check(&combinations(&samples), |[x]| {
        let is_normal = f16::from_f64(x).is_normal();
        f64::from(u8::from(is_normal) + 2 * u8::from(x.is_sign_negative()))
    });
}

#[test]
fn GivenHalvesWhoseSquaresOverflowWhenTakingLengthsThenTheyAreFinite() {
    on_halves("length((half2)(x, y))").check_length(
        1,
        &[[3000.0, 4000.0], [3.0 * LEAST, 4.0 * LEAST]],
        |[x, y]| x.hypot(y),
    );
}
