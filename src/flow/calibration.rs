//! A field that shows a wrong sign at a glance.

use glam::Vec3;

use crate::{Field, Grid, Samples};

/// An arrow along each axis, both ways, in which the flow runs toward the tip. The rest is still.
/// The speed is 1 m/s toward the high end of an axis, and half that toward the low.
pub(crate) fn arrows(grid: &Grid) -> Field {
    let dimensions = grid.dimensions();
    let samples = Samples::from(grid);
    let velocity = |position: glam::DVec3| {
        let mut place = (2.0 * (position - grid.origin()) / grid.extent() - 1.0).as_vec3();
        place.z *= (dimensions - 2) as f32;
        let axis = place.abs().max_position();
        let along = place[axis].abs();
        let across = place.reject_from_normalized(Vec3::AXES[axis]).length();
        let half_width = if along < 0.55 {
            0.12 * f32::from(along > 0.18)
        } else {
            0.8 * (0.95 - along)
        };
        let speed = if place[axis] > 0.0 { 1.0 } else { -0.5 };
        (Vec3::AXES[axis] * if across < half_width { speed } else { 0.0 })
            .to_array()
            .into_iter()
            .take(dimensions)
    };
    Field::of_values(
        samples.shape(),
        dimensions,
        samples.positions().flat_map(velocity).collect(),
    )
}
