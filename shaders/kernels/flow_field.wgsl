// A scene's velocity at any point, for the flow and particle kernels.

struct Vortex {
    center: Fixed,   // m
    per_radius: f32, // 1/m
    speed: f32,      // m/s
}

struct Edge {
    start: Fixed, // m
    end: Fixed,
    tangent: vec2<f32>,
    span: f32,    // m
    swell: f32,   // m past the outline: a circle's radius
    bound: f32,   // m: its outline has no effect farther than this from its first vertex, on an axis
    count: u32,   // edges in its outline
    hollow: u32,  // 1 if the solid is outside its outline
}

struct Map {
    scale: Scale,    // metres to texels from the first one's centre
    rate: vec2<f32>, // texels a metre
    size: vec2<u32>, // zeros if there is no map
}

struct FlowParameters {
    domain: Domain,
    mask: Map,
    current: Map,
    drift: vec3<f32>, // m/s
    floor: f32,       // m/s: the least progress toward a goal
    octaves: u32,
    vortices: u32,
    edges: u32,
    walled: u32,
    band: f32,        // m: the ramp's width
    reach: f32,       // m: the largest distance reported
    glide: f32,       // m
}

@group(0) @binding(3) var<uniform> flow: FlowParameters;
@group(0) @binding(4) var<storage> vortices: array<Vortex>;
@group(0) @binding(5) var<storage> edges: array<Edge>;
@group(0) @binding(6) var<storage> mask: array<f32>;          // m to the shore
@group(0) @binding(7) var<storage> current: array<vec2<f32>>; // m/s
@group(0) @binding(8) var<storage> headings: array<u32>;      // two signed 16-bit fractions
@group(0) @binding(9) var<uniform> octaves: array<Octave, MOST_LATTICES>; // amplitudes in m²/s
// Three potentials for each octave, for up to three moments.
@group(0) @binding(10) var<uniform> drifts: array<PerlinDrift, 9u * MOST_LATTICES>;

struct Near {
    wall: vec3<f32>, // m to the nearest, negative in a solid, then the direction away from it
    ramp: vec3<f32>, // then its gradient per metre
}

fn mask_row(at: u32) -> vec4<f32> {
    return vec4(mask[at], mask[at + 1u], mask[at + 2u], mask[at + 3u]);
}

fn mask_distance(position: Fixed) -> vec3<f32> {
    let place = fixed_scale(position, flow.mask.scale);
    let unclamped = bitcast<vec2<i32>>(place.whole.xy);
    let cell = clamp(unclamped, vec2(1), vec2<i32>(flow.mask.size) - 3);
    let t = saturate(fixed_fraction(place).xy + vec2<f32>(unclamped - cell));
    let width = flow.mask.size.x;
    let at = u32(cell.y - 1) * width + u32(cell.x - 1);
    // From one tap, so that differences of large distances keep their digits.
    let base = mask[at + width + 1u];
    let taps = mat4x4(mask_row(at) - base, mask_row(at + width) - base, mask_row(at + 2u * width) - base, mask_row(at + 3u * width) - base);
    let across = walls_spline(t.x);
    let rows = taps * walls_spline(t.y);
    return vec3(base + dot(across[0], rows[0]), vec2(dot(across[1], rows[0]), dot(across[0], rows[1])) * flow.mask.rate);
}

