// The ocean as a lit mesh. `values` is its surface, `extras` each vertex's rest point and spacing, and
// `numbers` the height from trough to crest and the spacing at which waves are lost.

struct SeaPoint {
    @builtin(position) pixel: vec4<f32>,
    @location(0) place: vec3<f32>,
    @location(1) surface: vec4<f32>, // the normal, then the foam
}

@vertex
fn sea_point(@builtin(vertex_index) index: u32) -> SeaPoint {
    let cell = mesh_cell(index);
    let vertex = cell.y * layer.size.x + cell.x;
    let at = 7u * vertex;
    // Far out, the mesh is too coarse for the waves, and they would flicker.
    let kept = 1.0 / (1.0 + extras[vertex].w / layer.numbers.y);
    let place = extras[vertex].xyz + vec3(values[at], values[at + 1u], values[at + 2u]) * min(2.0 * kept, 1.0);
    let surface = vec4(values[at + 3u], values[at + 4u], values[at + 5u], values[at + 6u]);
    return SeaPoint(project(place), place, mix(vec4(0.0, 1.0, 0.0, 0.0), surface, kept));
}

@fragment
fn sea(point: SeaPoint) -> @location(0) vec4<f32> {
    let look = normalize(point.place - view.eye);
    let normal = normalize(point.surface.xyz);
    let mirrored = reflect(look, normal);
    // Schlick's approximation for water.
    let fresnel = 0.02 + 0.98 * pow(1.0 - clamp(dot(normal, -look), 0.05, 0.999), 5.0);
    // Light comes through the thin top of a wave that leans toward the viewer.
    let through = smoothstep(-0.25, 0.35, point.place.y / layer.numbers.x) * (0.25 + 2.5 * max(dot(normal.xz, -look.xz), 0.0));
    let body = vec3(0.003, 0.028, 0.058) + through * vec3(0.004, 0.075, 0.07);
    let glint = vec3(14.0, 12.0, 9.0) * pow(max(dot(mirrored, SUN), 1e-6), 900.0);
    let foam = vec3(0.78, 0.83, 0.86) * (0.75 + 0.6 * max(dot(normal, SUN), 0.0));
    let lit = mix(mix(body, sky(mirrored) + glint, 0.85 * fresnel), foam, smoothstep(0.05, 1.0, point.surface.w));
    let haze = smoothstep(0.0, 1.0, length(point.place.xz) / abs(extras[0].x));
    return displayed(mix(lit, sky(normalize(vec3(look.x, 1e-6, look.z))), haze));
}
