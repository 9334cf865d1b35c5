//! The passes that move water and foam, over one row's active vectors.

use super::band::{Row, Step};
use super::formulas::{flux, inverse_cube_root};
use super::live::set_bits;
use super::rows::{At, both, both_mut, land_rows, planes, stencil};
use crate::river::padded::{BED, DEPTH, FOAM, MARGIN_X, REMAINDER, SUPPLY, VELOCITY};
use crate::river::scheme::{DRY, FOAM_SPEEDS_SQUARED, GRAVITY, WALL};
use crate::simd::*;

#[inline(always)]
pub(super) fn fluxes<S: Simd>(simd: S, step: &Step, row: &mut Row) {
    let stride = step.old.stride();
    let depths = stencil(step, DEPTH, row.y);
    let u = step.old.row(VELOCITY[0], row.y);
    let v = step.old.row(VELOCITY[1], row.y);
    let [bed, bed_down] = land_rows(step, BED, row.y);
    let [qx, qy] = both_mut(&mut row.fluxes, stride);
    for &x in &row.active {
        let at = At::new(simd, x, stride);
        let rise = at.beside(bed, 1) - at.get(bed);
        at.set(qx, flux(simd, at.get(u), at.along_x(depths[1]), rise));
        let rise = at.get(bed_down) - at.get(bed);
        at.set(qy, flux(simd, at.get(v), at.along_y(depths), rise));
    }
}

/// Writes the row's new depths to `new`, and marks its wet cells in `live`.
#[inline(always)]
pub(super) fn continuity<S: Simd>(
    simd: S,
    step: &Step,
    above: &Row,
    row: &mut Row,
    new: &mut [f32],
    live: &mut [u64],
) {
    let stride = step.old.stride();
    let numbers = step.coefficients;
    let depths = step.old.row(DEPTH, row.y);
    let remainders = step.old.row(REMAINDER, row.y);
    let bed = &step.domain.land.row(BED, row.y)[..stride];
    let supply = &step.domain.land.row(SUPPLY, row.y)[..stride];
    let [qx, qy] = both(&row.fluxes, stride);
    let qy_up = &above.fluxes[1][..stride];
    let friction = &mut row.friction[..stride];
    let [new_depths, new_remainders] = planes(new, [DEPTH, REMAINDER], stride);
    for &x in &row.active {
        let at = At::new(simd, x, stride);
        let depth = at.get(depths);
        let change = (at.get(qy_up) - at.get(qy)).mul_add(numbers.ratio[1], at.get(remainders));
        let mut change = (at.beside(qx, -1) - at.get(qx)).mul_add(numbers.ratio[0], change);
        if numbers.has_sources {
            change += (at.get(supply) * numbers.dt).max(-(depth + change).max(0.0));
        }
        let change = at.get(bed).simd_lt(WALL).select(change, splat(simd, 0.0));
        let new_depth = (depth + change).max(0.0);
        at.set(new_depths, new_depth);
        at.set(new_remainders, change - (new_depth - depth));
        let is_live = new_depth.max(depth).simd_gt(DRY as f32);
        set_bits(live, x - MARGIN_X, is_live.to_bitmask());

        let root = inverse_cube_root(simd, new_depth.max(DRY as f32));
        let square = root * root;
        at.set(friction, square * square * numbers.friction);
    }
}

/// `new` has the row's new depths.
#[inline(always)]
pub(super) fn foam<S: Simd>(simd: S, step: &Step, row: &Row, new: &mut [f32]) {
    let numbers = step.coefficients;
    if numbers.foam_from_squeeze == 0.0 {
        return;
    }
    let stride = step.old.stride();
    let [ratio_x, ratio_y] = numbers.ratio;
    let [slow, fast] = FOAM_SPEEDS_SQUARED;
    let [foam_up, foam, foam_down, _] = stencil(step, FOAM, row.y);
    let u = step.old.row(VELOCITY[0], row.y);
    let [v_up, v, ..] = stencil(step, VELOCITY[1], row.y);
    let [depths, new_foam] = planes(new, [DEPTH, FOAM], stride);
    for &x in &row.active {
        let at = At::new(simd, x, stride);
        let [left, right] = [at.beside(u, -1), at.get(u)];
        let [top, bottom] = [at.get(v_up), at.get(v)];
        let own = at.get(foam);
        let from_right = right.min(0.0) * (own - at.beside(foam, 1));
        let along_x = left.max(0.0).mul_add(at.beside(foam, -1) - own, from_right);
        let from_below = bottom.min(0.0) * (own - at.get(foam_down));
        let along_y = top.max(0.0).mul_add(at.get(foam_up) - own, from_below);
        let carried = along_x.mul_add(ratio_x, along_y.mul_add(ratio_y, own));

        // Four times the speed's square.
        let square = (left + right).mul_add(left + right, (top + bottom) * (top + bottom));
        let depth = at.get(depths);
        let froude_squared = square / depth.mul_add(4.0 * GRAVITY as f32, 1e-20);
        let subcritical = froude_squared.min(1.0);
        let supercritical = (froude_squared - subcritical).min(1.0);
        let squeeze = (left - right).mul_add(ratio_x, (top - bottom) * ratio_y);
        let churn = (squeeze.max(0.0) * numbers.foam_from_squeeze)
            .mul_add(subcritical, supercritical * numbers.foam_from_chute);
        let aeration = square.mul_add((0.25 / (fast - slow)) as f32, (slow / (slow - fast)) as f32);
        let born = (churn * aeration.max(0.0).min(1.0)).min(1.0);

        let whole = born.mul_add(splat(simd, 1.0) - carried, carried);
        let faded = whole.mul_sub(numbers.foam_kept, numbers.foam_lost);
        let is_wet = depth.simd_gt(DRY as f32);
        at.set(
            new_foam,
            is_wet.select(faded.max(0.0).min(1.0), splat(simd, 0.0)),
        );
    }
}
