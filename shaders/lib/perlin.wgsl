// Perlin noise with its analytic gradient (Perlin, "Improving Noise", 2002).
//
// Make a cell with `perlin_cell`, then ask for noise in it:
//   perlin_2d, perlin_3d          the value, in [-1, 1], in x, then the gradient per cell
//   perlin_drift_2d, _drift_3d    the same, from gradients that change in place: a curl's potentials
//   perlin_drift_curl             three such potentials and their curl, for less work than their gradients
// The lattice repeats after 2^32 cells, or after `period`. An octave hashes each corner once.

struct PerlinCell {
    low: vec3<u32>,      // each axis's part of the hash, on the near side
    high: vec3<u32>,     // and on the far side
    fraction: vec3<f32>, // in [0, 1]
}

// Two draws of random gradients, and how much of each to take.
struct PerlinDrift {
    before: vec3<u32>, // an odd multiplier for each component
    before_weight: f32,
    after: vec3<u32>,
    after_weight: f32,
}

// The largest value that the gradients below can give.
const PERLIN_PEAK_2D = 5.0538;
const PERLIN_PEAK_3D = 1.0364;

fn perlin_hash_axes(cell: vec3<u32>, salt: vec3<u32>) -> vec3<u32> {
    let spread = cell * vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du) + salt;
    return spread ^ (spread >> vec3(15u));
}

// `cell` must be below three periods. A period of 0 does not wrap.
fn perlin_cell(cell: vec3<u32>, fraction: vec3<f32>, period: vec3<u32>, salt: vec3<u32>) -> PerlinCell {
    // Unsigned: below the period, the difference wraps to something larger.
    var low = min(cell, cell - period);
    low = min(low, low - period);
    let high = select(low + 1u, vec3(0u), low + 1u == period);
    return PerlinCell(perlin_hash_axes(low, salt), perlin_hash_axes(high, salt), fraction);
}

// The hashes of a face's four corners, x fastest. `layer` is the z part, or 0 in 2D. They are
// multiplied by an odd number before their top bits are used.
fn perlin_hash_face(cell: PerlinCell, layer: u32) -> vec4<u32> {
    let x = vec4(cell.low.x, cell.high.x, cell.low.x, cell.high.x);
    let y = vec4(cell.low.y, cell.low.y, cell.high.y, cell.high.y);
    return x ^ y ^ vec4(layer);
}

fn perlin_fade(t: vec3<f32>) -> vec3<f32> {
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
}

fn perlin_fade_slope(t: vec3<f32>) -> vec3<f32> {
    let bump = t - t * t;
    return 30.0 * bump * bump;
}

// Blends a face whose corners' gradients are the columns x, y, z, at `depth` cells from it.
fn perlin_face(gradients: mat3x4<f32>, t: vec3<f32>, depth: f32) -> vec4<f32> {
    let ramps = gradients[0] * (t.x - vec4(0.0, 1.0, 0.0, 1.0))
        + gradients[1] * (t.y - vec4(0.0, 0.0, 1.0, 1.0))
        + gradients[2] * depth;
    let fade = perlin_fade(t);
    let weights = vec2(1.0 - fade.x, fade.x).xyxy * vec2(1.0 - fade.y, fade.y).xxyy;
    let rise = vec2(mix(ramps.y - ramps.x, ramps.w - ramps.z, fade.y), mix(ramps.z - ramps.x, ramps.w - ramps.y, fade.x));
    return vec4(dot(weights, ramps), weights * gradients + vec3(perlin_fade_slope(t).xy * rise, 0.0));
}

fn perlin_cube(near_gradients: mat3x4<f32>, far_gradients: mat3x4<f32>, t: vec3<f32>) -> vec4<f32> {
    let near = perlin_face(near_gradients, t, t.z);
    let far = perlin_face(far_gradients, t, t.z - 1.0);
    return mix(near, far, perlin_fade(t).z) + vec4(0.0, 0.0, 0.0, perlin_fade_slope(t).z * (far.x - near.x));
}

// Entry `shift / 2` of a table of signed two-bit numbers packed into a word, first entry on top.
fn perlin_unpack(table: u32, shift: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(bitcast<vec4<i32>>(vec4(table) << shift) >> vec4(30u));
}

