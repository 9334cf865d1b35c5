// Sums a coast's solved waves at its nodes, and makes the control points of its spline from the sums.

struct CoastFrame {
    conditions: CoastConditions,
    rate: vec2<f32>,   // nodes a metre
    steps: vec2<u32>,  // where the exposures of two steps of the weather start in `sites`
    width: u32,
    nodes: u32,
    waves: u32,
    regular: u32,      // the waves that are Gerstner layers, which come first
    cover: u32,        // where each starts in `nodes`
    displacement: u32,
}

@group(0) @binding(0) var<uniform> frame: CoastFrame;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4<f32>>;
// Two signed 16-bit parts each. A block has BLOCK nodes of one wave, then of the next.
@group(0) @binding(2) var<storage> amplitudes: array<u32>;
// For each wave: what its parts are multiplied by for its height, and that for its potential.
@group(0) @binding(3) var<storage> terms: array<vec4<f32>>;
@group(0) @binding(4) var<storage> sites: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> nodes: array<vec4<f32>>;

const WORKGROUP = 64u;
const BLOCK = 32u;

// The height and the potential of the waves from `first` up to `end`.
fn sum_of(node: u32, first: u32, end: u32) -> vec2<f32> {
    let start = node / BLOCK * frame.waves * BLOCK + node % BLOCK;
    var sum = vec2(0.0);
    for (var wave = first; wave < end; wave++) {
        let word = amplitudes[start + wave * BLOCK];
        let parts = vec2<f32>(bitcast<vec2<i32>>(vec2(word << 16u, word & 0xffff0000u)));
        sum += dot(parts, terms[wave].xy) * vec2(1.0, terms[wave].z);
    }
    return sum;
}

@compute @workgroup_size(WORKGROUP)
fn sum_waves(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < frame.nodes {
        sums[id.x] = vec4(sum_of(id.x, 0u, frame.regular), sum_of(id.x, frame.regular, frame.waves));
    }
}

@compute @workgroup_size(WORKGROUP)
fn displace(@builtin(global_invocation_id) id: vec3<u32>) {
    let node = id.x;
    if node >= frame.nodes {
        return;
    }
    let site = sites[node];
    let exposure = mat2x4(sites[frame.steps.x + node], sites[frame.steps.y + node]) * frame.conditions.shares;
    var displacement = vec3(0.0);
    // The border, which lacks neighbours, is all open sea.
    if site.x < 1.0 {
        let by_x = (sums[node + 1u] - sums[node - 1u]) * (0.5 * frame.rate.x);
        let by_z = (sums[node + frame.width] - sums[node - frame.width]) * (0.5 * frame.rate.y);
        displacement = node_displacement(site, exposure, frame.conditions, mat3x4(sums[node], by_x, by_z));
    }
    nodes[frame.cover + node] = node_cover(site, exposure, frame.conditions);
    nodes[frame.displacement + node] = vec4(displacement, 0.0);
}
