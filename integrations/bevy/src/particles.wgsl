// Particles as soft discs, straight from the buffer that their kernel fills.

#import bevy_pbr::{mesh_functions::get_world_from_local, mesh_view_bindings::view}

struct Particle {
    position: vec3<f32>,
    size: f32,
    velocity: vec3<f32>,
    state: f32,
    color: vec4<f32>, // sRGB, then the opacity
}

struct Floor {
    ground: vec4<f32>, // the corner, then the extent
    is_flat: u32,
}

const FLOATING = 4.0;

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage, read> rows: array<Particle>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<uniform> below: Floor;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var floor_map: texture_2d<f32>;

struct Sprite {
    @builtin(position) pixel: vec4<f32>,
    @location(0) corner: vec2<f32>,
    @location(1) color: vec4<f32>,
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) corner_and_row: vec3<f32>) -> Sprite {
    let particle = rows[u32(corner_and_row.z)];
    var position = particle.position;
    if below.is_flat != 0u {
        let size = vec2<f32>(textureDimensions(floor_map));
        let texel = clamp((position.xy - below.ground.xy) / below.ground.zw * size, vec2(0.0), size - 1.0);
        position = vec3(position.x, textureLoad(floor_map, vec2<i32>(texel), 0).r, position.y);
    }
    if below.is_flat != 0u || particle.state == FLOATING {
        position.y += 0.4 * particle.size;
    }
    let seen = view.view_from_world * get_world_from_local(instance) * vec4(position, 1.0);
    let pixel = view.clip_from_view * (seen + vec4(corner_and_row.xy * particle.size, 0.0, 0.0));
    return Sprite(pixel, corner_and_row.xy, vec4(pow(particle.color.rgb, vec3(2.2)), particle.color.a));
}

@fragment
fn fragment(sprite: Sprite) -> @location(0) vec4<f32> {
    return vec4(sprite.color.rgb, sprite.color.a * (1.0 - smoothstep(0.3, 0.5, length(sprite.corner))));
}
