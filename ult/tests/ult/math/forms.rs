//! One function in its other forms: `native_`, `half_`, relaxed, on vectors, and on each engine.

use gantry_ult::fixture::{Arg, KernelFixture};

use super::accuracy::powr;
use super::{Real, Reference, arguments, assert_within, build, evaluate, seeded};

const RELAXED: &str = "-cl-fast-relaxed-math";

#[test]
fn GivenAnyArgumentsWhenCallingHalfAndNativeFormsThenEdgesAreKeptAndErrorsAreSmall() {
    let rows: &[(&str, f64, Reference)] = &[
        ("exp(x)", 8.0, |x, _| x.exp()),
        ("exp2(x)", 3.0, |x, _| x.exp2()),
        ("exp10(x)", 3.0, |x, _| 10f64.powf(x)),
        ("log(x)", 3.0, |x, _| x.ln()),
        ("log2(x)", 3.0, |x, _| x.log2()),
        ("log10(x)", 3.0, |x, _| x.log10()),
        ("powr(x, y)", 512.0, powr),
        ("sqrt(x)", 0.5, |x, _| x.sqrt()),
        ("rsqrt(x)", 2.0, |x, _| x.sqrt().recip()),
        ("recip(x)", 0.5, |x, _| x.recip()),
        ("divide(x, y)", 0.5, |x, y| x / y),
    ];
    let arguments = arguments(Real::Float, 110.0);
    for form in ["half", "native"] {
        for &(call, limit, reference) in rows {
            let limit = if (form, call) == ("native", "rsqrt(x)") { 512.0 } else { limit };
            assert_within(
                Real::Float,
                "",
                (&format!("{form}_{call}"), limit, reference),
                &arguments,
            );
        }
    }
}

#[test]
fn GivenAnglesOfManyTurnsWhenCallingQuickFormsThenAbsoluteErrorsAreSmall() {
    let rows: [(&str, Reference); 3] =
        [("sin(x)", |x, _| x.sin()), ("cos(x)", |x, _| x.cos()), ("tan(x)", |x, _| x.tan())];
    let arguments = seeded(Real::Float, 3000, |rng| [(rng.f64() - 0.5).powi(5) * 3.2e6, 0.0]);
    for (form, options) in [("native_", ""), ("half_", ""), ("", RELAXED)] {
        for (call, reference) in rows {
            let results =
                evaluate(&build(Real::Float, options, &format!("{form}{call}")), &arguments);
            for (&[x, y], result) in arguments.iter().zip(results) {
                let exact = reference(x, y);
                assert!(
                    (result - exact).abs() < 3e-7 * (1.0 + exact * exact),
                    "{form}{call} at {x}"
                );
            }
        }
    }
}

#[test]
fn GivenRelaxedMathWhenTakingPowersThenFloatMeetsRelaxedLimitsAndDoubleFullOnes() {
    let rows: [(&str, f64, Reference); 3] = [
        ("exp(y)", 3.0, |_, y| y.exp()),
        ("pow(x, y)", 512.0, f64::powf),
        ("pown(-x, n)", 512.0, |x, y| (-x).powf(y.trunc())),
    ];
    for real in Real::BOTH {
        let arguments = seeded(real, 2000, |rng| [0.1 + 10.0 * rng.f64(), 20.0 * rng.f64() - 10.0]);
        for (call, limit, reference) in rows {
            assert_within(real, RELAXED, (call, real.pick(limit, 3.0), reference), &arguments);
        }
    }
}

#[test]
fn GivenRareAndCommonArgumentsSideBySideWhenRunningOnEachEngineThenBitsAgree() {
    let calls =
        ["exp(x)", "log(x)", "cos(x)", "pow(x, y)", "fmod(x, y)", "tgamma(x)", "ldexp(x, n)"];
    for real in Real::BOTH {
        let arguments = seeded(real, 203, |rng| [real.random(rng, 100.0), real.random(rng, 4.0)]);
        for call in calls {
            let program = build(real, "", call);
            let expected = format!("{:?}", evaluate(&program, &arguments));
            for program in program.on_each_engine() {
                let results = format!("{:?}", evaluate(&program, &arguments));
                assert_eq!(results, expected, "{real:?} {call} on {}", program.engine());
            }
        }
    }
}

#[test]
fn GivenVectorsAndPointersToEachSpaceWhenCallingFunctionsThenEachLaneGetsItsResult() {
    let program = KernelFixture::new(
        "kernel void run(global float4 *reals, global int4 *exponents) {
            local float4 whole;
            float4 x = reals[0];
            int3 quotients;
            reals[1] = frexp(x, exponents);
            reals[2] = fract(x, &whole) + 100 * whole;
            reals[3] = ldexp(fmax(x, 1.0f), 2);
            reals[4].xyz = convert_float3(remquo(convert_double3(x.xyz), (double3)2, &quotients));
            exponents[1].xyz = quotients;
        }",
    );
    let mut reals = [[0f32; 4]; 5];
    reals[0] = [0.75, -3.5, 8.0, 0.125];
    let mut exponents = [[0; 4]; 2];

    program.run("run", 1, &mut [Arg::output(&mut reals), Arg::output(&mut exponents)]);

    assert_eq!(reals[1], [0.75, -0.875, 0.5, 0.5]);
    assert_eq!(reals[2], [0.75, -399.5, 800.0, 0.125]);
    assert_eq!(reals[3], [4.0, 4.0, 32.0, 4.0]);
    assert_eq!(reals[4], [0.75, 0.5, 0.0, 0.0]);
    assert_eq!(exponents, [[0, 2, 4, -2], [0, -2, 4, 0]]);
}
