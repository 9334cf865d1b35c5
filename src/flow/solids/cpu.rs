//! Solids in SIMD. The WGSL twin is in `shaders/kernels/flow_field.wgsl`.

use super::{BACKGROUND_WEIGHT, Solid, Solids};
use crate::flow::walls::cpu::{Near, ramp_term};
use crate::simd::*;

impl Near {
    pub(crate) fn measure_solids(&mut self, level: Level, solids: &Solids, points: &Batch) {
        let per_band = solids.band.recip() as f32;
        dispatch!(level, simd => {
                    for at in vectors(simd, points.len) {
                        let mut nearest = splat(simd, f32::MAX);
                        let mut normal = Triple::zero(simd);
                        let mut sum = splat(simd, 1.0);
                        let mut pulls = Triple::zero(simd);
                        for solid in &solids.list {
                            let (gap, out) = gap_to(simd, solids, solid, points, at);
                            let narrowing = solid.narrowing(solids.band) as f32;
        let (weight, pull) = ramp_term(simd, gap * (per_band * narrowing));
        sum += weight;
        pulls = pulls + out * (pull * narrowing);
                            (nearest, normal) = (nearest.min(gap), out.when(gap.simd_lt(nearest), normal));
                        }
                        let ramp = sum.recip().sqrt().sqrt();
                        self.distance.set(simd, at, nearest);
                        self.ramp.set(simd, at, ramp);
                        normal.set(simd, &mut self.normal, at);
                        (pulls * (ramp / sum * per_band)).set(simd, &mut self.ramp_gradient, at);
                    }
                });
    }
}

/// Turns the `steady` velocity, whose vortices have the upright potential `swirl`.
pub(in crate::flow) fn deflect(
    level: Level,
    solids: &Solids,
    points: &Batch,
    swirl: &Lanes,
    steady: &mut [Lanes],
) {
    dispatch!(level, simd => {
        for at in vectors(simd, points.len) {
            let mut sum = splat(simd, BACKGROUND_WEIGHT as f32);
            let [mut mean, mut pulls, mut shifting] = [Triple::zero(simd); 3];
            for solid in &solids.list {
                let offset = Triple::offset(simd, points, at, solid.center);
                let (gap, out) = solid.gap_at(simd, offset);
                let per_steady_band = solid.steady_band.recip() as f32;
                let (weight, pull) = ramp_term(simd, gap * per_steady_band);
                let mut change = Triple::splat(simd, solid.bias.as_vec3()) - mean;
                for axis in 0..3 {
                    change = change
                        + Triple::splat(simd, solid.gauge.col(axis).as_vec3()) * offset.0[axis];
                }
                // A running mean, since beside a solid the plain sums would cancel.
                let total = sum + weight.max(0.0);
                let pull = out * (pull * per_steady_band);
                let step = change * (weight.max(0.0) / total);
                shifting = shifting + pull.cross(change * (sum / total)) - pulls.cross(step);
                sum = total;
                mean = mean + step;
                pulls = pulls + pull;
            }
            let fourth = (sum + (1.0 - BACKGROUND_WEIGHT as f32)).recip();
            let ramp = fourth.sqrt().sqrt();
            mean.0[1] += swirl.get(simd, at);
            let fade = fourth * 4.0 / ((ramp + 1.0) * ramp.mul_add(ramp, 1.0));
            (Triple::get(simd, steady, at) * ramp
                + (pulls * (fourth * ramp)).cross(mean)
                + shifting * fade)
                .set(simd, steady, at);
        }
    });
}

impl Solid {
    /// [`Solid::gap`], at an `offset` from its centre.
    #[inline(always)]
    pub(crate) fn gap_at<S: Simd>(&self, simd: S, offset: Triple<S>) -> (F<S>, Triple<S>) {
        match self.distance_field() {
            Some(field) => offset.gathered(simd, &|offset| field.gap_single(offset)),
            None => offset.gap_to(simd, self.form),
        }
    }
}

/// The signed distance to `solid`, and the way out of it.
#[inline(always)]
fn gap_to<S: Simd>(
    simd: S,
    solids: &Solids,
    solid: &Solid,
    points: &Batch,
    at: usize,
) -> (F<S>, Triple<S>) {
    let form = solid.form;
    let offset = Triple::offset(simd, points, at, solid.center);
    let Some(focus) = solids.focus.filter(|_| solid.mesh.is_none()) else {
        return solid.gap_at(simd, offset);
    };
    let lever = solid.lever(focus);
    let near = Triple::offset(simd, points, at, solid.center + lever);
    if form.radius > 0.0 {
        // The difference of the squares, over the sum.
        let squares = near.dot(near + Triple::splat(simd, 2.0 * lever.as_vec3()));
        return (
            squares / (offset.length() + form.radius as f32),
            offset.gap_to(simd, form).1,
        );
    }
    let mut past = near;
    for axis in 0..3 {
        let outward = near.0[axis] * lever[axis].signum() as f32;
        past.0[axis] = outward.max(-outward - 2.0 * form.half[axis] as f32);
    }
    offset.gap_past(simd, past.0, 0.0)
}
