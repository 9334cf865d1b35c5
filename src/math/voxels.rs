//! Values on a lattice, read through a quadratic B-spline, whose gradient is continuous. The WGSL twin
//! is `voxels_at` in `shaders/kernels/flow_layers.wgsl`.

use glam::{DVec3, UVec3, Vec3A, Vec4};

use super::Plane;

/// The lattice is centred on zero. Its outermost nodes are a border: a place beyond the cells inside
/// that is read at their edge.
#[derive(Debug)]
pub(crate) struct Voxels {
    pub size: UVec3,
    /// From one node to the next along y and z. It is 0 along an axis on which nothing changes.
    pub strides: [u32; 2],
    /// Nodes a metre.
    pub rate: DVec3,
    /// With x fastest, and one to spare at the end.
    pub values: Vec<f32>,
}

impl Voxels {
    pub(crate) fn new(size: UVec3, rate: DVec3, mut values: Vec<f32>) -> Self {
        values.push(0.0);
        Self {
            size,
            strides: [size.x, size.x * size.y],
            rate,
            values,
        }
    }

    /// A plane whose texels cover `extent`. Its second axis lies along `axis`, which is 1 or 2.
    pub(crate) fn of_plane(plane: &Plane<f32>, extent: glam::DVec2, axis: usize) -> Self {
        let [width, height] = [plane.width, plane.height].map(|side| side as isize);
        let rows = (-1..=height).flat_map(|y| (-1..=width).map(move |x| plane.get(x, y)));
        let mut size = UVec3::new(width as u32 + 2, 3, 3);
        let mut rate = DVec3::new(width as f64 / extent.x, 0.0, 0.0);
        let mut strides = [0; 2];
        size[axis] = height as u32 + 2;
        rate[axis] = height as f64 / extent.y;
        strides[axis - 1] = size.x;
        Self {
            strides,
            ..Self::new(size, rate, rows.collect())
        }
    }

    /// The value at `offset` metres from the centre, and its gradient.
    pub(crate) fn at(&self, offset: DVec3) -> (f64, DVec3) {
        let size = self.size.as_dvec3();
        let place = (offset * self.rate + (size - 1.0) / 2.0).clamp(DVec3::splat(0.5), size - 1.5);
        let middle = place.round().min(size - 2.0);
        let mut value = 0.0;
        let mut gradient = DVec3::ZERO;
        let first = middle.as_uvec3() - 1;
        let [xs, ys, zs] = (place - middle)
            .to_array()
            .map(|t| [t + 1.0, t, t - 1.0].map(spline));
        for (layer, z) in (first.z..).zip(zs) {
            for (row, y) in (first.y..).zip(ys) {
                let values = &self.values[self.index(UVec3::new(first.x, row, layer))..];
                for (&own, x) in values.iter().zip(xs) {
                    value += f64::from(own) * x.0 * y.0 * z.0;
                    gradient += f64::from(own)
                        * DVec3::new(x.1 * y.0 * z.0, x.0 * y.1 * z.0, x.0 * y.0 * z.1);
                }
            }
        }
        (value, gradient * self.rate)
    }

    /// The same in `f32`, with a row of taps in each vector: the value, then the gradient.
    #[inline]
    pub(crate) fn at_single(&self, offset: Vec3A) -> Vec4 {
        let size = self.size.as_vec3a();
        let rate = self.rate.as_vec3a();
        let place = (offset * rate + (size - 1.0) * 0.5)
            .max(Vec3A::splat(0.5))
            .min(size - 1.5);
        let middle = (place + 0.5).min(size - 2.0).as_uvec3();
        let t = place - middle.as_vec3a();
        let weights = [
            0.5 * (0.5 - t) * (0.5 - t),
            0.75 - t * t,
            0.5 * (0.5 + t) * (0.5 + t),
        ];
        let slopes = [t - 0.5, -2.0 * t, t + 0.5];
        // From the middle tap, so that differences of large values keep their digits.
        let base = self.values[self.index(middle)];
        let [mut sum, mut by_y, mut by_z] = [Vec3A::ZERO; 3];
        for z in 0..3 {
            for y in 0..3 {
                let first = self.index(middle - 1 + UVec3::new(0, y as u32, z as u32));
                let row = Vec3A::from_vec4(Vec4::from_slice(&self.values[first..])) - base;
                sum += row * (weights[y].y * weights[z].z);
                by_y += row * (slopes[y].y * weights[z].z);
                by_z += row * (weights[y].y * slopes[z].z);
            }
        }
        let along = Vec3A::from(weights.map(|it| it.x));
        let gradient = rate
            * Vec3A::new(
                sum.dot(slopes.map(|it| it.x).into()),
                by_y.dot(along),
                by_z.dot(along),
            );
        Vec4::from((base + sum.dot(along), gradient))
    }

    #[inline]
    fn index(&self, node: UVec3) -> usize {
        (node.x + node.y * self.strides[0] + node.z * self.strides[1]) as usize
    }
}

/// A node's weight at `offset` nodes from it, and its derivative.
fn spline(offset: f64) -> (f64, f64) {
    if offset.abs() < 0.5 {
        return (0.75 - offset * offset, -2.0 * offset);
    }
    let left = 1.5 - offset.abs();
    (left * left / 2.0, -left * offset.signum())
}
