//! `float` and `double` as the tests see them: their formats, arguments for them, and errors in ulps.

use std::f64::consts::{FRAC_PI_2, PI};

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Real {
    Float,
    Double,
}

impl Real {
    pub const BOTH: [Self; 2] = [Self::Float, Self::Double];

    pub fn pick<T>(self, float: T, double: T) -> T {
        if self == Self::Float { float } else { double }
    }

    pub fn name(self) -> &'static str {
        self.pick("float", "double")
    }

    pub fn round(self, value: f64) -> f64 {
        self.pick(f64::from(value as f32), value)
    }

    pub fn epsilon(self) -> f64 {
        self.pick(f32::EPSILON.into(), f64::EPSILON)
    }

    pub fn smallest_normal(self) -> f64 {
        self.pick(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE)
    }

    pub fn largest(self) -> f64 {
        self.pick(f32::MAX.into(), f64::MAX)
    }

    /// Values at which some function changes its ways, with both signs.
    pub fn edges(self) -> Vec<f64> {
        let (epsilon, normal) = (self.epsilon(), self.smallest_normal());
        let limits = [0.0, normal * epsilon, normal / 2.0, normal, self.largest(), f64::INFINITY];
        let small = [0.25, 0.5, 1.0 - epsilon / 2.0, 1.0, 1.0 + epsilon, 1.5, 2.0, 2.5, 3.0, 100.0];
        let coarse = [0.5 / epsilon + 0.5, 1.0 / epsilon + 1.0, 2.0 / epsilon, f64::NAN];
        // The last is the value of the type that is nearest to a multiple of a quarter turn.
        let nearest = self.pick(16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797));
        let values = [&limits[..], &small, &coarse, &[FRAC_PI_2, PI, nearest]].concat();
        values.iter().flat_map(|&value| [self.round(value), -self.round(value)]).collect()
    }

    /// Any bits, or a value within `span`, near one, or of moderate size.
    pub fn random(self, rng: &mut Rng, span: f64) -> f64 {
        let unit = 2.0 * rng.f64() - 1.0;
        self.round(match rng.u8(..4) {
            0 => self.pick(f32::from_bits(rng.u32(..)).into(), f64::from_bits(rng.u64(..))),
            1 => unit * span,
            2 => unit * 2.0,
            _ => unit * 2f64.powi(rng.i32(-24..48)),
        })
    }

    /// How far `value` is from `exact`. Zeros, infinities and NaNs must be met, with their signs.
    pub fn ulps(self, value: f64, exact: f64) -> f64 {
        if value.to_bits() == self.round(exact).to_bits() || (value.is_nan() && exact.is_nan()) {
            return 0.0;
        }
        // A double's reference is rounded, so its zero may stand for a value that underflowed.
        let prescribed = !exact.is_finite() || (exact == 0.0 && value.abs() > 1e-323);
        if prescribed || value.is_nan() || value.is_sign_negative() != exact.is_sign_negative() {
            return f64::INFINITY;
        }
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let value = value.clamp(-self.largest(), self.largest());
        (value - exact).abs() / (binade.max(self.smallest_normal()) * self.epsilon())
    }
}
