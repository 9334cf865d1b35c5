//! Quick answers to a drag. A flow or a coast is solved on fewer cells, and a river or particles run on.

use eddyline::{Ocean, Raster, Recipe, Result, River, RiverSpec};

use super::canvas::Canvas;
use crate::drawing::layers::{Detail, Layers};
use crate::drawing::model::Model;
use crate::drawing::scene::Scene;
use crate::drawing::submit::submit;

/// Along the longer side: a flow's cells, and the land's texels.
const FLOW_SIDE: u32 = 192;
pub const LAND_SIDE: usize = 320;

/// `model` after a change to `recipe`, or `None` if that is more than a draft can follow.
pub fn model(model: &Model, recipe: &Recipe) -> Result<Option<Model>> {
    let last = &model.recipe;
    let fixed = |recipe: &Recipe| {
        let mut particles = recipe.particles.clone();
        particles.terrain = None;
        (
            recipe.grid,
            recipe.seed,
            particles,
            recipe.river.as_ref().map(fixed_part),
        )
    };
    let is_mean_stale = model.river.is_none()
        && model.water.is_some()
        && (last.river != recipe.river || last.obstacles != recipe.obstacles);
    if fixed(last) != fixed(recipe) || is_mean_stale {
        return Ok(None);
    }

    let mut next = model.clone();
    next.recipe = recipe.clone();
    if ground_differs(last, recipe) {
        next.terrain = recipe.build_terrain()?;
    }
    if let Some(mut river) = next.river.take() {
        follow_river(&mut river, last, recipe)?;
        next.water = Some(river.snapshot()?);
        next.river = Some(river);
    }
    if next.flow.is_some() {
        next.flow = Some(next.flow_within(FLOW_SIDE)?);
    }
    if let Some(ocean) = &mut next.ocean {
        follow_ocean(ocean, last, recipe)?;
    }
    Ok(Some(next))
}

/// What a running river cannot change.
fn fixed_part(river: &RiverSpec) -> RiverSpec {
    let mut fixed = river.clone();
    fixed.terrain = None;
    fixed.carve.clear();
    fixed.source.clear();
    fixed.edges = Default::default();
    fixed
}

fn ground_differs(last: &Recipe, next: &Recipe) -> bool {
    let [before, after] = [last, next].map(|it| it.river.as_ref().map(|river| &river.carve));
    last.terrain != next.terrain || before != after
}

/// The river's ground, if it has changed.
fn new_ground(river: &River, last: &Recipe, next: &Recipe) -> Result<Option<Raster>> {
    match &next.river {
        Some(spec) if ground_differs(last, next) => spec.ground(river.grid()),
        _ => Ok(None),
    }
}

pub fn follow_river(river: &mut River, last: &Recipe, next: &Recipe) -> Result<()> {
    if let Some(ground) = new_ground(river, last, next)? {
        river.set_terrain(&ground)?;
    }
    if last.obstacles != next.obstacles {
        river.set_obstacles(&next.obstacles)?;
    }
    if let Some(spec) = next.river.as_ref().filter(|_| last.river != next.river) {
        river.set_sources(&spec.source)?;
        river.set_edges(spec.edges)?;
    }
    Ok(())
}

fn follow_ocean(ocean: &mut Ocean, last: &Recipe, next: &Recipe) -> Result<()> {
    /// The library solves a wave that has ten.
    const CELLS_PER_WAVE: f64 = 11.0;
    const MAX_CELLS: f64 = 96.0;
    let mut spec = next.ocean.clone();
    let longest = spec
        .gerstner
        .iter()
        .map(|wave| wave.wavelength)
        .fold(0.0, f64::max);
    if let Some(coast) = &mut spec.coast {
        let solved = ocean.layers().coast.as_ref();
        coast.cell = match solved.filter(|_| last.ocean.coast == next.ocean.coast) {
            Some(solved) => solved.cell,
            None => {
                let span = next.grid.footprint().extent().truncate().max_element();
                Some((longest / CELLS_PER_WAVE).clamp(span / MAX_CELLS, span / 16.0))
            }
        };
    }
    ocean.set_layers(&spec)
}

/// Hands the change from `last` to `next` to what runs on the GPU, and lays the picture out again.
pub fn scene(canvas: &Canvas, scene: &mut Scene, last: &Model, next: &Model) -> Result<()> {
    let Scene { runs, layers } = scene;
    let [before, after] = [&last.recipe, &next.recipe];
    submit(&canvas.painter.gpu, |encoder| {
        if let Some((run, start)) = runs.river.as_mut().zip(next.river.as_ref()) {
            if let Some(ground) = new_ground(start, before, after)? {
                run.running.set_terrain(encoder, &ground)?;
            }
            if before.obstacles != after.obstacles {
                run.running.set_obstacles(encoder, &after.obstacles)?;
            }
            if let Some(spec) = after.river.as_ref().filter(|_| before.river != after.river) {
                run.running.set_sources(encoder, &spec.source)?;
                run.running.set_edges(encoder, spec.edges)?;
            }
            run.start = start.clone();
            run.on_cpu = start.clone();
        }
        if let Some((run, flow)) = runs.particles.as_mut().zip(next.flow.as_ref()) {
            run.running.set_flow(encoder, flow)?;
            if let Some(ocean) = &next.ocean {
                run.running.set_ocean(encoder, ocean)?;
            }
        }
        Ok(())
    })?;
    let detail = Detail {
        texels: LAND_SIDE,
        ..canvas.detail()
    };
    *layers = Layers::new(&canvas.painter, next, runs, detail)?;
    Ok(())
}
