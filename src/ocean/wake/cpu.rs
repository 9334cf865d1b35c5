//! Wakes in SIMD. The WGSL twin is `shaders/kernels/wake.wgsl`.

use std::f32::consts::TAU;

use glam::{DVec2, Vec3Swizzles};

use super::Disturbances;
use super::reference::TRAIL_CONTRAST;
use super::ring::{BAND_START, Ring, Trail};
use crate::simd::sine::sin_cos_turns;
use crate::simd::*;

/// What the wakes do at a batch of points.
pub(in crate::ocean) struct WakeLanes {
    /// With its derivatives by x, z and time.
    pub height: [Lanes; 4],
    pub foam: Lanes,
}

impl Disturbances {
    /// `None` if none of them comes near `points`.
    pub(in crate::ocean) fn at_points(&self, level: Level, points: &Batch) -> Option<WakeLanes> {
        if self.is_empty() {
            return None;
        }
        let [low, high] = dispatch!(level, simd => points.bounds(simd)).map(|corner| corner.xy());
        let nearest = |center: DVec2| center.max(low).min(high).distance_squared(center);
        let farthest = |center: DVec2| (center - low).max(high - center).length_squared();
        let mut rings = self
            .rings
            .iter()
            .filter(|ring| {
                let [inner, outer] = ring.squared_radii();
                nearest(ring.center) < outer && farthest(ring.center) > inner
            })
            .peekable();
        let mut trails = self
            .trails
            .iter()
            .filter(|trail| {
                let reach = trail.span.abs().element_sum() + trail.radii[0];
                nearest(trail.start) < reach * reach
            })
            .peekable();
        if rings.peek().is_none() && trails.peek().is_none() {
            return None;
        }
        let mut out = WakeLanes {
            height: [Lanes::ZERO; 4],
            foam: Lanes::ZERO,
        };
        for ring in rings {
            dispatch!(level, simd => add_ring(simd, ring, points, &mut out.height));
        }
        for trail in trails {
            dispatch!(level, simd => add_trail(simd, trail, points, &mut out.foam));
        }
        Some(out)
    }
}

#[inline(always)]
fn add_ring<S: Simd>(simd: S, ring: &Ring, points: &Batch, height: &mut [Lanes; 4]) {
    /// Adding this rounds an `f32` below 2²² to an integer.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let [inner, outer] = ring.squared_radii().map(|square| square as f32);
    let strength = ring.strength as f32;
    for at in vectors(simd, points.len) {
        let x = points.axes[0].minus(simd, at, ring.center.x);
        let z = points.axes[1].minus(simd, at, ring.center.y);
        let square = x.mul_add(x, z * z);
        let is_inside = square.simd_gt(inner) & square.simd_lt(outer);
        if !is_inside.any_true() {
            continue;
        }
        let q = (square + ring.core.powi(2) as f32).sqrt().recip();
        let place = q * ring.reach as f32;
        let u = place - BAND_START as f32;
        let bump = is_inside.select(u * u.mul_add(-4.0, 4.0), splat(simd, 0.0));
        let turns = is_inside.select(q * ring.chirp as f32, splat(simd, 0.0));
        let (sine, cosine) = sin_cos_turns(simd, turns - ((turns + ROUNDER) - ROUNDER));
        let wave = bump * bump * sine;
        let by_reach = bump * u.mul_add(-16.0, 8.0) * place * sine;
        let by_chirp = bump * bump * turns * TAU * cosine;
        let slope = (wave + by_reach + by_chirp) * (q * q) * (q * -strength);
        let rate = by_chirp.mul_add(2.0, by_reach) * (ring.strength / ring.age) as f32;
        height[0].add(simd, at, wave * q * strength);
        height[1].add_scaled(simd, at, slope, x);
        height[2].add_scaled(simd, at, slope, z);
        height[3].add_scaled(simd, at, wave.mul_add(ring.strength_rate as f32, rate), q);
    }
}

#[inline(always)]
fn add_trail<S: Simd>(simd: S, trail: &Trail, points: &Batch, foam: &mut Lanes) {
    let span = trail.span.as_vec2();
    let projection = trail.projection().as_vec2();
    let [strengths, radii] = [trail.strengths, trail.radii].map(|ends| ends.map(|end| end as f32));
    for at in vectors(simd, points.len) {
        let x = points.axes[0].minus(simd, at, trail.start.x);
        let z = points.axes[1].minus(simd, at, trail.start.y);
        let along = x.mul_add(projection.x, z * projection.y).max(0.0).min(1.0);
        let strength = along.mul_add(strengths[1] - strengths[0], strengths[0]);
        let radius = along.mul_add(radii[1] - radii[0], radii[0]);
        let x = along.mul_add(-span.x, x);
        let z = along.mul_add(-span.y, z);
        let profile = -x.mul_add(x, z * z) / (radius * radius) + 1.0;
        let own = strength * (profile * TRAIL_CONTRAST as f32).max(0.0).min(1.0);
        foam.set(simd, at, own.max(foam.get(simd, at)));
    }
}
