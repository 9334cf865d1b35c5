// The noise at scattered points, and on a grid where it does not separate.

override CHANNELS = 3u;

// As in `src/noise/gpu/mod.rs`.
const MAX_NOISE_DRAWS = 96u;

// The host has prepared one time.
alias Moment = u32;

@group(0) @binding(3) var<uniform> noise: NoiseParameters;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MAX_LATTICES>;
// Three for each octave: a warp has one for each axis.
@group(0) @binding(5) var<uniform> noise_draws: array<Draws, MAX_NOISE_DRAWS>;

fn draws_at(moment: Moment, octave: u32, potential: u32) -> Draws {
    return noise_draws[3u * octave + potential];
}

fn write_noise(sample: u32, sum: vec4<f32>) {
    let jet = toned(sum);
    output[CHANNELS * sample] = jet.x;
    if CHANNELS > 1u {
        write_pair(CHANNELS * sample + 1u, jet.yz);
    }
    if CHANNELS > 3u {
        output[CHANNELS * sample + 3u] = jet.w;
    }
}

@compute @workgroup_size(WORKGROUP)
fn noise_at_points(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let offset = sample_offset(sample);
        write_noise(sample, noise_sum(Point(placed(noise.domain, position_given(sample, offset)), offset), 0u));
    }
}
