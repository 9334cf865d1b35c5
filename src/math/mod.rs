//! The motion toolbox: shapes, curves and easing, on glam's types.
//!
//! Flows and particles are made of these same pieces, and each has a WGSL twin in `shaders/lib/`.

mod bezier;
mod blur;
mod box_tree;
pub(crate) mod distance;
mod easing;
pub(crate) mod hash;
mod plane;
mod point;
mod primitive;
mod shape;
mod spline;
mod voxels;

pub use bezier::Bezier;
pub(crate) use box_tree::BoxTree;
pub use easing::{Blend, Easing, Tween};
pub(crate) use plane::{Plane, SIDES, resolve};
pub use point::Point;
pub(crate) use primitive::Rounded;
pub use primitive::{Box3, Circle, Overlap, Rect, Sphere};
pub use shape::Shape;
pub(crate) use shape::{along_segment, crosses_ray};
pub use spline::{Curve, Spline};
pub(crate) use voxels::Voxels;

/// 0 up to `low`, 1 from `high`, and a cubic between.
pub(crate) fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The value that `share` of `values` do not exceed, or 0 if there are none.
pub(crate) fn percentile(values: &mut [f32], share: f64) -> f32 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    *values
        .select_nth_unstable_by((last as f64 * share).round() as usize, f32::total_cmp)
        .1
}

/// The lowest and the highest of `values`. NaN is passed over.
pub(crate) fn range(values: &[f32]) -> [f32; 2] {
    values
        .iter()
        .fold([f32::MAX, f32::MIN], |[low, high], &value| {
            [low.min(value), high.max(value)]
        })
}

/// A velocity as a flow map holds it: a share of `max_speed`, shortened along its direction to fit.
pub(crate) fn full_scale_share(velocity: glam::Vec3, max_speed: f64) -> glam::Vec3 {
    // Zero lies between two codes. Rounding noise must not choose between them.
    (velocity / max_speed as f32)
        .clamp_length_max(1.0)
        .map(|part| if part.abs() < 1e-4 { 0.0 } else { part })
}
