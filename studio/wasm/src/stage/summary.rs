//! What the page needs to know of a scene that has been built.

use eddyline::bake::Subject;
use eddyline::{Grid, Recipe, Result};
use glam::{DVec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::viewport::Pose;
use crate::drawing::layers::Layers;
use crate::drawing::model::Model;
use crate::drawing::noise::{relief, signed_noise};
use crate::drawing::overlay::RAMP;

/// The heights that handles lie on have this many samples along a side.
const SURFACE_SIDE: u32 = 96;

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Noise,
    Flow,
    River,
    Ocean,
    Particles,
}

const PARTS: [Part; 5] = [
    Part::Noise,
    Part::Flow,
    Part::River,
    Part::Ocean,
    Part::Particles,
];

impl From<Part> for Subject {
    fn from(part: Part) -> Self {
        match part {
            Part::Noise => Self::Noise,
            Part::Flow => Self::Flow,
            Part::River => Self::River,
            Part::Ocean => Self::Ocean,
            Part::Particles => Self::Particles,
        }
    }
}

impl Part {
    /// Those that it has a table for. A river is a flow too.
    pub fn all_of(recipe: &Recipe) -> Vec<Self> {
        let is_there = |&part: &Self| {
            recipe.has(Subject::from(part).key()) || (part == Self::Flow && recipe.has("river"))
        };
        PARTS.into_iter().filter(is_there).collect()
    }
}

/// Lengths are in metres, and speeds in m/s.
#[derive(Deserialize, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// What is shown. A bare terrain is no part.
    part: Option<Part>,
    parts: Vec<Part>,
    notes: Vec<String>,
    /// Of the ground.
    pub origin: [f64; 2],
    pub extent: [f64; 2],
    /// Where it is best seen from, unless that is straight above.
    pub home: Option<Pose>,
    /// The heights of what is drawn, row by row.
    pub surface: Vec<f32>,
    is_volume: bool,
    is_still: bool,
    has_lines: bool,
    /// The latest time, in seconds, that a new build can soon catch up with. With none, it can start at any.
    catch_up: Option<f64>,
    /// What the ramp's last colour stands for.
    full_depth: Option<f32>,
    full_speed: Option<f32>,
    ramp: Vec<[f32; 3]>,
}

impl Summary {
    /// A plan has no `layers`, and is flat.
    pub fn new(model: &Model, layers: Option<&Layers>) -> Result<Self> {
        let ground = model.ground();
        let part = PARTS
            .into_iter()
            .find(|&part| Subject::from(part) == model.subject);
        let catch_up = match (&model.river, &model.particles) {
            (Some(_), _) => Some(0.0),
            (None, Some(_)) => Some(if layers.is_some() { 8.0 } else { 2.0 }),
            (None, None) => None,
        };
        let mut home = layers.filter(|_| !model.is_flat()).map(|it| it.home);
        // Nearer than in the window, so that water reaches the edges of the view.
        if matches!(part, Some(Part::River | Part::Ocean)) {
            home.iter_mut().for_each(|camera| camera.zoom(0.8));
        }
        Ok(Self {
            part: part.filter(|_| !model.is_bare),
            parts: Part::all_of(&model.recipe),
            notes: layers.map_or(&model.notes, |it| &it.notes).clone(),
            origin: ground.origin().xy().into(),
            extent: ground.extent().xy().into(),
            home: home.map(Into::into),
            surface: match layers {
                Some(_) => surface(model, &ground)?,
                None => vec![0.0],
            },
            is_volume: model.is_volume(),
            is_still: model.is_still(),
            has_lines: model.flow.is_some() && layers.is_some(),
            catch_up,
            full_depth: model.full_scales.depth,
            full_speed: model.full_scales.speed,
            ramp: RAMP.map(Into::into).to_vec(),
        })
    }
}

fn surface(model: &Model, ground: &Grid) -> Result<Vec<f32>> {
    let is_noise = model.subject == Subject::Noise && !model.is_bare && !model.is_volume();
    let noise = is_noise.then(|| signed_noise(&model.recipe)).transpose()?;
    let river = match &model.water {
        Some(river) => Some((river.ground(), river.surface()?)),
        None => None,
    };
    let height = |index: u32| {
        let cell = DVec2::new((index % SURFACE_SIDE).into(), (index / SURFACE_SIDE).into());
        let share = (cell + 0.5) / f64::from(SURFACE_SIDE);
        let point = ground.origin().xy() + share * ground.extent().xy();
        let land = model.terrain.as_ref().map(|it| it.height_at(point));
        let grid = &model.recipe.grid;
        Ok(match (&noise, &river, &model.ocean) {
            _ if model.is_flat() => 0.0,
            (Some(noise), ..) => {
                relief(&model.recipe) * (noise.at(point)?.0 - noise.typical_value())
            }
            _ if model.subject == Subject::Noise => 0.0,
            _ if model.is_volume() => (grid.origin().y + grid.extent().y / 2.0) as f32,
            (_, Some((ground, water)), _) => {
                ground.height_at(point).max(water.height_at(point)) as f32
            }
            (.., Some(ocean)) => land.unwrap_or(f64::MIN).max(ocean.level()) as f32,
            _ => land.unwrap_or(0.0) as f32,
        })
    };
    (0..SURFACE_SIDE.pow(2)).map(height).collect()
}
