//! Pictures for a person, drawn on the CPU with no graphics driver. Each is a field of sRGB values
//! from 0 to 1.
//!
//! A [`Request`](super::Request) asks for them by name. The functions here set up the same scenes
//! for a live view.

mod banks;
mod camera;
mod cloud;
pub(crate) mod coast;
mod diorama;
pub(crate) mod flow;
mod ground;
mod landscape;
pub(crate) mod noise;
pub(crate) mod ocean;
pub(crate) mod particles;
mod raster;
pub(crate) mod river;
mod scene;
mod stage;
mod viewpoint;

use glam::{Vec3, vec3};

pub(super) use self::banks::{banks, dry_land};
pub use self::coast::{Seaside, boats};
pub(super) use self::diorama::{ASPECT, FOCAL};
use self::ground::Land;
pub(super) use self::landscape::{Grain, Landscape};
pub use self::river::valley;
pub(super) use self::scene::Scene;
pub use self::scene::{particle_bounds, tracer_sheet};
pub use self::viewpoint::Viewpoint;
use crate::math::Plane;
use crate::{Field, Grid, Result};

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
