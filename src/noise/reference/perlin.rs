//! Perlin noise in plain `f64`.

use glam::{DVec3, dvec3};

use crate::noise::evolution::Drift;
use crate::noise::lattice::{CORNER_MULTIPLIER, Lattice, hash_axis};
use crate::noise::{CREASE, NoiseStyle, PEAK};

/// Eight directions of equal length, none along an axis or a diagonal.
fn gradient_2d(mixed: u32) -> DVec3 {
    let sign = |bit: u32| if mixed >> bit & 1 == 0 { 1.0 } else { -1.0 };
    let (x, y) = if mixed >> 22 & 1 == 0 {
        (7.0, 3.0)
    } else {
        (3.0, 7.0)
    };
    dvec3(sign(31) * x, sign(30) * y, 0.0)
}

/// Perlin's twelve: from a cube's centre to its edges.
const GRADIENTS_3D: [DVec3; 12] = [
    dvec3(1.0, 1.0, 0.0),
    dvec3(-1.0, 1.0, 0.0),
    dvec3(1.0, -1.0, 0.0),
    dvec3(-1.0, -1.0, 0.0),
    dvec3(1.0, 0.0, 1.0),
    dvec3(-1.0, 0.0, 1.0),
    dvec3(1.0, 0.0, -1.0),
    dvec3(-1.0, 0.0, -1.0),
    dvec3(0.0, 1.0, 1.0),
    dvec3(0.0, -1.0, 1.0),
    dvec3(0.0, 1.0, -1.0),
    dvec3(0.0, -1.0, -1.0),
];

/// A corner's gradient in noise that holds still.
pub(super) fn table_gradient(dimensions: usize, hash: u32) -> DVec3 {
    let mixed = hash.wrapping_mul(CORNER_MULTIPLIER);
    let gradient = if dimensions == 2 {
        gradient_2d(mixed)
    } else {
        GRADIENTS_3D[(((mixed >> 8) * 12) >> 24) as usize]
    };
    gradient / PEAK[dimensions - 2]
}

/// A corner's gradient in noise that changes. Each component has a variance of 1/3.
pub(crate) fn drifting_gradient(drift: &Drift, hash: u32) -> DVec3 {
    let draw = |multipliers: [u32; 3]| {
        DVec3::from(multipliers.map(|it| signed_share(hash.wrapping_mul(it))))
    };
    (0..3)
        .map(|index| drift.weights[index] * draw(drift.multipliers[index]))
        .sum()
}

/// A word as a number in [-1, 1).
pub(super) fn signed_share(word: u32) -> f64 {
    f64::from(word as i32) / 2f64.powi(31)
}

/// The styled value of an octave `n`, and its derivative by `n`.
pub(super) fn style(style: NoiseStyle, n: f64) -> (f64, f64) {
    let (magnitude, slope) = if n.abs() < CREASE {
        (n * n / (2.0 * CREASE) + CREASE / 2.0, n / CREASE)
    } else {
        (n.abs(), n.signum())
    };
    match style {
        NoiseStyle::Fbm => (n, 1.0),
        NoiseStyle::Billow => (2.0 * magnitude - 1.0, 2.0 * slope),
        NoiseStyle::Ridged => (1.0 - 2.0 * magnitude, -2.0 * slope),
    }
}

/// One octave and its gradient per metre: the sum over the cell's corners of a weight times a
/// ramp, whose direction `gradient_of` takes from the corner's hash.
pub(crate) fn perlin(
    lattice: &Lattice,
    dimensions: usize,
    position: DVec3,
    gradient_of: impl Fn(u32) -> DVec3,
) -> (f64, DVec3) {
    let point = position * lattice.rate + lattice.shift;
    let cell = point.floor();
    let mut value = 0.0;
    let mut gradient = DVec3::ZERO;
    for corner in 0..1 << dimensions {
        let mut hash = 0;
        let mut offset = DVec3::ZERO;
        let mut weights = DVec3::ONE;
        let mut weight_slopes = DVec3::ZERO;
        for axis in 0..dimensions {
            let mut index = cell[axis] as i64 + ((corner >> axis) & 1);
            offset[axis] = point[axis] - index as f64;
            (weights[axis], weight_slopes[axis]) = falloff(offset[axis]);
            if lattice.period[axis] > 0 {
                index = index.rem_euclid(lattice.period[axis].into());
            }
            hash ^= hash_axis(index as u32, axis, lattice.salt[axis]);
        }
        let direction = gradient_of(hash);
        let ramp = direction.dot(offset);
        let other_weights = dvec3(
            weights.y * weights.z,
            weights.x * weights.z,
            weights.x * weights.y,
        );
        value += weights.element_product() * ramp;
        gradient += weights.element_product() * direction + weight_slopes * other_weights * ramp;
    }
    (value, gradient * lattice.rate)
}

/// A corner's weight at `offset` cells along one axis, 1 - (6t⁵ - 15t⁴ + 10t³), and its derivative.
pub(crate) fn falloff(offset: f64) -> (f64, f64) {
    let t = offset.abs();
    let fade = 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3);
    (
        1.0 - fade,
        -30.0 * t * t * (1.0 - t).powi(2) * offset.signum(),
    )
}
