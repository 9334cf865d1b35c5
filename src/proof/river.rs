//! The cases for rivers.

use std::collections::HashMap;

use glam::DVec2;

use super::Setting;
use super::scenes::Built;
use super::task::Task;
use super::timing::{median, on_one_thread};
use crate::math::Plane;
use crate::{
    Backend, Cpu, Override, Recipe, Result, RiverEdge, RiverEdges, RiverSource, RiverSpec, Shape,
};

/// A dam bursts over uneven ground and an island. It has an obstacle, a spring, a drain, and each kind
/// of edge.
pub(super) fn dam_break(setting: Setting) -> Built {
    let grid = setting.grid(2)?;
    let altitude = if setting.far { 3000.0 } else { 0.0 };
    let place = |x: usize, y: usize| grid.center(x, y) - grid.origin().truncate();
    let ground = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
        let at = place(x, y);
        let island = 7.0 * (-(at.distance(DVec2::new(100.0, 150.0)) / 24.0).powi(2)).exp();
        (altitude + island + 0.5 * (at.x / 9.0).sin() * (at.y / 14.0).cos() - at.x / 200.0) as f32
    });
    let depths = ground.like(|x, y| {
        let level = if place(x, y).dot(DVec2::new(1.0, 0.2)) < 122.0 {
            5.0
        } else {
            0.8
        };
        (altitude as f32 + level - ground[(x, y)]).max(0.0)
    });
    let edges = RiverEdges::default()
        .with_left(RiverEdge::Discharge(900.0))
        .with_right(RiverEdge::Level(altitude + 1.2))
        .with_top(RiverEdge::Wall);
    let spec = RiverSpec::default()
        .with_terrain(ground.into_field().into())
        .with_start(depths.into_field().into())
        .with_settle(0.0)
        .with_edges(edges)
        .with_source(RiverSource::new(
            Shape::circle(setting.at(118.0, 40.0), 7.0),
            60.0,
        ))
        .with_source(RiverSource::new(
            Shape::circle(setting.at(200.0, 90.0), 9.0),
            -80.0,
        ));
    let pier = Shape::circle(setting.at(110.0, 80.0), 6.0).into();
    Ok(Task::River(spec.into(), vec![pier], grid))
}

/// The shipped mountain river, with this amount of foam.
fn mountain(foam: f64) -> Result<Recipe> {
    let files: HashMap<_, &[u8]> = HashMap::from([
        (
            "mountain.toml",
            &include_bytes!("../../examples/recipes/mountain.toml")[..],
        ),
        (
            "mountain-river.png",
            include_bytes!("../../examples/recipes/mountain-river.png"),
        ),
    ]);
    Recipe::load_with(
        "mountain.toml",
        &files,
        &[Override::new("river.foam.amount", foam.to_string())],
    )
}

/// The ms for one simulated second of it. With no `foam`, that is the work of ANUGA in
/// `scripts/compare_anuga.py`.
pub(super) fn mountain_second(foam: f64) -> Result<f64> {
    let backend = Backend::Cpu(Cpu::new().with_threads(1)?);
    let mut river = mountain(foam)?.build_river(&backend)?;
    on_one_thread(|| Ok(median(|| river.update(1.0))?.0))
}

/// The ms from its dry bed to its mean.
pub(super) fn mountain_mean() -> Result<f64> {
    let recipe = mountain(1.0)?;
    Ok(median(|| recipe.build_river(&Backend::cpu())?.mean().map(drop))?.0)
}
