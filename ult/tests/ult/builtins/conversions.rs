//! `convert_`, with saturation and in each rounding mode.

use super::lanewise::*;

type Rounding = fn(f64) -> f64;

const ROUNDINGS: [(&str, Rounding); 5] = [
    ("", f64::trunc),
    ("_rtz", f64::trunc),
    ("_rte", f64::round_ties_even),
    ("_rtp", f64::ceil),
    ("_rtn", f64::floor),
];

/// The value of type `ty` that a directed rounding gives, where `compare` orders a candidate
/// against the exact value.
fn directed(
    ty: Type,
    mode: &str,
    nearest: f64,
    compare: impl Fn(f64) -> std::cmp::Ordering,
) -> f64 {
    let (below, above) = match ty {
        FLOAT => ((nearest as f32).next_down().into(), (nearest as f32).next_up().into()),
        _ => (nearest.next_down(), nearest.next_up()),
    };
    if mode == "_rtp" || (mode == "_rtz" && nearest.is_sign_negative()) {
        if compare(nearest).is_lt() { above } else { nearest }
    } else if compare(nearest).is_gt() {
        below
    } else {
        nearest
    }
}

#[test]
fn GivenEachPairOfIntegerTypesWhenConvertingWithSaturationThenValuesAreClamped() {
    for input in INTEGERS {
        for output in INTEGERS {
            let expression = &format!("convert_{}#_sat(x)", output.name);
            Lanewise { expression, input, output }.check_length(
                2,
                &combinations(&input.samples()),
                |[x]| output.saturate(x),
            );
        }
    }
}

#[test]
fn GivenHalvesWhenConvertingToIntegersThenEachRoundingModeIsFollowed() {
    let inputs = combinations(&[-2.5, -1.5, -0.75, -0.5, 0.25, 0.5, 1.5, 2.5, 100.75]);
    for input in FLOATS {
        for (mode, round) in ROUNDINGS {
            Lanewise { expression: &format!("convert_int#{mode}(x)"), input, output: INT }
                .check(&inputs, |[x]| round(x) as i128);
        }
    }
}

#[test]
fn GivenNansAndValuesAroundTheLimitsWhenConvertingWithSaturationThenResultsAreInRange() {
    for input in FLOATS {
        for output in INTEGERS {
            let (min, max) = (output.min() as f64, output.max() as f64);
            let inputs = [f64::NAN, f64::NEG_INFINITY, min - 0.75, min, -0.75, 0.0, 3.5]
                .into_iter()
                .chain([max * (1.0 - 1e-7), max, max + 0.5, max + 1.0, f64::INFINITY])
                .map(|x| [input.rounded(x)]);
            let expression = &format!("convert_{}#_sat_rte(x)", output.name);
            Lanewise { expression, input, output }.check_length(
                1,
                &Vec::from_iter(inputs),
                |[x]| output.saturate(x.round_ties_even() as i128),
            );
        }
    }
}

#[test]
fn GivenIntegersWithTooManyBitsWhenConvertingWithDirectedRoundingThenTheRightNeighbourIsChosen() {
    for (input, output) in
        [(INT, FLOAT), (UINT, FLOAT), (LONG, FLOAT), (LONG, DOUBLE), (ULONG, DOUBLE)]
    {
        for mode in ["_rtz", "_rtp", "_rtn"] {
            let expression = &format!("convert_{}#{mode}(x)", output.name);
            let inputs = combinations(&input.samples());
            Lanewise { expression, input, output }.check_length(1, &inputs, |[x]| {
                let nearest = if output == FLOAT { (x as f32).into() } else { x as f64 };
                directed(output, mode, nearest, |candidate| (candidate as i128).cmp(&x))
            });
        }
    }
}

#[test]
fn GivenDoublesOutsideTheRangeOfFloatWhenNarrowingWithDirectedRoundingThenTheyStayOnTheirSide() {
    let magnitudes = [0.0, 1e-300, 1e-40, 0.1, 1.0, 1e300, f64::INFINITY];
    let inputs: Vec<_> = magnitudes.into_iter().flat_map(|x| [[x], [-x]]).collect();
    for mode in ["_rtz", "_rtp", "_rtn"] {
        Lanewise { expression: &format!("convert_float#{mode}(x)"), input: DOUBLE, output: FLOAT }
            .check(&inputs, |[x]| directed(FLOAT, mode, FLOAT.rounded(x), |y| y.total_cmp(&x)));
    }
}
