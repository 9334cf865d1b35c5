//! The passes that find the new velocities, over one row's active vectors.

use super::band::{Row, Step};
use super::formulas::{Face, upwind};
use super::rows::{At, both, both_mut, land_rows, planes, stencil};
use crate::river::padded::{BED, DEPTH, MARGIN_X, SUPPLY, VELOCITY};
use crate::river::scheme::{LEAD_ACROSS, LEAD_ALONG, SLOPE_ACROSS, SLOPE_ALONG};
use crate::simd::*;

/// The upwind velocities that the fluxes carry to the next column, and to the next row.
#[inline(always)]
pub(super) fn carry<S: Simd>(
    simd: S,
    step: &Step,
    row: &mut Row,
    below: &Row,
    right: &mut [Vec<f32>; 2],
) {
    let stride = step.old.stride();
    let u = stencil(step, VELOCITY[0], row.y);
    let v = stencil(step, VELOCITY[1], row.y);
    let [qx, qy] = both(&row.fluxes, stride);
    let [qx_down, qy_down] = both(&below.fluxes, stride);
    let [u_right, v_right] = both_mut(right, stride);
    let [u_down, v_down] = both_mut(&mut row.carried_down, stride);
    // Only the border can bring anything into an active vector from its left.
    let border = (row.active[0] == MARGIN_X).then_some(MARGIN_X - 1);
    for &x in border.iter().chain(&row.active) {
        let at = At::new(simd, x, stride);
        at.set(
            u_right,
            upwind(simd, at.along_x(u[1]), at.pair_sum(qx), SLOPE_ALONG),
        );
        let flux = at.get(qx) + at.get(qx_down);
        at.set(v_right, upwind(simd, at.along_x(v[1]), flux, SLOPE_ACROSS));
        at.set(
            u_down,
            upwind(simd, at.along_y(u), at.pair_sum(qy), SLOPE_ACROSS),
        );
        let flux = at.get(qy) + at.get(qy_down);
        at.set(v_down, upwind(simd, at.along_y(v), flux, SLOPE_ALONG));
    }
}