// Eight directions: (±7, ±3) and (±3, ±7).
fn perlin_compass(hashes: vec4<u32>) -> mat3x4<f32> {
    let mixed = hashes * 0x846ca68bu;
    let x = select(vec4(7.0), vec4(3.0), (mixed & vec4(0x400000u)) != vec4(0u));
    let y = 10.0 - x;
    return mat3x4(select(x, -x, mixed >= vec4(0x80000000u)), select(y, -y, (mixed & vec4(0x40000000u)) != vec4(0u)), vec4(0.0));
}

fn perlin_2d(cell: PerlinCell) -> vec3<f32> {
    return perlin_face(perlin_compass(perlin_hash_face(cell, 0u)), cell.fraction, 0.0).xyz * (1.0 / PERLIN_PEAK_2D);
}

// Twelve directions: a cube's edges.
fn perlin_edges(hashes: vec4<u32>) -> mat3x4<f32> {
    let shift = ((((hashes * 0x846ca68bu) >> vec4(8u)) * 12u) >> vec4(24u)) * 2u;
    return mat3x4(perlin_unpack(0x77770000u, shift), perlin_unpack(0x5f007700u, shift), perlin_unpack(0x005f5f00u, shift));
}

fn perlin_3d(cell: PerlinCell) -> vec4<f32> {
    let near = perlin_edges(perlin_hash_face(cell, cell.low.z));
    let far = perlin_edges(perlin_hash_face(cell, cell.high.z));
    return perlin_cube(near, far, cell.fraction) * (1.0 / PERLIN_PEAK_3D);
}

// 2|n| - 1 and its derivative by n, with the crease rounded inside |n| < 1/64.
fn perlin_billow(n: f32) -> vec2<f32> {
    let slope = clamp(n * 128.0, -2.0, 2.0);
    return vec2(slope * (n - slope / 256.0) - 63.0 / 64.0, slope);
}

// Components are uniform in [-2^31, 2^31), times `weight`.
fn perlin_draw(hashes: vec4<u32>, multipliers: vec3<u32>, weight: f32) -> mat3x4<f32> {
    return weight * mat3x4(
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.x)),
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.y)),
        vec4(0.0),
    );
}

fn perlin_drift_2d(cell: PerlinCell, drift: PerlinDrift) -> vec3<f32> {
    let hashes = perlin_hash_face(cell, 0u);
    let gradients = perlin_draw(hashes, drift.before, drift.before_weight) + perlin_draw(hashes, drift.after, drift.after_weight);
    return perlin_face(gradients, cell.fraction, 0.0).xyz * 0x1p-31f;
}

fn perlin_drift_gradient(hash: u32, drift: PerlinDrift) -> vec3<f32> {
    return drift.before_weight * vec3<f32>(bitcast<vec3<i32>>(hash * drift.before))
        + drift.after_weight * vec3<f32>(bitcast<vec3<i32>>(hash * drift.after));
}

// Adds one corner's share to a potential. `weights` is the corner's weight, then that weight's gradient.
fn perlin_drift_add(jet: vec4<f32>, hash: u32, drift: PerlinDrift, offset: vec3<f32>, weights: vec4<f32>) -> vec4<f32> {
    let gradient = perlin_drift_gradient(hash, drift);
    let sum = dot(gradient, offset) * weights + jet;
    return vec4(sum.x, weights.x * gradient + sum.yzw);
}

fn perlin_drift_corner(jets: mat3x4<f32>, cell: PerlinCell, drifts: array<PerlinDrift, 3>, is_far: vec3<bool>) -> mat3x4<f32> {
    let parts = select(cell.low, cell.high, is_far);
    let hash = parts.x ^ (parts.y ^ parts.z);
    let offset = select(cell.fraction, cell.fraction - 1.0, is_far);
    let fade = select(1.0 - perlin_fade(cell.fraction), perlin_fade(cell.fraction), is_far);
    let slope = select(-perlin_fade_slope(cell.fraction), perlin_fade_slope(cell.fraction), is_far);
    let weights = vec4(fade.x, slope.x, fade.xx) * (vec4(fade.yy, slope.y, fade.y) * vec4(fade.zzz, slope.z));
    return mat3x4(
        perlin_drift_add(jets[0], hash, drifts[0], offset, weights),
        perlin_drift_add(jets[1], hash, drifts[1], offset, weights),
        perlin_drift_add(jets[2], hash, drifts[2], offset, weights),
    );
}

