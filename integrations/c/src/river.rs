//! Rivers.

use eddyline::{Recipe, River, RiverSpec, Shape};

use crate::pointers::{Batch, answer, exclusive, free, make, shared};
use crate::status::{Failure, Result, guard, set_notes};
use crate::{EddylineRecipe, EddylineStatus, cpu};

/// A recipe's `[river]`, running.
#[derive(Clone)]
pub struct EddylineRiver {
    river: River,
    /// What it was last given.
    recipe: Recipe,
}

/// A river at one point. Dry ground has its own height, and zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EddylineRiverSample {
    /// Of the surface, in metres.
    pub height: f32,
    /// In metres.
    pub depth: f32,
    /// Along x and z, in m/s.
    pub velocity: [f32; 2],
    /// From 0 to 1.
    pub foam: f32,
}

impl EddylineRiver {
    fn apply(&mut self, recipe: &Recipe) -> Result {
        const FIXED: &str = "recipe: a running river takes new sources, edges, obstacles and terrain; for another change, make a new one";
        let old = &self.recipe;
        let (Some(was), Some(spec)) = (&old.river, &recipe.river) else {
            return Err(Failure::input(FIXED));
        };
        let mut allowed = RiverSpec::clone(was);
        allowed.source.clone_from(&spec.source);
        allowed.edges = spec.edges;
        allowed.terrain.clone_from(&spec.terrain);
        allowed.carve.clone_from(&spec.carve);
        if allowed != *spec || recipe.grid != old.grid {
            return Err(Failure::input(FIXED));
        }
        let mut river = self.river.clone();
        if spec.terrain != was.terrain || spec.carve != was.carve {
            let ground = recipe.locate(spec.ground(&recipe.grid))?;
            recipe.locate(river.set_terrain(&ground.ok_or_else(|| Failure::input(FIXED))?))?;
        }
        if recipe.obstacles != old.obstacles {
            recipe.locate(river.set_obstacles(&recipe.obstacles))?;
        }
        if spec.edges != was.edges {
            recipe.locate(river.set_edges(spec.edges))?;
        }
        if spec.source != was.source {
            recipe.locate(river.set_sources(&spec.source))?;
        }
        self.river = river;
        self.recipe = recipe.clone();
        Ok(())
    }
}

/// Makes the recipe's river, and runs it until it has settled. That is time zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_new(
    recipe: *const EddylineRecipe,
    made: *mut *mut EddylineRiver,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let recipe = shared("recipe", recipe)?.recipe.clone();
            let river = recipe.build_river(&cpu())?;
            set_notes(river.notes());
            Ok(EddylineRiver { river, recipe })
        })
    }
}

/// Makes a copy that goes on exactly as this one does, for a rollback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_clone(
    river: *const EddylineRiver,
    made: *mut *mut EddylineRiver,
) -> EddylineStatus {
    unsafe { make(made, || shared("river", river).cloned()) }
}

/// Goes on by a frame of any length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_update(
    river: *mut EddylineRiver,
    seconds: f64,
) -> EddylineStatus {
    guard(|| unsafe { Ok(exclusive("river", river)?.river.update(seconds)?) })
}

/// The time that it has reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_time(
    river: *const EddylineRiver,
    time: *mut f64,
) -> EddylineStatus {
    unsafe { answer("time", time, || Ok(shared("river", river)?.river.time())) }
}

/// The water now, at each 2D point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_sample(
    river: *const EddylineRiver,
    points: *const f64,
    points_len: usize,
    out: *mut EddylineRiverSample,
    out_len: usize,
) -> EddylineStatus {
    guard(|| unsafe {
        let river = &shared("river", river)?.river;
        let batch = Batch::new((points, points_len), 2, (out, out_len), 1)?;
        for (sample, &point) in batch
            .out
            .iter_mut()
            .zip(batch.coordinates.as_chunks::<2>().0)
        {
            let water = river.water_at(point)?;
            *sample = EddylineRiverSample {
                height: water.height,
                depth: water.depth,
                velocity: water.velocity.into(),
                foam: water.foam,
            };
        }
        Ok(())
    })
}

/// Takes the sources, edges, obstacles and terrain that `recipe` has now, and keeps its water and its clock.
/// A change to any other key of the river is an error. After an error it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_apply(
    river: *mut EddylineRiver,
    recipe: *const EddylineRecipe,
) -> EddylineStatus {
    guard(|| unsafe { exclusive("river", river)?.apply(&shared("recipe", recipe)?.recipe) })
}

/// Lowers the ground inside a circle by `depth` metres. A negative depth builds a dam.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_dig(
    river: *mut EddylineRiver,
    x: f64,
    z: f64,
    radius: f64,
    depth: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("river", river)?
            .river
            .dig(&Shape::circle([x, z], radius), depth)?)
    })
}

/// Frees a river.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_river_free(river: *mut EddylineRiver) {
    unsafe { free(river) }
}
