// Noise as shaded terrain. `values` is the noise, and `numbers` the height of a value of 1,
// the usual value, and whether it is a grey texture instead. In a volume the terrain is a slice, which moves through it with time.

struct TerrainPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

// The value, then its gradient.
fn terrain_at(uv: vec2<f32>) -> vec3<f32> {
    let slice = f32(layer.size.z - 1u) * abs(2.0 * fract(view.time / 24.0 + 0.5) - 1.0);
    let stride = layer.size.x * layer.size.y;
    var near = taps(uv);
    var far = near;
    near.at += u32(slice) * stride;
    far.at += min(u32(slice) + 1u, layer.size.z - 1u) * stride;
    return mix(vec3(value_at(near, 0u), value_at(near, 1u), value_at(near, 2u)), vec3(value_at(far, 0u), value_at(far, 1u), value_at(far, 2u)), fract(slice));
}

@vertex
fn terrain_point(@builtin(vertex_index) index: u32) -> TerrainPoint {
    let uv = (vec2<f32>(mesh_cell(index)) + 0.5) / vec2<f32>(layer.size.xy);
    let ground = (uv - 0.5) * view.extent;
    return TerrainPoint(project(vec3(ground.x, layer.numbers.x * (terrain_at(uv).x - layer.numbers.y), ground.y)), uv);
}

@fragment
fn terrain(point: TerrainPoint) -> @location(0) vec4<f32> {
    let jet = terrain_at(point.uv);
    if layer.numbers.z > 0.0 {
        return displayed(vec3(pow(saturate(0.5 + 0.5 * jet.x), 2.2)));
    }
    let height = jet.x - layer.numbers.y;
    let normal = normalize(vec3(-layer.numbers.x * jet.y, 1.0, -layer.numbers.x * jet.z));
    let lowland = mix(vec3(0.04, 0.13, 0.17), vec3(0.16, 0.27, 0.08), smoothstep(-0.35, -0.05, height));
    let rock = mix(lowland, vec3(0.36, 0.28, 0.19), smoothstep(0.0, 0.25, height + 0.4 * (0.85 - normal.y)));
    let ground = mix(rock, vec3(0.85), smoothstep(0.26, 0.34, height + 0.3 * (normal.y - 0.85)));
    let sunlight = vec3(1.5, 1.35, 1.1) * max(dot(normal, vec3(-0.7, 0.55, 0.45)), 0.0);
    return displayed(ground * (sunlight + vec3(0.18, 0.24, 0.34) * (0.5 + 0.5 * normal.y)));
}
