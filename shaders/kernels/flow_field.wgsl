// A scene's velocity at any point, for the kernels and for exported shaders. They supply `flow`,
// `scenery_word`, `shape_words`, `octaves`, `Moment`, `drift_at` and `third_drift_at`.

// Which of these the scene has.
override VORTICES = false;
override EDGES = false;
override MASK = false;
override SOLIDS = false;
override DEFLECTS = false; // solids, and a steady flow to turn
override CURRENT = false;
override LOOPS = false;    // turbulence with three draws
override ANCHORED = false; // edges or solids so large that they are measured from anchors
// Whether the first octaves are written out, so that their numbers are read from fixed places.
override UNROLLED = false;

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
    inflation: f32,   // m past the outline: a circle's radius
    bound: f32,   // m: its outline has no effect farther than this from its first vertex, on an axis
    count: u32,   // edges in its outline
    hollow: u32,  // 1 if the solid is outside its outline
}

// See `src/flow/solids/mod.rs`.
struct Solid {
    center: Fixed,        // m
    half: vec3<f32>,      // m
    radius: f32,          // m
    gauge: mat3x3<f32>,   // m/s
    bias: vec3<f32>,      // m²/s
    per_steady_band: f32,      // 1/m
}

// See `src/flow/walls/anchor.rs`. They follow the solids.
struct Anchor {
    point: Fixed,     // m
    frame: vec4<f32>, // an edge's axis and its two ends on that, or the way from a solid's centre; m
}

struct Map {
    scale: Scale,    // metres to texels from the first one's centre
    size: vec3<u32>,
    rate: vec2<f32>, // texels a metre
}

struct FlowParameters {
    domain: Domain,
    mask: Map,
    current: Map,
    paint: Map,
    starts: vec4<u32>, // in the scenery, after the vortices: of the edges, the solids, the mask and the current
    layer_starts: vec4<u32>, // after the anchors: of the meshes, the weights, the blobs, and each octave's weight
    drift: vec3<f32>, // m/s
    floor: f32,       // m/s: the least progress toward a goal
    vortices: u32,
    edges: u32,
    solids: u32,
    band: f32,        // m: the ramp's width
    reach: f32,       // m: the largest distance reported
    glide: f32,       // m
    blobs: u32,
    paint_start: u32,
}

// A place in a map: a texel, and the way from its centre to the next one's.
struct Texel {
    cell: vec3<i32>,
    fraction: vec3<f32>,
}

// A place in the tile, and the same in the mask and in the current.
struct Site {
    position: Fixed,
    mask: Texel,
    current: Texel,
}

struct Near {
    wall: vec4<f32>, // m to the nearest, negative in a solid, then the direction away from it
    ramp: vec4<f32>, // then its gradient per metre
}

struct FlowSample {
    velocity: vec3<f32>, // m/s
    wall: vec4<f32>,     // as in Near
}

fn words_at(at: u32) -> vec4<u32> {
    return vec4(scenery_word(at), scenery_word(at + 1u), scenery_word(at + 2u), scenery_word(at + 3u));
}

fn floats_at(at: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(words_at(at));
}

fn shape_floats(at: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(shape_words(at));
}

fn fixed_at(at: u32) -> Fixed {
    return Fixed(shape_words(at).xyz, shape_words(at + 4u).xyz);
}

fn vortex_at(index: u32) -> Vortex {
    let rest = shape_floats(12u * index + 8u);
    return Vortex(fixed_at(12u * index), rest.x, rest.y);
}

fn edge_at(index: u32) -> Edge {
    let at = flow.starts.x + 24u * index;
    let shape = shape_floats(at + 16u);
    let outline = shape_words(at + 20u);
    return Edge(fixed_at(at), fixed_at(at + 8u), shape.xy, shape.z, shape.w, bitcast<f32>(outline.x), outline.y, outline.z);
}

fn solid_at(index: u32) -> Solid {
    let at = flow.starts.y + 28u * index;
    let form = shape_floats(at + 8u);
    let gauge = mat3x3(shape_floats(at + 12u).xyz, shape_floats(at + 16u).xyz, shape_floats(at + 20u).xyz);
    let rest = shape_floats(at + 24u);
    return Solid(fixed_at(at), form.xyz, form.w, gauge, rest.xyz, rest.w);
}

fn anchor_at(index: u32) -> Anchor {
    let at = flow.starts.y + 28u * flow.solids + 12u * index;
    return Anchor(fixed_at(at), shape_floats(at + 8u));
}

fn texel_at(map: Map, position: Fixed) -> Texel {
    let place = fixed_scale(position, map.scale);
    return Texel(bitcast<vec3<i32>>(place.whole), fixed_fraction(place));
}

