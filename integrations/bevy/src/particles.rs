//! The particles' material: the host's side of `particles.wgsl`.

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

const SHADER: Handle<Shader> = uuid_handle!("b27a6a43-0c8e-4f4b-8f0d-52c9e1a7d6f9");

/// Draws each row of a buffer of particles as a soft disc that faces the camera.
#[derive(Asset, TypePath, AsBindGroup, Clone, Debug)]
pub(crate) struct SpriteMaterial {
    #[storage(0, read_only)]
    pub rows: Handle<ShaderBuffer>,
    /// The corner and the extent of the floor's ground.
    #[uniform(1)]
    pub ground: Vec4,
    /// 1 if the particles have no height, and so lie on the floor.
    #[uniform(1)]
    pub is_flat: u32,
    #[texture(2, filterable = false)]
    pub floor: Handle<Image>,
}

impl Material for SpriteMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }

    /// They are drawn after the water, whose depth then hides those under it.
    fn depth_bias(&self) -> f32 {
        1e6
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }
}

pub(crate) fn plugin(app: &mut App) {
    let shader = Shader::from_wgsl(
        include_str!("particles.wgsl"),
        "bevy_eddyline/particles.wgsl",
    );
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    shaders
        .insert(&SHADER, shader)
        .expect("a UUID is always a valid id");
    app.add_plugins(MaterialPlugin::<SpriteMaterial>::default());
}
