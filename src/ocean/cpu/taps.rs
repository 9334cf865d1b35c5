//! A cubic B-spline at one point, with a node's channels in the lanes.

use glam::{DVec2, Mat4, Vec3A, Vec4};

use super::Node;
use crate::ocean::spline_grid::SplineGrid;

/// The 16 nodes around a point.
pub(super) struct Taps {
    grid: SplineGrid,
    axes: [AxisTaps; 2],
}

/// The four along one axis.
struct AxisTaps {
    first: usize,
    weights: Vec4,
    /// The weights' derivatives, per metre.
    slopes: Vec4,
}

impl Taps {
    #[inline(always)]
    pub(super) fn around(grid: SplineGrid, point: DVec2) -> Self {
        Self {
            grid,
            axes: [0, 1].map(|axis| AxisTaps::new(&grid, axis, point[axis])),
        }
    }

    /// The value, and its derivatives along x and z.
    #[inline(always)]
    pub(super) fn spline(&self, nodes: &[Node]) -> [Vec4; 3] {
        let [across, down] = &self.axes;
        let mut sums = [Vec4::ZERO; 3];
        for tap in 0..4 {
            let row = &self.grid.row(nodes, down.first + tap)[across.first..][..4];
            let row = Mat4::from_cols_slice(row.as_flattened());
            let value = row * across.weights;
            sums[0] += value * down.weights[tap];
            sums[1] += row * across.slopes * down.weights[tap];
            sums[2] += value * down.slopes[tap];
        }
        sums
    }

    /// A displacement, and its derivatives by x, z and time.
    #[inline(always)]
    pub(super) fn jet(&self, displacement: &[Node], velocity: Option<&[Node]>) -> [Vec3A; 4] {
        let [value, along_x, along_z] = self.spline(displacement);
        let rate = velocity.map_or(Vec4::ZERO, |nodes| self.spline(nodes)[0]);
        [value, along_x, along_z, rate].map(Vec3A::from_vec4)
    }
}

impl AxisTaps {
    #[inline(always)]
    fn new(grid: &SplineGrid, axis: usize, coordinate: f64) -> Self {
        let place = grid.place(axis, coordinate);
        // `floor` is a library call on baseline x86-64.
        let node = place as i64 - i64::from(place < place as i64 as f64);
        let t = (place - node as f64) as f32;
        // The spline is symmetric, so each weight is a function of the distance to one end of the
        // span.
        let u = Vec4::new(1.0 - t, t, 1.0 - t, t);
        let outer = u * u * u / 6.0;
        let inner = u * u * (u / 2.0 - 1.0) + 2.0 / 3.0;
        let outer_slope = u * u / 2.0;
        let inner_slope = u * (1.5 * u - 2.0);
        Self {
            first: grid.wrapped(node - 1),
            weights: Vec4::new(outer.x, inner.y, inner.z, outer.w),
            slopes: Vec4::new(-outer_slope.x, inner_slope.y, -inner_slope.z, outer_slope.w)
                * grid.rate[axis] as f32,
        }
    }
}
