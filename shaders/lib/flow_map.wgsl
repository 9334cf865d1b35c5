// Moving a texture by a flow map, in two phases (Vlachos, 2010): two copies slide half a cycle apart,
// and each is hidden as it jumps back.

struct FlowMapPhases {
    first: vec2<f32>,  // where to read the texture
    second: vec2<f32>,
    blend: f32,        // the second one's share
}

// The velocity in a biased texel. Zero lies between two codes, so both count as still.
fn flow_map_decode(texel: vec2<f32>, max_speed: f32) -> vec2<f32> {
    let share = 2.0 * texel - 1.0;
    return select(share, vec2(0.0), abs(share) < vec2(1.5 / 255.0)) * max_speed;
}

// `velocity` is in texture coordinates a second, and `time` and `cycle` in seconds. A `stagger` that
// varies from place to place, such as the phase map, stops the water from pulsing.
fn flow_map_phases(uv: vec2<f32>, velocity: vec2<f32>, time: f32, cycle: f32, stagger: f32) -> FlowMapPhases {
    let ages = fract(time / cycle + stagger + vec2(0.0, 0.5));
    let travel = velocity * cycle;
    return FlowMapPhases(uv - travel * (ages.x - 0.5), uv + 0.5 - travel * (ages.y - 0.5), abs(2.0 * ages.x - 1.0));
}

fn flow_map_velocity(map: texture_2d<f32>, map_sampler: sampler, uv: vec2<f32>, max_speed: f32) -> vec2<f32> {
    return flow_map_decode(textureSampleLevel(map, map_sampler, uv, 0.0).rg, max_speed);
}

// For a fragment shader.
fn flow_map_sample(pattern: texture_2d<f32>, pattern_sampler: sampler, phases: FlowMapPhases) -> vec4<f32> {
    return mix(textureSample(pattern, pattern_sampler, phases.first), textureSample(pattern, pattern_sampler, phases.second), phases.blend);
}
