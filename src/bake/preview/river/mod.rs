//! A river in its valley, in perspective.

mod land;
mod viewpoint;
mod water;

use glam::Vec2;
pub(in crate::bake) use land::landscape;
pub use land::valley;
use viewpoint::around_water;
use water::Water;

use super::diorama::{ASPECT, Diorama, FOCAL};
use super::landscape::Grain;
use super::raster::Target;
use super::{Animation, MOVING_SIDE, STILL_SIDE, Viewpoint};
use crate::{Field, Grid, Result, RiverMap, Terrain};

/// The cycle of the ripples' two phases is about this long, in seconds.
const CYCLE: f64 = 1.6;

/// `terrain` may be finer than the river's own ground.
pub(crate) fn still(
    terrain: Option<&Terrain>,
    water: &RiverMap,
    window: &Grid,
) -> Result<Animation> {
    let scene = diorama(terrain, water, window, STILL_SIDE)?;
    let picture = picture(&scene, scene.backdrop(), water, 0.0, CYCLE)?;
    Ok(Animation::still(picture))
}

/// `waters` are `interval` seconds apart. The ripples end as they began.
pub(crate) fn moving(
    terrain: Option<&Terrain>,
    waters: impl ExactSizeIterator<Item = Result<RiverMap>>,
    window: &Grid,
    interval: f64,
) -> Result<Animation> {
    let seconds = waters.len() as f64 * interval;
    let cycle = seconds / (seconds / CYCLE).round().max(1.0);
    let mut prepared = None;
    let mut frames = Vec::new();
    for (index, water) in waters.enumerate() {
        let water = water?;
        let (scene, backdrop) = match &mut prepared {
            Some(prepared) => prepared,
            None => {
                let scene = diorama(terrain, &water, window, MOVING_SIDE)?;
                let backdrop = scene.backdrop();
                prepared.insert((scene, backdrop))
            }
        };
        let time = index as f64 * interval;
        frames.push(picture(scene, backdrop.clone(), &water, time, cycle)?);
    }
    Ok(Animation {
        frames,
        seconds_per_frame: interval,
    })
}

fn diorama(
    terrain: Option<&Terrain>,
    water: &RiverMap,
    window: &Grid,
    width: usize,
) -> Result<Diorama> {
    let grain = Grain::new()?;
    let window = &around_water(water, window)?;
    let land = landscape(terrain, water, window, width * 5 / 3, &grain)?;
    let terrain = terrain.unwrap_or(water.ground());
    let viewpoint = Viewpoint::of(terrain, water, window, FOCAL, ASPECT);
    Ok(Diorama::new(land, grain, viewpoint, width))
}

/// `target` holds the backdrop.
fn picture(
    scene: &Diorama,
    mut target: Target,
    map: &RiverMap,
    time: f64,
    cycle: f64,
) -> Result<Field> {
    let water = Water::new(map, &scene.land, &scene.grain, time, cycle)?;
    scene.draw_water(&mut target, &water.heights, &|_| Vec2::ZERO);
    Ok(scene.develop(&target, &|texel, height, view| {
        water.color(texel, height, view)
    }))
}
