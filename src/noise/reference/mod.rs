//! Noise in plain `f64`. Each function gives a value and its derivative.

mod cellular;
mod perlin;

use glam::{DMat3, DVec3};
pub(crate) use perlin::{drifting_gradient, falloff, perlin};
use perlin::{style, table_gradient};

use super::tone::{KNEE, ToneCurve};
use super::{DRIFT_GAIN, Noise, NoiseKind, WORLEY_DEPTH};

/// The noise, and its gradient per metre.
pub(super) fn noise(noise: &Noise, position: DVec3) -> (f64, DVec3) {
    let (displacement, gradients) = warp(noise, position);
    let position = position + displacement;
    let (sum, gradient) = match noise.kind {
        NoiseKind::Perlin => perlin_sum(noise, position),
        NoiseKind::Cellular => cellular::sum(noise, position),
        NoiseKind::PerlinWorley => {
            perlin_worley(perlin_sum(noise, position), cellular::sum(noise, position))
        }
    };
    let (value, slope) = toned(noise, sum);
    (value, slope * (gradient + gradients * gradient))
}

fn perlin_sum(noise: &Noise, position: DVec3) -> (f64, DVec3) {
    let dimensions = noise.grid.dimensions();
    let mut value = 0.0;
    let mut gradient = DVec3::ZERO;
    for (octave, lattice) in noise.lattices.iter().enumerate() {
        let drift = noise.drift(octave);
        let (n, n_gradient) = perlin(lattice, dimensions, position, |hash| match &drift {
            Some(drift) => DRIFT_GAIN[dimensions - 2] * drifting_gradient(drift, hash),
            None => table_gradient(dimensions, hash),
        });
        let (shaped, slope) = style(noise.style, n);
        value += lattice.amplitude * shaped;
        gradient += lattice.amplitude * slope * n_gradient;
    }
    (value, gradient)
}

/// The displacement in metres. The matrix's columns are the gradients of its components.
fn warp(noise: &Noise, position: DVec3) -> (DVec3, DMat3) {
    let dimensions = noise.grid.dimensions();
    let mut displacement = DVec3::ZERO;
    let mut gradients = DMat3::ZERO;
    for (octave, lattice) in noise.warp.iter().enumerate() {
        for axis in 0..dimensions {
            let drift = noise.warp_drift(octave, axis);
            let (n, gradient) = perlin(lattice, dimensions, position, |hash| {
                drifting_gradient(&drift, hash)
            });
            displacement[axis] += lattice.amplitude * n;
            *gradients.col_mut(axis) += lattice.amplitude * gradient;
        }
    }
    (displacement, gradients)
}

/// Perlin noise is remapped to lie between inverted Worley noise and 1 (Schneider, "The Real-Time
/// Volumetric Cloudscapes of Horizon: Zero Dawn", 2015).
fn perlin_worley(
    (perlin, perlin_gradient): (f64, DVec3),
    (worley, worley_gradient): (f64, DVec3),
) -> (f64, DVec3) {
    let depth = WORLEY_DEPTH * (worley + 1.0);
    (
        1.0 - depth * (1.0 - perlin),
        depth * perlin_gradient - WORLEY_DEPTH * (1.0 - perlin) * worley_gradient,
    )
}

pub(super) fn toned(noise: &Noise, sum: f64) -> (f64, f64) {
    let (value, slope) = if noise.has_shoulder() {
        shoulder(sum)
    } else {
        (sum, 1.0)
    };
    let (value, steepness) = noise
        .curve
        .map_or((value, 1.0), |curve| levels(&curve, value));
    (value, slope * steepness)
}

fn shoulder(sum: f64) -> (f64, f64) {
    let width = 2.0 * (1.0 - KNEE);
    let past = (sum.abs() - KNEE).clamp(0.0, width);
    let size = sum.abs().min(KNEE + width) - past * past / (2.0 * width);
    (size.copysign(sum), 1.0 - past / width)
}

fn levels(curve: &ToneCurve, value: f64) -> (f64, f64) {
    let share = curve.rate * value + curve.shift;
    let rate = if 0.0 < share && share < 1.0 {
        curve.rate
    } else {
        0.0
    };
    let (biased, bias_slope) = bias(curve.bias, share.clamp(0.0, 1.0));
    // Gain is a bias on each half, mirrored about the middle.
    let (half, gain_slope) = bias(curve.gain, 2.0 * biased.min(1.0 - biased));
    let gained = if biased < 0.5 {
        half / 2.0
    } else {
        1.0 - half / 2.0
    };
    let [low, high] = curve.range;
    (
        low + (high - low) * gained,
        (high - low) * gain_slope * bias_slope * rate,
    )
}

fn bias(bend: f64, share: f64) -> (f64, f64) {
    let divisor = bend * (1.0 - share) + 1.0;
    (share / divisor, (bend + 1.0) / divisor.powi(2))
}