// A column for each of three potentials. Taking a corner at a time keeps few values in registers.
fn perlin_drift_3d(cell: PerlinCell, drifts: array<PerlinDrift, 3>) -> mat3x4<f32> {
    var jets = mat3x4<f32>();
    jets = perlin_drift_corner(jets, cell, drifts, vec3(false, false, false));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(true, false, false));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(false, true, false));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(true, true, false));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(false, false, true));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(true, false, true));
    jets = perlin_drift_corner(jets, cell, drifts, vec3(false, true, true));
    return perlin_drift_corner(jets, cell, drifts, vec3(true, true, true)) * 0x1p-31f;
}

// Blends the two ends of an edge along x. `across` is the edge's part of the hash, and `offset` is the sample's y and
// z from the edge. The result is the value, then its rise along y and z.
fn perlin_drift_edge(cell: PerlinCell, drift: PerlinDrift, across: u32, offset: vec2<f32>) -> vec3<f32> {
    let t = cell.fraction.x;
    let fade = perlin_fade(cell.fraction).x;
    let near = perlin_drift_gradient(cell.low.x ^ across, drift) * ((1.0 - fade) * vec3(t, 1.0, 1.0));
    let line = perlin_drift_gradient(cell.high.x ^ across, drift) * (fade * vec3(t - 1.0, 1.0, 1.0)) + near;
    return vec3(line.x + dot(line.yz, offset), line.yz);
}

// Blends a face's two edges along y. `layer` is the face's part of the hash, and `depth` is the sample's z from it.
fn perlin_drift_face(cell: PerlinCell, drift: PerlinDrift, layer: u32, depth: f32) -> vec3<f32> {
    let t = cell.fraction;
    let near = perlin_drift_edge(cell, drift, cell.low.y ^ layer, vec2(t.y, depth));
    let rise = perlin_drift_edge(cell, drift, cell.high.y ^ layer, vec2(t.y - 1.0, depth)) - near;
    return near + perlin_fade(t).y * rise + vec3(0.0, perlin_fade_slope(t).y * rise.x, 0.0);
}

// A potential that points along x, then its derivatives along y and z. A curl never needs the one along x.
fn perlin_drift_along_x(cell: PerlinCell, drift: PerlinDrift) -> vec3<f32> {
    let t = cell.fraction;
    let near = perlin_drift_face(cell, drift, cell.low.z, t.z);
    let rise = perlin_drift_face(cell, drift, cell.high.z, t.z - 1.0) - near;
    return near + perlin_fade(t).z * rise + vec3(0.0, 0.0, perlin_fade_slope(t).z * rise.x);
}

// The same cell or drift, with y renamed x, z renamed y, and x renamed z.
fn perlin_rotate_cell(cell: PerlinCell) -> PerlinCell {
    return PerlinCell(cell.low.yzx, cell.high.yzx, cell.fraction.yzx);
}

fn perlin_rotate_drift(drift: PerlinDrift) -> PerlinDrift {
    return PerlinDrift(drift.before.yzx, drift.before_weight, drift.after.yzx, drift.after_weight);
}

// The columns are the three potentials of `perlin_drift_3d`, and their curl. `rate` is in cells a unit of length.
fn perlin_drift_curl(cell: PerlinCell, drifts: array<PerlinDrift, 3>, rate: vec3<f32>) -> mat2x3<f32> {
    let rotated = perlin_rotate_cell(cell);
    let x = perlin_drift_along_x(cell, drifts[0]);
    let y = perlin_drift_along_x(rotated, perlin_rotate_drift(drifts[1]));
    let z = perlin_drift_along_x(perlin_rotate_cell(rotated), perlin_rotate_drift(perlin_rotate_drift(drifts[2])));
    let curl = rate.yzx * vec3(z.z, x.z, y.z) - rate.zxy * vec3(y.y, z.y, x.y);
    return mat2x3(vec3(x.x, y.x, z.x), curl) * 0x1p-31f;
}
