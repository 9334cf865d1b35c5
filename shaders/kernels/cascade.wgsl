// Evolves a cascade's modes and transforms them into the control points of its spline.
//
// A workgroup transforms one line in its own memory, by radix 2 in place. Each vec4 is two complex
// fields, Dx + i·Dz and the height, so a line of 1024 exactly fills the default 16 KiB.

struct Mode {
    amplitude: vec2<f32>, // m: h0, complex
    sway: vec2<f32>,      // chop times the unit wave vector
    cycles: u32,          // in the sea's period
}

struct Evolution {
    side: u32,
    first: u32,         // where its nodes start
    progress_high: u32, // how far through the period: high * 2^-32 + low
    progress_low: f32,
    radians: f32,       // 0 for the displacement; 2π / period, in 1/s, for the velocity
}

@group(0) @binding(0) var<uniform> evolution: Evolution;
// Bins -side/4 to side/4 on each axis, with z fastest.
@group(0) @binding(1) var<storage> modes: array<Mode>;
// e^(2πi·n / side), for the first half turn.
@group(0) @binding(2) var<storage> twiddles: array<vec2<f32>>;
@group(0) @binding(3) var<storage, read_write> columns: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> nodes: array<vec4<f32>>;

const WORKGROUP = 64u;
var<workgroup> line: array<vec4<f32>, 1024>;

fn times(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return a * b.x + vec2(-a.y, a.x) * b.y;
}

fn mode_count() -> u32 {
    return evolution.side / 2u + 1u;
}

// Which mode along an axis is in this slot of the line, whose order is bit-reversed. Those from
// `mode_count` on are empty.
fn mode_in(slot: u32) -> u32 {
    let bin = reverseBits(slot) >> (32u - firstTrailingBit(evolution.side));
    return (bin + evolution.side / 4u) & (evolution.side - 1u);
}

fn evolve(index: u32) -> vec4<f32> {
    let mode = modes[index];
    let angle = wave_sin_cos(mode.cycles * evolution.progress_high + u32(f32(mode.cycles) * evolution.progress_low * 0x1p32f));
    let turn = select(vec2(angle.y, -angle.x), -f32(mode.cycles) * evolution.radians * angle, evolution.radians != 0.0);
    let mirrored = times(modes[mode_count() * mode_count() - 1u - index].amplitude, turn);
    let height = times(mode.amplitude, turn) + vec2(mirrored.x, -mirrored.y);
    return vec4(times(height, vec2(-mode.sway.y, mode.sway.x)), height);
}

fn transform_line(lane: u32) {
    var twiddle_step = evolution.side;
    for (var span = 1u; span < evolution.side; span *= 2u) {
        twiddle_step /= 2u;
        workgroupBarrier();
        for (var pair = lane; pair < evolution.side / 2u; pair += WORKGROUP) {
            let offset = pair & (span - 1u);
            let low = 2u * pair - offset;
            let twiddle = twiddles[offset * twiddle_step];
            let even = line[low];
            let odd = vec4(times(line[low + span].xy, twiddle), times(line[low + span].zw, twiddle));
            line[low] = even + odd;
            line[low + span] = even - odd;
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(WORKGROUP)
fn transform_columns(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    for (var slot = lane; slot < evolution.side; slot += WORKGROUP) {
        var value = vec4(0.0);
        if mode_in(slot) < mode_count() {
            value = evolve(group.x * mode_count() + mode_in(slot));
        }
        line[slot] = value;
    }
    transform_line(lane);
    for (var z = lane; z < evolution.side; z += WORKGROUP) {
        columns[z * mode_count() + group.x] = line[z];
    }
}

@compute @workgroup_size(WORKGROUP)
fn transform_rows(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    for (var slot = lane; slot < evolution.side; slot += WORKGROUP) {
        var value = vec4(0.0);
        if mode_in(slot) < mode_count() {
            value = columns[group.x * mode_count() + mode_in(slot)];
        }
        line[slot] = value;
    }
    transform_line(lane);
    for (var x = lane; x < evolution.side; x += WORKGROUP) {
        nodes[evolution.first + group.x * evolution.side + x] = line[x].xzyw;
    }
}
