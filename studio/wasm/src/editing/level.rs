//! The size of a level that has been dropped, for a scene to be fitted to it.

use eddyline::{Obstacle, Recipe};
use glam::DVec3;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};
use crate::project::Project;

/// On the world's axes. An image's sides are in texels, and its heights are as it holds them.
#[derive(Serialize, Tsify)]
pub struct LevelBounds {
    min: [f64; 3],
    max: [f64; 3],
}

#[wasm_bindgen(js_name = measureLevel)]
pub fn measure_level(project: &Project, name: &str, is_mesh: bool) -> Result<Ts<LevelBounds>> {
    let name = toml::Value::from(name);
    let text = if is_mesh {
        format!("grid.size = [8, 8, 8]\nobstacle = [{{ mesh = {name} }}]")
    } else {
        format!("terrain = {{ height_map = {name}, fill = 'nearest' }}")
    };
    let recipe = Recipe::parse_with(&text, "level", project.files(), &[]);
    let recipe = recipe.map_err(|error| match error {
        // The key is in a recipe that the user never saw.
        eddyline::Error::Input { problem, .. } => Problem::new(problem),
        other => other.into(),
    })?;
    let [min, max] = match (&recipe.obstacles[..], recipe.build_terrain()?) {
        ([Obstacle::Mesh(mesh)], _) => {
            let corners = mesh.triangles().as_flattened().iter().copied();
            let min = corners.clone().fold(DVec3::MAX, DVec3::min);
            [min, corners.fold(DVec3::MIN, DVec3::max)].map(Into::into)
        }
        (_, terrain) => {
            let [low, high] = terrain.map_or([0.0; 2], |terrain| terrain.range());
            let image = recipe.terrain.expect("the text has a terrain");
            let [rows, columns] = [0, 1].map(|axis| image.field().shape()[axis] as f64);
            [[0.0, low, 0.0], [columns, high, rows]]
        }
    };
    Ok(Ts::from_rust(&LevelBounds { min, max })?)
}
