//! Pictures for a person, drawn on the CPU with no graphics driver. Each is a field of sRGB values
//! from 0 to 1.
//!
//! A [`Request`](super::Request) asks for them by name. The functions here set up the same scenes
//! for a live view.

mod camera;
pub(crate) mod coast;
mod diorama;
pub(crate) mod flow;
mod ground;
mod landscape;
pub(crate) mod ocean;
pub(crate) mod particles;
mod raster;
pub(crate) mod river;
mod scene;
mod stage;
mod viewpoint;

use glam::{Vec2, Vec3, vec3};

pub use self::coast::{Seaside, boats};
use self::ground::Land;
pub use self::river::valley;
pub(super) use self::scene::Scene;
pub use self::scene::{particle_bounds, tracer_sheet};
pub use self::viewpoint::Viewpoint;
use crate::math::Plane;
use crate::{Field, Grid, Noise, Result};

/// The longest side of a still picture, and of a moving one.
const STILL_SIDE: usize = 1200;
const MOVING_SIDE: usize = 560;

/// The frames of a preview: one if it is still.
pub(crate) struct Animation {
    pub frames: Vec<Field>,
    pub seconds_per_frame: f64,
}

impl Animation {
    fn still(picture: Field) -> Self {
        Self {
            frames: vec![picture],
            seconds_per_frame: 1.0,
        }
    }
}

/// A 2D grid over the same ground, with square pixels and `side` of them on its longer side.
fn canvas(grid: &Grid, side: usize) -> Result<Grid> {
    let origin = grid.origin().truncate();
    let extent = grid.extent().truncate();
    Grid::new(
        (extent / extent.max_element() * side as f64)
            .round()
            .max(glam::DVec2::ONE)
            .as_uvec2(),
        origin,
        extent,
    )
}

fn paint(canvas: &Grid, color: impl Fn(usize, usize) -> Vec3 + Sync) -> Field {
    Plane::from_fn(canvas.width(), canvas.height(), false, color).to_field(|color| color.to_array())
}

/// The colour at `share` of the way along evenly spaced `stops`.
fn gradient(stops: &[Vec3], share: f32) -> Vec3 {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let index = (place as usize).min(stops.len() - 2);
    stops[index].lerp(stops[index + 1], place - index as f32)
}

/// Away from the sun, in linear light.
fn clear_sky(direction: Vec3) -> Vec3 {
    let haze = (1.0 - direction.y.abs().min(1.0)).powi(6);
    vec3(0.10, 0.26, 0.58).lerp(vec3(0.62, 0.73, 0.84), haze)
}

/// Noise as shaded relief. A volume shows its middle slice.
pub(crate) fn noise(noise: &Noise, grid: &Grid, moving: bool) -> Result<Animation> {
    const HEIGHTS: [Vec3; 5] = [
        vec3(0.05, 0.13, 0.30),
        vec3(0.13, 0.42, 0.55),
        vec3(0.55, 0.70, 0.55),
        vec3(0.85, 0.72, 0.48),
        vec3(1.0, 0.98, 0.95),
    ];
    let canvas = canvas(grid, if moving { MOVING_SIDE } else { STILL_SIDE })?;
    let slices = if moving && grid.dimensions() == 3 {
        48
    } else {
        1
    };
    let slice = |index: usize| {
        let z = grid.origin().z + grid.extent().z * (index as f64 + 0.5) / slices as f64;
        let slab = Grid::volume(
            canvas.size(),
            canvas.origin().with_z(z - 0.5),
            canvas.extent(),
        )?;
        let field = noise.sample(
            &crate::Backend::cpu(),
            if grid.dimensions() == 3 {
                &slab
            } else {
                &canvas
            },
        )?;
        let steepness = field.samples().map(|sample| sample[1].abs()).sum::<f32>()
            / field.samples().len() as f32;
        Ok(paint(&canvas, |x, y| {
            let sample = field.at(x, y);
            let light =
                Vec2::from_slice(&sample[1..]).dot(Vec2::splat(0.25)) / steepness.max(1e-20);
            gradient(&HEIGHTS, 0.5 + 0.75 * (sample[0] - noise.typical_value()))
                * (0.88 + 0.22 * light.tanh())
        }))
    };
    Ok(Animation {
        frames: (0..slices).map(slice).collect::<Result<_>>()?,
        seconds_per_frame: 0.06,
    })
}