// Here and below, `position` must already be placed in the tile.
fn site_at(position: Fixed) -> Site {
    var site = Site(position, Texel(), Texel());
    if MASK {
        site.mask = texel_at(flow.mask, position);
    }
    if CURRENT {
        site.current = texel_at(flow.current, position);
    }
    return site;
}

fn mask_distance(texel: Texel) -> vec3<f32> {
    let unclamped = texel.cell.xy;
    // Not `clamp`: an export with no mask has a constant size of 0, and Tint refuses crossed bounds.
    let cell = min(max(unclamped, vec2(1)), vec2<i32>(flow.mask.size.xy) - 3);
    let t = saturate(texel.fraction.xy + vec2<f32>(unclamped - cell));
    let width = flow.mask.size.x;
    let at = flow.starts.z + u32(cell.y - 1) * width + u32(cell.x - 1);
    let own = floats_at(at + width);
    // From one tap, so that differences of large distances keep their digits.
    let base = own.y;
    let taps = mat4x4(floats_at(at) - base, own - base, floats_at(at + 2u * width) - base, floats_at(at + 3u * width) - base);
    let across = walls_spline(t.x);
    let rows = taps * walls_spline(t.y);
    return vec3(base + dot(across[0], rows[0]), vec2(dot(across[1], rows[0]), dot(across[0], rows[1])) * flow.mask.rate);
}

fn solid_gap(solid: Solid, position: Fixed) -> vec4<f32> {
    let offset = fixed_to_float(fixed_sub(position, solid.center));
    return shape_distance(Shape(vec3(0.0), solid.radius, solid.half), offset);
}

// The same for solid number `index`, which may be a mesh.
fn gap_to(index: u32, position: Fixed) -> vec4<f32> {
    let solid = solid_at(index);
    if is_mesh(index) {
        return mesh_gap(mesh_record(index), fixed_to_float(fixed_sub(position, solid.center)));
    }
    return solid_gap(solid, position);
}

// The same for a sphere or a box, from its anchor. A sphere's gap is the difference of two squares, over the sum.
fn anchored_solid_gap(solid: Solid, anchor: Anchor, position: Fixed) -> vec4<f32> {
    let near = fixed_to_float(fixed_sub(position, anchor.point));
    let offset = near + anchor.frame.xyz;
    if solid.radius > 0.0 {
        return vec4(dot(near, offset + anchor.frame.xyz) / (length(offset) + solid.radius), solid_gap(solid, position).yzw);
    }
    let outward = near * sign(anchor.frame.xyz);
    return shape_distance_past(max(outward, -outward - 2.0 * solid.half), offset, 0.0);
}

// The distance to an edge, the direction away from it, and how far to its left `position` is.
fn anchored_edge_gap(edge: Edge, anchor: Anchor, position: Fixed) -> vec4<f32> {
    let near = fixed_to_float(fixed_sub(position, anchor.point)).xy;
    let normal = vec2(-anchor.frame.y, anchor.frame.x);
    let along = dot(near, anchor.frame.xy);
    let local = vec2(along - clamp(along, anchor.frame.z, anchor.frame.w), dot(near, normal));
    let to_rim = (along * (along + 2.0 * edge.inflation) + local.y * local.y) / max(length(local) + edge.inflation, 1e-18);
    let away = (local.x * anchor.frame.xy + local.y * normal) / max(length(local), 1e-18);
    return vec4(select(length(local) - edge.inflation, to_rim, edge.span == 0.0), away, local.y);
}

