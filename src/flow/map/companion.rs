//! Maps that go with a flow map.

use glam::Vec2;

use super::FlowMap;
use crate::math::{Plane, distance};
use crate::{Backend, Field, Grid, Noise, NoiseSpec, Result};

/// A one-channel map to go with a [`FlowMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Companion {
    /// In m/s.
    Speed,
    /// Metres to the shore, negative on land.
    ShoreDistance,
    /// From 0 to 1: made at the shore, in shear and in wakes, and carried downstream. A river's flow
    /// has the river's own.
    Foam,
    /// Smooth noise from 0 to 1, to offset a shader's cycle so that the water does not pulse.
    PhaseNoise,
    /// Per second; positive where water wells up.
    Divergence,
    /// Per second; positive where water turns from +x toward +y.
    Curl,
}

impl Companion {
    /// The values that black and white stand for in an image of it. They come from the scene, never
    /// from a frame.
    pub fn range(self, flow: &crate::Flow) -> [f64; 2] {
        let speed = flow.max_speed();
        let size = feature_size(flow.grid());
        match self {
            Self::Speed => [0.0, speed],
            Self::ShoreDistance => [0.0, flow.layers().shore_width.unwrap_or(8.0 * size)],
            Self::Foam | Self::PhaseNoise => [0.0, 1.0],
            Self::Divergence | Self::Curl => [-speed / size, speed / size],
        }
    }
}

/// The size of features such as foam trails, in metres: a fixed share of the map.
pub(crate) fn feature_size(grid: &Grid) -> f64 {
    grid.extent().truncate().max_element() / 64.0
}

impl FlowMap {
    /// Works out a companion map.
    ///
    /// # Errors
    /// If the grid lies too far out for phase noise.
    pub fn companion(&self, which: Companion) -> Result<Field> {
        let plane = match which {
            Companion::Speed => self.velocity.map(Vec2::length),
            Companion::ShoreDistance => self.shore_distance(),
            Companion::Foam => match self.flow.channel() {
                Some(channel) => channel.foam.clone(),
                None => self.foam(),
            },
            Companion::PhaseNoise => return self.phase_noise(),
            Companion::Divergence => self.derived(|along_x, along_y| along_x.x + along_y.y),
            Companion::Curl => self.derived(|along_x, along_y| along_x.y - along_y.x),
        };
        Ok(plane.to_field(|value| [value]))
    }

    pub(super) fn cell(&self) -> Vec2 {
        self.flow.grid().cell().truncate().as_vec2()
    }

    pub(super) fn shore_distance(&self) -> Plane<f32> {
        let side = self.cell().max_element();
        let coverage = self.distance.like(|x, y| {
            let coverage = (0.5 - self.distance[(x, y)] / (2.0 * side)).clamp(0.0, 1.0);
            if self.water[(x, y)] {
                coverage
            } else {
                coverage.max(0.5)
            }
        });
        distance::signed_distance(
            &coverage,
            self.cell(),
            self.flow.grid().extent().truncate().length() as f32,
        )
    }

    /// Some function of the velocity's derivatives along x and y; zero on land.
    pub(super) fn derived(&self, combine: impl Fn(Vec2, Vec2) -> f32 + Sync) -> Plane<f32> {
        let is_wet = |cell| self.water[cell];
        self.velocity.like(|x, y| {
            let [along_x, along_y] = derivatives(&self.velocity, (x, y), self.cell(), is_wet);
            if is_wet((x, y)) {
                combine(along_x, along_y)
            } else {
                0.0
            }
        })
    }

    fn phase_noise(&self) -> Result<Field> {
        let scale = (4.0 * feature_size(self.flow.grid())).max(1e-3);
        let spec = NoiseSpec {
            scale,
            octaves: 2,
            ..NoiseSpec::default()
        };
        let noise = Noise::new(&spec, self.flow.grid(), self.flow.scene.seed)?
            .sample(&Backend::cpu(), self.flow.grid())?;
        Ok(noise.map(|sample| [(0.5 + 0.7 * sample[0]).clamp(0.0, 1.0)]))
    }
}

/// The derivatives along x and y, per metre, by differences between the texels that `counts`.
pub(super) fn derivatives(
    velocity: &Plane<Vec2>,
    cell: (usize, usize),
    sides: Vec2,
    counts: impl Fn((usize, usize)) -> bool,
) -> [Vec2; 2] {
    [((1, 0), sides.x), ((0, 1), sides.y)].map(|((dx, dy), side)| {
        let ends = [(dx, dy), (-dx, -dy)]
            .map(|step| velocity.neighbour(cell, step).filter(|&end| counts(end)));
        (velocity[ends[0].unwrap_or(cell)] - velocity[ends[1].unwrap_or(cell)])
            / (side * ends.iter().flatten().count().max(1) as f32)
    })
}
