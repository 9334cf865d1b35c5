//! Seas.

use eddyline::{Grid, Ocean, Recipe, Water, Weather};

use crate::pointers::{Batch, answer, exclusive, free, make, shared};
use crate::status::{Failure, guard, set_notes};
use crate::{EddylineRecipe, EddylineStatus, cpu};

/// A recipe's `[ocean]`. It has no clock: ask it about any time, in any order.
#[derive(Clone)]
pub struct EddylineSea {
    pub(crate) ocean: Ocean,
    grid: Grid,
    seed: u64,
}

/// The sea's surface straight above a point.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct EddylineWater {
    /// Above the still water's level, in metres.
    pub height: f32,
    /// The unit normal.
    pub normal: [f32; 3],
    /// In m/s.
    pub velocity: [f32; 3],
    /// How far along the ground this bit of surface is from the point, in metres.
    pub residual: f32,
    /// 1 if a wave curls over here, so that there is more than one answer, and otherwise 0.
    pub folded: f32,
    /// The foam that is being made here, from 0 to 1.
    pub breaking: f32,
}

const _: () = assert!(size_of::<EddylineWater>() == 4 * Water::CHANNELS);

/// A sea lies under a volume.
fn on_the_ground(recipe: &Recipe) -> Recipe {
    let mut flat = recipe.clone();
    flat.grid = recipe.grid.footprint();
    flat
}

/// Makes the recipe's sea. A coast takes seconds to solve, unless the recipe names a solved one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_new(
    recipe: *const EddylineRecipe,
    made: *mut *mut EddylineSea,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let recipe = on_the_ground(&shared("recipe", recipe)?.recipe);
            let ocean = recipe.build_ocean()?;
            set_notes(ocean.notes());
            let Recipe { grid, seed, .. } = recipe;
            Ok(EddylineSea { ocean, grid, seed })
        })
    }
}

/// Makes a copy without the waves under `shortest` metres long: what a big hull feels. With 0, it keeps all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_clone(
    sea: *const EddylineSea,
    shortest: f64,
    made: *mut *mut EddylineSea,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let sea = shared("sea", sea)?;
            let ocean = sea.ocean.without_waves_under(shortest)?;
            Ok(EddylineSea { ocean, ..*sea })
        })
    }
}

/// The still water's height: its coast's level, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_level(
    sea: *const EddylineSea,
    level: *mut f64,
) -> EddylineStatus {
    unsafe { answer("level", level, || Ok(shared("sea", sea)?.ocean.level())) }
}

/// The surface above each 2D point at `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_query(
    sea: *const EddylineSea,
    time: f64,
    points: *const f64,
    points_len: usize,
    out: *mut EddylineWater,
    out_len: usize,
) -> EddylineStatus {
    guard(|| unsafe {
        let ocean = &shared("sea", sea)?.ocean;
        let batch = Batch::new((points, points_len), 2, (out, out_len), 1)?;
        Ok(ocean.query_to_slice(
            &cpu(),
            batch.samples(),
            time,
            bytemuck::cast_slice_mut(batch.out),
        )?)
    })
}

/// Takes the layers that `recipe` has now, in place of its own and of the wakes, splashes and weather that it was
/// given. The grid and the seed must be the same. After an error it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_apply(
    sea: *mut EddylineSea,
    recipe: *const EddylineRecipe,
) -> EddylineStatus {
    guard(|| unsafe {
        let sea = exclusive("sea", sea)?;
        let recipe = &shared("recipe", recipe)?.recipe;
        if (recipe.grid.footprint(), recipe.seed) != (sea.grid, sea.seed) {
            return Err(Failure::input(
                "recipe: has another grid or seed; make a new sea",
            ));
        }
        match &recipe.river {
            // A coast lies on the ground that the river has carved.
            Some(river) if !river.carve.is_empty() => {
                sea.ocean = on_the_ground(recipe).build_ocean()?
            }
            _ => recipe.locate(sea.ocean.set_layers(&recipe.ocean))?,
        }
        set_notes(sea.ocean.notes());
        Ok(())
    })
}

/// Turns the spectrum smoothly, from `now`, into one that has this significant height, peak period and direction
/// of travel by `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_set_weather(
    sea: *mut EddylineSea,
    now: f64,
    time: f64,
    height: f64,
    period: f64,
    direction: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        let mut weather = Weather::at(time);
        weather.height = Some(height);
        weather.period = Some(period);
        weather.direction = Some(direction);
        Ok(exclusive("sea", sea)?.ocean.set_weather(now, &weather)?)
    })
}

/// Puts a hull of `length` metres at a place and a time, and gives the index of its wake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_start_wake(
    sea: *mut EddylineSea,
    x: f64,
    z: f64,
    time: f64,
    length: f64,
    wake: *mut usize,
) -> EddylineStatus {
    unsafe {
        answer("wake", wake, || {
            Ok(exclusive("sea", sea)?
                .ocean
                .start_wake([x, z], time, length)?)
        })
    }
}

/// Runs a wake's hull straight on to where it is at `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_extend_wake(
    sea: *mut EddylineSea,
    wake: usize,
    x: f64,
    z: f64,
    time: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("sea", sea)?
            .ocean
            .extend_wake(wake, [x, z], time)?)
    })
}

/// Takes a wake away, with its waves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_remove_wake(
    sea: *mut EddylineSea,
    wake: usize,
) -> EddylineStatus {
    guard(|| unsafe { Ok(exclusive("sea", sea)?.ocean.remove_wake(wake)?) })
}

/// Drops something of `radius` metres into the water. Its first ring is about `height` metres high.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_add_splash(
    sea: *mut EddylineSea,
    x: f64,
    z: f64,
    time: f64,
    radius: f64,
    height: f64,
) -> EddylineStatus {
    guard(|| unsafe {
        Ok(exclusive("sea", sea)?
            .ocean
            .add_splash([x, z], time, radius, height)?)
    })
}

/// Frees a sea.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_sea_free(sea: *mut EddylineSea) {
    unsafe { free(sea) }
}
