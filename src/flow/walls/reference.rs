//! Walls in plain `f64`.

use glam::{DVec2, dvec2};

use super::{MIN_RAMP, MaskDistance, Walls};
use crate::math::{along_segment, crosses_ray};

/// The distance, the normal and the ramp of the walls at one point.
pub(crate) struct Near {
    /// The distance to the nearest wall, in metres; zero or less in a solid.
    pub distance: f64,
    /// The direction away from the solid. It is zero out of reach, and shorter than 1 on a mask's
    /// crease.
    pub normal: DVec2,
    pub ramp: f64,
    /// The ramp's gradient, per metre.
    pub ramp_gradient: DVec2,
}

pub(crate) fn near(walls: &Walls, point: DVec2) -> Near {
    let mut distance = walls.reach;
    let mut normal = DVec2::ZERO;
    let mut sum = 1.0;
    let mut sum_gradient = DVec2::ZERO;
    let mut add_wall = |gap: f64, gap_gradient: DVec2| {
        let (ramp, slope) = ramp(gap / walls.band);
        sum += ramp.powi(-4) - 1.0;
        sum_gradient += ramp.powi(-5) * slope * gap_gradient / walls.band;
    };

    for outline in walls.outlines_near(point, point) {
        let mut nearest = walls.reach;
        let mut away = DVec2::ZERO;
        let mut inside = outline.hollow;
        for (start, end) in outline.edges() {
            let offset = (point - start) - (end - start) * along_segment(start, end, point);
            let gap = offset.length() - outline.inflation;
            add_wall(gap, offset.normalize_or_zero());
            inside ^= crosses_ray(start, end, point);
            if gap < nearest {
                nearest = gap;
                away = offset.normalize_or_zero();
            }
        }
        let (gap, away) = if inside {
            (-nearest - 2.0 * outline.inflation, -away)
        } else {
            (nearest, away)
        };
        if gap < distance {
            distance = gap;
            normal = away;
        }
    }
    if let Some(mask) = &walls.mask {
        let (gap, gradient) = mask_distance(mask, point);
        add_wall(gap, gradient);
        if gap < distance {
            distance = gap;
            normal = gradient.clamp_length_max(1.0);
        }
    }
    let ramp = sum.powf(-0.25);
    Near {
        distance,
        normal,
        ramp,
        ramp_gradient: ramp.powi(5) * sum_gradient,
    }
}

/// Bridson, Hourihan and Nordenstam (2007), equation 4, and its derivative.
pub(in crate::flow) fn ramp(r: f64) -> (f64, f64) {
    let r = r.clamp(MIN_RAMP, 1.0);
    (
        (15.0 * r - 10.0 * r.powi(3) + 3.0 * r.powi(5)) / 8.0,
        15.0 / 8.0 * (1.0 - r * r).powi(2),
    )
}

/// The Catmull-Rom spline through the mask's distances, and its gradient.
pub(crate) fn mask_distance(mask: &MaskDistance, point: DVec2) -> (f64, DVec2) {
    let place = point * mask.rate + mask.shift;
    let cell = place.floor().clamp(DVec2::ONE, mask.last_cell());
    let place = place.clamp(cell, cell + 1.0);
    let mut value = 0.0;
    let mut gradient = DVec2::ZERO;
    for y in cell.y as usize - 1..=cell.y as usize + 2 {
        for x in cell.x as usize - 1..=cell.x as usize + 2 {
            let (across, across_slope) = keys(place.x - x as f64);
            let (down, down_slope) = keys(place.y - y as f64);
            let texel = f64::from(mask.plane[(x, y)]);
            value += texel * across * down;
            gradient += texel * dvec2(across_slope * down, across * down_slope);
        }
    }
    (value, gradient * mask.rate)
}

/// The cubic convolution kernel (Keys, 1981) with a = -1/2, and its derivative.
fn keys(offset: f64) -> (f64, f64) {
    let s = offset.abs();
    let (weight, slope) = if s < 1.0 {
        (1.5 * s.powi(3) - 2.5 * s * s + 1.0, 4.5 * s * s - 5.0 * s)
    } else {
        (
            -0.5 * s.powi(3) + 2.5 * s * s - 4.0 * s + 2.0,
            -1.5 * s * s + 5.0 * s - 4.0,
        )
    };
    (weight, slope * offset.signum())
}
