//! Solids in plain `f64`.

use glam::DVec3;

use super::{BACKGROUND_WEIGHT, Solids};
use crate::flow::walls::reference::ramp;

/// The signed distance to the nearest solid, and the way out of it.
pub(crate) fn nearest(solids: &Solids, position: DVec3) -> (f64, DVec3) {
    let gaps = solids.list.iter().map(|solid| solid.gap(position));
    gaps.fold((f64::MAX, DVec3::ZERO), |best, gap| {
        if gap.0 < best.0 { gap } else { best }
    })
}

/// A solid's weight aᵢ⁻⁴ − 1 in a ramp of this `width`, and the weight's gradient.
fn weight((gap, out): (f64, DVec3), width: f64) -> (f64, DVec3) {
    let (ramp, slope) = ramp(gap / width);
    (
        ramp.powi(-4) - 1.0,
        -4.0 * ramp.powi(-5) * slope * out / width,
    )
}

/// The merged ramp and its gradient, from the sum of the weights and of their gradients.
fn merged(sum: f64, gradient: DVec3) -> (f64, DVec3) {
    let ramp = (1.0 + sum).powf(-0.25);
    (ramp, -ramp.powi(5) / 4.0 * gradient)
}

/// The curl of aψ, from `psi` and its `curl`, plus the velocity of the `blobs`. That has no potential,
/// so it loses its part across the surface instead.
pub(crate) fn turbulence(
    solids: &Solids,
    position: DVec3,
    [psi, curl, blobs]: [DVec3; 3],
) -> DVec3 {
    let weights = solids.list.iter().map(|solid| {
        weight(
            solid.gap(position),
            solids.band / solid.narrowing(solids.band),
        )
    });
    let (sum, gradient) = weights.fold((0.0, DVec3::ZERO), |sum, term| {
        (sum.0 + term.0, sum.1 + term.1)
    });
    let (ramp, ramp_gradient) = merged(sum, gradient);
    let normal = ramp_gradient.normalize_or_zero();
    ramp * curl + ramp_gradient.cross(psi) + blobs - (1.0 - ramp) * blobs.dot(normal) * normal
}

/// Turns the `steady` velocity, whose vortices have the upright potential `swirl`.
pub(crate) fn deflected(solids: &Solids, position: DVec3, steady: DVec3, swirl: f64) -> DVec3 {
    let terms = solids.list.iter().map(|solid| {
        let offset = position - solid.center;
        (
            weight(solid.gap(position), solid.steady_band),
            solid.gauge * offset + solid.bias,
        )
    });
    let sum: f64 = terms.clone().map(|((weight, _), _)| weight).sum();
    let mean = terms
        .clone()
        .map(|((weight, _), potential)| weight * potential)
        .sum::<DVec3>()
        / (sum + BACKGROUND_WEIGHT);
    let (ramp, ramp_gradient) = merged(sum, terms.clone().map(|((_, gradient), _)| gradient).sum());
    // What the changing weights add to the curl of the mean.
    let shifting = terms
        .map(|((_, gradient), potential)| gradient.cross(potential - mean))
        .sum::<DVec3>();
    // This is (1 − a) / sum.
    let fade = ramp.powi(4) / ((1.0 + ramp) * (1.0 + ramp * ramp));
    ramp * steady + ramp_gradient.cross(mean + swirl * DVec3::Y) - fade * shifting
}
