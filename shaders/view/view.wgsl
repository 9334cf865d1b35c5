// What all of the viewer's layers share. Places are in metres from the middle of the scene's ground.

struct View {
    eye: vec3<f32>,
    focal: f32,        // pixels
    right: vec3<f32>,
    time: f32,         // s
    up: vec3<f32>,
    lines: f32,        // 1 to draw streamlines or trails
    ahead: vec3<f32>,
    near: f32,         // m
    screen: vec2<f32>, // pixels
    extent: vec2<f32>, // m
    overlay: f32,      // 1 to show the depth as colours, and 2 the speed
    full_scale: f32,   // m or m/s, at the ramp's end
    ramp: array<vec4<f32>, 5>,
}

// One layer's own numbers.
struct Layer {
    size: vec3<u32>, // samples in `values`
    channels: u32,
    numbers: vec4<f32>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> layer: Layer;
@group(0) @binding(2) var<storage> values: array<f32>; // a kernel's own buffer
@group(0) @binding(3) var<storage> extras: array<vec4<f32>>;
@group(0) @binding(4) var<storage> ripples: array<f32>;

const SUN = vec3(0.30, 0.33, -0.895);
const NIGHT = vec3(0.02, 0.06, 0.14);

struct Pixel {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// Depth is near / distance, so it needs no far plane.
fn project(place: vec3<f32>) -> vec4<f32> {
    let seen = (place - view.eye) * mat3x3(view.right, view.up, view.ahead);
    return vec4(2.0 * view.focal * seen.xy / view.screen, view.near, seen.z);
}

// It is one metre long along the line of sight.
fn ray(pixel: vec2<f32>) -> vec3<f32> {
    let offset = (pixel - view.screen / 2.0) / view.focal;
    return view.ahead + offset.x * view.right - offset.y * view.up;
}

// One triangle over the whole screen.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(4.0 * vec2(f32(index & 1u), f32(index >> 1u)) - 1.0, 0.0, 1.0);
}

// The sample at a vertex of the triangles between a layer's samples.
fn mesh_cell(index: u32) -> vec2<u32> {
    let quad = index / 6u;
    let corner = vec2(0x2cu, 0x32u) >> vec2(index % 6u);
    return vec2(quad % (layer.size.x - 1u), quad / (layer.size.x - 1u)) + (corner & vec2(1u));
}

// The four samples around `uv`, which runs from 0 to 1 across them, and their weights.
struct Taps {
    at: vec4<u32>,
    weights: vec4<f32>,
}

fn taps_of(uv: vec2<f32>, size: vec2<u32>) -> Taps {
    let place = clamp(uv * vec2<f32>(size) - 0.5, vec2(0.0), vec2<f32>(size - 1u));
    let low = vec2<u32>(place);
    let high = min(low + 1u, size - 1u);
    let t = place - vec2<f32>(low);
    return Taps(vec2(low.y, high.y).xxyy * size.x + vec2(low.x, high.x).xyxy, vec2(1.0 - t.x, t.x).xyxy * vec2(1.0 - t.y, t.y).xxyy);
}

fn taps(uv: vec2<f32>) -> Taps {
    return taps_of(uv, layer.size.xy);
}

fn value_at(around: Taps, channel: u32) -> f32 {
    let at = around.at * layer.channels + channel;
    return dot(around.weights, vec4(values[at.x], values[at.y], values[at.z], values[at.w]));
}

// In linear light.
fn sky(direction: vec3<f32>) -> vec3<f32> {
    let haze = pow(1.0 - min(abs(direction.y), 0.999), 6.0);
    return mix(vec3(0.10, 0.26, 0.58), vec3(0.62, 0.73, 0.84), haze) + vec3(0.5, 0.4, 0.25) * pow(max(dot(direction, SUN), 1e-6), 24.0);
}

fn displayed(light: vec3<f32>) -> vec4<f32> {
    return vec4(pow(clamp(light, vec3(1e-6), vec3(1.0)), vec3(1.0 / 2.2)), 1.0);
}

// The water's displayed colour under the overlay. A little of its light stays, so that it still moves.
fn overlaid(color: vec3<f32>, depth: f32, speed: f32) -> vec3<f32> {
    let along = 4.0 * saturate(select(depth, speed, view.overlay > 1.5) / view.full_scale);
    let stop = min(u32(along), 3u);
    let shade = mix(view.ramp[stop].rgb, view.ramp[stop + 1u].rgb, along - f32(stop));
    return select(color, shade * (0.88 + 0.3 * color.g), view.overlay > 0.0);
}

@fragment
fn daylight(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    return displayed(sky(normalize(ray(pixel.xy))));
}

// Lines of text. Each of `extras` holds a glyph's eight rows as four numbers, and `numbers` is the backing.
@fragment
fn text(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let dot_at = vec2<i32>(floor(pixel.xy / f32(layer.channels))) - vec2(4, 2);
    let size = vec2<i32>(layer.size.xy) * vec2(8, 11);
    if any(dot_at >= size + vec2(4, 0)) {
        discard;
    }
    let inside = vec2<u32>(clamp(dot_at, vec2(0), size - 1));
    let row = inside.y % 11u;
    let rows = u32(extras[inside.y / 11u * layer.size.x + inside.x / 8u][min(row / 2u, 3u)]);
    let is_ink = all(vec2<i32>(inside) == dot_at) && row < 8u && ((rows >> (8u * (row & 1u) + inside.x % 8u)) & 1u) != 0u;
    return Pixel(select(layer.numbers, vec4(1.0), is_ink), 1.0);
}
