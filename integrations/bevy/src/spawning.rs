//! The entities that a recipe is drawn with.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::storage::ShaderBuffer;
use eddyline::bake::scene::{Body, BodyKind, Model, ParticleField, Scene, ripples};
use eddyline::glam::Vec3Swizzles;
use eddyline::{Backend, Ocean, Particle, Particles, River, WaterProbe};

use crate::floating::{Surface, Surfaces};
use crate::kernels::{
    Kernel, Kernels, ParticleKernel, RiverKernel, RiverReport, SeaKernel, Shared,
};
use crate::particles::SpriteMaterial;
use crate::{RecipeAsset, WaterMaterial, images, meshes};

/// Draws a recipe's land, water and particles as its children, and again whenever the asset changes.
/// Children of your own stay.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
pub struct RecipeRoot(pub Handle<RecipeAsset>);

/// A child that a [`RecipeRoot`] has spawned. Its `Name` is `land`, `solids`, `flow`, `river`, `sea` or
/// `particles`.
#[derive(Component, Clone, Copy, Debug)]
pub struct RecipePart;

#[derive(SystemParam)]
pub(crate) struct Spawner<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    images: ResMut<'w, Assets<Image>>,
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    standard_materials: ResMut<'w, Assets<StandardMaterial>>,
    water_materials: ResMut<'w, Assets<WaterMaterial>>,
    sprite_materials: ResMut<'w, Assets<SpriteMaterial>>,
}

pub(crate) fn rebuild(
    mut spawner: Spawner,
    mut events: MessageReader<AssetEvent<RecipeAsset>>,
    recipes: Res<Assets<RecipeAsset>>,
    roots: Query<(Entity, Ref<RecipeRoot>)>,
    parts: Query<(Entity, &ChildOf), With<RecipePart>>,
) {
    let events: Vec<_> = events.read().collect();
    for (entity, root) in &roots {
        let is_new = events
            .iter()
            .any(|it| it.is_added(&root.0) || it.is_modified(&root.0));
        let Some(asset) = recipes.get(&root.0).filter(|_| is_new || root.is_changed()) else {
            continue;
        };
        for (part, _) in parts.iter().filter(|(_, parent)| parent.parent() == entity) {
            spawner.commands.entity(part).despawn();
        }
        if asset.recipe().has("river") && asset.recipe().has("flow") {
            warn!("[flow] moves the particles on a running river, and not its ripples");
        }
        if let Err(error) = spawner.scene(entity, asset.scene()) {
            error!("eddyline cannot draw a recipe: {error}");
        }
    }
}

impl Spawner<'_, '_> {
    fn scene(&mut self, root: Entity, scene: &Scene) -> eddyline::Result<()> {
        if let Some(land) = &scene.land {
            let colors = images::picture(&land.colors, TextureFormat::Rgba8UnormSrgb);
            let colors = self.images.add(colors);
            self.solid(root, "land", &land.model, colors.into());
        }
        if let Some(solids) = &scene.solids {
            self.solid(root, "solids", solids, Color::srgb(0.36, 0.36, 0.35).into());
        }
        let surfaces = scene
            .bodies
            .iter()
            .map(|body| self.water(root, body, scene));
        let surfaces = Surfaces {
            origin: scene.origin,
            bodies: surfaces.collect::<Result<_, _>>()?,
        };
        self.commands.entity(root).insert(surfaces);
        scene
            .particles
            .iter()
            .try_for_each(|field| self.particles(root, field, scene))
    }

    fn part(&mut self, root: Entity, name: &'static str, mesh: Mesh, rest: impl Bundle) {
        let mesh = Mesh3d(self.meshes.add(mesh));
        self.commands
            .spawn((RecipePart, ChildOf(root), Name::new(name), mesh, rest));
    }

