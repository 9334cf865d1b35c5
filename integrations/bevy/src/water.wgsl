// The water under Bevy's lights. eddyline's `FLOW_MAP` and `WATER_WGSL` follow this text.

#import bevy_pbr::{
    forward_io::{Vertex, VertexOutput},
    mesh_functions::{get_world_from_local, mesh_normal_local_to_world},
    pbr_fragment::pbr_input_from_vertex_output,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
    pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND,
    view_transformations::position_world_to_clip,
}

struct Water {
    shallow_color: vec3<f32>,
    deep_color: vec3<f32>,
    foam_color: vec3<f32>,
    clear_depth: f32,
    ripple_size: f32,
    ripple_strength: f32,
    flow_cycle: f32,
    foam_amount: f32,
    roughness: f32,
    full_speed: f32,
    full_depth: f32,
    film: f32,       // m: a river that is shallower is dry
    cell: vec2<f32>, // m
    kind: u32,
    seconds: i32,
    time: f32,
}

const RIVER = 1u;
const SEA = 2u;

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> water: Water;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var flow_texture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var flow_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var shore_map: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var shore_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var ripple_map: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var ripple_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(7) var surface: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(8) var detail: texture_2d<f32>;

struct WaterVertex {
    @builtin(position) pixel: vec4<f32>,
    @location(0) world_position: vec4<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) rest: vec2<f32>,
    @location(4) rise: f32,
    @location(5) wetness: f32, // 0 where a river is dry all around
    @location(6) @interpolate(flat) instance_index: u32,
}

// A river's height and then 1, or zeros where it is dry.
fn wet_height(cell: vec2<i32>) -> vec2<f32> {
    let texel = textureLoad(surface, clamp(cell, vec2(0), vec2<i32>(textureDimensions(surface)) - 1), 0);
    return vec2(texel.x, 1.0) * f32(texel.y > water.film);
}

@vertex
fn vertex(in: Vertex) -> WaterVertex {
    var position = in.position;
    var normal = in.normal;
    var wetness = 1.0;
    let size = vec2<f32>(textureDimensions(surface));
    if water.kind == SEA {
        position += textureLoad(surface, vec2<i32>(round(in.uv * (size - 1.0))), 0).xyz;
    } else if water.kind == RIVER {
        let cell = vec2<i32>(in.uv * size);
        let own = wet_height(cell);
        let left = wet_height(cell - vec2(1, 0));
        let right = wet_height(cell + vec2(1, 0));
        let up = wet_height(cell - vec2(0, 1));
        let down = wet_height(cell + vec2(0, 1));
        let around = left + right + up + down;
        // A dry vertex carries the water on, level, under the bank.
        let tucked = textureLoad(surface, cell, 0).x - 2.5 * water.film;
        let beside = select(min(tucked, in.position.y), around.x / max(around.y, 1.0), around.y > 0.0);
        position.y = select(beside, own.x, own.y > 0.0);
        let slope = vec2((right.x - left.x) * right.y * left.y, (down.x - up.x) * down.y * up.y) / (2.0 * water.cell);
        normal = normalize(vec3(-slope.x, 1.0, -slope.y));
        wetness = own.y;
    }
    let world_position = get_world_from_local(in.instance_index) * vec4(position, 1.0);
    return WaterVertex(position_world_to_clip(world_position.xyz), world_position, normal, in.uv, in.position.xz, position.y - in.position.y, wetness, in.instance_index);
}

@fragment
fn fragment(in: WaterVertex) -> @location(0) vec4<f32> {
    let shore = textureSampleLevel(shore_map, shore_sampler, in.uv, 0.0);
    let velocity = flow_map_velocity(flow_texture, flow_sampler, in.uv, water.full_speed);
    var point = WaterPoint(in.rest, velocity, normalize(in.normal), shore_depth(shore.r, water.full_depth) + in.rise, shore.g, shore.b);
    if water.kind == SEA {
        let size = vec2<f32>(textureDimensions(detail));
        let wave = textureSampleLevel(detail, shore_sampler, (in.uv * (size - 1.0) + 0.5) / size, 0.0);
        point.normal = normalize(wave.xyz);
        point.foam = max(point.foam, wave.w);
    } else if water.kind == RIVER {
        point.foam = textureSampleLevel(detail, shore_sampler, in.uv, 0.0).r;
    }
    let look = eddyline_Look(water.shallow_color, water.deep_color, water.foam_color, water.clear_depth, water.ripple_size, water.ripple_strength, water.flow_cycle, water.foam_amount, water.roughness);
    let shade = water_shade(look, point, water.seconds, water.time, ripple_map, ripple_sampler);
    if in.wetness <= 0.0 {
        discard;
    }

    var standard: VertexOutput;
    standard.position = in.pixel;
    standard.world_position = in.world_position;
    standard.world_normal = mesh_normal_local_to_world(shade.normal, in.instance_index);
    standard.instance_index = in.instance_index;
    var lit = pbr_input_from_vertex_output(standard, true, false);
    lit.material.base_color = vec4(shade.color, shade.opacity);
    lit.material.perceptual_roughness = shade.roughness;
    lit.material.flags = STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND;
    return main_pass_post_lighting_processing(lit, apply_pbr_lighting(lit));
}
