//! The functions that are exact or correctly rounded.

use super::{Real, Reference, arguments, assert_within, build, evaluate, seeded};

#[track_caller]
fn check(real: Real, rows: &[(&str, Reference)], arguments: &[[f64; 2]]) {
    for &(expression, reference) in rows {
        assert_within(real, "", (expression, 0.0, reference), arguments);
    }
}

fn is_finite_and_nonzero(x: f64) -> bool {
    x.is_finite() && x != 0.0
}

/// Rounds once, as the first two products are exact or lead to zero or infinity anyway.
fn ldexp(x: f64, n: i32) -> f64 {
    let last = n.clamp(-1000, 1000);
    let middle = (n - last).clamp(-1000, 1000);
    x * 2f64.powi((n - last - middle).clamp(-1000, 1000)) * 2f64.powi(middle) * 2f64.powi(last)
}

/// The exponent of a finite value that is not zero.
fn exponent(x: f64) -> i32 {
    if x.is_subnormal() {
        return exponent(x * 2f64.powi(64)) - 64;
    }
    (x.abs().to_bits() >> 52) as i32 - 1023
}

/// The remainder nearest to zero, and the low seven bits of its quotient.
fn remquo(x: f64, y: f64) -> (f64, f64) {
    let (a, b) = (x.abs(), y.abs());
    let mut rest = a % b;
    let mut quotient = ((a % (128.0 * b) - rest) / b).round();
    if 2.0 * rest > b || (2.0 * rest == b && quotient % 2.0 == 1.0) {
        (rest, quotient) = (rest - b, quotient + 1.0);
    }
    (rest * x.signum(), f64::from((quotient % 128.0 * x.signum() * y.signum()) as i32))
}

#[test]
fn GivenAnyArgumentsWhenRoundingToIntegersThenResultsAreExact() {
    let rows: &[(&str, Reference)] = &[
        ("floor(x)", |x, _| x.floor()),
        ("ceil(x)", |x, _| x.ceil()),
        ("trunc(x)", |x, _| x.trunc()),
        ("rint(x)", |x, _| x.round_ties_even()),
        ("round(x)", |x, _| x.round()),
        ("modf(x, &t)", |x, _| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x)),
        ("modf(x, &t), t", |x, _| x.trunc()),
        ("fract(x, &t), t", |x, _| x.floor()),
    ];
    for real in Real::BOTH {
        let mut arguments = arguments(real, 100.0);
        arguments.push([0.5 - real.epsilon() / 4.0, 0.0]);
        check(real, rows, &arguments);
    }
}

#[test]
fn GivenEdgeArgumentsWhenTakingFractThenItIsBelowOneAndZerosKeepTheirSign() {
    for real in Real::BOTH {
        let xs = [2.75, -2.75, -1e-30, -3.0, -0.0, f64::INFINITY, f64::NEG_INFINITY];
        let expected = [0.75, 0.25, 1.0 - real.epsilon() / 2.0, 0.0, -0.0, 0.0, -0.0];
        let results = evaluate(&build(real, "", "fract(x, &t)"), &xs.map(|x| [x, 0.0]));
        assert_eq!(format!("{results:?}"), format!("{expected:?}"));
    }
}

#[test]
fn GivenAnyArgumentsWhenComparingAndCombiningThenResultsAreCorrectlyRounded() {
    // Adding zero hides which of two zeros was chosen, as the specification leaves that open.
    let rows: &[(&str, Reference)] = &[
        ("fabs(x)", |x, _| x.abs()),
        ("sqrt(x)", |x, _| x.sqrt()),
        ("copysign(x, y)", f64::copysign),
        ("fmin(x, y) + 0", |x, y| x.min(y) + 0.0),
        ("fmax(x, y) + 0", |x, y| x.max(y) + 0.0),
        ("minmag(x, y) + 0", |x, y| if x.abs() < y.abs() { x } else if y.abs() < x.abs() { y } else { x.min(y) } + 0.0),
        ("maxmag(x, y) + 0", |x, y| if x.abs() > y.abs() { x } else if y.abs() > x.abs() { y } else { x.max(y) } + 0.0),
        ("fdim(x, y)", |x, y| if x <= y { 0.0 } else { x - y }),
    ];
    for real in Real::BOTH {
        check(real, rows, &arguments(real, 4.0));
    }
}

