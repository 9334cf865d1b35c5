//! Where a scene is seen from.

use glam::{DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::camera::Camera;

/// A camera that orbits a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// In metres.
    pub target: DVec3,
    /// In metres.
    pub distance: f32,
    /// In radians, to the left of −z.
    pub yaw: f32,
    /// In radians, down from level.
    pub pitch: f32,
}

impl Viewpoint {
    /// As near as it can be with every point in the picture.
    pub(in crate::bake) fn framing(
        points: &[DVec3],
        yaw: f32,
        pitch: f32,
        size: Vec2,
        focal: f32,
    ) -> Self {
        const MARGIN: f32 = 1.06;
        let middle = points.iter().sum::<DVec3>() / points.len() as f64;
        let axes = axes(yaw, pitch);
        let spread = size / (2.0 * focal * MARGIN);
        // Each side of the view is a plane, which the outermost point sets.
        let mut low = Vec2::MAX;
        let mut high = Vec2::MIN;
        for point in points {
            let seen = axes.transpose() * (point - middle).as_vec3();
            low = low.min(seen.xy() + spread * seen.z);
            high = high.max(seen.xy() - spread * seen.z);
        }
        Self {
            target: middle + (axes * low.midpoint(high).extend(0.0)).as_dvec3(),
            distance: ((high - low) / (2.0 * spread)).max_element(),
            yaw,
            pitch,
        }
    }

    pub(in crate::bake) fn eye(&self) -> DVec3 {
        self.target - (self.distance * axes(self.yaw, self.pitch).z_axis).as_dvec3()
    }

    pub(super) fn camera(&self, size: Vec2, focal: f32) -> Camera {
        Camera {
            eye: self.eye(),
            axes: axes(self.yaw, self.pitch),
            size,
            focal,
        }
    }
}

/// Right, down and forward.
fn axes(yaw: f32, pitch: f32) -> Mat3 {
    let turn = Mat3::from_rotation_y(yaw) * Mat3::from_rotation_x(-pitch);
    turn * Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0))
}
