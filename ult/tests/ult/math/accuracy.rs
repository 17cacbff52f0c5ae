//! The functions that approximate, against the specification's limits.
//!
//! The references come from `pxfm`, which rounds correctly to double. That leaves half an ulp of
//! doubt, which is taken off each limit.

use std::f64::consts::FRAC_PI_2;

use pxfm::*;

use super::{Real, Reference, arguments, assert_within, build, evaluate, seeded};

type Row = (&'static str, f64, Reference);

const EXPONENTIALS: &[Row] = &[
    ("exp(x)", 3.0, |x, _| f_exp(x)),
    ("exp2(x)", 3.0, |x, _| f_exp2(x)),
    ("exp10(x)", 3.0, |x, _| f_exp10(x)),
    ("expm1(x)", 3.0, |x, _| f_expm1(x)),
    ("sinh(x)", 4.0, |x, _| f_sinh(x)),
    ("cosh(x)", 4.0, |x, _| f_cosh(x)),
    ("tanh(x)", 5.0, |x, _| f_tanh(x)),
];

const LOGARITHMS: &[Row] = &[
    ("log(x)", 3.0, |x, _| f_log(x)),
    ("log2(x)", 3.0, |x, _| f_log2(x)),
    ("log10(x)", 3.0, |x, _| f_log10(x)),
    ("log1p(x)", 2.0, |x, _| f_log1p(x)),
    ("asinh(x)", 4.0, |x, _| f_asinh(x)),
    ("acosh(x)", 4.0, |x, _| f_acosh(x)),
    ("atanh(x)", 5.0, |x, _| f_atanh(x)),
];

const POWERS: &[Row] = &[
    ("pow(x, y)", 16.0, f_pow),
    ("powr(x, y)", 16.0, powr),
    ("pown(x, n)", 16.0, |x, y| f_pow(x, (y as i32).into())),
];

const ROOTS: &[Row] = &[
    ("rootn(x, n)", 16.0, |x, y| rootn(x, y as i32)),
    ("rsqrt(x)", 2.0, |x, _| f_rsqrt(x)),
    ("cbrt(x)", 2.0, |x, _| f_cbrt(x)),
    ("hypot(x, y)", 4.0, f_hypot),
];

const IN_RADIANS: &[Row] = &[
    ("sin(x)", 4.0, |x, _| f_sin(x)),
    ("cos(x)", 4.0, |x, _| f_cos(x)),
    ("tan(x)", 5.0, |x, _| f_tan(x)),
    ("sincos(x, &t)", 4.0, |x, _| f_sin(x)),
    ("sincos(x, &t), t", 4.0, |x, _| f_cos(x)),
];

const IN_HALF_TURNS: &[Row] = &[
    ("sinpi(x)", 4.0, |x, _| f_sinpi(x)),
    ("cospi(x)", 4.0, |x, _| f_cospi(x)),
    ("tanpi(x)", 6.0, |x, _| f_tanpi(x)),
];

const INVERSES: &[Row] = &[
    ("asin(x)", 4.0, |x, _| f_asin(x)),
    ("acos(x)", 4.0, |x, _| f_acos(x)),
    ("atan(x)", 5.0, |x, _| f_atan(x)),
    ("atan2(x, y)", 6.0, f_atan2),
    ("asinpi(x)", 5.0, |x, _| f_asinpi(x)),
    ("acospi(x)", 5.0, |x, _| f_acospi(x)),
    ("atanpi(x)", 5.0, |x, _| f_atanpi(x)),
    ("atan2pi(x, y)", 6.0, f_atan2pi),
];

const SPECIAL: &[Row] = &[
    ("erf(x)", 16.0, |x, _| f_erf(x)),
    ("erfc(x)", 16.0, |x, _| f_erfc(x)),
    ("tgamma(x)", 16.0, |x, _| f_tgamma(x)),
    // The specification sets no limit. This one is the manual's.
    ("lgamma(fabs(x))", 16.0, |x, _| f_lgamma(x.abs())),
];

pub fn powr(x: f64, y: f64) -> f64 {
    let undefined = (y * x.ln()).is_nan();
    if undefined { f64::NAN } else { f_pow(x.abs(), y) }
}

fn rootn(x: f64, n: i32) -> f64 {
    let (odd, n) = (n % 2 != 0, f64::from(n));
    if n == 0.0 || (x < 0.0 && !odd) {
        return f64::NAN;
    }
    let mut root = f_pow(x.abs(), 1.0 / n);
    if root.is_normal() {
        let exponent_error = (1.0 / n).mul_add(-n, 1.0) / n;
        root = root.mul_add(x.abs().ln() * exponent_error, root);
    }
    if odd { root.copysign(x) } else { root }
}

#[track_caller]
fn check(rows: &[Row], arguments: impl Fn(Real) -> Vec<[f64; 2]>) {
    for real in Real::BOTH {
        let arguments = arguments(real);
        for &(expression, limit, reference) in rows {
            assert_within(real, "", (expression, limit - 0.5, reference), &arguments);
        }
    }
}

#[test]
fn GivenArgumentsPastOverflowAndUnderflowWhenTakingExponentialsThenErrorsAreWithinLimits() {
    check(EXPONENTIALS, |real| arguments(real, real.pick(155.0, 1080.0)));
}

#[test]
fn GivenAnyArgumentsWhenTakingLogarithmsThenErrorsAreWithinLimits() {
    check(LOGARITHMS, |real| arguments(real, 1.0));
}

#[test]
fn GivenAnyArgumentsWhenTakingPowersThenErrorsAreWithinLimits() {
    check(POWERS, |real| arguments(real, 20.0));
}

#[test]
fn GivenBasesNearOneAndHugeExponentsWhenTakingPowersThenErrorsAreWithinLimits() {
    check(POWERS, |real| {
        seeded(real, 3000, |rng| {
            let x = real.round(1.0 + (rng.f64() - 0.5) * 2f64.powi(-rng.i32(0..22)));
            [x, (2.0 * rng.f64() - 1.0) * real.largest().ln() / x.ln()]
        })
    });
}

#[test]
fn GivenAnyArgumentsWhenTakingRootsThenErrorsAreWithinLimits() {
    check(ROOTS, |real| arguments(real, 20.0));
}

#[test]
fn GivenAnglesOfAnySizeWhenTakingSinesAndTangentsThenErrorsAreWithinLimits() {
    check(IN_RADIANS, |real| arguments(real, real.pick(3e5, 2e12)));
    check(IN_HALF_TURNS, |real| arguments(real, 10.0));
}

#[test]
fn GivenAnglesNextToQuarterTurnsWhenTakingSinesAndTangentsThenErrorsAreWithinLimits() {
    let quarter_turns = |rng: &mut fastrand::Rng| (rng.u64(..) >> rng.u32(20..64)) as f64;
    check(IN_RADIANS, |real| seeded(real, 3000, |rng| [quarter_turns(rng) * FRAC_PI_2, 0.0]));
}

#[test]
fn GivenAnyArgumentsWhenTakingInverseSinesAndTangentsThenErrorsAreWithinLimits() {
    check(INVERSES, |real| arguments(real, 1.0));
}

#[test]
fn GivenAnyArgumentsWhenTakingErrorAndGammaFunctionsThenErrorsAreWithinLimits() {
    check(SPECIAL, |real| arguments(real, real.pick(11.0, 28.0)));
    check(SPECIAL, |real| arguments(real, real.pick(45.0, 190.0)));
}

#[test]
fn GivenNegativeArgumentsWhenTakingLogGammaThenValueIsCloseAndSignIsGammas() {
    for real in Real::BOTH {
        let arguments = seeded(real, 1000, |rng| [-20.0 * rng.f64(), 0.0]);
        let values = evaluate(&build(real, "", "lgamma_r(x, &q)"), &arguments);
        let signs = evaluate(&build(real, "", "lgamma_r(x, &q), q"), &arguments);
        for (([x, _], value), sign) in arguments.into_iter().zip(values).zip(signs) {
            let exact = f_lgamma(x);
            assert!((value - exact).abs() < 16.0 * real.epsilon() * exact.abs().max(1.0), "at {x}");
            assert_eq!(sign, f_tgamma(x).signum(), "at {x}");
        }
    }
}

#[test]
fn GivenAnglesNearPeaksWhenTakingSinesThenNoneExceedsOne() {
    for real in Real::BOTH {
        let near_zero = seeded(real, 3000, |rng| [rng.f64() * real.epsilon().sqrt(), 0.0]);
        for sine in ["sin(x + (real)M_PI_2)", "cos(x)", "sinpi(x / 2 + 0.5f)", "cospi(x / 2)"] {
            let results = evaluate(&build(real, "", sine), &near_zero);
            assert_eq!(results.into_iter().reduce(f64::max), Some(1.0), "{real:?} {sine}");
        }
    }
}

#[test]
fn GivenArgumentsWithFamiliarResultsWhenCallingFunctionsThenResultsAreExact() {
    let familiar = [
        ("cos(x)", [0.0, 0.0], 1.0),
        ("cospi(x)", [1.0, 0.0], -1.0),
        ("exp(x)", [0.0, 0.0], 1.0),
        ("exp2(x)", [-20.0, 0.0], 1.0 / 1048576.0),
        ("exp10(x)", [2.0, 0.0], 100.0),
        ("log2(x)", [1024.0, 0.0], 10.0),
        ("log10(x)", [1000.0, 0.0], 3.0),
        ("pow(x, y)", [10.0, 3.0], 1000.0),
        ("pow(x, y)", [-2.0, 21.0], -2097152.0),
        ("cbrt(x)", [-27.0, 0.0], -3.0),
        ("rsqrt(x)", [4.0, 0.0], 0.5),
        ("hypot(x, y)", [3.0, 4.0], 5.0),
        ("4 * atan(x) - (real)M_PI", [1.0, 0.0], 0.0),
        ("atan2pi(x, y)", [f64::INFINITY, f64::NEG_INFINITY], 0.75),
        ("tanh(x)", [f64::INFINITY, 0.0], 1.0),
        ("erf(x)", [f64::INFINITY, 0.0], 1.0),
        ("erfc(x)", [0.0, 0.0], 1.0),
        ("tgamma(x)", [9.0, 0.0], 40320.0),
        ("lgamma_r(x, &q), q", [-3.0, 0.0], 0.0),
    ];
    for real in Real::BOTH {
        for (expression, pair, expected) in familiar {
            let results = evaluate(&build(real, "", expression), &[pair]);
            assert_eq!(results, [expected], "{real:?} {expression}");
        }
    }
}

/// PyOpenCL's tests allow 2e-7 between this and NumPy's, which is under 2 ulps.
#[test]
fn GivenArgumentsPastOneWhenTakingTheArcTangentThenItIsCloserThanRequired() {
    let arguments = seeded(Real::Float, 20_000, |rng| [1.0 + rng.f64(), 0.0]);
    assert_within(Real::Float, "", ("atan(x)", 1.6, |x, _| f_atan(x)), &arguments);
}