#[test]
fn GivenProductsThatCancelWhenCallingFmaAndMadThenTheyRoundOnce() {
    for real in Real::BOTH {
        let (x, square_of_epsilon) = (1.0 + real.epsilon(), real.epsilon().powi(2));
        for call in ["fma(x, x, y)", "mad(x, x, y)"] {
            let results = evaluate(&build(real, "", call), &[[x, 1.0 - 2.0 * x]]);
            assert_eq!(results, [square_of_epsilon], "{real:?} {call}");
        }
    }
}

#[test]
fn GivenAnyArgumentsWhenSteppingTowardsAnotherThenTheNeighbourIsReturned() {
    let float: Reference = |x, y| match x.partial_cmp(&y) {
        Some(std::cmp::Ordering::Less) => (x as f32).next_up().into(),
        Some(std::cmp::Ordering::Greater) => (x as f32).next_down().into(),
        Some(std::cmp::Ordering::Equal) => y,
        None => f64::NAN,
    };
    let double: Reference = |x, y| match x.partial_cmp(&y) {
        Some(std::cmp::Ordering::Less) => x.next_up(),
        Some(std::cmp::Ordering::Greater) => x.next_down(),
        Some(std::cmp::Ordering::Equal) => y,
        None => f64::NAN,
    };
    for real in Real::BOTH {
        check(real, &[("nextafter(x, y)", real.pick(float, double))], &arguments(real, 4.0));
    }
}

#[test]
fn GivenAnyArgumentsWhenSplittingOrScalingByExponentsThenResultsAreCorrectlyRounded() {
    let rows: &[(&str, Reference)] = &[
        ("ldexp(x, n)", |x, y| ldexp(x, y as i32)),
        ("frexp(x, &q)", |x, _| ldexp(x, -1 - exponent(x))),
        ("frexp(x, &q), q", |x, _| {
            if is_finite_and_nonzero(x) { exponent(x) + 1 } else { 0 }.into()
        }),
        (
            "logb(x)",
            |x, _| if is_finite_and_nonzero(x) { exponent(x).into() } else { x.abs().ln() },
        ),
        ("ilogb(x) == (x == 0 ? FP_ILOGB0 : isfinite(x) ? (int)logb(x) : INT_MAX)", |_, _| 1.0),
    ];
    for real in Real::BOTH {
        check(real, rows, &arguments(real, real.pick(300.0, 2200.0)));
    }
}

#[test]
fn GivenQuotientsOfAnySizeWhenTakingRemaindersThenResultsAreExact() {
    let remainders: &[(&str, Reference)] =
        &[("fmod(x, y)", |x, y| x % y), ("remainder(x, y)", |x, y| remquo(x, y).0)];
    let quotient: &[(&str, Reference)] = &[("remquo(x, y, &q), q", |x, y| remquo(x, y).1)];
    for real in Real::BOTH {
        let ties = seeded(real, 500, |rng| [rng.i32(-2000..2000).into(), rng.i32(1..9).into()]);
        let arguments = [arguments(real, 100.0), ties].concat();
        check(real, remainders, &arguments);
        check(real, quotient, &arguments);
    }
}

#[test]
fn GivenACodeWhenMakingANanThenItIsQuietAndHoldsTheCode() {
    let code = [[5.0, 5.0]];
    let float = build(Real::Float, "", "as_uint(nan((uint)n)) == 0x7fc00005");
    let double = build(Real::Double, "", "as_ulong(nan((ulong)n)) == 0x7ff8000000000005");
    assert_eq!([evaluate(&float, &code), evaluate(&double, &code)], [[1.0], [1.0]]);
}