fn walls_near(site: Site) -> Near {
    let position = site.position;
    var wall = vec4(select(flow.reach, 1e30, VOLUME), 0.0, 0.0, 0.0);
    if !(EDGES || MASK || SOLIDS) {
        return Near(wall, WALLS_NONE);
    }
    var sum = WALLS_NONE;
    for (var index = 0u; SOLIDS && index < flow.solids; index++) {
        var gap = gap_to(index, position);
        var narrowing = 1.0;
        if is_mesh(index) {
            narrowing = mesh_record(index).narrowing;
        } else if ANCHORED {
            gap = anchored_solid_gap(solid_at(index), anchor_at(index), position);
        }
        sum += walls_term(narrowing * gap.x / flow.band, narrowing * gap.yzw);
        wall = select(wall, gap, gap.x < wall.x);
    }
    for (var first = 0u; EDGES && first < flow.edges; first += edge_at(first).count) {
        let outline = edge_at(first);
        var offset = fixed_to_float(fixed_sub(position, outline.start)).xy;
        if all(abs(offset) <= vec2(outline.bound)) {
            var nearest = vec3(flow.reach, 0.0, 0.0);
            var inside = outline.hollow != 0u;
            for (var index = first; index < first + outline.count; index++) {
                let edge = edge_at(index);
                var gap = walls_segment(offset, edge.tangent, edge.span) - vec3(edge.inflation, 0.0, 0.0);
                var to_the_left = edge.tangent.x * offset.y > edge.tangent.y * offset.x;
                if ANCHORED {
                    let exact = anchored_edge_gap(edge, anchor_at(index), position);
                    gap = exact.xyz;
                    to_the_left = exact.w > 0.0;
                }
                sum += walls_term(gap.x / flow.band, vec3(gap.yz, 0.0));
                nearest = select(nearest, gap, gap.x < nearest.x);
                let from_end = fixed_to_float(fixed_sub(position, edge.end)).xy;
                let past_start = offset.y > 0.0;
                inside = inside != (past_start != (from_end.y > 0.0) && past_start == to_the_left);
                offset = from_end;
            }
            nearest = select(nearest, -nearest - vec3(2.0 * outline.inflation, 0.0, 0.0), inside);
            wall = select(wall, vec4(nearest, 0.0), nearest.x < wall.x);
        }
    }
    if MASK {
        let gap = mask_distance(site.mask);
        sum += walls_term(gap.x / flow.band, vec3(gap.yz, 0.0));
        wall = select(wall, vec4(gap.x, gap.yz / max(length(gap.yz), 1.0), 0.0), gap.x < wall.x);
    }
    let ramp = walls_ramp(sum);
    return Near(wall, vec4(ramp.x, ramp.yzw / flow.band));
}

// Past the last cell a map repeats its edge or, on a tile, wraps.
fn cell_index(map: Map, cell: vec3<i32>) -> u32 {
    let last = vec3<i32>(map.size) - 1;
    var inside = max(min(cell, last), vec3(0));
    if TILED {
        inside = select(select(cell, last, cell < vec3(0)), vec3(0), cell > last);
    }
    return (u32(inside.z) * map.size.y + u32(inside.y)) * map.size.x + u32(inside.x);
}

// A cell has three words: its velocity in m/s and, in 2D, its heading in the third.
fn current_cell(cell: vec3<i32>) -> vec4<f32> {
    let at = flow.starts.w + 3u * cell_index(flow.current, cell);
    let level = bitcast<vec2<f32>>(vec2(scenery_word(at), scenery_word(at + 1u)));
    if VOLUME {
        return vec4(level, bitcast<f32>(scenery_word(at + 2u)), 0.0);
    }
    return vec4(level, unpack2x16snorm(scenery_word(at + 2u)));
}

fn current_layer(cell: vec3<i32>, t: vec2<f32>) -> vec4<f32> {
    let top = mix(current_cell(cell), current_cell(cell + vec3(1, 0, 0)), t.x);
    return mix(top, mix(current_cell(cell + vec3(0, 1, 0)), current_cell(cell + vec3(1, 1, 0)), t.x), t.y);
}

// The velocity and then, in 2D, the heading toward a goal.
fn current_at(texel: Texel) -> vec4<f32> {
    let cell = texel.cell;
    let t = texel.fraction;
    if VOLUME {
        return mix(current_layer(cell, t.xy), current_layer(cell + vec3(0, 0, 1), t.xy), t.z);
    }
    return current_layer(vec3(cell.xy, 0), t.xy);
}

// The velocity over the ground, then the upright potential.
fn vortices_at(position: Fixed) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = 0u; VORTICES && index < flow.vortices; index++) {
        let vortex = vortex_at(index);
        let offset = fixed_to_float(fixed_sub(position, vortex.center)) * vortex.per_radius;
        sum += vortex.speed * vec3(1.0, 1.0, 1.0 / vortex.per_radius) * flow_vortex(select(offset.xy, offset.xz, VOLUME));
    }
    return sum;
}

fn deflected(position: Fixed, steady: vec3<f32>, swirl: f32) -> vec3<f32> {
    var sum = vec4(1e-6, 0.0, 0.0, 0.0);
    var mean = vec3(0.0);
    var shifting = vec3(0.0);
    for (var index = 0u; index < flow.solids; index++) {
        let solid = solid_at(index);
        let gap = gap_to(index, position);
        let term = walls_term(gap.x * solid.per_steady_band, gap.yzw * solid.per_steady_band);
        // A running mean, since beside a solid the plain sums would cancel.
        let change = solid.gauge * fixed_to_float(fixed_sub(position, solid.center)) + solid.bias - mean;
        let shares = vec2(sum.x, term.x) / (sum.x + term.x);
        shifting += cross(term.yzw, change * shares.x) - cross(sum.yzw, change * shares.y);
        mean += change * shares.y;
        sum += term;
    }
    let ramp = walls_ramp(sum + (1.0 - 1e-6) * WALLS_NONE);
    let square = ramp.x * ramp.x;
    return ramp.x * steady + cross(ramp.yzw, mean + vec3(0.0, swirl, 0.0)) + shifting * (4.0 * square * square / ((1.0 + ramp.x) * (1.0 + square)));
}