/// The rows that a face's two cells are read from.
struct Beside<'a> {
    /// Each is this row, and then the one below.
    depths: [&'a [f32]; 2],
    frictions: [&'a [f32]; 2],
    beds: [&'a [f32]; 2],
}

impl Beside<'_> {
    /// Along x, and along y.
    #[inline(always)]
    fn faces<S: Simd>(&self, at: At<S>) -> [Face<S>; 2] {
        let bed = at.get(self.beds[0]);
        let along_x = Face {
            depths: at.pair(self.depths[0]),
            frictions: at.pair(self.frictions[0]),
            rise: at.beside(self.beds[0], 1) - bed,
        };
        let along_y = Face {
            depths: [at.get(self.depths[0]), at.get(self.depths[1])],
            frictions: [at.get(self.frictions[0]), at.get(self.frictions[1])],
            rise: at.get(self.beds[1]) - bed,
        };
        [along_x, along_y]
    }
}

/// Writes the middle row's new velocities to `new`, which has its new depths. Gives the steps a second
/// that each lane needs.
#[inline(always)]
pub(super) fn momentum<S: Simd>(
    simd: S,
    step: &Step,
    rows: [&Row; 3],
    carried_right: &[Vec<f32>; 2],
    new: &mut [f32],
    depths_down: &[f32],
) -> F<S> {
    let stride = step.old.stride();
    let [_, row, below] = rows;
    let (scalars, velocities) = new.split_at_mut(VELOCITY[0] * stride);
    let beside = Beside {
        depths: [&scalars[DEPTH * stride..][..stride], &depths_down[..stride]],
        frictions: [&row.friction[..stride], &below.friction[..stride]],
        beds: land_rows(step, BED, row.y),
    };
    // As one loop, its chain of divisions and roots would be too long for the processor to overlap.
    accelerate(
        simd,
        step,
        rows,
        carried_right,
        &beside,
        planes(velocities, [0, 1], stride),
    );
    add_friction(simd, step, row, &beside, planes(velocities, [0, 1], stride))
}

/// Writes the velocities before friction.
#[inline(always)]
fn accelerate<S: Simd>(
    simd: S,
    step: &Step,
    [above, row, below]: [&Row; 3],
    carried_right: &[Vec<f32>; 2],
    beside: &Beside,
    [new_u, new_v]: [&mut [f32]; 2],
) {
    let stride = step.old.stride();
    let numbers = step.coefficients;
    let [ratio_x, ratio_y] = numbers.ratio;
    let old_u = step.old.row(VELOCITY[0], row.y);
    let old_v = step.old.row(VELOCITY[1], row.y);
    let [_, old_depths, old_depths_down, _] = stencil(step, DEPTH, row.y);
    let [supply, supply_down] = land_rows(step, SUPPLY, row.y);
    let qy_up = &above.fluxes[1][..stride];
    let [qx, qy] = both(&row.fluxes, stride);
    let [qx_down, qy_down] = both(&below.fluxes, stride);
    let [u_to_right, v_to_right] = both(carried_right, stride);
    let [u_from_above, v_from_above] = both(&above.carried_down, stride);
    let [u_to_below, v_to_below] = both(&row.carried_down, stride);
    for &x in &row.active {
        let at = At::new(simd, x, stride);
        let u = at.get(old_u);
        let from_left = (at.beside(qx, -1) + at.get(qx)) * (at.beside(u_to_right, -1) - u);
        let along_x = at.pair_sum(qx).mul_sub(at.get(u_to_right) - u, from_left);
        let from_above = at.pair_sum(qy_up) * (at.get(u_from_above) - u);
        let along_y = at.pair_sum(qy).mul_sub(at.get(u_to_below) - u, from_above);
        let mut advection_u = along_x.mul_add(ratio_x, along_y * ratio_y);

        let v = at.get(old_v);
        let from_left =
            (at.beside(qx, -1) + at.beside(qx_down, -1)) * (at.beside(v_to_right, -1) - v);
        let along_x = (at.get(qx) + at.get(qx_down)).mul_sub(at.get(v_to_right) - v, from_left);
        let from_above = (at.get(qy_up) + at.get(qy)) * (at.get(v_from_above) - v);
        let along_y = (at.get(qy) + at.get(qy_down)).mul_sub(at.get(v_to_below) - v, from_above);
        let mut advection_v = along_x.mul_add(ratio_x, along_y * ratio_y);

        if numbers.has_sources {
            let own = at.get(supply).max(0.0);
            advection_u += (own + at.beside(supply, 1).max(0.0)) * numbers.dt * u;
            advection_v += (own + at.get(supply_down).max(0.0)) * numbers.dt * v;
        }
        let [face_x, face_y] = beside.faces(at);
        let old_rise = at.beside(old_depths, 1) - at.get(old_depths);
        let lead = u.abs().mul_add(
            LEAD_ALONG as f32 * ratio_x,
            v.abs() * (LEAD_ACROSS as f32 * ratio_y),
        );
        at.set(
            new_u,
            face_x.free_velocity(u, advection_u, old_rise, lead, ratio_x),
        );
        let old_rise = at.get(old_depths_down) - at.get(old_depths);
        let lead = v.abs().mul_add(
            LEAD_ALONG as f32 * ratio_y,
            u.abs() * (LEAD_ACROSS as f32 * ratio_x),
        );
        at.set(
            new_v,
            face_y.free_velocity(v, advection_v, old_rise, lead, ratio_y),
        );
    }
}

/// Slows the new velocities, and gives the steps a second that each lane needs.
#[inline(always)]
fn add_friction<S: Simd>(
    simd: S,
    step: &Step,
    row: &Row,
    beside: &Beside,
    [new_u, new_v]: [&mut [f32]; 2],
) -> F<S> {
    let stride = step.old.stride();
    let numbers = step.coefficients;
    let [_, old_u, old_u_down, _] = stencil(step, VELOCITY[0], row.y);
    let [old_v_up, old_v, ..] = stencil(step, VELOCITY[1], row.y);
    let mut rates = splat(simd, 0.0);
    for &x in &row.active {
        let at = At::new(simd, x, stride);
        let [face_x, face_y] = beside.faces(at);
        let sideways = at.pair_sum(old_v) + at.pair_sum(old_v_up);
        let u = face_x.with_friction(simd, at.get(new_u), sideways * 0.25);
        let sideways =
            at.beside(old_u, -1) + at.get(old_u) + (at.beside(old_u_down, -1) + at.get(old_u_down));
        let v = face_y.with_friction(simd, at.get(new_v), sideways * 0.25);
        at.set(new_u, u);
        at.set(new_v, v);
        let rate = face_x.depths[0].sqrt() * numbers.wave_rate;
        let rate = v.abs().mul_add(numbers.current_rate[1], rate);
        rates = rates.max(u.abs().mul_add(numbers.current_rate[0], rate));
    }
    rates
}
