// The noise at scattered points.

override CHANNELS = 3u;

@group(0) @binding(3) var<uniform> noise_domain: Domain;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MAX_LATTICES>;

fn write_noise(sample: u32, jet: vec4<f32>) {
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
        write_noise(sample, noise_sum(Point(placed(noise_domain, position_given(sample, offset)), offset)));
    }
}
