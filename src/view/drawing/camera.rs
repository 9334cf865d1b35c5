//! A camera that orbits a point.

use glam::{Mat3, Vec2, Vec3};

/// The focal length, in picture heights.
pub const FOCAL: f32 = 1.3;

#[derive(Clone, Copy)]
pub struct Camera {
    /// In metres from the middle of the scene's ground.
    pub target: Vec3,
    pub distance: f32,
    /// In radians: to the left of −z, and down from level.
    pub yaw: f32,
    pub pitch: f32,
}

impl Camera {
    /// Straight over ground of this `extent`, with all of it in a picture whose width is `aspect` heights.
    pub fn above(extent: Vec2, aspect: f32) -> Self {
        Self {
            target: Vec3::ZERO,
            distance: 1.06 * FOCAL * extent.y.max(extent.x / aspect),
            yaw: 0.0,
            pitch: std::f32::consts::FRAC_PI_2,
        }
    }

    /// Its right, its up, and the way that it looks.
    pub fn axes(&self) -> [Vec3; 3] {
        let turn = Mat3::from_rotation_y(self.yaw) * Mat3::from_rotation_x(-self.pitch);
        [turn.x_axis, turn.y_axis, -turn.z_axis]
    }

    pub fn eye(&self) -> Vec3 {
        self.target - self.distance * self.axes()[2]
    }

    /// `drag` is in picture heights, here and below.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 3.0 * drag.y).clamp(0.02, std::f32::consts::FRAC_PI_2);
    }

    pub fn pan(&mut self, drag: Vec2) {
        let [right, up, _] = self.axes();
        self.target += (drag.y * up - drag.x * right) * self.distance / FOCAL;
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.88f32.powf(notches)).clamp(1e-3, 1e7);
    }
}
