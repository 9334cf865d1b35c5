//! Land in a picture: a flow's solids, and the terrain, lit.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, vec3};

use crate::math::{Plane, smoothstep};
use crate::{Flow, Grid, Result, Terrain};

/// Toward the sun, from the top left of a map, where a reader of relief expects it.
const SUN: Vec3 = vec3(-0.57, 0.59, -0.57);

/// The light on ground that faces `normal`, as a share of that on level ground. It is half Lambert's,
/// so that slopes in the shade keep their shape.
fn light(normal: Vec3) -> f32 {
    0.2 + 0.8 * ((1.0 + normal.dot(SUN)) / (1.0 + SUN.y)).powi(2)
}

/// The terrain's colour at a point, where a pixel is `width` metres wide: grass on the low ground,
/// and rock where it is high or steep.
pub(super) fn lit(terrain: &Terrain, point: DVec2, width: f64) -> Vec3 {
    let [low, high] = terrain.range();
    let height = ((terrain.height_at(point) - low) / (high - low).max(1e-9)) as f32;
    let normal = terrain.smooth_normal(point, width).as_vec3();
    let soil = vec3(0.46, 0.56, 0.34).lerp(vec3(0.74, 0.70, 0.52), height);
    soil.lerp(vec3(0.62, 0.58, 0.54), smoothstep(0.88, 0.68, normal.y)) * light(normal)
}

/// The depth along `ray` at which it first meets the terrain, inside the grid that it covers.
pub(super) fn hit(terrain: &Terrain, eye: DVec3, ray: DVec3) -> Option<f64> {
    const MAX_STRIDES: f64 = 700.0;
    let grid = terrain.grid();
    let [low, high] = terrain.range();
    let margin = 1e-3 * grid.extent().max_element();
    let corners = [
        grid.origin().with_z(low - margin),
        (grid.origin() + grid.extent()).with_z(high + margin),
    ];
    let [first, second] = corners.map(|corner| (corner.xzy() - eye) / ray);
    let start = first.min(second).max_element().max(0.0);
    let end = first.max(second).min_element();
    let above = |depth: f64| (eye + depth * ray).y - terrain.height_at((eye + depth * ray).xz());
    // Under the ground's border there is nothing to see.
    if start >= end || above(start) < 0.0 {
        return None;
    }
    let mut near = start;
    while near < end {
        // A third of the height is safe on slopes up to 70°, and a cliff loses a sliver of its top.
        let stride = (above(near) / 3.0 / ray.length()).max((end - start) / MAX_STRIDES);
        let mut far = end.min(near + stride);
        if above(far) < 0.0 {
            for _ in 0..8 {
                let middle = near.midpoint(far);
                *(if above(middle) < 0.0 {
                    &mut far
                } else {
                    &mut near
                }) = middle;
            }
            return Some(near);
        }
        near = far;
    }
    None
}

/// A flow's solids and the terrain, seen from above, to lay over a picture.
pub(super) struct Land {
    /// In pixels; negative on land.
    pub distance: Plane<f32>,
    /// The terrain's colour, and the light on it.
    relief: Option<Plane<(Vec3, f32)>>,
}

impl Land {
    pub(super) fn new(flow: &Flow, terrain: Option<&Terrain>, canvas: &Grid) -> Result<Self> {
        let pixel = canvas.cell().x;
        let distance = flow
            .wall_distances(canvas)?
            .map(|metres| metres / pixel as f32);
        let relief = terrain.map(|terrain| {
            distance.like(|x, y| {
                let point = canvas.center(x, y);
                (
                    lit(terrain, point, pixel),
                    light(terrain.smooth_normal(point, pixel).as_vec3()),
                )
            })
        });
        Ok(Self { distance, relief })
    }

    pub(super) fn over(&self, mut water: Vec3, x: usize, y: usize) -> Vec3 {
        let distance = self.distance[(x, y)];
        let mut land =
            vec3(0.86, 0.80, 0.63).lerp(vec3(0.62, 0.66, 0.47), smoothstep(0.0, 5.0, -distance));
        if let Some(relief) = &self.relief {
            let (ground, light) = relief[(x, y)];
            land = (light * land).lerp(ground, smoothstep(0.0, 4.0, -distance));
            // The bed shows through.
            water = (water * (0.35 + 0.65 * light)).lerp(ground, 0.14);
        }
        land.lerp(water, smoothstep(-0.6, 0.6, distance))
    }
}
