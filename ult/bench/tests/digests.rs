//! How the bench tells a wrong result from one that differs by rounding.

#![allow(non_snake_case)]

#[expect(dead_code, reason = "only comparison is tested here")]
#[path = "../src/kernels/data.rs"]
mod data;
#[path = "../src/kernels/digest.rs"]
mod digest;

use data::Element;
use digest::Digest;

const COUNT: usize = 1 << 20;

/// The digest of a million values near 1, each passed through `change`.
fn digest(tolerance: f64, change: impl Fn(usize, f64) -> f64) -> Digest {
    let bytes =
        Element::Float.encode(COUNT, |index| change(index, 1.0 + (index % 97) as f64 / 97.0));
    Digest::new(Element::Float, &bytes, tolerance)
}

fn matches_unchanged(tolerance: f64, change: impl Fn(usize, f64) -> f64) -> bool {
    digest(tolerance, change).matches(&digest(tolerance, |_, value| value))
}

#[test]
fn GivenRoundingErrorInEveryElementWhenComparingThenOnlyAToleranceAcceptsIt() {
    assert!(matches_unchanged(1e-5, |_, value| value * (1.0 + 1e-6)));
    assert!(!matches_unchanged(0.0, |_, value| value * (1.0 + 1e-6)));
    assert!(matches_unchanged(0.0, |_, value| value));
}

#[test]
fn GivenOneElementOffByAPercentWhenComparingThenItIsFound() {
    for wrong in [0, COUNT / 3, COUNT - 1] {
        assert!(!matches_unchanged(1e-5, |index, value| if index == wrong {
            value * 1.01
        } else {
            value
        }));
    }
}

#[test]
fn GivenNeighboursSwappedWhenComparingThenItIsFound() {
    assert!(!matches_unchanged(1e-5, |index, _| 1.0 + ((index ^ 1) % 97) as f64 / 97.0));
}

#[test]
fn GivenNanOnBothSidesWhenComparingThenNeitherIsAccepted() {
    let with_nan = digest(1e-5, |index, value| if index == 5 { f64::NAN } else { value });
    assert!(!with_nan.matches(&with_nan));
}
