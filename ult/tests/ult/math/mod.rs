//! The math built-ins.

mod accuracy;
mod exact;
mod forms;
mod real;

use fastrand::Rng;
use gantry_ult::fixture::{Arg, KernelFixture};

use self::real::Real;

/// The true value of an expression, for `x` and `y`.
type Reference = fn(f64, f64) -> f64;

/// A kernel that evaluates an expression in the reals `x` and `y` and in `n`, which is `y as i32`.
/// The real `t` and the int `q` take second results.
fn build(real: Real, options: &str, expression: &str) -> KernelFixture {
    let source = format!(
        "typedef {} real;
        kernel void run(global const double2 *arguments, global double *results) {{
            size_t i = get_global_id(0);
            real x = arguments[i].x, y = arguments[i].y, t;
            int n = convert_int_sat(y), q;
            results[i] = ({expression});
        }}",
        real.name()
    );
    KernelFixture::with_options(&source, options)
}

fn evaluate(program: &KernelFixture, arguments: &[[f64; 2]]) -> Vec<f64> {
    let mut results = vec![0.0; arguments.len()];
    program.run("run", arguments.len(), &mut [Arg::input(arguments), Arg::output(&mut results)]);
    results
}

/// `count` seeded pairs, rounded to the type.
fn seeded(real: Real, count: usize, pair: impl Fn(&mut Rng) -> [f64; 2]) -> Vec<[f64; 2]> {
    let mut rng = Rng::with_seed(4);
    (0..count).map(|_| pair(&mut rng).map(|value| real.round(value))).collect()
}

/// Every pair of edge values, and seeded pairs that are often within `span`.
fn arguments(real: Real, span: f64) -> Vec<[f64; 2]> {
    let edges = real.edges();
    let mut pairs = seeded(real, 3000, |rng| [real.random(rng, span), real.random(rng, span)]);
    pairs.extend(edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y])));
    pairs
}

/// Asserts that `expression` is within `limit` ulps of `reference` for all `arguments`.
#[track_caller]
fn assert_within(
    real: Real,
    options: &str,
    (expression, limit, reference): (&str, f64, Reference),
    arguments: &[[f64; 2]],
) {
    let results = evaluate(&build(real, options, expression), arguments);
    for (&[x, y], result) in arguments.iter().zip(results) {
        let exact = reference(x, y);
        let ulps = real.ulps(result, exact);
        assert!(
            ulps <= limit,
            "{real:?} {expression} at x = {x:e}, y = {y:e} is {result:e}, {ulps} ulps from {exact:e}"
        );
    }
}
