//! The water at points of the ground, for the probe and the arrows.

use eddyline::bake::Subject;
use eddyline::{Backend, Result};
use glam::{DVec2, Vec3Swizzles};
use serde::Serialize;
use tsify::Tsify;

use crate::drawing::model::Model;

/// In metres and m/s. It has what its scene has there.
#[derive(Clone, Default, Serialize, Tsify)]
pub struct Reading {
    /// Of the water's surface, or of dry ground.
    height: Option<f32>,
    depth: Option<f32>,
    /// Along the ground.
    velocity: Option<[f32; 2]>,
    foam: Option<f32>,
    noise: Option<f32>,
}

/// A volume is read half way up.
pub fn at(model: &Model, points: &[DVec2], time: f64) -> Result<Vec<Reading>> {
    let mut readings = vec![Reading::default(); points.len()];
    let standing = model.standing_water()?;
    let sea = model.ocean.as_ref();
    let sea = sea
        .map(|ocean| ocean.query(&Backend::cpu(), points, time))
        .transpose()?;
    let has_noise = model.subject == Subject::Noise && !model.is_bare && !model.is_volume();
    let noise = has_noise
        .then(|| model.recipe.build_noise()?.at_time(time))
        .transpose()?;

    for (index, (reading, &point)) in readings.iter_mut().zip(points).enumerate() {
        if let Some(noise) = &noise {
            reading.noise = Some(noise.at(point)?.0);
            continue;
        }
        let ground = model.terrain.as_ref().map(|it| it.height_at(point) as f32);
        reading.height = ground;
        if let Some((bed, level)) = &standing {
            let depth = (level - bed.height_at(point)) as f32;
            reading.depth = Some(depth.max(0.0));
            reading.height = Some(*level as f32 - depth.min(0.0));
        }
        if let Some(river) = &model.water {
            let water = river.water_at(point)?;
            reading.height = Some(water.height);
            reading.depth = Some(water.depth);
            reading.velocity = Some(water.velocity.into());
            reading.foam = Some(water.foam);
        }
        if let Some((water, ocean)) = sea.as_ref().map(|all| all[index]).zip(model.ocean.as_ref()) {
            let height = ocean.level() as f32 + water.height;
            if ground.is_none_or(|ground| ground < height) {
                reading.height = Some(height);
                reading.depth = ground.map(|ground| height - ground);
                reading.velocity = Some(water.velocity.xz().into());
            }
        }
        if let Some(flow) = &model.flow {
            let velocity = if model.is_volume() {
                let middle = flow.grid().origin().y + flow.grid().extent().y / 2.0;
                flow.velocity_at(point.extend(middle).xzy(), time)?.xz()
            } else {
                flow.velocity_at(point, time)?.xy()
            };
            reading.velocity = Some(velocity.into());
        }
    }
    Ok(readings)
}
