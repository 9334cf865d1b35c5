//! Land for a 2D flow, which has only outlines, and for a terrain with no water on it.

use glam::{Vec3Swizzles, vec3};

use super::canvas;
use super::landscape::{Grain, Landscape, Texel};
use crate::math::{Plane, smoothstep};
use crate::{Flow, Obstacle, Result, Terrain};

/// A bed under the water and banks beside it, and then the water's height at each of their texels.
///
/// A terrain that the flow floods is the bed. The water lies along any other, and at 0 with none.
pub(in crate::bake) fn banks(
    flow: &Flow,
    terrain: Option<&Terrain>,
    side: usize,
) -> Result<(Landscape, Plane<f32>)> {
    let grid = canvas(flow.grid(), side)?;
    let grain = Grain::new()?;
    let depth = (grid.extent().xy().max_element() / 100.0) as f32;
    let flood = flow.obstacles().iter().find_map(|obstacle| match obstacle {
        Obstacle::Terrain {
            height_map,
            water_level,
        } if height_map.is_terrain() => Some(*water_level as f32),
        _ => None,
    });
    let to_walls = flow.wall_distances(&grid)?;
    let ground =
        to_walls.like(|x, y| terrain.map_or(0.0, |it| it.height_at(grid.center(x, y)) as f32));
    let levels = ground.map(|height| flood.unwrap_or(height));
    // Distances are measured only near a wall, so the slopes farther off come from a blur.
    let near = to_walls.map(|distance| (-distance / (0.6 * depth)).tanh());
    let far = near.blurred(side / 60 + 1);
    let heights = ground.like(|x, y| {
        let at = (x, y);
        let is_agreed = near[at] * far[at] > 0.0;
        let reach = 0.4
            + if is_agreed {
                1.6 * far[at].powi(2)
            } else {
                0.0
            };
        let lumps = 1.0 + 0.2 * grain.value(glam::dvec2(x as f64, y as f64) / 5.0);
        let shaped =
            levels[at] + depth * near[at] * reach * lumps * if near[at] > 0.0 { 0.7 } else { 1.0 };
        match flood {
            Some(_) if near[at] > 0.0 => ground[at].max(shaped),
            Some(_) => ground[at],
            None => shaped,
        }
    });
    let material = |here: &Texel| {
        let freeboard = (here.height - levels[here.at]) / depth;
        let is_grass = smoothstep(0.12, 0.3, freeboard + 0.06 * here.middling.x);
        let is_boulder = smoothstep(-0.1, -0.4, far[here.at]) * smoothstep(-0.2, 0.0, freeboard);
        let gravel = vec3(0.30, 0.26, 0.18) * (1.0 + 0.2 * here.fine.x + 0.12 * here.middling.x);
        let albedo = gravel.lerp(here.grass(), is_grass);
        (
            albedo.lerp(here.rock(), is_boulder.max(steepness(here))),
            0.1,
        )
    };
    Ok((
        Landscape::new(grid, heights, depth, &grain, &material),
        levels,
    ))
}

/// Grass, with rock where it is steep.
pub(in crate::bake) fn dry_land(terrain: &Terrain, side: usize) -> Result<Landscape> {
    let grid = canvas(terrain.grid(), side)?;
    let heights = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
        terrain.height_at(grid.center(x, y)) as f32
    });
    let material = |here: &Texel| (here.grass().lerp(here.rock(), steepness(here)), 0.1);
    Ok(Landscape::new(
        grid,
        heights,
        1.0,
        &Grain::new()?,
        &material,
    ))
}

/// From 0 where grass holds, to 1 on a cliff.
fn steepness(here: &Texel) -> f32 {
    smoothstep(0.85, 1.15, here.slope.length() + 0.2 * here.middling.x)
}
