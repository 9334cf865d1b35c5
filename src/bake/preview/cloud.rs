//! A volume of noise as a sunlit cloud, by ray marching with single scattering.
//!
//! As in a game's cloud shader, the noise erodes a smooth shape, and a packed green channel frays the
//! edges (Schneider, 2015).

use glam::{UVec3, Vec2, Vec3, vec3};
use rayon::prelude::*;

use super::clear_sky;
use crate::math::{Plane, smoothstep};
use crate::{Backend, Field, Grid, Noise, Result};

/// Voxels along each side of the cube that is drawn.
const SIDE: usize = 128;
/// The optical depth of a side of that cube, were it full.
const EXTINCTION: f32 = 90.0;
const TO_SUN: Vec3 = vec3(-0.6, 0.7, 0.39);
const SUNLIGHT: Vec3 = vec3(0.86, 0.78, 0.66);
const SKYLIGHT: Vec3 = vec3(0.24, 0.31, 0.44);

/// Values in the unit cube, with x fastest.
struct Voxels(Vec<f32>);

impl Voxels {
    fn from_fn(value: impl Fn(usize, Vec3) -> f32 + Sync) -> Self {
        let center = |index: usize| {
            let cell = UVec3::new(
                index as u32,
                (index / SIDE) as u32,
                (index / (SIDE * SIDE)) as u32,
            );
            ((cell % SIDE as u32).as_vec3() + 0.5) / SIDE as f32
        };
        Self(
            (0..SIDE.pow(3))
                .into_par_iter()
                .map(|index| value(index, center(index)))
                .collect(),
        )
    }

    /// Zero outside the cube.
    fn at(&self, point: Vec3) -> f32 {
        let place = point * SIDE as f32 - 0.5;
        if place.min_element() < 0.0 || place.max_element() >= (SIDE - 1) as f32 {
            return 0.0;
        }
        let cell = place.as_uvec3();
        let t = place - cell.as_vec3();
        let first = (cell.z as usize * SIDE + cell.y as usize) * SIDE + cell.x as usize;
        let mix = |low: f32, high: f32, t: f32| low + t * (high - low);
        let row = |at: usize| mix(self.0[at], self.0[at + 1], t.x);
        let layer = |at: usize| mix(row(at), row(at + SIDE), t.y);
        mix(layer(first), layer(first + SIDE * SIDE), t.z)
    }
}

pub(super) struct Cloud {
    density: Voxels,
    /// The share of the sunlight that reaches each place.
    sunlit: Voxels,
}

impl Cloud {
    pub(super) fn new(noise: &Noise, grid: &Grid) -> Result<Self> {
        let density = density(noise, grid)?;
        let sunlit = Voxels::from_fn(|_, point| {
            let steps =
                (1..=24).map(|step| density.at(point + TO_SUN * (step as f32 - 0.5) / 80.0));
            let depth = steps.sum::<f32>() * EXTINCTION / 80.0;
            // The slower term stands for light that has scattered several times.
            0.6 * (-depth).exp() + 0.4 * (-0.15 * depth).exp()
        });
        Ok(Self { density, sunlit })
    }

    /// A picture `width` pixels wide, from a `share` of the way around it.
    pub(super) fn picture(&self, width: usize, share: f64) -> Field {
        let Self { density, sunlit } = self;
        let turn = Vec2::from_angle((share - 0.5) as f32 * std::f32::consts::TAU);
        let right = vec3(turn.x, 0.0, -turn.y);
        let forward = vec3(-turn.y, 0.1, -turn.x).normalize();
        let up = right.cross(forward);
        let height = width * 2 / 3;
        let pixel = |x: usize, y: usize| {
            let place = vec3(
                x as f32 - width as f32 / 2.0,
                height as f32 / 2.0 - y as f32,
                0.0,
            ) / width as f32;
            let start =
                vec3(0.5, 0.45, 0.5) + 1.05 * (place.x * right + place.y * up) - 0.5 * forward;
            let mut light = Vec3::ZERO;
            let mut clear = 1.0;
            for step in 0..2 * SIDE {
                let point = start + forward * step as f32 / (2 * SIDE) as f32;
                let thickness = density.at(point);
                if thickness > 0.0 {
                    let stopped =
                        clear * (1.0 - (-thickness * EXTINCTION / (2 * SIDE) as f32).exp());
                    light +=
                        stopped * (SUNLIGHT * sunlit.at(point) + SKYLIGHT * (0.4 + 1.2 * point.y));
                    clear -= stopped;
                }
                if clear < 0.004 {
                    break;
                }
            }
            let sky = clear_sky(Vec3::Y * (0.36 + 0.7 * place.y));
            (light + clear * sky).min(Vec3::ONE).powf(1.0 / 2.2)
        };
        Plane::from_fn(width, height.max(1), false, pixel).to_field(|color| color.to_array())
    }
}

/// From 0 to 1: a dome with a flat base, where the noise is high enough.
fn density(noise: &Noise, grid: &Grid) -> Result<Voxels> {
    let cube = Grid::volume([SIDE as u32; 3], grid.origin(), grid.extent())?;
    // Each value as a share of its range, from the typical one.
    let excess = |noise: &Noise| -> Result<Vec<f32>> {
        let [low, high] = noise.range();
        let typical = noise.typical_value();
        let field = noise
            .clone()
            .without_gradient()
            .sample(&Backend::cpu(), &cube)?;
        Ok(field
            .values()
            .iter()
            .map(|value| (value - typical) / (high - low) as f32)
            .collect())
    };
    let shape = excess(noise)?;
    let detail = noise.packed()[0].map(excess).transpose()?;
    Ok(Voxels::from_fn(|index, point| {
        let below = point.y < 0.34;
        let radii = vec3(0.47, if below { 0.17 } else { 0.42 }, 0.47);
        let depth = 1.0 - ((point - vec3(0.5, 0.34, 0.5)) / radii).length();
        let frayed = detail.as_ref().map_or(0.0, |detail| 0.3 * detail[index]);
        smoothstep(0.0, 0.1, depth - 0.24 + 0.9 * shape[index] + frayed)
            * smoothstep(0.0, 0.1, depth)
    }))
}
