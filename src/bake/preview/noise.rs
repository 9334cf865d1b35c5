//! Noise as shaded relief, as a texture, or as a cloud.

use glam::{Vec2, Vec3, vec3};

use super::cloud::Cloud;
use super::{Animation, MOVING_SIDE, STILL_SIDE, canvas, gradient, paint};
use crate::{Backend, Field, Grid, Noise, NoiseKind, NoiseSpec, Result};

const HEIGHTS: [Vec3; 5] = [
    vec3(0.05, 0.13, 0.30),
    vec3(0.13, 0.42, 0.55),
    vec3(0.55, 0.70, 0.55),
    vec3(0.85, 0.72, 0.48),
    vec3(1.0, 0.98, 0.95),
];
const WATER: [Vec3; 4] = [
    vec3(0.01, 0.22, 0.38),
    vec3(0.05, 0.52, 0.66),
    vec3(0.50, 0.85, 0.88),
    vec3(1.0, 1.0, 0.96),
];
const SMOKE: [Vec3; 3] = [
    vec3(0.03, 0.04, 0.07),
    vec3(0.42, 0.45, 0.52),
    vec3(0.98, 0.97, 0.95),
];
const FRAMES: usize = 48;

/// The picture at `start` seconds. A `moving` one runs through time or, if the noise holds still,
/// through a volume's slices or around its cloud.
pub(crate) fn film(
    noise: &Noise,
    spec: &NoiseSpec,
    grid: &Grid,
    start: f64,
    moving: bool,
) -> Result<Animation> {
    let is_volume = grid.dimensions() == 3;
    let canvas = canvas(grid, if moving { MOVING_SIDE } else { STILL_SIDE })?;
    let count = if moving && (is_volume || noise.evolves()) {
        FRAMES
    } else {
        1
    };
    let period = spec.loop_period.filter(|_| noise.evolves());
    let seconds_per_frame = period.map_or(0.06, |period| period / FRAMES as f64);
    let mut cloud = None;
    let frame = |index: usize| {
        let noise = noise.at_time(start + index as f64 * seconds_per_frame)?;
        let share = if noise.evolves() {
            0.5
        } else {
            (index as f64 + 0.5) / count as f64
        };
        if is_volume && spec.kind == NoiseKind::PerlinWorley {
            let cloud = match cloud.take().filter(|_| !noise.evolves()) {
                Some(still) => cloud.insert(still),
                None => cloud.insert(Cloud::new(&noise, grid)?),
            };
            return Ok(cloud.picture(canvas.width().max(canvas.height()), share));
        }
        let z = grid.origin().z + grid.extent().z * share;
        let slab = Grid::volume(
            canvas.size(),
            canvas.origin().with_z(z - 0.5),
            canvas.extent(),
        )?;
        let field = noise.sample(&Backend::cpu(), if is_volume { &slab } else { &canvas })?;
        Ok(match (spec.kind, spec.levels) {
            (NoiseKind::Perlin, None) => relief(&noise, &field, &canvas),
            (NoiseKind::Cellular, _) => tinted(&noise, &field, &canvas, &WATER),
            _ => tinted(&noise, &field, &canvas, &SMOKE),
        })
    };
    Ok(Animation {
        frames: (0..count).map(frame).collect::<Result<_>>()?,
        seconds_per_frame: seconds_per_frame.clamp(0.03, 0.2),
    })
}

fn relief(noise: &Noise, field: &Field, canvas: &Grid) -> Field {
    let steepness =
        field.samples().map(|sample| sample[1].abs()).sum::<f32>() / field.samples().len() as f32;
    let typical = noise.typical_value();
    paint(canvas, |x, y| {
        let sample = field.at(x, y);
        let light = Vec2::from_slice(&sample[1..]).dot(Vec2::splat(0.25)) / steepness.max(1e-20);
        gradient(&HEIGHTS, 0.5 + 0.75 * (sample[0] - typical)) * (0.88 + 0.22 * light.tanh())
    })
}

/// The noise's whole range runs through the `stops`, as it runs from black to white in an image.
fn tinted(noise: &Noise, field: &Field, canvas: &Grid, stops: &[Vec3]) -> Field {
    let [low, high] = noise.range().map(|end| end as f32);
    paint(canvas, |x, y| {
        gradient(stops, (field.at(x, y)[0] - low) / (high - low))
    })
}
