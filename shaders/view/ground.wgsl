// A recipe's terrain, lit. `extras` is each vertex's height and normal, and `numbers` the lowest and the
// highest height, and the brightness. `src/bake/preview/ground.rs` has the same colours.

const GROUND_SUN = vec3(-0.57, 0.59, -0.57);

// The light on ground that faces `normal`, as a share of that on level ground.
fn ground_light(normal: vec3<f32>) -> f32 {
    let half_lambert = (1.0 + dot(normal, GROUND_SUN)) / (1.0 + GROUND_SUN.y);
    return 0.2 + 0.8 * half_lambert * half_lambert;
}

// `height` runs from 0 at the lowest ground to 1 at the highest.
fn ground_color(height: f32, normal: vec3<f32>) -> vec3<f32> {
    let soil = mix(vec3(0.46, 0.56, 0.34), vec3(0.74, 0.70, 0.52), height);
    return mix(vec3(0.62, 0.58, 0.54), soil, smoothstep(0.68, 0.88, normal.y)) * ground_light(normal);
}

struct GroundPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) relief: vec4<f32>,
}

@vertex
fn ground_point(@builtin(vertex_index) index: u32) -> GroundPoint {
    let cell = mesh_cell(index);
    let relief = extras[cell.y * layer.size.x + cell.x];
    let ground = ((vec2<f32>(cell) + 0.5) / vec2<f32>(layer.size.xy) - 0.5) * view.extent;
    return GroundPoint(project(vec3(ground.x, relief.x, ground.y)), relief);
}

@fragment
fn ground(point: GroundPoint) -> @location(0) vec4<f32> {
    let height = (point.relief.x - layer.numbers.x) / max(layer.numbers.y - layer.numbers.x, 1e-9);
    return vec4(layer.numbers.z * ground_color(height, normalize(point.relief.yzw)), 1.0);
}