// Here and below, `position` must already be placed in the tile.
fn walls_near(position: Fixed) -> Near {
    var wall = vec3(flow.reach, 0.0, 0.0);
    if flow.walled == 0u {
        return Near(wall, WALLS_NONE);
    }
    var sum = WALLS_NONE;
    for (var first = 0u; first < flow.edges; first += edges[first].count) {
        var offset = fixed_to_f32(fixed_sub(position, edges[first].start)).xy;
        if any(abs(offset) > vec2(edges[first].bound)) {
            continue;
        }
        var nearest = vec3(flow.reach, 0.0, 0.0);
        var inside = edges[first].hollow != 0u;
        for (var index = first; index < first + edges[first].count; index++) {
            let edge = edges[index];
            let gap = walls_segment(offset, edge.tangent, edge.span) - vec3(edge.swell, 0.0, 0.0);
            sum += walls_term(gap.x / flow.band, gap.yz);
            nearest = select(nearest, gap, gap.x < nearest.x);
            let from_end = fixed_to_f32(fixed_sub(position, edge.end)).xy;
            let past_start = offset.y > 0.0;
            let to_the_left = edge.tangent.x * offset.y > edge.tangent.y * offset.x;
            inside = inside != (past_start != (from_end.y > 0.0) && past_start == to_the_left);
            offset = from_end;
        }
        nearest = select(nearest, -nearest - vec3(2.0 * edges[first].swell, 0.0, 0.0), inside);
        wall = select(wall, nearest, nearest.x < wall.x);
    }
    if flow.mask.size.x != 0u {
        let gap = mask_distance(position);
        sum += walls_term(gap.x / flow.band, gap.yz);
        wall = select(wall, vec3(gap.x, gap.yz / max(length(gap.yz), 1.0)), gap.x < wall.x);
    }
    let ramp = walls_ramp(sum);
    return Near(wall, vec3(ramp.x, ramp.yz / flow.band));
}

fn current_cell(cell: vec2<i32>) -> vec4<f32> {
    let last = vec2<i32>(flow.current.size) - 1;
    var inside = clamp(cell, vec2(0), last);
    if flow.domain.tile != 0u {
        inside = select(select(cell, last, cell < vec2(0)), vec2(0), cell > last);
    }
    let at = u32(inside.y) * flow.current.size.x + u32(inside.x);
    return vec4(current[at], unpack2x16snorm(headings[at]));
}

// The velocity, then the heading toward a goal.
fn current_at(position: Fixed) -> vec4<f32> {
    let place = fixed_scale(position, flow.current.scale);
    let cell = bitcast<vec2<i32>>(place.whole.xy);
    let t = fixed_fraction(place);
    let top = mix(current_cell(cell), current_cell(cell + vec2(1, 0)), t.x);
    return mix(top, mix(current_cell(cell + vec2(0, 1)), current_cell(cell + vec2(1, 1)), t.x), t.y);
}

fn vortices_at(position: Fixed, volume: bool) -> vec2<f32> {
    var sum = vec2(0.0);
    for (var index = 0u; index < flow.vortices; index++) {
        let offset = fixed_to_f32(fixed_sub(position, vortices[index].center)) * vortices[index].per_radius;
        sum += vortices[index].speed * flow_vortex(select(offset.xy, offset.xz, volume));
    }
    return sum;
}

fn flow_2d(position: Fixed, near: Near, moment: u32) -> vec2<f32> {
    var psi = vec3(0.0);
    for (var index = 0u; index < flow.octaves; index++) {
        let octave = octaves[index];
        let drift = 3u * (moment * flow.octaves + index);
        psi += octave.amplitude * vec3(1.0, octave.rate.xy) * perlin_drift_2d(octave_cell(octave, position), drifts[drift]);
    }
    var velocity = curl_2d(near.ramp.x * psi.yz + psi.x * near.ramp.yz) + flow.drift.xy + vortices_at(position, false);
    if flow.current.size.x != 0u {
        let cell = current_at(position);
        velocity = flow_glide(flow_lead(velocity + cell.xy, cell.zw, flow.floor), near.wall.yz, near.wall.x / flow.glide);
    }
    return select(vec2(0.0), velocity, near.wall.x > 0.0);
}

fn flow_3d(position: Fixed, moment: u32) -> vec3<f32> {
    var velocity = flow.drift + vec3(vortices_at(position, true), 0.0).xzy;
    for (var index = 0u; index < flow.octaves; index++) {
        let octave = octaves[index];
        let drift = 3u * (moment * flow.octaves + index);
        let cell = octave_cell(octave, position);
        velocity += octave.amplitude * curl_3d(
            octave.rate * perlin_drift_3d(cell, drifts[drift]).yzw,
            octave.rate * perlin_drift_3d(cell, drifts[drift + 1u]).yzw,
            octave.rate * perlin_drift_3d(cell, drifts[drift + 2u]).yzw,
        );
    }
    return velocity;
}
