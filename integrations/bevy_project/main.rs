//! Draws `assets/scene.toml`, with a buoy afloat in it. Save the recipe, and the scene follows.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy_eddyline::eddyline::bake::scene::Scene;
use bevy_eddyline::{EddylinePlugin, Floating, RecipeAsset, RecipeRoot};

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, plugin)).run()
}

/// All but the window.
pub fn plugin(app: &mut App) {
    app.add_plugins(EddylinePlugin)
        .add_systems(Startup, load)
        .add_systems(Update, furnish);
}

fn load(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(RecipeRoot(assets.load("scene.toml")));
}

/// Adds a camera, a sun and a buoy that suit the recipe, when it has first loaded.
fn furnish(
    mut commands: Commands,
    root: Single<(Entity, &RecipeRoot), Without<Name>>,
    recipes: Res<Assets<RecipeAsset>>,
    mut images: ResMut<Assets<Image>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let (root, RecipeRoot(recipe)) = *root;
    let Some(scene) = recipes.get(recipe).map(RecipeAsset::scene) else {
        return;
    };
    commands.entity(root).insert(Name::new("scene"));
    let [eye, target, sun] = [scene.camera.eye, scene.camera.target, scene.daylight.sun]
        .map(|it| Vec3::from(it.to_array()));
    let [zenith, horizon] = [scene.daylight.zenith, scene.daylight.horizon]
        .map(|it| Color::srgb_from_array(it.to_array()));
    let distance = eye.distance(target);
    let [near, far] = scene.camera.range;

    commands.insert_resource(ClearColor(horizon));
    commands.spawn((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection {
            fov: scene.camera.field_of_view.to_radians(),
            near,
            far,
            ..default()
        }),
        Transform::from_translation(eye).looking_at(target, Vec3::Y),
        Tonemapping::None,
        EnvironmentMapLight {
            intensity: 1000.0,
            ..EnvironmentMapLight::hemispherical_gradient(&mut images, zenith, horizon, horizon)
        },
    ));
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.96, 0.88),
            illuminance: 4000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 1,
            minimum_distance: near,
            maximum_distance: 2.5 * distance,
            ..default()
        }
        .build(),
        Transform::default().looking_to(-sun, Vec3::Y),
    ));
    if let Some(place) = mooring(scene, target) {
        let side = distance / 60.0;
        commands.entity(root).with_child((
            Floating {
                size: Vec2::splat(side),
                ..default()
            },
            Transform::from_translation(place),
            Mesh3d(meshes.add(Cylinder::new(side / 2.0, side / 2.0))),
            MeshMaterial3d(materials.add(Color::srgb(0.95, 0.6, 0.1))),
        ));
    }
}

/// The place in deep water that is nearest to `target`.
fn mooring(scene: &Scene, target: Vec3) -> Option<Vec3> {
    let body = scene.bodies.first()?;
    let [rows, columns] = [body.shore.shape()[0], body.shore.shape()[1]];
    let corner = Vec2::new(
        (body.grid.origin().x - scene.origin.x) as f32,
        (body.grid.origin().y - scene.origin.z) as f32,
    );
    let extent = Vec2::from(body.grid.extent().truncate().as_vec2().to_array());
    let place = |index: usize| {
        let texel = Vec2::new((index % columns) as f32, (index / columns) as f32) + 0.5;
        let ground = corner + extent * texel / Vec2::new(columns as f32, rows as f32);
        Vec3::new(ground.x, 0.0, ground.y)
    };
    // The shore map's red is a half at the waterline.
    let depths = body.shore.samples().map(|texel| texel[0] - 0.5);
    let deepest = depths.clone().fold(0.0, f32::max);
    let deep = depths.enumerate().filter(|it| it.1 > 0.7 * deepest);
    deep.map(|it| place(it.0))
        .min_by(|a, b| a.distance(target).total_cmp(&b.distance(target)))
}