    fn solid(&mut self, root: Entity, name: &'static str, model: &Model, color: StandardMaterial) {
        let material = self.standard_materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            reflectance: 0.0,
            ..color
        });
        self.part(
            root,
            name,
            meshes::of_model(model),
            MeshMaterial3d(material),
        );
    }

    fn water(&mut self, root: Entity, body: &Body, scene: &Scene) -> eddyline::Result<Surface> {
        use TextureFormat::{Rgba8Unorm, Rgba16Float, Rgba32Float};
        let flow_map = self.images.add(match &body.flow {
            Some(flow) => images::target(flow.grid().size().xy().into(), Rgba16Float),
            None => images::still(),
        });
        let shore_map = self.images.add(images::picture(&body.shore, Rgba8Unorm));
        let ripples = self
            .images
            .add(images::tiled(images::picture(&ripples()?, Rgba8Unorm)));
        let mut material = WaterMaterial::new(body, [flow_map.clone(), shore_map, ripples]);
        let mut targets = |size: eddyline::glam::UVec2| {
            let targets = [Rgba32Float, Rgba16Float]
                .map(|format| self.images.add(images::target(size.into(), format)));
            [material.surface, material.detail] = targets.clone().map(Some);
            targets
        };

        let mut kernels = Vec::from_iter(
            body.flow
                .clone()
                .map(|flow| Kernel::Flow(flow, flow_map.clone(), None)),
        );
        let mut mesh = meshes::of_model(&body.model);
        let surface = match &body.kind {
            BodyKind::River(river, _) => {
                let [surface, foam] = targets(body.grid.size().xy());
                let report = Shared::new(RiverReport {
                    water: river.snapshot()?,
                    is_wanted: false,
                });
                kernels = vec![Kernel::River(Box::new(RiverKernel {
                    start: River::clone(river),
                    targets: [surface, flow_map, foam],
                    full_speed: material.full_speed.into(),
                    report: report.clone(),
                    running: None,
                    reading: None,
                }))];
                mesh = meshes::of_river(body, scene.origin);
                Surface::River(report)
            }
            BodyKind::Sea(ocean) => {
                kernels.push(Kernel::Sea(Box::new(SeaKernel {
                    ocean: Ocean::clone(ocean),
                    lattice: body.grid,
                    targets: targets(body.grid.size().xy() + 1),
                    running: None,
                })));
                Surface::Sea {
                    probe: WaterProbe::new(ocean, 0.0)?.into(),
                    level: ocean.level() as f32,
                    current: body.flow.clone(),
                }
            }
            _ => Surface::Flow(body.clone().into()),
        };
        let material = MeshMaterial3d(self.water_materials.add(material));
        let kernels = Kernels(kernels.into_iter().map(Shared::new).collect());
        // Waves take it outside its own bounds.
        self.part(
            root,
            body.name(),
            mesh,
            (material, kernels, NoFrustumCulling),
        );
        Ok(surface)
    }

    fn particles(
        &mut self,
        root: Entity,
        field: &ParticleField,
        scene: &Scene,
    ) -> eddyline::Result<()> {
        let rows = Particles::new(
            &field.spec,
            &field.flow,
            field.ocean.as_ref(),
            &Backend::cpu(),
        )?
        .rows();
        if rows == 0 {
            return Ok(());
        }
        let target = self.buffers.add(ShaderBuffer::with_size(
            4 * Particle::CHANNELS * rows,
            default(),
        ));
        let ground = field.flow.grid().footprint();
        let corner = (ground.origin().xy() - scene.origin.xz()).as_vec2();
        let extent = ground.extent().as_vec3();
        let material = self.sprite_materials.add(SpriteMaterial {
            rows: target.clone(),
            ground: Vec4::new(corner.x, corner.y, extent.x, extent.y),
            is_flat: field.is_flat().into(),
            floor: self.images.add(images::pairs(&field.floor)),
        });
        let kernel = Kernel::Particles(Box::new(ParticleKernel {
            field: field.clone(),
            origin: if field.is_flat() {
                scene.origin.xzy()
            } else {
                scene.origin
            },
            target,
            running: None,
        }));
        let rest = (
            MeshMaterial3d(material),
            Kernels(vec![Shared::new(kernel)]),
            NoFrustumCulling,
        );
        self.part(root, "particles", meshes::of_sprites(rows as u32), rest);
        Ok(())
    }
}
