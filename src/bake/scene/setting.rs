//! The camera and the light.

use glam::{BVec3, DVec3, Quat, Vec2, Vec3, Vec3Swizzles, dvec3, vec3};

use crate::Grid;
use crate::bake::preview::{ASPECT, FOCAL, Landscape, Viewpoint};

/// A camera in perspective, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// What it looks at.
    pub target: Vec3,
    /// From the picture's bottom to its top, in degrees.
    pub field_of_view: f32,
    /// The nearest and the farthest that it draws, in metres.
    pub range: [f32; 2],
}

impl Camera {
    pub(super) fn new(viewpoint: &Viewpoint, ground: &Grid, origin: DVec3) -> Self {
        let reach = viewpoint.distance + ground.extent().xy().length() as f32;
        Self {
            eye: (viewpoint.eye() - origin).as_vec3(),
            target: (viewpoint.target - origin).as_vec3(),
            field_of_view: 2.0 * (0.5 / FOCAL).atan().to_degrees(),
            range: [viewpoint.distance / 100.0, 8.0 * reach],
        }
    }
}

/// The sun and the sky. Colours are in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Daylight {
    /// The unit vector toward the sun.
    pub sun: Vec3,
    /// The sky's colour straight up.
    pub zenith: Vec3,
    /// Its colour at the horizon, and below it.
    pub horizon: Vec3,
}

impl Daylight {
    /// Particles on their own show best against the dark.
    pub(super) fn new(viewpoint: &Viewpoint, is_outdoors: bool) -> Self {
        let [sun, zenith, horizon] = match is_outdoors {
            // From the camera's left and a little ahead, it glitters at the picture's edge and dazzles nowhere.
            true => [
                vec3(-0.62, 0.73, -0.29),
                vec3(0.36, 0.55, 0.8),
                vec3(0.76, 0.84, 0.91),
            ],
            // This sky lights nothing, so the sun is on the faces that the camera sees.
            false => [
                vec3(-0.4, 0.75, 0.53),
                vec3(0.08, 0.11, 0.18),
                vec3(0.14, 0.18, 0.25),
            ],
        };
        Self {
            sun: Quat::from_rotation_y(viewpoint.yaw) * sun.normalize(),
            zenith,
            horizon,
        }
    }
}

fn framing(low: DVec3, high: DVec3, yaw: f32, pitch: f32) -> Viewpoint {
    let is_high = |corner: u32| BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
    let corners: Vec<_> = (0..8)
        .map(|it| DVec3::select(is_high(it), high, low))
        .collect();
    Viewpoint::framing(&corners, yaw, pitch, Vec2::new(ASPECT, 1.0), FOCAL)
}

/// With the top of a map farthest away.
pub(super) fn over_land(land: &Landscape) -> Viewpoint {
    let [low, high] = land.heights.range().map(f64::from);
    let margin = 0.08 * land.grid.extent();
    let first = land.grid.origin() + margin;
    let last = land.grid.origin() + land.grid.extent() - margin;
    framing(
        dvec3(first.x, low, first.y),
        dvec3(last.x, high, last.y),
        0.0,
        0.85,
    )
}

/// From so near that water fills the picture.
pub(super) fn over_open_water(ground: &Grid, level: f64) -> Viewpoint {
    let middle = ground.origin() + ground.extent() / 2.0;
    let side = ground.extent().xy().min_element();
    Viewpoint {
        target: dvec3(middle.x, level, middle.y + 0.05 * side),
        distance: 0.32 * side as f32,
        yaw: 0.0,
        pitch: 0.68,
    }
}

pub(super) fn around([low, high]: [DVec3; 2]) -> Viewpoint {
    framing(low, high, 0.4, 0.25)
}
