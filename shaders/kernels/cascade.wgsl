// Evolves a cascade's modes and transforms them into the control points of its spline.
//
// The band fills only half of a line's bins, so its even and its odd points are each a transform of half the
// length. A workgroup does one in its own memory, by radix 2 in place. Each vec4 is two complex fields,
// Dx + i·Dz and the height, so the longest takes 8 KiB.

override HALF = 512u; // of the cascade's side

struct Mode {
    amplitude: vec2<f32>, // m: h0, complex
    horizontal_amplitude: vec2<f32>,      // chop times the unit wave vector
    cycles: u32,          // in the sea's period
}

struct Evolution {
    first: u32,         // where its nodes start
    progress_high: u32, // how far through the period: high * 2^-32 + low
    progress_low: f32,
    radians: f32,       // 0 for the displacement; 2π / period, in 1/s, for the velocity
    steps: vec2<u32>,   // where the powers of two steps of the weather start
    shares: vec2<f32>,  // of each; zeros if the weather is steady
}

@group(0) @binding(0) var<uniform> evolution: Evolution;
// Bins -side/4 to side/4 on each axis, with z fastest.
@group(0) @binding(1) var<storage> modes: array<Mode>;
// e^(2πi·n / side), for the first half turn.
@group(0) @binding(2) var<storage> twiddles: array<vec2<f32>>;
@group(0) @binding(3) var<storage, read_write> columns: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> nodes: array<vec4<f32>>;
// In m²: |h0|² of each mode, at each step of the weather. With these, a mode's amplitude is a unit phasor.
@group(0) @binding(5) var<storage> powers: array<f32>;

const WORKGROUP = 64u;
var<workgroup> line: array<vec4<f32>, HALF>;

fn times(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return a * b.x + vec2(-a.y, a.x) * b.y;
}

fn both_times(fields: vec4<f32>, factor: vec2<f32>) -> vec4<f32> {
    return vec4(times(fields.xy, factor), times(fields.zw, factor));
}

// Which mode along an axis is in this slot of the line, whose order is bit-reversed.
fn mode_in(slot: u32) -> u32 {
    return (reverseBits(slot) >> (32u - firstTrailingBit(HALF))) ^ (HALF / 2u);
}

// A mode's bin is `mode - HALF / 2`. For the odd points, it is turned by one point's worth.
fn turned(fields: vec4<f32>, mode: u32, is_odd: bool) -> vec4<f32> {
    let twiddle = twiddles[mode & (HALF - 1u)] * select(1.0, -1.0, mode == HALF);
    return select(fields, both_times(fields, vec2(twiddle.y, -twiddle.x)), is_odd);
}

fn amplitude_of(index: u32) -> vec2<f32> {
    if all(evolution.shares == vec2(0.0)) {
        return modes[index].amplitude;
    }
    let at = evolution.steps + index;
    return modes[index].amplitude * sqrt(dot(evolution.shares, vec2(powers[at.x], powers[at.y])));
}

fn evolve(index: u32) -> vec4<f32> {
    let mode = modes[index];
    let angle = wave_sin_cos(mode.cycles * evolution.progress_high + u32(f32(mode.cycles) * evolution.progress_low * 0x1p32f));
    let turn = select(vec2(angle.y, -angle.x), -f32(mode.cycles) * evolution.radians * angle, evolution.radians != 0.0);
    let mirrored = times(amplitude_of(HALF * (HALF + 2u) - index), turn);
    let height = times(amplitude_of(index), turn) + vec2(mirrored.x, -mirrored.y);
    return vec4(times(height, vec2(-mode.horizontal_amplitude.y, mode.horizontal_amplitude.x)), height);
}

fn transform_line(lane: u32) {
    var twiddle_step = 2u * HALF;
    for (var span = 1u; span < HALF; span *= 2u) {
        twiddle_step /= 2u;
        workgroupBarrier();
        for (var pair = lane; pair < HALF / 2u; pair += WORKGROUP) {
            let offset = pair & (span - 1u);
            let low = 2u * pair - offset;
            let even = line[low];
            let odd = both_times(line[low + span], twiddles[offset * twiddle_step]);
            line[low] = even + odd;
            line[low + span] = even - odd;
        }
    }
    workgroupBarrier();
}

// In both passes the first and the last mode share slot 1, since they are a whole transform's length apart.
@compute @workgroup_size(WORKGROUP)
fn transform_columns(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let column = group.x / 2u;
    let parity = group.x & 1u;
    for (var slot = lane; slot < HALF; slot += WORKGROUP) {
        var value = vec4(0.0);
        for (var mode = mode_in(slot); mode <= HALF; mode += HALF) {
            value += turned(evolve(column * (HALF + 1u) + mode), mode, parity == 1u);
        }
        line[slot] = value;
    }
    transform_line(lane);
    for (var slot = lane; slot < HALF; slot += WORKGROUP) {
        columns[(2u * slot + parity) * (HALF + 1u) + column] = line[slot];
    }
}

@compute @workgroup_size(WORKGROUP)
fn transform_rows(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let row = group.x / 2u;
    let parity = group.x & 1u;
    for (var slot = lane; slot < HALF; slot += WORKGROUP) {
        var value = vec4(0.0);
        for (var mode = mode_in(slot); mode <= HALF; mode += HALF) {
            value += turned(columns[row * (HALF + 1u) + mode], mode, parity == 1u);
        }
        line[slot] = value;
    }
    transform_line(lane);
    for (var slot = lane; slot < HALF; slot += WORKGROUP) {
        nodes[evolution.first + 2u * (row * HALF + slot) + parity] = line[slot].xzyw;
    }
}
