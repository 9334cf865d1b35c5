// A coast, and boats. `values` is the sea's surface, and `extras` the land's height and colour. `numbers` is the
// still water's height, how deep the bed shows, and the land's texels along x and y. After those texels comes one
// with a typical crest's height.
// `src/bake/preview/coast/mod.rs` has the same look.

struct CoastPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) place: vec3<f32>,
    @location(1) rest: vec2<f32>, // from 0 to 1 across the grid
}

@vertex
fn coast_point(@builtin(vertex_index) index: u32) -> CoastPoint {
    let cell = mesh_cell(index);
    let at = 7u * (cell.y * layer.size.x + cell.x);
    let rest = (vec2<f32>(cell) + 0.5) / vec2<f32>(layer.size.xy);
    // The border keeps to its place, over the land's.
    let from_border = min(cell, layer.size.xy - 1u - cell);
    let kept = min(f32(min(from_border.x, from_border.y)) / 24.0, 1.0);
    let place = place_over(rest, layer.numbers.x) + vec3(kept * values[at], values[at + 1u], kept * values[at + 2u]);
    return CoastPoint(project(place), place, rest);
}

@fragment
fn coast(point: CoastPoint) -> @location(0) vec4<f32> {
    let uv = point.place.xz / view.extent + 0.5;
    let around = taps(point.rest);
    let normal = normalize(vec3(1.6 * value_at(around, 3u), value_at(around, 4u), 1.6 * value_at(around, 5u)));
    let foam = value_at(around, 6u);
    let depth = max(point.place.y - valley_at(uv).x, 0.0);

    let look = normalize(point.place - view.eye);
    let daylight = SUNLIGHT * max(dot(normal, VALLEY_SUN), 0.0) + SKYLIGHT;
    let bent = refract(look, normal, 0.75);
    let path = depth / max(-bent.y, 0.3);
    let bed = valley_at(uv + bent.xz * path / view.extent).yzw * (0.4 + 0.6 * dot(normal, VALLEY_SUN) / VALLEY_SUN.y);
    let clarity = exp(-vec3(2.2, 0.72, 0.62) * (depth + path) / layer.numbers.y);
    let body = mix(vec3(0.003, 0.036, 0.072), vec3(0.08, 0.24, 0.25), smoothstep(0.0, 0.7, foam)) * daylight;

    let mirrored = reflect(look, normal);
    let fresnel = 0.04 + 0.96 * pow(1.0 - clamp(dot(normal, -look), 0.05, 0.999), 4.0);
    let above = sky(mirrored) + 16.0 * SUNLIGHT * pow(max(dot(mirrored, VALLEY_SUN), 1e-6), 3000.0);
    let swing = extras[u32(layer.numbers.z) * u32(layer.numbers.w)].x;
    let relief = 1.0 + 0.55 * tanh(clamp((point.place.y - layer.numbers.x) / swing, -9.0, 9.0));
    let water = mix(mix(body, bed, clarity) * relief, above, fresnel * smoothstep(0.0, 0.02, depth / layer.numbers.y));

    let grain = 1440.0 * point.rest * view.extent / max(view.extent.x, view.extent.y);
    let lace = 0.45 * grain_at(1.1 * grain).x + 0.5 * grain_at(3.3 * grain + 77.0).x;
    let cover = smoothstep(0.1, 1.15, foam * (1.0 + lace));
    let color = displayed(mix(water, vec3(0.58, 0.61, 0.61) * (daylight + 0.2 * SKYLIGHT), cover));
    return vec4(overlaid(color.rgb, depth, 0.0), 1.0);
}

struct BoatPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) color: vec3<f32>,
}

// Here `values` has each vertex's place and colour.
@vertex
fn boat_point(@builtin(vertex_index) index: u32) -> BoatPoint {
    let at = 6u * index;
    return BoatPoint(project(vec3(values[at], values[at + 1u], values[at + 2u])), vec3(values[at + 3u], values[at + 4u], values[at + 5u]));
}

@fragment
fn boat(point: BoatPoint) -> @location(0) vec4<f32> {
    return displayed(point.color);
}