// One octave's potentials, then their curl. In 2D the first column is the potential and its gradient.
fn curl_of(octave: Octave, cell: PerlinCell, x: PerlinDrift, y: PerlinDrift, z: PerlinDrift) -> mat2x3<f32> {
    if !VOLUME {
        return mat2x3(octave.amplitude * vec3(1.0, octave.rate.xy) * perlin_drift_2d(cell, x), vec3(0.0));
    }
    // Only a tile stretches the lattice by a different amount on each axis.
    return octave.amplitude * perlin_drift_curl(cell, array(x, y, z), select(octave.rate.xxx, octave.rate, TILED));
}

fn curl_octave(index: u32, point: Point, moment: Moment) -> mat2x3<f32> {
    if index + 1u > OCTAVES {
        return mat2x3<f32>();
    }
    let octave = octaves[index];
    let cell = octave_cell(octave, point);
    // In 2D all three are the one potential.
    let y = u32(VOLUME);
    var curl = curl_of(octave, cell, drift_at(moment, index, 0u), drift_at(moment, index, y), drift_at(moment, index, 2u * y));
    if LOOPS {
        curl += curl_of(octave, cell, third_drift_at(moment, index, 0u), third_drift_at(moment, index, y), third_drift_at(moment, index, 2u * y));
    }
    if MASKED_CURL {
        return masked(index, point.position, curl);
    }
    return curl;
}

fn curl_octaves(point: Point, moment: Moment) -> mat2x3<f32> {
    var sum = mat2x3<f32>();
    if UNROLLED {
        sum = curl_octave(0u, point, moment) + curl_octave(1u, point, moment) + curl_octave(2u, point, moment);
    }
    for (var index = select(0u, 3u, UNROLLED); (!UNROLLED || OCTAVES > 3u) && index < OCTAVES; index++) {
        sum += curl_octave(index, point, moment);
    }
    return sum;
}

fn flow_2d(site: Site, near: Near, psi: vec3<f32>) -> vec2<f32> {
    var velocity = curl_2d(near.ramp.x * psi.yz + psi.x * near.ramp.yz) + flow.drift.xy + vortices_at(site.position).xy + blobs_at(site.position).xy;
    if CURRENT {
        let cell = current_at(site.current);
        velocity = flow_glide(flow_lead(velocity + cell.xy, cell.zw, flow.floor), near.wall.yz, near.wall.x / flow.glide);
    }
    return velocity;
}

fn flow_3d(site: Site, near: Near, turbulence: mat2x3<f32>) -> vec3<f32> {
    var curl = turbulence[1];
    if SOLIDS {
        curl = near.ramp.x * curl + cross(near.ramp.yzw, turbulence[0]);
    }
    let swirl = vortices_at(site.position);
    var steady = flow.drift + vec3(swirl.x, 0.0, swirl.y);
    if DEFLECTS {
        steady = deflected(site.position, steady, swirl.z);
    }
    if CURRENT {
        steady += current_at(site.current).xyz;
    }
    if BLOBS {
        // They have no potential, so beside a solid they lose their part across it instead.
        let blobs = blobs_at(site.position);
        let normal = near.ramp.yzw / max(length(near.ramp.yzw), 1e-18);
        steady += blobs - (1.0 - near.ramp.x) * dot(blobs, normal) * normal;
    }
    return curl + steady;
}

// `turbulence` is the sum of `curl_octave`.
fn flow_with(site: Site, turbulence: mat2x3<f32>) -> FlowSample {
    let near = walls_near(site);
    var velocity: vec3<f32>;
    if VOLUME {
        velocity = flow_3d(site, near, turbulence);
    } else {
        velocity = vec3(flow_2d(site, near, turbulence[0]), 0.0);
    }
    if PAINT {
        velocity = painted(site.position, velocity);
    }
    if EDGES || MASK || SOLIDS {
        velocity = select(vec3(0.0), velocity, near.wall.x > 0.0);
    }
    return FlowSample(velocity, near.wall);
}

fn flow_at(world: Fixed, moment: Moment) -> FlowSample {
    let position = placed(flow.domain, world);
    return flow_with(site_at(position), curl_octaves(Point(position, vec3(0.0)), moment));
}

// The distance to the nearest wall in m, negative in a solid.
fn clearance_at(world: Fixed) -> f32 {
    return walls_near(site_at(placed(flow.domain, world))).wall.x;
}
