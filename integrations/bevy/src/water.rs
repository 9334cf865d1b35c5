//! The water's material: the host's side of `water.wgsl`.

use bevy::asset::uuid_handle;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;
use eddyline::bake::scene::{Body, BodyKind, WATER_WGSL};

use crate::WaterClock;

const SHADER: Handle<Shader> = uuid_handle!("6c1f0b0e-5d57-4a0c-9a43-7e2f5b8d31c4");

/// Water with ripples that follow the flow, a colour that follows the depth, and foam.
///
/// Each water of a [`RecipeRoot`](crate::RecipeRoot) has one, whose fields you can change at any time.
#[derive(Asset, TypePath, AsBindGroup, Clone, Debug)]
#[uniform(0, Uniform)]
pub struct WaterMaterial {
    /// Over a bed that shows.
    pub shallow_color: Color,
    /// Where none does.
    pub deep_color: Color,
    /// Of thick foam.
    pub foam_color: Color,
    /// About how deep the bed still shows, in metres.
    pub clear_depth: f32,
    /// In metres.
    pub ripple_size: f32,
    /// A typical ripple's slope.
    pub ripple_strength: f32,
    /// How long the flow carries a ripple before it fades, in seconds.
    pub flow_cycle: f32,
    /// What the foam is multiplied by.
    pub foam_amount: f32,
    /// Of the water between the ripples, from 0 to 1.
    pub roughness: f32,
    /// A kernel writes it. One from `eddyline flow --engine bevy` can take its place, if it is loaded with
    /// `is_srgb: false`.
    #[texture(1)]
    #[sampler(2)]
    pub flow_map: Handle<Image>,
    /// What a full channel of the flow map stands for, in m/s.
    pub full_speed: f32,
    #[texture(3)]
    #[sampler(4)]
    shore_map: Handle<Image>,
    #[texture(5)]
    #[sampler(6)]
    ripples: Handle<Image>,
    /// A sea's displacement, or a river's height and depth.
    #[texture(7, filterable = false)]
    pub(crate) surface: Option<Handle<Image>>,
    /// A sea's normal and foam, or a river's foam.
    #[texture(8)]
    pub(crate) detail: Option<Handle<Image>>,
    kind: Kind,
    full_depth: f32,
    film: f32,
    cell: Vec2,
    time: f64,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Flow,
    River,
    Sea,
}

#[derive(ShaderType)]
struct Uniform {
    shallow_color: Vec3,
    deep_color: Vec3,
    foam_color: Vec3,
    clear_depth: f32,
    ripple_size: f32,
    ripple_strength: f32,
    flow_cycle: f32,
    foam_amount: f32,
    roughness: f32,
    full_speed: f32,
    full_depth: f32,
    film: f32,
    cell: Vec2,
    kind: u32,
    seconds: i32,
    time: f32,
}

impl WaterMaterial {
    pub(crate) fn new(body: &Body, [flow_map, shore_map, ripples]: [Handle<Image>; 3]) -> Self {
        let look = &body.look;
        let color = |color: eddyline::glam::Vec3| Color::srgb_from_array(color.to_array());
        let (kind, film) = match &body.kind {
            BodyKind::River(_, mean) => (Kind::River, mean.film() as f32),
            BodyKind::Sea(_) => (Kind::Sea, 0.0),
            _ => (Kind::Flow, 0.0),
        };
        Self {
            shallow_color: color(look.shallow_color),
            deep_color: color(look.deep_color),
            foam_color: color(look.foam_color),
            clear_depth: look.clear_depth,
            ripple_size: look.ripple_size,
            ripple_strength: look.ripple_strength,
            flow_cycle: look.flow_cycle,
            foam_amount: look.foam_amount,
            roughness: look.roughness,
            flow_map,
            full_speed: body
                .flow
                .as_ref()
                .map_or(1.0, |flow| flow.max_speed() as f32),
            shore_map,
            ripples,
            surface: None,
            detail: None,
            kind,
            full_depth: body.full_depth,
            film,
            cell: body.grid.cell().truncate().as_vec2().to_array().into(),
            time: 0.0,
        }
    }
}

impl From<&WaterMaterial> for Uniform {
    fn from(material: &WaterMaterial) -> Self {
        // A shader's float is too coarse for a long clock, so the whole seconds go apart.
        let seconds = material.time.floor();
        Self {
            shallow_color: material.shallow_color.to_linear().to_vec3(),
            deep_color: material.deep_color.to_linear().to_vec3(),
            foam_color: material.foam_color.to_linear().to_vec3(),
            clear_depth: material.clear_depth,
            ripple_size: material.ripple_size,
            ripple_strength: material.ripple_strength,
            flow_cycle: material.flow_cycle,
            foam_amount: material.foam_amount,
            roughness: material.roughness,
            full_speed: material.full_speed,
            full_depth: material.full_depth,
            film: material.film,
            cell: material.cell,
            kind: material.kind as u32,
            seconds: seconds as i32,
            time: (material.time - seconds) as f32,
        }
    }
}

impl Material for WaterMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        // A near wave must hide a far one.
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_write_enabled = Some(true);
        }
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let source = [
        include_str!("water.wgsl"),
        eddyline::wgsl::FLOW_MAP,
        WATER_WGSL,
    ]
    .join("\n");
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    shaders
        .insert(
            &SHADER,
            Shader::from_wgsl(source, "bevy_eddyline/water.wgsl"),
        )
        .expect("a UUID is always a valid id");
    app.add_plugins(MaterialPlugin::<WaterMaterial>::default());
}

pub(crate) fn set_clocks(clock: Res<WaterClock>, mut materials: ResMut<Assets<WaterMaterial>>) {
    for (_, material) in materials.iter_mut() {
        material.time = clock.time;
    }
}
