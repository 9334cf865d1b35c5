// A river in its valley. `values` is the river's five channels, and `extras` the land's height and colour.
// `numbers` is the depth of a film, the mean depth, and the land's texels along x and y.
// `src/bake/preview/river/water.rs` has the same look.

const VALLEY_SUN = vec3(-0.47, 0.747, -0.47);
const SUNLIGHT = vec3(1.55, 1.42, 1.18);
const SKYLIGHT = vec3(0.30, 0.38, 0.50);
const RIPPLE_CYCLE = 1.6;

// The land's height, then its colour.
fn valley_at(uv: vec2<f32>) -> vec4<f32> {
    let around = taps_of(uv, vec2<u32>(layer.numbers.zw));
    return mat4x4(extras[around.at.x], extras[around.at.y], extras[around.at.z], extras[around.at.w]) * around.weights;
}

fn place_over(uv: vec2<f32>, height: f32) -> vec3<f32> {
    let ground = (uv - 0.5) * view.extent;
    return vec3(ground.x, height, ground.y);
}

@vertex
fn valley_point(@builtin(vertex_index) index: u32) -> TerrainPoint {
    let uv = vec2<f32>(mesh_cell(index)) / vec2<f32>(layer.size.xy - 1u);
    return TerrainPoint(project(place_over(uv, valley_at(uv).x)), uv);
}

@fragment
fn valley(point: TerrainPoint) -> @location(0) vec4<f32> {
    return displayed(valley_at(point.uv).yzw);
}

struct RiverPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) place: vec3<f32>,
    @location(1) surface: vec3<f32>, // its slope, and then 1 if there is water beside it
}

// The surface's height, and then 1; or zeros where it is dry.
fn wet_height(cell: vec2<i32>) -> vec2<f32> {
    let inside = vec2<u32>(clamp(cell, vec2(0), vec2<i32>(layer.size.xy) - 1));
    let at = layer.channels * (inside.y * layer.size.x + inside.x);
    return vec2(values[at], 1.0) * f32(values[at + 1u] > layer.numbers.x);
}

@vertex
fn river_point(@builtin(vertex_index) index: u32) -> RiverPoint {
    let cell = vec2<i32>(mesh_cell(index));
    let uv = (vec2<f32>(cell) + 0.5) / vec2<f32>(layer.size.xy);
    let own = wet_height(cell);
    let left = wet_height(cell - vec2(1, 0));
    let right = wet_height(cell + vec2(1, 0));
    let up = wet_height(cell - vec2(0, 1));
    let down = wet_height(cell + vec2(0, 1));
    let around = left + right + up + down;
    // A dry vertex carries the water on, level, under the bank.
    let tucked = valley_at(uv).x - 2.5 * layer.numbers.x;
    let height = select(select(tucked, min(around.x / max(around.y, 1.0), tucked), around.y > 0.0), own.x, own.y > 0.0);
    let rises = vec2((right.x - left.x) * right.y * left.y, (down.x - up.x) * down.y * up.y);
    let place = place_over(uv, height);
    return RiverPoint(project(place), place, vec3(rises * vec2<f32>(layer.size.xy) / (2.0 * view.extent), min(own.y + around.y, 1.0)));
}

// The value, from about -1 to 1, then its gradient. `place` is in the noise's texels.
fn grain_at(place: vec2<f32>) -> vec3<f32> {
    return (ripple_at(place / f32(RIPPLE_SIDE)) + vec3(0.5, 0.0, 0.0)) * vec3(2.5, 12.0, 12.0);
}

// Noise that the current carries, and draws out into streaks.
fn river_ripples(place: vec2<f32>, travel: vec2<f32>, stagger: f32) -> vec3<f32> {
    let phases = flow_map_phases(place, travel / RIPPLE_CYCLE, view.time, RIPPLE_CYCLE, stagger);
    let streak = travel * min(0.06, 3.5 / max(length(travel), 1e-6));
    var sum = vec3(0.0);
    for (var tap = -1.0; tap < 2.0; tap += 1.0) {
        sum += mix(grain_at(phases.first + tap * streak), grain_at(phases.second + 100.0 + tap * streak), phases.blend);
    }
    return sum / (2.4 * length(vec2(phases.blend, 1.0 - phases.blend)));
}

@fragment
fn river(point: RiverPoint) -> @location(0) vec4<f32> {
    if point.surface.z <= 0.0 {
        discard;
    }
    let uv = point.place.xz / view.extent + 0.5;
    let around = taps(uv);
    let velocity = vec2(value_at(around, 2u), value_at(around, 3u));
    let foam = value_at(around, 4u);
    let mean_depth = max(layer.numbers.y, 1e-4 * view.extent.x);
    let depth = max(point.place.y - valley_at(uv).x, 0.0);

    let fineness = 1.0 / max(mean_depth / 16.0, 4e-4 * max(view.extent.x, view.extent.y));
    let place = point.place.xz * fineness;
    let travel = velocity * min(0.5 * RIPPLE_CYCLE * fineness, 48.0 / max(length(velocity), 1e-6));
    let stagger = 0.5 * grain_at(place / 7.0).x;
    let ripples = river_ripples(place, travel, stagger);
    let slope = point.surface.xy + (0.035 + 0.16 * min(length(velocity) / sqrt(9.81 * mean_depth), 1.0)) * ripples.yz;
    let normal = normalize(vec3(-slope.x, 1.0, -slope.y));

    let look = normalize(point.place - view.eye);
    let bent = refract(look, normal, 0.75);
    let path = depth / max(-bent.y, 0.3);
    let bed = valley_at(uv + bent.xz * path / view.extent).yzw;
    let visibility = mean_depth * clamp(mean_depth * layer.numbers.z / (4.0 * view.extent.x), 0.02, 1.0);
    let clarity = exp(-vec3(1.35, 0.58, 0.52) * (depth + path) / visibility);
    let body = mix(vec3(0.005, 0.052, 0.066), vec3(0.08, 0.21, 0.21), smoothstep(0.0, 0.6, foam)) * (SUNLIGHT * VALLEY_SUN.y + SKYLIGHT);

    let mirrored = reflect(look, normal);
    let fresnel = 0.06 + 0.94 * pow(1.0 - clamp(dot(normal, -look), 0.05, 0.999), 4.0);
    let above = 1.3 * sky(mirrored) + 30.0 * SUNLIGHT * pow(max(dot(mirrored, VALLEY_SUN), 1e-6), 400.0);
    let water = mix(mix(body, bed, clarity), above, fresnel * smoothstep(0.0, 0.05, depth / visibility));

    let lace = river_ripples(2.9 * place + 77.0, 1.8 * travel, stagger).x;
    let cover = smoothstep(0.18, 1.05, foam * (1.0 + 0.4 * ripples.x + 0.55 * lace));
    let lit = SUNLIGHT * max(dot(normal, VALLEY_SUN), 0.0) + 1.2 * SKYLIGHT;
    let color = displayed(mix(water, vec3(0.58, 0.61, 0.61) * lit, cover));
    return vec4(overlaid(color.rgb, depth, length(velocity)), 1.0);
}
