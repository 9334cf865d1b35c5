//! Maps that go with a flow map.

use glam::{DVec2, Vec2};

use super::FlowMap;
use crate::math::{Plane, distance, smoothstep};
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
            Self::ShoreDistance => [0.0, 8.0 * size],
            Self::Foam | Self::PhaseNoise => [0.0, 1.0],
            Self::Divergence | Self::Curl => [-speed / size, speed / size],
        }
    }
}

/// Foam is traced upstream in this many steps.
const FOAM_STEPS: u32 = 24;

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

    fn cell(&self) -> Vec2 {
        self.flow.grid().cell().truncate().as_vec2()
    }

    fn shore_distance(&self) -> Plane<f32> {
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
    fn derived(&self, combine: impl Fn(Vec2, Vec2) -> f32 + Sync) -> Plane<f32> {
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

    fn foam(&self) -> Plane<f32> {
        let size = feature_size(self.flow.grid()) as f32;
        let full_scale = self.flow.max_speed() as f32;
        let side = self.cell().max_element();
        let shore = self.shore_distance();
        let shear =
            self.derived(|along_x, along_y| (along_x.x - along_y.y).hypot(along_x.y + along_y.x));
        let [broad_x, broad_y] = [0, 1].map(|axis| {
            self.velocity
                .map(|velocity| velocity[axis] / full_scale)
                .blurred((2.0 * size / side) as usize)
        });
        // At full scale, a trail is five features long.
        let texels_per_step = (5.0 * size / FOAM_STEPS as f32 / self.cell()).as_dvec2();
        let center = |x, y| DVec2::new(x as f64, y as f64) + 0.5;
        let is_inland = |x, y| shore[(x, y)] < -1.5 * side;
        let fading = || (1..FOAM_STEPS).map(|step| 1.0 - step as f32 / FOAM_STEPS as f32);

        // A solved current closes up neatly behind a rock, where real water would not. So a wake is
        // an obstacle's shadow in the broad flow around it.
        let wake = |x, y| {
            let broad = Vec2::new(broad_x[(x, y)], broad_y[(x, y)]);
            let mut point = center(x, y);
            let heading = broad.normalize_or_zero();
            let strength = fading().find(|_| {
                point -= heading.as_dvec2() * texels_per_step * 0.7;
                !self.water.nearest(point)
            });
            let facing = shore
                .gradient(shore.resolve(point.x as isize, point.y as isize))
                .normalize_or_zero()
                .dot(heading);
            strength.unwrap_or(0.0)
                * smoothstep(0.3, 0.9, facing)
                * (1.5 * broad.length()).min(1.0).sqrt()
        };
        let wakes = shore
            .like(|x, y| if is_inland(x, y) { 0.0 } else { wake(x, y) })
            .blurred((size / side / 8.0).ceil() as usize);
        let made = shore.like(|x, y| {
            let vigour = (self.velocity[(x, y)].length() / full_scale)
                .min(1.0)
                .sqrt();
            let at_shore = 1.0 - smoothstep(0.0, (size / 2.0).max(1.5 * side), shore[(x, y)]);
            let torn = smoothstep(0.3, 1.5, shear[(x, y)] * size / full_scale);
            1.0 - (1.0 - 0.9 * at_shore * vigour) * (1.0 - wakes[(x, y)]) * (1.0 - 0.6 * torn)
        });

        made.like(|x, y| {
            let mut point = center(x, y);
            let upstream = fading().map_while(|left| {
                point -= (self.velocity.bilinear(point) / full_scale)
                    .clamp_length_max(1.0)
                    .as_dvec2()
                    * texels_per_step;
                self.water
                    .nearest(point)
                    .then(|| made.bilinear(point) * left * left)
            });
            if is_inland(x, y) {
                0.0
            } else {
                upstream.fold(made[(x, y)], f32::max)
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
