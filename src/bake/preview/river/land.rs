//! A river's valley: its banks, its cliffs and its boulders.

use glam::{DVec2, Vec3Swizzles, vec3};

use crate::bake::preview::canvas;
use crate::bake::preview::landscape::{Grain, Landscape, Texel};
use crate::math::smoothstep;
use crate::{Field, Grid, Result, RiverMap, RiverSample, Terrain};

/// The land around `water`, for a live view: at each of `side` texels along the longer side, the height
/// and then the colour in linear light. Obstacles stand in it as rocks.
///
/// `terrain` may be finer than the river's own ground.
///
/// # Errors
/// If `side` is 0, or too large.
pub fn valley(terrain: Option<&Terrain>, water: &RiverMap, side: usize) -> Result<Field> {
    Ok(landscape(terrain, water, water.grid(), side, &Grain::new()?)?.to_field())
}

pub(in crate::bake) fn landscape(
    terrain: Option<&Terrain>,
    water: &RiverMap,
    window: &Grid,
    side: usize,
    grain: &Grain,
) -> Result<Landscape> {
    let grid = canvas(window, side)?;
    let terrain = terrain.unwrap_or(water.ground());
    let texel = grid.cell().x as f32;
    let depth = water
        .mean_depth()
        .max(1e-4 * grid.extent().xy().min_element()) as f32;
    let surface = water.surface()?;
    let to_walls = water.walls().wall_distances(&grid)?;
    let levels = to_walls.like(|x, y| surface.height_at(grid.center(x, y)) as f32);
    let footings = levels.blurred((depth / texel).clamp(1.0, 24.0) as usize);
    let heights = to_walls.like(|x, y| {
        let ground = terrain.height_at(grid.center(x, y)) as f32;
        if to_walls[(x, y)] > 0.0 {
            return ground;
        }
        let inside = (-to_walls[(x, y)] / depth.max(2.0 * texel)).min(1.0);
        let lumps = 1.0 + 0.25 * grain.value(DVec2::new(x as f64, y as f64) / 2.0);
        ground.max(footings[(x, y)])
            + depth * (0.25 + 0.9 * lumps * (inside * (2.0 - inside)).sqrt())
    });
    let film = water.film() as f32;
    let is_wet = water.plane(|sample: RiverSample| f32::from(sample.depth > film));
    let wetness = heights.like(|x, y| is_wet.bilinear(water.grid().cells(grid.center(x, y))));
    let [nearness, surrounded] = [1.0, 4.0]
        .map(|depths| wetness.blurred((depths * (depth / texel).clamp(1.0, 24.0)) as usize));

    let material = |here: &Texel| {
        let Texel {
            at,
            broad,
            middling,
            fine,
            ..
        } = *here;
        let freeboard = (here.height - levels[at]) / depth;
        let is_shore = smoothstep(0.02, 0.25, nearness[at] + 0.05 * middling.x)
            * smoothstep(0.7, 0.25, freeboard + 0.25 * middling.x)
            * smoothstep(1.0, 3.0, depth / texel);
        let is_cliff = smoothstep(
            0.85,
            1.15,
            here.slope.length() + 0.2 * middling.x + 0.18 * broad + 0.1 * fine.x,
        );
        let is_boulder = smoothstep(0.55, 0.7, surrounded[at]) * smoothstep(0.0, 0.2, freeboard);
        let is_rock = is_cliff
            .max(is_boulder)
            .max(smoothstep(texel, 0.0, to_walls[at]));
        let gravel = vec3(0.25, 0.22, 0.17) * (1.0 + 0.3 * fine.x + 0.15 * middling.x);
        let dampness = 0.55 + 0.45 * smoothstep(0.0, 0.15, freeboard.max(1.0 - 4.0 * nearness[at]));
        let albedo = here
            .grass()
            .lerp(gravel, is_shore)
            .lerp(here.rock(), is_rock);
        (
            albedo * (1.0 + 0.15 * fine.x) * dampness,
            0.10 + 0.2 * is_rock,
        )
    };
    Ok(Landscape::new(grid, heights, depth, grain, &material))
}
