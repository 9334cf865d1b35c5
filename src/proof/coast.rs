//! The scenes and the timings of coasts, wakes and weather.

use std::collections::HashMap;
use std::time::Instant;

use glam::{DVec2, Vec3Swizzles};

use super::Setting;
use super::scenes::{SEED, spectrum};
use super::timing::median;
use crate::math::Plane;
use crate::{
    Backend, Coast, Gerstner, Grid, Ocean, OceanSpec, Recipe, Result, Sea, Shape, Spectrum, Wake,
    Weather,
};

/// A beach, an island and a breakwater, in the middle of a case's samples. The rest are in the open sea.
pub(super) fn bay(setting: Setting, spectrum: Option<Spectrum>) -> Result<Ocean> {
    let grid = Grid::new([64; 2], setting.at(56.0, 56.0), [144.0; 2])?;
    let bed = Plane::from_fn(96, 96, false, |x, y| {
        let at = DVec2::new(x as f64, y as f64) * 1.5;
        let island = 12.0 * (-(at.distance(DVec2::new(50.0, 40.0)) / 14.0).powi(2)).exp();
        (island + at.x / 14.0 - 9.0) as f32
    });
    let coast = Coast::default()
        .with_cell(3.0)
        .with_terrain(bed.into_field().into())
        .with_obstacle(Shape::rect(
            setting.at(110.0, 150.0),
            setting.at(116.0, 210.0),
        ));
    let mut spec = OceanSpec::default()
        .with_depth(9.0)
        .with_gerstner(Gerstner::new(60.0, 0.5, 20.0))
        .with_gerstner(Gerstner::new(9.0, 0.08, -40.0))
        .with_coast(coast);
    spec.spectrum = spectrum;
    spec.foam.lifetime = 0.0;
    Ocean::new(&spec, &grid, SEED)
}

/// Its short waves are one cascade.
pub(super) fn swell() -> Option<Spectrum> {
    Some(Spectrum::from_height(1.2, 7.0).with_cascades(1))
}

/// A hull that has been turning for half a minute, and a splash.
pub(super) fn wakes(setting: Setting) -> Result<Ocean> {
    let track = [[10.0, 40.0], [120.0, 70.0], [190.0, 150.0], [150.0, 900.0]]
        .map(|[x, y]| setting.at(x, y));
    let mut spec = OceanSpec::default()
        .with_gerstner(Gerstner::new(40.0, 0.2, 70.0))
        .with_wake(Wake::new(track, 6.0, 10.0).with_start(setting.time() - 35.0));
    spec.foam.lifetime = 0.0;
    let mut ocean = Ocean::new(&spec, &setting.grid(2)?, SEED)?;
    ocean.add_splash(setting.at(60.0, 180.0), setting.time() - 5.0, 3.0, 1.0)?;
    Ok(ocean)
}

/// A sea that is rising and veering.
pub(super) fn weather(setting: Setting) -> Result<Ocean> {
    let later = Weather::at(1.5 * setting.time() + 2.0)
        .with_height(3.0)
        .with_direction(60.0);
    Ocean::new(
        &spectrum(3, 256, 0.0).with_weather(later),
        &setting.grid(2)?,
        SEED,
    )
}

/// The shipped coast, without its boat.
fn headland() -> Result<Recipe> {
    let files: HashMap<_, &[u8]> = HashMap::from([
        (
            "headland.toml",
            &include_bytes!("../../examples/recipes/headland.toml")[..],
        ),
        (
            "headland-bay.png",
            include_bytes!("../../examples/recipes/headland-bay.png"),
        ),
    ]);
    let mut recipe = Recipe::load_with("headland.toml", &files, &[])?;
    recipe.ocean.wake.clear();
    Ok(recipe)
}

/// Times a frame of it at 30 a second, on `side` squared samples: with its coast, and as open sea.
pub(super) fn frames(side: u32) -> Result<[impl FnMut() -> Result<f64>; 2]> {
    let mut recipe = headland()?;
    let grid = Grid::new(
        [side; 2],
        recipe.grid.origin().xy(),
        recipe.grid.extent().xy(),
    )?;
    let timer = |ocean: Ocean| -> Result<_> {
        let mut sea = Sea::new(&ocean, &Backend::cpu(), &grid)?;
        let mut time = 0.0;
        // Only some frames lay foam down, so this is the mean of several.
        Ok(move || {
            let mut frame = || {
                time += 1.0 / 30.0;
                sea.frame(time).map(drop)
            };
            Ok(median(|| (0..10).try_for_each(|_| frame()))?.0 / 10.0)
        })
    };
    let with_coast = timer(recipe.build_ocean()?)?;
    recipe.ocean.coast = None;
    Ok([with_coast, timer(recipe.build_ocean()?)?])
}

/// The ms to build it, stretched to this many times its area at the same cell.
pub(super) fn solve(area: f64) -> Result<f64> {
    let mut recipe = headland()?;
    recipe.grid = Grid::new([64; 2], [0.0; 2], recipe.grid.extent().xy() * area.sqrt())?;
    recipe.ocean.coast = recipe.ocean.coast.map(|coast| coast.with_cell(2.0));
    let start = Instant::now();
    recipe.build_ocean()?;
    Ok(1e3 * start.elapsed().as_secs_f64())
}

/// The ms to build it from the bytes of its saved solution.
pub(super) fn load() -> Result<f64> {
    let mut recipe = headland()?;
    let bytes = recipe
        .build_ocean()?
        .solved_coast()
        .map(|it| it.to_bytes())
        .unwrap_or_default();
    let build = || {
        if let Some(coast) = &mut recipe.ocean.coast {
            coast.solved = Some(crate::SolvedCoast::from_bytes(&bytes)?);
        }
        recipe.build_ocean().map(drop)
    };
    Ok(median(build)?.0)
}
