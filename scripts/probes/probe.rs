//! Draws an exported Bevy project's scene, with no window, as its shots.json asks. scripts/engines.py
//! describes that file.

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../integrations/bevy_project/main.rs"]
mod project;

use std::path::{Path, PathBuf};

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::image::ImageLoaderSettings;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_eddyline::{Floating, RecipeRoot, WaterClock, WaterMaterial};
use serde::Deserialize;

#[derive(Deserialize)]
struct Shot {
    name: String,
    time: f64,
    camera: Option<Aim>,
    size: [u32; 2],
    flow_map: Option<String>,
    markers: Vec<[f32; 3]>,
}

#[derive(Deserialize)]
struct Aim {
    eye: [f32; 3],
    ahead: [f32; 3],
    up: [f32; 3],
    height: f32,
    depth: f32,
}

fn main() -> Result {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the project")?);
    let shots: Vec<Shot> = serde_json::from_slice(&std::fs::read(folder.join("shots.json"))?)?;
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, project::plugin));
    app.world_mut().resource_mut::<WaterClock>().speed = 0.0;
    app.finish();
    app.cleanup();
    app.update();
    let root = the::<RecipeRoot>(app.world_mut());
    let recipe = app
        .world()
        .get::<RecipeRoot>(root)
        .ok_or("no root")?
        .0
        .clone();
    wait_for(&mut app, recipe)?;
    shots
        .iter()
        .try_for_each(|shot| take(&mut app, shot, &folder))
}

fn the<T: Component>(world: &mut World) -> Entity {
    let mut query = world.query_filtered::<Entity, With<T>>();
    query.single(world).expect("there is one")
}

fn wait_for<A: Asset>(app: &mut App, asset: Handle<A>) -> Result {
    loop {
        let state = app.world().resource::<AssetServer>().load_state(&asset);
        app.update();
        match state {
            bevy::asset::LoadState::Failed(error) => return Err(error.to_string().into()),
            bevy::asset::LoadState::Loaded => return Ok(()),
            _ => std::thread::sleep(std::time::Duration::from_millis(100)),
        }
    }
}

fn take(app: &mut App, shot: &Shot, folder: &Path) -> Result {
    let [width, height] = shot.size;
    let world = app.world_mut();
    world.resource_mut::<WaterClock>().time = shot.time;
    let picture = world.add_asset(Image::new_target_texture(
        width,
        height,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let camera = the::<Camera3d>(world);
    let markers = shot
        .camera
        .as_ref()
        .map_or(Vec::new(), |aim| aimed(world, camera, aim, shot));
    if let Some(path) = &shot.flow_map {
        let loading = world.resource::<AssetServer>().load_builder();
        let map: Handle<Image> = loading
            .with_settings(|it: &mut ImageLoaderSettings| it.is_srgb = false)
            .load(path);
        for (_, material) in world.resource_mut::<Assets<WaterMaterial>>().iter_mut() {
            material.flow_map = map.clone();
        }
        wait_for(app, map)?;
    }
    // A river and particles catch up with the clock by a second a frame.
    (0..shot.time.min(10.0) as usize).for_each(|_| app.update());
    let mut camera = app.world_mut().entity_mut(camera);
    camera.insert(RenderTarget::Image(picture.clone().into()));
    // Bevy measures a camera's target again only when its projection changes.
    camera
        .get_mut::<Projection>()
        .ok_or("no projection")?
        .set_changed();
    (0..4).for_each(|_| app.update());

    let path = folder.join(&shot.name);
    _ = std::fs::remove_file(&path);
    app.world_mut()
        .spawn(Screenshot::image(picture))
        .observe(save_to_disk(path.clone()));
    while !path.exists() {
        app.update();
    }
    markers
        .into_iter()
        .for_each(|marker| _ = app.world_mut().despawn(marker));
    Ok(())
}

/// Aims the camera, hides the buoy, and gives the markers.
fn aimed(world: &mut World, camera: Entity, aim: &Aim, shot: &Shot) -> Vec<Entity> {
    let projection = OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: aim.height,
        },
        near: 0.1,
        far: aim.depth,
        ..OrthographicProjection::default_3d()
    };
    let place = Transform::from_translation(aim.eye.into())
        .looking_to(Vec3::from(aim.ahead), Vec3::from(aim.up));
    world
        .entity_mut(camera)
        .insert((Projection::Orthographic(projection), place, Msaa::Off));
    for mut visibility in world
        .query_filtered::<&mut Visibility, With<Floating>>()
        .iter_mut(world)
    {
        *visibility = Visibility::Hidden;
    }
    let half = Vec2::splat(2.5 * aim.height / shot.size[1] as f32);
    let square = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, half)));
    let red = MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
        unlit: true,
        ..Color::srgb(1.0, 0.0, 0.0).into()
    }));
    let spawn = |&place: &[f32; 3]| {
        world
            .spawn((
                square.clone(),
                red.clone(),
                Transform::from_translation(place.into()),
            ))
            .id()
    };
    shot.markers.iter().map(spawn).collect()
}
