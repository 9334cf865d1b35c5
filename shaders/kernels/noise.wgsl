// The noise at each sample.

override CHANNELS = 3u;

@group(0) @binding(3) var<uniform> noise_domain: Domain;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MOST_LATTICES>;

@compute @workgroup_size(WORKGROUP)
fn sample_noise(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let jet = noise_at(sample_position(sample));
        output[CHANNELS * sample] = jet.x;
        if CHANNELS > 1u {
            write_pair(CHANNELS * sample + 1u, jet.yz);
        }
        if CHANNELS > 3u {
            output[CHANNELS * sample + 3u] = jet.w;
        }
    }
}
