//! Wakes in plain `f64`.

use std::f64::consts::TAU;

use glam::{DVec2, dvec4};

use super::Disturbances;
use super::ring::{BAND_START, Ring, Trail};
use crate::ocean::jet::ScalarJet;

/// The foam is full where a trail's profile is above the inverse of this.
pub(super) const TRAIL_CONTRAST: f64 = 1.5;

impl Disturbances {
    pub(in crate::ocean) fn height(&self, point: DVec2) -> ScalarJet {
        self.rings.iter().map(|ring| ring_height(ring, point)).sum()
    }

    pub(in crate::ocean) fn foam(&self, point: DVec2) -> f64 {
        let foams = self.trails.iter().map(|trail| trail_foam(trail, point));
        foams.fold(0.0, f64::max)
    }
}

fn ring_height(ring: &Ring, point: DVec2) -> ScalarJet {
    let offset = point - ring.center;
    let q = (offset.length_squared() + ring.core.powi(2)).sqrt().recip();
    let u = ring.reach * q - BAND_START;
    if !(0.0..1.0).contains(&u) {
        return ScalarJet::ZERO;
    }
    let bump = 4.0 * u * (1.0 - u);
    let theta = TAU * ring.chirp * q;
    let (sine, cosine) = theta.sin_cos();
    let wave = bump * bump * sine;
    // The wave's derivatives by the logarithms of the reach and of the chirp.
    let by_reach = 8.0 * bump * (1.0 - 2.0 * u) * ring.reach * q * sine;
    let by_chirp = bump * bump * theta * cosine;
    let gradient = -ring.strength * (wave + by_reach + by_chirp) * q.powi(3) * offset;
    let rate = ring.strength_rate * wave + ring.strength * (by_reach + 2.0 * by_chirp) / ring.age;
    dvec4(ring.strength * q * wave, gradient.x, gradient.y, q * rate)
}

fn trail_foam(trail: &Trail, point: DVec2) -> f64 {
    let offset = point - trail.start;
    let along = offset.dot(trail.projection()).clamp(0.0, 1.0);
    let [strength, radius] =
        [trail.strengths, trail.radii].map(|[from, to]| from + (to - from) * along);
    let profile = 1.0 - (offset - along * trail.span).length_squared() / (radius * radius);
    strength * (TRAIL_CONTRAST * profile).clamp(0.0, 1.0)
}
