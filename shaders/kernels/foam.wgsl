// The foam that each sample of a sea remembers: the last word of its state.

// Ticks that were replayed apart from the sea's own history: see `GpuSea::catch_up`.
struct Replay {
    ticks: u32,
    fade: f32, // at each
}

@group(0) @binding(7) var<uniform> replay: Replay;
// Laid out as `coordinates`.
@group(0) @binding(8) var<storage> replayed: array<vec2<u32>>;

fn foam_of(sample: u32) -> f32 {
    return bitcast<f32>(coordinates[chunk.states + 2u * sample + 1u].y);
}

fn set_foam(sample: u32, foam: f32) {
    coordinates[chunk.states + 2u * sample + 1u].y = bitcast<u32>(foam);
}

// The old foam fades a tick at a time, so that it rounds as it would have in play.
@compute @workgroup_size(WORKGROUP)
fn merge_foam(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    var old = foam_of(sample);
    for (var tick = 0u; tick < replay.ticks; tick++) {
        old = max(old - replay.fade, 0.0);
    }
    set_foam(sample, max(old, bitcast<f32>(replayed[chunk.states + 2u * sample + 1u].y)));
}
