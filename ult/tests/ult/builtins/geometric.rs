//! Products, lengths and directions of vectors.

use gantry_ult::fixture::{Arg, KernelFixture};

/// Evaluates a `float4` expression in `p`, on each engine, for each vector.
#[track_caller]
fn check(expression: &str, cases: &[([f32; 4], [f32; 4])]) {
    let (inputs, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    let source = format!(
        "kernel void test(global float4 *data) {{
             float4 p = data[get_global_id(0)];
             data[get_global_id(0)] = {expression};
         }}"
    );
    for program in KernelFixture::new(&source).on_each_engine() {
        let mut data = inputs.clone();
        program.run("test", data.len(), &mut [Arg::output(&mut data)]);
        for (got, wanted) in data.as_flattened().iter().zip(expected.as_flattened()) {
            let close = (got - wanted).abs() <= 2.0 * f32::EPSILON * wanted.abs();
            let same = got == wanted || (got.is_nan() && wanted.is_nan());
            assert!(same || close, "{data:?} is not {expected:?} on {}", program.engine());
        }
    }
}

const HUGE: f32 = 1e37;
const TINY: f32 = f32::from_bits(1);

#[test]
fn GivenVectorsOfEachLengthWhenTakingDotProductsThenAllTheirLanesCount() {
    let expression = "(float4)(dot(p.x, p.y), dot(p.xy, p.zw), dot(p.xyz, p.yzw), dot(p, p))";
    check(expression, &[([1., 2., 3., 4.], [2., 11., 20., 30.])]);
}

#[test]
fn GivenVectorsOfFourWhenTakingTheCrossProductThenTheLastLaneIsZero() {
    check("cross(p, (float4)(4, 5, 6, 7))", &[([1., 2., 3., 9.], [-3., 6., -3., 0.])]);
}

#[test]
fn GivenSquaresThatOverflowOrUnderflowWhenTakingTheLengthThenItIsStillAccurate() {
    let cases = [0.0, TINY, 1e-30, 1.0, HUGE, f32::INFINITY]
        .map(|scale| ([3.0 * scale, 0.0, -4.0 * scale, 0.0], [5.0 * scale; 4]));
    check("length(p)", &cases);
    check("distance(p.xyz, (float3)0)", &cases);
    check("(float)(length(convert_double4(p) * 0x1p800) * 0x1p-800)", &cases);
    check("(float)(length(convert_double4(p) * 0x1p-800) * 0x1p800)", &cases);
}

#[test]
fn GivenSquaresThatOverflowOrUnderflowWhenNormalizingThenTheDirectionIsKept() {
    let cases = [TINY, 1e-30, 1.0, HUGE].map(|k| ([3. * k, 0., -4. * k, 0.], [0.6, 0., -0.8, 0.]));
    check("normalize(p)", &cases);
    check("normalize(p)", &[([1e20, 1e-15, 0., 0.], [1., 1e-35, 0., 0.])]);
}

#[test]
fn GivenZerosInfinitiesAndNansWhenNormalizingThenEachHasItsSpecifiedResult() {
    let cases = [
        ([0.0; 4], [0.0; 4]),
        ([1.0, f32::NEG_INFINITY, HUGE, 0.0], [0.0, -1.0, 0.0, 0.0]),
        ([f32::INFINITY; 4], [0.5; 4]),
        ([1.0, f32::INFINITY, f32::NAN, 0.0], [f32::NAN; 4]),
    ];
    check("normalize(p)", &cases);
    check("fast_normalize(p)", &cases[..1]);
}
