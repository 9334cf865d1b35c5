//! A pinhole camera.

use glam::{DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

pub(super) struct Camera {
    pub eye: DVec3,
    /// Right, down and forward.
    pub axes: Mat3,
    /// In pixels.
    pub size: Vec2,
    /// In picture heights.
    pub focal: f32,
}

impl Camera {
    /// It is one metre long along the line of sight.
    pub(super) fn ray(&self, pixel: Vec2) -> Vec3 {
        self.axes * ((pixel - self.size / 2.0) / (self.focal * self.size.y)).extend(1.0)
    }

    /// The pixel of a point, and then its depth.
    pub(super) fn project(&self, point: DVec3) -> Vec3 {
        let seen = self.axes.transpose() * (point - self.eye).as_vec3();
        (self.size / 2.0 + seen.xy() * self.focal * self.size.y / seen.z).extend(seen.z)
    }
}
