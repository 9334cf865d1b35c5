//! A river that a flow is laid on.

use glam::Vec2;

use super::Obstacle;
use crate::Terrain;
use crate::math::{Plane, percentile};

/// An open channel, on the flow's cells.
#[derive(Debug)]
pub(crate) struct Channel {
    /// In m/s. It is zero on land.
    pub(super) velocity: Plane<Vec2>,
    pub(super) foam: Plane<f32>,
    /// The water's surface. Where it is dry, that is under the ground.
    pub surface: Terrain,
    pub ground: Terrain,
}

impl Channel {
    /// The two terrains have a sample to each cell.
    pub(crate) fn new(
        velocity: Plane<Vec2>,
        foam: Plane<f32>,
        surface: Terrain,
        ground: Terrain,
    ) -> Self {
        Self {
            velocity,
            foam,
            surface,
            ground,
        }
    }

    /// The ground's height above the surface at each cell, in metres.
    fn freeboard(&self) -> Plane<f32> {
        self.foam.like(|x, y| {
            let at = y * self.foam.width + x;
            self.ground.heights()[at] - self.surface.heights()[at]
        })
    }

    pub(super) fn is_wet(&self) -> Plane<bool> {
        self.freeboard().map(|height| height < 0.0)
    }

    /// The dry land, unless there is nothing else, or none.
    pub(super) fn banks(&self) -> Option<Obstacle> {
        let freeboard = self.freeboard();
        let [lowest, highest] = freeboard.range();
        (lowest < 0.0 && highest >= 0.0).then(|| Obstacle::Terrain {
            height_map: freeboard.into_field().into(),
            water_level: 0.0,
        })
    }

    /// The speed that 99% of the water does not exceed.
    pub(super) fn typical_speed(&self) -> f64 {
        let speeds = self
            .velocity
            .texels
            .iter()
            .map(|velocity| velocity.length());
        let mut speeds: Vec<_> = speeds.filter(|&speed| speed > 0.0).collect();
        percentile(&mut speeds, 0.99).into()
    }
}
