//! The plug-in in an app with no window, on a real adapter. `scripts/check_export.py` reads its pixels.

use std::f32::consts::TAU;
use std::path::Path;
use std::time::Duration;

use bevy::asset::{AssetLoadFailedEvent, AssetPlugin};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_eddyline::{EddylinePlugin, Floating, RecipeAsset, RecipePart, RecipeRoot, WaterClock};

/// In seconds.
const FRAME: f32 = 0.05;

/// An app that draws `recipe` from `folder`, and an entity that floats on it.
fn app(folder: &Path, recipe: &str, floating: Floating, place: Transform) -> (App, Entity) {
    std::fs::create_dir(folder.join("level")).unwrap();
    std::fs::write(folder.join("level/scene.toml"), recipe).unwrap();
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(AssetPlugin {
            file_path: folder.display().to_string(),
            ..default()
        })
        .disable::<LogPlugin>()
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, EddylinePlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
        FRAME,
    )));
    app.insert_resource(WaterClock {
        time: 0.0,
        speed: 0.0,
    });
    app.finish();
    app.cleanup();
    let world = app.world_mut();
    let root = RecipeRoot(world.resource::<AssetServer>().load("level/scene.toml"));
    let root = world.spawn(root).id();
    let float = world.spawn((floating, place, ChildOf(root))).id();
    until(&mut app, |world| !parts(world).is_empty());
    (app, float)
}

/// Loading and the file watcher are on other threads.
fn until(app: &mut App, mut holds: impl FnMut(&mut World) -> bool) {
    for _ in 0..3000 {
        app.update();
        if holds(app.world_mut()) {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

fn parts(world: &mut World) -> Vec<String> {
    let mut names = world.query_filtered::<&Name, With<RecipePart>>();
    names.iter(world).map(Name::to_string).collect()
}

fn transform(world: &World, entity: Entity) -> Transform {
    *world.get(entity).unwrap()
}

fn run_for(app: &mut App, seconds: f32) {
    app.world_mut().resource_mut::<WaterClock>().speed = 1.0;
    (0..(seconds / FRAME).round() as u32).for_each(|_| app.update());
}

#[test]
fn a_hull_lies_on_the_wave_and_keeps_its_heading() {
    let folder = tempfile::tempdir().unwrap();
    let recipe =
        "grid.extent = 4\nocean.gerstner = [{ wavelength = 20, amplitude = 0.5, chop = 0 }]";
    let floating = Floating {
        size: Vec2::new(1.0, 4.0),
        draft: 0.25,
        drifts: false,
    };
    // Its bow, which is its -z, points along +x, as the wave runs.
    let place = Transform::from_xyz(3.0, 9.0, 1.0).looking_to(Vec3::X, Vec3::Y);
    let (mut app, float) = app(folder.path(), recipe, floating, place);
    run_for(&mut app, 0.7);

    let k = TAU / 20.0;
    let height = |x: f32| 0.5 * (k * x - (9.81 * k).sqrt() * 0.7).cos();
    let found = transform(app.world(), float);
    let mean = (height(1.0) + 2.0 * height(3.0) + height(5.0)) / 4.0;
    assert!(
        found
            .translation
            .abs_diff_eq(Vec3::new(3.0, mean - 0.25, 1.0), 1e-3),
        "{found:?}"
    );
    let keel = Vec3::new(4.0, height(5.0) - height(1.0), 0.0).normalize();
    assert!(found.forward().abs_diff_eq(keel, 1e-3) && found.right().abs_diff_eq(Vec3::Z, 1e-3));
}

#[test]
fn a_float_drifts_with_a_flow() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = "grid = { size = 8, extent = 16 }\nflow.uniform = [{ velocity = [1.5, -0.5] }]";
    let floating = Floating {
        drifts: true,
        ..default()
    };
    let (mut app, float) = app(
        folder.path(),
        recipe,
        floating,
        Transform::from_xyz(3.0, 9.0, 8.0),
    );
    run_for(&mut app, 2.0);
    let found = transform(app.world(), float).translation;
    assert!(found.abs_diff_eq(Vec3::new(6.0, 0.0, 7.0), 1e-3), "{found}");
}

#[test]
fn a_float_rises_with_the_river_that_the_gpu_runs() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = "grid = { size = 16, extent = 8 }\n[river]\nlevel = 1\nsettle = 0\naverage = 1\n\
                  edges = { left = 'wall', right = 'wall', top = 'wall', bottom = 'wall' }\n\
                  source = [{ rect = { min = [0, 0], max = [8, 8] }, rate = 6.4 }]";
    let (mut app, float) = app(
        folder.path(),
        recipe,
        default(),
        Transform::from_xyz(3.0, 9.0, 5.0),
    );
    run_for(&mut app, 5.0);
    app.world_mut().resource_mut::<WaterClock>().speed = 0.0;
    // It rains 0.1 m a second.
    until(&mut app, |world| {
        (transform(world, float).translation.y - 1.5).abs() < 0.01
    });
}

#[test]
fn saving_a_recipe_or_its_terrain_rebuilds_the_scene_and_a_mistake_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let recipe = "grid = { size = 8, extent = 8 }\nflow = {}\n\
                  terrain = { height_map = '../bed.r8', size = [2, 2], range = [0, 5] }";
    save("bed.r8", &[51; 4]);
    let (mut app, float) = app(
        folder.path(),
        recipe,
        default(),
        Transform::from_xyz(3.0, 9.0, 5.0),
    );
    let is_at = |height: f32| {
        move |world: &mut World| (transform(world, float).translation.y - height).abs() < 1e-4
    };
    until(&mut app, is_at(1.0));
    save("bed.r8", &[153; 4]);
    until(&mut app, is_at(3.0));

    save("level/scene.toml", b"[ocaen]");
    until(&mut app, |world| {
        let mut failures = world.resource_mut::<Messages<AssetLoadFailedEvent<RecipeAsset>>>();
        failures
            .drain()
            .any(|failure| failure.error.to_string().contains("ocaen"))
    });
    assert_eq!(parts(app.world_mut()).len(), 2);
    save("level/scene.toml", b"grid.extent = 4\n[ocean]");
    until(&mut app, |world| parts(world) == ["sea"]);
    until(&mut app, is_at(0.0));
}
